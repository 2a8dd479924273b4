//! The `lsp` command: a language server.
//!
//! A document is read one part at a time, each into a context of its own that ends with the next edit.

mod completion;
mod diagnostics;
mod document;
mod hover;
mod names;
mod navigation;
mod nesting;
mod outline;
mod part;
mod server;

use std::process::ExitCode;

use lsp_server::Connection;

use super::{Tool, finish};
use crate::{Context, Diagnostic};

/// Serves an editor with the Language Server Protocol, on stdin and stdout.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Lsp {
    /// Accept the ops, attributes and types of unknown dialects
    #[arg(long)]
    allow_unregistered_dialect: bool,

    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    /// Runs the command until the editor ends it, and returns its exit status.
    pub fn run(&self, tool: &dyn Tool) -> ExitCode {
        let language = Language { tool, allows_unregistered: self.allow_unregistered_dialect };
        let (connection, threads) = Connection::stdio();
        let outcome = server::serve(&connection, language);
        drop(connection);
        finish(match outcome {
            Ok(()) => threads.join().map_err(broken_stream),
            Err(server::Failure::Disconnected) => {
                let ended = Diagnostic::error("the editor left without asking for a shutdown");
                Err(threads.join().map_or_else(broken_stream, |()| ended))
            }
            // The reader may wait for more input, so it is not joined.
            Err(server::Failure::Protocol(message)) => Err(Diagnostic::error(message)),
        })
    }
}

fn broken_stream(error: std::io::Error) -> Diagnostic {
    Diagnostic::io("cannot talk to the editor", error)
}

/// What documents are written in.
#[derive(Clone, Copy)]
struct Language<'t> {
    tool: &'t dyn Tool,
    allows_unregistered: bool,
}

impl Language<'_> {
    fn context(self) -> Context {
        let mut ctx = Context::new();
        ctx.allow_unregistered_dialects(self.allows_unregistered);
        self.tool.register(&mut ctx);
        ctx
    }
}
