//! The session as a whole: its start, its end, and what it survives.

use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use ttnn_tests::editor::{Editor, URI};

use super::{PROGRAM, Session};
use crate::{command, ttnn};

const INTERNAL_ERROR: i32 = -32603;

#[test]
fn it_ends_well_only_after_a_shutdown() {
    let (editor, capabilities) = Editor::start(&mut command(Path::new("."), "lsp"));
    assert_eq!(capabilities["renameProvider"]["prepareProvider"], true);
    let ended = editor.quit();
    assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");

    assert_eq!(Session::new().editor.leave().status.code(), Some(1));
    ttnn("lsp", "module {}\n").assert_fails(1, "cannot talk to the editor");
}

#[test]
fn wrong_requests_get_errors_and_wrong_positions_nothing() {
    let mut session = Session::new();
    let at = |line: u64, character: u64| json!({ "textDocument": { "uri": URI }, "position": { "line": line, "character": character } });
    assert_eq!(session.editor.request("textDocument/hover", at(0, 0)).unwrap_err()["code"], -32803);
    session.open("#a = \"😀\"");
    assert_eq!(session.editor.request("textDocument/formatting", at(0, 0)).unwrap_err()["code"], -32601);
    assert_eq!(session.editor.request("textDocument/hover", json!({})).unwrap_err()["code"], -32602);
    for params in [at(0, 7), at(0, 99), at(99, 0), at(u64::MAX, u64::MAX)] {
        assert_eq!(session.editor.request("textDocument/hover", params), Ok(json!(null)));
    }
    session.editor.replace_all("#b = 1");
    let hover = session.editor.request("textDocument/hover", at(0, 0)).unwrap();
    assert_eq!(hover["contents"]["value"], "```mlir\n#b = 1 : i64\n```");
}

#[test]
fn half_typed_text_is_always_answered() {
    let mut session = Session::new();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let methods = ["hover", "completion", "definition", "references", "rename", "documentSymbol"];
    for (cut, _) in PROGRAM.char_indices().step_by(3) {
        // The rest of the file is gone, or only what is left of the line, or a few characters.
        let resumed = match rng.random_range(0..3) {
            0 => PROGRAM.len(),
            1 => cut + PROGRAM[cut..].find('\n').unwrap(),
            _ => PROGRAM.floor_char_boundary(cut + rng.random_range(1..9)),
        };
        let marked = format!("{}|{}", &PROGRAM[..cut], &PROGRAM[resumed..]);
        let method = methods[rng.random_range(0..methods.len())];
        let answer = session.ask(method, &marked, json!({ "newName": "new" }));
        assert!(!answer.is_err_and(|error| error["code"] == INTERNAL_ERROR), "{method} in {marked}");
        assert!(session.editor.diagnostics().iter().all(|found| found["source"] == "mlir"), "{marked}");
    }
    assert!(session.editor.quit().stderr.is_empty());
}
