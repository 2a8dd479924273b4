//! Recognises the other files that Tenstorrent's compiler works with, and says how to get TTNN from them.

use ttnn_ir::cli::Source;
use ttnn_ir::{Context, Diagnostic, Operation};

/// The dialects of earlier stages, with advice for each.
const EARLIER_STAGES: [(&[&str], &str); 2] = [
    (
        &["stablehlo", "vhlo", "sdy", "chlo"],
        "this is StableHLO, not TTNN; compile it with `ttmlir-opt --stablehlo-to-ttir-pipeline \
         --ttir-to-ttnn-backend-pipeline`",
    ),
    (&["ttir"], "this is TTIR, not TTNN; compile it with `ttmlir-opt --ttir-to-ttnn-backend-pipeline`"),
];

/// Adds what the file is to the error that reading it gave, if it is one of those.
pub(super) fn explain(error: Diagnostic, source: &Source<'_>) -> Diagnostic {
    // A flatbuffer names its kind after its size and the offset of its root.
    if source.bytes().get(8..12) == Some(b"TTNN") && source.bytes()[..8].contains(&0) {
        let message = "this is a .ttnn flatbuffer, not MLIR; `ttrt read --section mlir` shows the program inside it";
        return Diagnostic::error(message).at_position(source.name(), 0, 0);
    }
    let message = error.message();
    let names = |dialect: &&str| ["'", "'#", "'!"].iter().any(|start| message.contains(&format!("{start}{dialect}.")));
    match EARLIER_STAGES.iter().find(|(dialects, _)| message.contains("registered") && dialects.iter().any(names)) {
        Some(&(_, advice)) => error.with_note(Diagnostic::note(advice)),
        None => error,
    }
}

/// A dry run lets unknown ops pass, but its figures for a program with no TTNN in it would mean nothing.
pub(super) fn refuse_earlier_stage(ctx: &Context, module: Operation) -> Result<(), Diagnostic> {
    let dialect = |op: Operation| op.operation_name(ctx).dialect(ctx);
    if module.walk(ctx).any(|op| dialect(op) == "ttnn") {
        return Ok(());
    }
    let stage = |op| Some((op, EARLIER_STAGES.iter().find(|(dialects, _)| dialects.contains(&dialect(op)))?.1));
    match module.walk(ctx).find_map(stage) {
        Some((op, advice)) => Err(op.error(ctx, "cannot be run").with_note(Diagnostic::note(advice))),
        None => Ok(()),
    }
}
