//! The messages of the protocol.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Request, Response};
use serde_json::{Value as Json, json};

use super::document::Document;
use super::part::View;
use super::{Language, completion, diagnostics, hover, navigation, outline};

/// Why a session did not end in order.
pub(super) enum Failure {
    Disconnected,
    Protocol(String),
}

impl From<ProtocolError> for Failure {
    fn from(error: ProtocolError) -> Self {
        if error.channel_is_disconnected() { Self::Disconnected } else { Self::Protocol(error.to_string()) }
    }
}

/// Why a request has no result.
pub(super) struct Refusal {
    code: ErrorCode,
    message: String,
}

impl Refusal {
    /// For a request that is well formed, and cannot be done. The editor shows `message`.
    pub(super) fn failed(message: impl Into<String>) -> Self {
        Self { code: ErrorCode::RequestFailed, message: message.into() }
    }

    pub(super) fn lacks(parameter: &str) -> Self {
        Self { code: ErrorCode::InvalidParams, message: format!("the request needs a valid '{parameter}'") }
    }
}

pub(super) type Answer = Result<Json, Refusal>;

/// Answers a request about an offset in one part, given all its parameters.
type Handler = fn(&View<'_>, usize, &Json) -> Answer;

fn capabilities() -> Json {
    const INCREMENTAL: u8 = 2;
    json!({
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL },
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": [".", "\"", "#", "!", "%", "^", "@", "<", "{"] },
    })
}

struct Server<'a> {
    connection: &'a Connection,
    language: Language<'a>,
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The documents that have changed since their diagnostics were sent.
    stale: BTreeSet<String>,
}

pub(super) fn serve(connection: &Connection, language: Language<'_>) -> Result<(), Failure> {
    connection.initialize(capabilities())?;
    let mut server = Server { connection, language, documents: BTreeMap::new(), stale: BTreeSet::new() };
    loop {
        match server.next_message()? {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => server.respond(request)?,
            Message::Notification(notification) if notification.method == "exit" => return Err(Failure::Disconnected),
            Message::Notification(notification) => server.take_note(&notification)?,
            Message::Response(_) => {}
        }
    }
}

/// A fault in a dialect's parser or verifier must not end the session.
fn guarded(work: impl FnOnce() -> Answer) -> Answer {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let message = "the language server failed on this text; its stderr says where".to_owned();
        Err(Refusal { code: ErrorCode::InternalError, message })
    })
}

impl Server<'_> {
    /// Diagnostics wait until no message does, so that a burst of edits is read once.
    fn next_message(&mut self) -> Result<Message, Failure> {
        loop {
            if let Ok(message) = self.connection.receiver.try_recv() {
                return Ok(message);
            }
            match self.stale.pop_first() {
                Some(uri) => self.publish(&uri)?,
                None => return self.connection.receiver.recv().map_err(|_| Failure::Disconnected),
            }
        }
    }

    fn send(&self, message: impl Into<Message>) -> Result<(), Failure> {
        self.connection.sender.send(message.into()).map_err(|_| Failure::Disconnected)
    }

    fn publish(&mut self, uri: &str) -> Result<(), Failure> {
        let Some(document) = self.documents.get_mut(uri) else { return Ok(()) };
        let found = guarded(|| Ok(diagnostics::of(document, self.language)));
        let found =
            found.unwrap_or_else(|refusal| json!([{ "range": document.range(0..0), "message": refusal.message }]));
        let mut params = json!({ "uri": uri, "version": document.version });
        params["diagnostics"] = found;
        self.send_diagnostics(params)
    }

    fn send_diagnostics(&self, params: Json) -> Result<(), Failure> {
        self.send(Notification { method: "textDocument/publishDiagnostics".to_owned(), params })
    }

    fn take_note(&mut self, Notification { method, params }: &Notification) -> Result<(), Failure> {
        let named = &params["textDocument"];
        let Some(uri) = named["uri"].as_str() else { return Ok(()) };
        let version = named["version"].as_i64().unwrap_or_default();
        match method.as_str() {
            "textDocument/didOpen" if let Some(text) = named["text"].as_str() => {
                self.documents.insert(uri.to_owned(), Document::new(uri, version, text));
                self.stale.insert(uri.to_owned());
            }
            "textDocument/didChange" if let Some(document) = self.documents.get_mut(uri) => {
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    document.apply(change);
                }
                document.version = version;
                self.stale.insert(uri.to_owned());
            }
            "textDocument/didClose" => {
                self.documents.remove(uri);
                self.send_diagnostics(json!({ "uri": uri, "diagnostics": [] }))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Result<(), Failure> {
        let answer = guarded(|| self.answer(&method, &params));
        self.send(match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        })
    }

    fn answer(&mut self, method: &str, params: &Json) -> Answer {
        let language = self.language;
        let handler: Handler = match method {
            "textDocument/documentSymbol" => return Ok(outline::of(self.document(params)?, language)),
            "textDocument/definition" => navigation::definition,
            "textDocument/references" => navigation::references,
            "textDocument/documentHighlight" => navigation::highlights,
            "textDocument/prepareRename" => navigation::prepare_rename,
            "textDocument/rename" => navigation::rename,
            "textDocument/hover" => hover::at,
            "textDocument/completion" => completion::at,
            _ => {
                let message = format!("this server has no method '{method}'");
                return Err(Refusal { code: ErrorCode::MethodNotFound, message });
            }
        };
        let document = self.document(params)?;
        let offset = document.offset(&params["position"]).ok_or_else(|| Refusal::lacks("position"))?;
        let Some(extent) = document.extents().into_iter().find(|extent| extent.holds(offset)) else {
            return Ok(Json::Null);
        };
        let within = offset - extent.span.start;
        handler(&document.view(extent, language), within, params)
    }

    fn document(&mut self, params: &Json) -> Result<&mut Document, Refusal> {
        let uri = params["textDocument"]["uri"].as_str().ok_or_else(|| Refusal::lacks("textDocument"))?;
        self.documents.get_mut(uri).ok_or_else(|| Refusal::failed(format!("{uri} is not open")))
    }
}
