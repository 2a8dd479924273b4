//! Definitions, references, renaming and the outline.

use serde_json::{Value as Json, json};
use ttnn_tests::editor::URI;

use super::{PROGRAM, Session, program_at};

impl Session {
    fn definition(&mut self, marked: &str) -> Option<String> {
        let location = self.ask("definition", marked, json!({})).unwrap();
        (!location.is_null()).then(|| self.shown(&location["range"]))
    }

    fn places(&mut self, method: &str, marked: &str, params: Json) -> Vec<String> {
        let found = self.ask(method, marked, params).unwrap();
        found.as_array().unwrap().iter().map(|location| self.shown(&location["range"])).collect()
    }

    /// The text afterwards, or the reason for the refusal.
    fn renamed(&mut self, marked: &str, name: &str) -> String {
        match self.ask("rename", marked, json!({ "newName": name })) {
            Ok(edit) => self.edited(edit["changes"][URI].as_array().unwrap()),
            Err(error) => error["message"].as_str().unwrap().to_owned(),
        }
    }
}

#[test]
fn each_kind_of_name_leads_to_its_definition() {
    let mut session = Session::new();
    for (at, expected) in [
        ("(%|x, %x)", "5: %x"),
        ("%a = |%x", "9: %x"),
        ("%y, %i|", "11: %i"),
        ("@twice(%|a)", "11: %a"),
        ("%|0#0", "11: %0"),
        ("return %res|ult", "16: %result"),
        (", ^do|ne(%x", "16: ^done"),
        ("call @tw|ice", "5: @twice"),
        ("bf16>, #dr|am", "1: #dram"),
        ("(!t, !|t)", "3: !t"),
        ("loc(#he|re)", "20: #here"),
    ] {
        assert_eq!(session.definition(&program_at(at)).as_deref(), Some(expected), "{at}");
    }
    assert_eq!(session.definition(&program_at("arith.con|stant")), None);
}

#[test]
fn names_keep_to_their_scopes() {
    let mut session = Session::new();
    let modules = "func.func private @f()
module @inner {
  \"func.func\"() <{sym_name = \"f\", sym_visibility = \"private\", function_type = () -> ()}> ({}) : () -> ()
  func.func private @g() attributes {a.near = @f}
}
func.func private @h() attributes {a.near = @f, a.far = @inner::@\"f\"}";
    assert_eq!(session.definition(&modules.replace("@f}", "@|f}")).unwrap(), "3: \"f\"");
    assert_eq!(session.definition(&modules.replace("@f,", "@|f,")).unwrap(), "1: @f");
    assert_eq!(session.definition(&modules.replace("::@", "::@|")).unwrap(), "3: \"f\"");
    let expected = modules.replace("\"f\"}", "k}").replace("\"f\"", "\"k\"").replace("@f}", "@k}");
    assert_eq!(session.renamed(&modules.replace("@f}", "@|f}"), "k"), expected);

    assert_eq!(session.definition("#a = 1\n// -----\n#a = 2\n#b = [\"😀\", #|a]").unwrap(), "3: #a");
    assert_eq!(session.definition("#a = 1\n// -----\n#b = #|a"), None);
}

#[test]
fn references_are_found_even_where_text_repeats() {
    let mut session = Session::new();
    let with_definition = |included: bool| json!({ "context": { "includeDeclaration": included } });
    let argument = program_at("@main(%|x");
    assert_eq!(session.places("references", &argument, with_definition(true)), ["9: %x", "11: %x", "15: %x"]);
    assert_eq!(session.places("references", &argument, with_definition(false)), ["11: %x", "15: %x"]);
    let alias = program_at("#lay|out =");
    assert_eq!(session.places("references", &alias, with_definition(false)), ["3: #layout", "5: #layout"]);
    let block = program_at("^do|ne(%result");
    assert_eq!(session.places("documentHighlight", &block, json!({})), ["15: ^done", "15: ^done", "16: ^done"]);
}

#[test]
fn a_rename_changes_every_use_and_nothing_else() {
    let mut session = Session::new();
    let (first, second) = PROGRAM.split_at(PROGRAM.find("@main").unwrap());
    for (at, name, expected) in [
        ("(%|x, %x)", "input", first.replace("%x", "%input") + second),
        ("%|0#0", "%pair", first.to_owned() + &second.replace("%0", "%pair")),
        ("^do|ne", "end", PROGRAM.replace("^done", "^end")),
        ("call @tw|ice", "two \"é\"", PROGRAM.replace("@twice", r#"@"two \22\C3\A9\22""#)),
        ("#dr|am", "memory", PROGRAM.replace("#dram", "#memory")),
        ("!|t =", "tensor", PROGRAM.replace("!t", "!tensor").replace("!tensortcore", "!ttcore")),
    ] {
        assert_eq!(session.renamed(&program_at(at), name), expected);
        assert!(session.faults(&expected).is_empty());
    }
    let range = session.ask("prepareRename", &program_at("%fl|ag"), json!({})).unwrap();
    assert_eq!(session.shown(&range), "9: flag");
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let mut session = Session::new();
    for (at, name, reason) in [
        ("%|y =", "n", "'%n' is taken"),
        ("%|n:", "y", "'%y' is taken"),
        ("@ma|in", "twice", "'@twice' is taken"),
        ("#dr|am", "here", "'#here' is taken"),
        ("#dr|am", "a.b", "'#a.b' is not a valid name"),
        ("%|y =", "1st", "'%1st' is not a valid name"),
        ("ret|urn", "x", "there is no value, block, symbol or alias here"),
    ] {
        assert_eq!(session.renamed(&program_at(at), name), reason);
    }
}

#[test]
fn broken_ops_take_part() {
    let mut session = Session::new();
    let text = "func.func @f(%x: i32, %y: ) {
  %sum = arith.addi %x, : i32
  %0 = arith.muli %sum, %x : i32
  func.call @f(%x
  return
}";
    assert_eq!(session.renamed(&text.replace("%sum, %x", "%sum, %|x"), "z"), text.replace("%x", "%z"));
    assert_eq!(session.definition(&text.replace("%sum,", "%|sum,")).unwrap(), "2: %sum");
    assert_eq!(session.definition(&text.replace("call @f", "call @|f")).unwrap(), "1: @f");
}

#[test]
fn the_outline_is_a_tree_of_symbols() {
    fn listed(session: &Session, entries: &Json) -> String {
        let entry = |entry: &Json| {
            let place = session.shown(&entry["selectionRange"]);
            format!("{} {} at {place} [{}]", entry["name"], entry["kind"], listed(session, &entry["children"]))
        };
        entries.as_array().unwrap().iter().map(entry).collect::<Vec<_>>().join(", ")
    }
    let mut session = Session::new();
    let text = format!("|{PROGRAM}// -----\nmodule {{ func.func @broken(%a) }}");
    let outline = session.ask("documentSymbol", &text, json!({})).unwrap();
    let first = r#""@net" 2 at 4: @net ["@twice" 12 at 5: @twice [], "@main" 12 at 9: @main []]"#;
    let second = r#""module" 2 at 22: module ["@broken" 12 at 22: @broken []]"#;
    assert_eq!(listed(&session, &outline), format!("{first}, {second}"));
    assert!(session.shown(&outline[0]["children"][0]["range"]).ends_with("return %0 : !t\n  }"));
}
