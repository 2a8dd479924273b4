//! Telling the user that what failed to read is merely old.

use ttnn_ir::bytecode::{self, ReadOptions};
use ttnn_ir::text::{self, ParseOptions};
use ttnn_ir::{Context, Diagnostic};

use super::{NoCounterpart, Report};
use crate::v2025::V2025;

/// Adds to the `error` of a strict read of `input`, text or bytecode, a note on how to open it if it is old.
#[doc(hidden)]
pub fn advise(error: Diagnostic, input: &[u8]) -> Diagnostic {
    let advice = match str::from_utf8(input) {
        _ if bytecode::is_bytecode(input) => for_bytecode(input),
        Ok(source) => for_text(source),
        Err(_) => None,
    };
    match advice {
        Some(advice) => error.with_note(Diagnostic::note(advice)),
        None => error,
    }
}

fn context_of_2025() -> Context {
    let mut ctx = lenient_context();
    ctx.register::<V2025>();
    ctx
}

/// The caller may know dialects that this crate does not.
fn lenient_context() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects(true);
    ctx
}

/// Whether `source` has a form that only an older tt-mlir wrote, even one that cannot be upgraded. It reads the text.
#[doc(hidden)]
pub fn is_old(source: &str) -> bool {
    try_upgrade(source).is_some()
}

/// Whether old text upgrades, or nothing if it is not old.
fn try_upgrade(source: &str) -> Option<bool> {
    let mut report = Report::default();
    let outcome = super::read(&mut lenient_context(), source, &ParseOptions::new(""), &mut report);
    let was_refused = outcome.as_ref().is_err_and(|error| error.cause::<NoCounterpart>().is_some());
    (was_refused || !report.changes.is_empty()).then_some(outcome.is_ok())
}

fn for_text(source: &str) -> Option<&'static str> {
    let upgrades = try_upgrade(source)?;
    let as_2025 = text::parse(&mut context_of_2025(), source, &ParseOptions::new(""));
    Some(match (upgrades, as_2025.is_ok()) {
        (true, true) => {
            "these are the ops of early 2025: --revision 2025 reads them as they are, and --upgrade as today's"
        }
        (false, true) => "these are the ops of early 2025: --revision 2025 reads them",
        (true, false) => "this text is from an older tt-mlir: --upgrade reads it",
        (false, false) => "this text is from an older tt-mlir: try --upgrade",
    })
}

fn for_bytecode(input: &[u8]) -> Option<&'static str> {
    if bytecode::read(&mut context_of_2025(), input, &ReadOptions::new("")).is_ok() {
        return Some("these are the ops of early 2025: --revision 2025 reads them. To upgrade them, dump them as text");
    }
    memchr::memmem::find(input, b"ttnn\0").map(|_| {
        "bytecode from an older tt-mlir cannot be decoded without that release's op definitions: if this is such a \
         file, dump it as text with the release that wrote it, and --upgrade the text"
    })
}
