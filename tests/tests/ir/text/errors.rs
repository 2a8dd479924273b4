//! Wrong text gets its place and its cause.

use ttnn_ir::Context;
use ttnn_ir::text::PrintOptions;

use super::{reprint, reprint_in};

#[track_caller]
fn check(source: &str, line_and_column: &str, cause: &str) {
    let error = reprint(source).unwrap_err().to_string();
    assert!(error.starts_with(&format!("t.mlir:{line_and_column}: error: ")) && error.contains(cause), "{error}");
}

/// `column` counts from the start of the attribute.
#[track_caller]
fn check_attribute(attribute: &str, column: u32, cause: &str) {
    check(&format!("#a =\n{attribute}"), &format!("2:{column}"), cause);
}

#[test]
fn attributes() {
    check_attribute("256 : i8", 1, "out of range for the type 'i8'");
    check_attribute("-1 : ui8", 1, "negative integer");
    check_attribute("1 : f32", 1, "trailing dot");
    check_attribute("\"a\\q\"", 1, "unknown escape");
    check_attribute("\"a\nb\"", 1, "to end this string");
    check_attribute("{a, b, a}", 8, "duplicate key 'a'");
    check_attribute("[1 2]", 4, "expected ',' or ']', found '2'");
    check_attribute("dense<[[1], [1, 2]]> : tensor<2x2xi8>", 13, "not consistent");
    check_attribute("dense<[1]> : tensor<2xi8>", 7, "([1]) does not match type ([2])");
    check_attribute("dense<\"0x010203\"> : tensor<2xi8>", 7, "do not fill 'tensor<2xi8>'");
    check_attribute("affine_map<(i, j) -> (i * j)>", 25, "non-affine");
    check_attribute("#a.b<(]>", 6, "unbalanced '('");
    check_attribute("#nowhere", 1, "undefined symbol alias id 'nowhere'");
    check_attribute("tensor<2xtuple<>>", 1, "invalid tensor element type");
    check_attribute("[\u{201c}a\u{201d}]", 2, "the character U+201C");
}

#[test]
fn names() {
    check("\"a.b\"(%x) : (i1) -> ()", "1:7", "undeclared SSA value name '%x'");
    check("%x = \"a.b\"() : () -> i1\n%x = \"a.b\"() : () -> i1", "2:1", "redefinition of SSA value '%x'");
    check("%x = \"a.b\"() : () -> i1\n\"a.b\"(%x) : (i2) -> ()", "2:7", "'i2' vs 'i1'");
    check("%x = \"a.b\"() : () -> i1\n\"a.b\"(%x#1) : (i1) -> ()", "2:7", "invalid result number");
    check("%x:4000000000 = \"a.b\"() : () -> i1", "1:1", "defines 1 result");
    check("\"a.b\"() ({ \"a.c\"()[^x] : () -> () }) : () -> ()", "1:20", "undefined block '^x'");
    check("\"a.b\"() ({ ^x: ^x: }) : () -> ()", "1:16", "redefinition of block '^x'");
    check("\"a.b\"() : () -> () loc(#x)", "1:24", "never defined");
}

#[test]
fn ops() {
    check("\"a.b\"()\n\n\"a.c\"() : () -> ()", "1:8", "expected ':'");
    check("module {\n", "1:9", "found the end of the input");
    check("func.fnc @f()", "1:1", "did you mean 'func.func'?");
    check("a.b", "1:1", "only its generic form");
    check("func.func @f() {}", "1:16", "non-empty function body");
    check("func.func @f()", "1:1", "cannot have public visibility");
    check("func.func @f() -> i1 {\n return\n}", "2:2", "'func.return' op has 0 return operands");
    check("func.func @f(%a: i1) {\n call @f() : () -> ()\n return\n}", "2:2", "has 0 operands, but the callee has 1");
    check("func.func @f() {\n call @g() : () -> ()\n return\n}", "2:2", "'g' does not reference a valid function");
    check("\"func.call\"() <{calee = @f}> : () -> ()", "1:15", "did you mean 'callee'?");
    check("module attributes {a} {}", "1:1", "dialect-prefixed");
}

#[test]
fn unregistered_dialects_are_refused_by_default() {
    for source in ["\"a.b\"() : () -> ()", "#x = #a.b", "!x = !a<b>"] {
        let error = reprint_in(&mut Context::new(), source, PrintOptions::new()).unwrap_err();
        assert!(error.message().contains("unregistered dialect 'a'"), "{error}");
    }
}
