//! Diagnostics while typing.

use super::{PROGRAM, Session};

#[test]
fn they_follow_the_edits() {
    let mut session = Session::new();
    assert!(session.faults(PROGRAM).is_empty());
    session.editor.replace([5, 17], [5, 18], "dd");
    session.editor.replace([16, 12], [16, 18], "none");
    let messages: Vec<_> = session.editor.diagnostics().iter().map(|found| found["message"].clone()).collect();
    let unknown = "unregistered operation 'ttnn.addd' found in dialect 'ttnn'; did you mean 'ttnn.add'?";
    assert_eq!(messages, [unknown, "use of undeclared SSA value name '%none'"]);

    session.editor.replace([5, 17], [5, 19], "d");
    session.editor.replace([16, 12], [16, 16], "result");
    assert!(session.editor.diagnostics().is_empty());
    session.editor.replace([0, 0], [0, 0], "?");
    assert!(!session.editor.diagnostics().is_empty());
    assert_eq!(session.editor.close(), serde_json::json!([]));
}

#[test]
fn a_range_spans_what_is_wrong_and_a_note_has_its_own() {
    let mut session = Session::new();
    let text = "func.func @f(%long: i1, %long: i1) -> i8 {
  %0 = arith.constant #nowhere
  return
}
func.func private @g(tensor<2xtuple<>>)";
    assert_eq!(session.faults(text), ["1: %long", "2: #nowhere", "3: return", "5: tensor<2xtuple<>>"]);
    let note = session.editor.diagnostics()[0]["relatedInformation"][0].clone();
    assert_eq!(note["message"], "previously defined here");
    assert_eq!(note["location"]["range"]["start"]["character"], 13);
}

#[test]
fn a_stray_token_is_blamed_itself() {
    assert_eq!(Session::new().faults("module {\n}\n}\n#a = 1\n?"), ["3: }", "5: ?"]);
}

#[test]
fn columns_count_utf_16_whatever_the_line_ends() {
    let mut session = Session::new();
    let lines = ["#a = [\"注釈😀é\", #b]", "// 😀", "#c = [\"😀\",\t#d]"];
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        assert_eq!(session.faults(&(start.to_owned() + &lines.join(line_end))), ["1: #b", "3: #d"]);
    }
    session.open(&lines.join("\r"));
    assert_eq!(session.editor.diagnostics()[1]["range"]["start"], serde_json::json!({ "line": 2, "character": 12 }));
    session.editor.replace([2, 12], [2, 14], "1");
    session.editor.replace([0, 15], [0, 17], "2");
    assert!(session.editor.diagnostics().is_empty());
}

#[test]
fn parts_stand_alone_and_expected_errors_are_hidden() {
    let mut session = Session::new();
    let text = "#a = 1
// expected-error @+1 {{public visibility}}
func.func @f()
// -----
#a = 2
func.func @f()
// -----
// expected-error @below {{never comes}}
func.func private @f()
// -----";
    assert_eq!(session.faults(text), ["6: func.func", "8: expected-error @below {{never comes}}"]);
    let severities: Vec<_> = session.editor.diagnostics().iter().map(|found| found["severity"].clone()).collect();
    assert_eq!(severities, [1, 2]);
}

#[test]
fn unknown_dialects_need_the_flag() {
    let text = "\"other.a\"() : () -> ()\n\"other.b\"() : () -> ()";
    assert_eq!(Session::new().faults(text), ["1: \"other.a\""]);
    assert!(Session::of("lsp --allow-unregistered-dialect --stdio").faults(text).is_empty());
}

#[test]
#[ignore = "needs the corpus"]
fn the_editor_agrees_with_opt_on_the_corpus() {
    let mut session = Session::new();
    for (folder, is_valid) in [("valid", true), ("hoisted", true), ("invalid", false)] {
        let files = std::fs::read_dir(ttnn_tests::corpus().join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let mut count = 0;
        for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "mlir")) {
            let text = std::fs::read_to_string(&path).unwrap().replace("expected-", "").replace("// -----", "//");
            session.open(&text);
            let errors: Vec<_> = session.editor.diagnostics().iter().filter(|found| found["severity"] == 1).collect();
            assert_eq!(errors.is_empty(), is_valid, "{}: {errors:?}", path.display());
            count += 1;
        }
        assert!(count > 0);
    }
}
