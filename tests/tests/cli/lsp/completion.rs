//! What is offered at the cursor.

use serde_json::{Value as Json, json};

use super::{Session, program_at};

fn in_function(marked: &str) -> String {
    format!("#dram = #ttnn.buffer_type<dram>\nfunc.func @f(%x: i32) {{\n  {marked}\n  return\n}}")
}

impl Session {
    fn items(&mut self, marked: &str) -> Vec<Json> {
        self.ask("completion", marked, json!({})).unwrap().as_array().cloned().unwrap_or_default()
    }

    fn labels(&mut self, marked: &str) -> Vec<String> {
        self.items(marked).iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }

    /// Picks `label` at the cursor of a line in a function, and checks what becomes of the line.
    #[track_caller]
    fn assert_completes(&mut self, marked: &str, label: &str, expected: &str) {
        let items = self.items(&in_function(marked));
        let item = items.iter().find(|item| item["label"] == label).unwrap_or_else(|| panic!("{items:?}"));
        assert_eq!(self.edited(&[item["textEdit"].clone()]), in_function(expected));
    }
}

#[test]
fn ops_come_in_the_form_that_they_can_be_written_in() {
    let mut session = Session::new();
    session.assert_completes("%0 = arith.ad|", "arith.addi", "%0 = arith.addi");
    session.assert_completes("%0 = ttnn.|", "ttnn.matmul", "%0 = \"ttnn.matmul\"");
    session.assert_completes("%0, %1:2 = \"ttnn.ma|\"", "ttnn.matmul", "%0, %1:2 = \"ttnn.matmul\"");
    session.assert_completes("ca|", "call", "call");
    session.assert_completes("%0 = arith.addi %x,\n  |", "func.call", "%0 = arith.addi %x,\n  func.call");
    let at_top = session.labels("|");
    assert!(at_top.contains(&"module".to_owned()) && !at_top.contains(&"call".to_owned()));
    for nowhere in ["// ttnn.|", "%0 = arith.constant \"a b|", "%0 = \"ttnn.add\"|", "%0 = arith.addi %x, %x : |"] {
        assert!(session.labels(&in_function(nowhere)).is_empty(), "{nowhere}");
    }
}

#[test]
fn properties_are_those_not_yet_given() {
    let mut session = Session::new();
    assert_eq!(session.labels(&in_function("%0 = \"ttnn.full\"() <{|}>")), ["fill_value", "shape"]);
    assert_eq!(session.labels(&in_function("%0 = \"ttnn.full\"() <{shape = #ttnn.shape<1>,\n f|")), ["fill_value"]);
    session.assert_completes("call @f(%x) {no|}", "no_inline", "call @f(%x) {no_inline}");
    session.assert_completes("%0 = \"ttnn.full\"() <{sh|", "shape", "%0 = \"ttnn.full\"() <{shape = ");
    let parameters = session.labels("#a = #ttnn.conv2d_config<weights_dtype = bf16, |");
    assert!(parameters.contains(&"activation".into()) && !parameters.contains(&"weights_dtype".into()));
}

#[test]
fn enum_cases_come_wherever_the_syntax_takes_one() {
    let mut session = Session::new();
    assert_eq!(session.labels("#a = #ttnn.layout<|>"), ["invalid", "row_major", "tile"]);
    assert!(
        session
            .labels("#m = #ttnn.buffer_type<l1>\n#a = #ttnn.memory_config<#m, <wi|")
            .contains(&"width_sharded".into())
    );
    assert!(session.labels("#a = #ttnn.conv2d_config<weights_dtype = |").contains(&"bfp_bf8".into()));
    session.assert_completes("%0 = arith.cmpi s|", "slt", "%0 = arith.cmpi slt");
    let generic = "%0 = \"arith.cmpi\"(%x, %x) <{predicate = ";
    session.assert_completes(&format!("{generic}|"), "slt", &format!("{generic}2 : i64"));
    let reduce = "%0 = \"ttnn.all_reduce\"(%x) <{reduce_type = ";
    let sum = "#ttcore.reduce_type<sum>";
    for typed in ["|", "#|", "#ttcore.r|"] {
        session.assert_completes(&format!("{reduce}{typed}"), sum, &format!("{reduce}{sum}"));
    }
}

#[test]
fn names_are_those_in_scope() {
    let mut session = Session::new();
    assert_eq!(session.labels(&program_at("^done(%|x")), ["%0", "%c1", "%flag", "%n", "%x"]);
    assert_eq!(session.labels(&program_at("call @|twice")), ["@main", "@twice"]);
    assert_eq!(session.labels(&program_at("%flag, ^|done")), ["^done"]);
    session.assert_completes("%0 = arith.constant #d|", "#dram", "%0 = arith.constant #dram");
    session.assert_completes("%0 = arith.constant 1 : !tt|", "!ttnn.device", "%0 = arith.constant 1 : !ttnn.device");
}
