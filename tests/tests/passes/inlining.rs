//! `--inline`

use ttnn_ir::rewrite::Inline;

use crate::dialect::{check, outcome};

const TWICE: &str = "func.func private @twice(%a: i64) -> i64 { %b = n.add %a, %a : i64  return %b : i64 }";

#[test]
fn calls_are_inlined_folded_and_their_functions_erased() {
    let before = format!(
        "{TWICE}
        func.func private @four_times(%a: i64) -> i64 {{
          %b = call @twice(%a) : (i64) -> i64  %c = call @twice(%b) : (i64) -> i64  return %c : i64 }}
        func.func @main(%x: i64) -> (i64, i64) {{
          %one = n.const 1 : i64
          %a = call @four_times(%one) : (i64) -> i64
          %b = n.scope {{ %c = func.call @twice(%x) : (i64) -> i64  n.yield %c : i64 }} : i64
          return %a, %b : i64, i64 }}"
    );
    let after = "func.func @main(%x: i64) -> (i64, i64) {
          %a = n.const 4 : i64
          %b = n.scope { %c = n.add %x, %x : i64  n.yield %c : i64 } : i64
          return %a, %b : i64, i64 }";
    check("inline", &before, after);
}

#[test]
fn some_calls_stay() {
    let caller = "func.func @main() { call @g() : () -> ()  return }";
    for callee in [
        "func.func private @g()",
        "func.func private @g() { call @h() : () -> ()  return }  func.func private @h() { call @g() : () -> ()  return }",
        "func.func private @g() attributes {no_inline} { return }",
        r#"func.func private @g() { "other.op"() : () -> ()  return }"#,
    ] {
        check("inline", &format!("{callee} {caller}"), &format!("{callee} {caller}"));
    }
}

#[test]
fn a_function_that_is_named_elsewhere_stays_with_its_calls_inlined() {
    let user = r#""other.table"() {entry = @g} : () -> ()"#;
    let before = format!(
        "{TWICE} func.func private @g(%a: i64) -> i64 {{ %b = call @twice(%a) : (i64) -> i64  return %b : i64 }} {user}"
    );
    check("inline", &before, &format!("{} {user}", TWICE.replace("twice", "g")));
}

#[test]
fn a_program_that_would_explode_is_refused() {
    let mut source = "func.func private @f0() { %c = n.const 0 : i64  n.use %c : i64  return }".to_owned();
    for level in 1..60 {
        let call = format!("call @f{}() : () -> ()", level - 1);
        source += &format!("func.func private @f{level}() {{ {call} {call} return }}");
    }
    source += "func.func @main() { call @f59() : () -> ()  return }";
    let error = outcome(Inline::new().max_ops(1000), &source).unwrap_err();
    assert!(error.contains("'func.call' op cannot be inlined: the pass would copy more than 1000 ops"), "{error}");
}

#[test]
fn a_call_of_a_constant_function_is_inlined() {
    let before = format!(
        "{TWICE} func.func @main(%x: i64) -> i64 {{
          %f = constant @twice : (i64) -> i64  %y = call_indirect %f(%x) : (i64) -> i64  return %y : i64 }}"
    );
    check("inline", &before, &TWICE.replace("private @twice", "@main"));
}
