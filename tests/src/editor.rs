//! An editor's side of the Language Server Protocol.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use serde_json::{Value as Json, json};

/// The name of the document that it edits.
pub const URI: &str = "file:///work/p%C3%A9.mlir";

/// A session with a server, about one document.
pub struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    last_id: i64,
    version: i64,
    /// The latest diagnostics that came, with their version.
    published: Json,
}

impl Editor {
    /// Starts `server`, and goes through the handshake. Returns the server's capabilities too.
    pub fn start(server: &mut Command) -> (Self, Json) {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { server, replies, last_id: 0, version: 0, published: Json::Null };
        let mut greeting = editor.request("initialize", json!({ "processId": null, "capabilities": {} })).unwrap();
        editor.notify("initialized", json!({}));
        (editor, greeting["capabilities"].take())
    }

    /// The id of the server's process.
    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    fn send(&mut self, mut message: Json) {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{text}", text.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Json {
        let mut length = None;
        for header in self.replies.by_ref().lines().map(Result::unwrap).take_while(|header| !header.is_empty()) {
            length = header.strip_prefix("Content-Length: ").map(|length| length.parse().unwrap()).or(length);
        }
        let mut body = vec![0; length.expect("the server has ended")];
        self.replies.read_exact(&mut body).unwrap();
        let message: Json = serde_json::from_slice(&body).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == URI {
            self.published = message["params"].clone();
        }
        message
    }

    /// Sends a message that has no answer.
    pub fn notify(&mut self, method: &str, params: Json) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Returns the result, or the error.
    pub fn request(&mut self, method: &str, params: Json) -> Result<Json, Json> {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                return if message["error"].is_null() {
                    Ok(message["result"].take())
                } else {
                    Err(message["error"].take())
                };
            }
        }
    }

    /// Opens the document, or opens it anew.
    pub fn open(&mut self, text: &str) {
        self.version += 1;
        let document = json!({ "uri": URI, "languageId": "mlir", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces the text between two places, each a line and a column that count from 0.
    pub fn replace(&mut self, start: [usize; 2], end: [usize; 2], text: &str) {
        let position = |[line, character]: [usize; 2]| json!({ "line": line, "character": character });
        self.change(json!({ "range": { "start": position(start), "end": position(end) }, "text": text }));
    }

    /// Replaces all the text.
    pub fn replace_all(&mut self, text: &str) {
        self.change(json!({ "text": text }));
    }

    fn change(&mut self, change: Json) {
        self.version += 1;
        let document = json!({ "uri": URI, "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Waits for the diagnostics of the latest version.
    pub fn diagnostics(&mut self) -> &[Json] {
        while self.published["version"] != self.version {
            self.receive();
        }
        self.published["diagnostics"].as_array().unwrap()
    }

    /// Closes the document, and returns the diagnostics that it is left with.
    pub fn close(&mut self) -> Json {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
        self.receive()["params"]["diagnostics"].take()
    }

    /// Ends the session in order.
    pub fn quit(mut self) -> Output {
        self.request("shutdown", Json::Null).unwrap();
        self.notify("exit", Json::Null);
        self.leave()
    }

    /// Closes the server's input, and waits for it to end.
    pub fn leave(self) -> Output {
        self.server.wait_with_output().unwrap()
    }
}
