//! Recognises the other files that Tenstorrent's compiler works with, and says how to get TTNN from them.

use ttnn_ir::Diagnostic;
use ttnn_ir::cli::Source;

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
