//! What the scalar and control-flow dialects simplify to, and what they must leave alone.

use ttnn_ir::rewrite::{Canonicalizer, Pipeline};
use ttnn_tests::standard::{parse, print};

/// The ops of a function of `%x: i32`, `%f: f32` and `%c: i1` that returns `%r`, once it is canonical.
fn simplified(ty: &str, body: &str) -> Vec<String> {
    let source = format!("func.func @f(%x: i32, %f: f32, %c: i1) -> {ty} {{ {body}  return %r : {ty} }}");
    let (mut ctx, module) = parse(&source).unwrap();
    Pipeline::new().then(Canonicalizer::new()).run(&mut ctx, module).unwrap();
    let text = print(&ctx, module, false);
    let lines = text.lines().skip(2).map(str::trim).filter(|line| !["}", ""].contains(line));
    lines.map(|line| line.split_once(" = ").map_or(line, |(_, op)| op).to_owned()).collect()
}

/// What `op` gives for two constants, if it folds.
fn folded(op: &str, lhs: &str, rhs: &str, ty: &str) -> Option<String> {
    let body = format!("%a = arith.constant {lhs} : {ty}  %b = arith.constant {rhs} : {ty}  %r = {op} %a, %b : {ty}");
    let ops = simplified(ty, &body);
    let constant = ops[0].strip_prefix("arith.constant ")?.split(" : ").next()?;
    (ops.len() == 2).then(|| constant.to_owned())
}

#[test]
fn constants_fold_where_the_result_is_defined() {
    let cases = [
        ("arith.addi", "127", "1", "i8", Some("-128")),
        ("arith.floordivsi", "-7", "2", "i32", Some("-4")),
        ("arith.ceildivsi", "7", "-2", "i32", Some("-3")),
        ("arith.divui", "-1", "2", "i8", Some("127")),
        ("arith.shrsi", "-128", "7", "i8", Some("-1")),
        ("arith.muli", "dense<[1, 2]>", "dense<3>", "vector<2xi16>", Some("dense<[3, 6]>")),
        ("arith.minimumf", "0.0", "-0.0", "f32", Some("-0.000000e+00")),
        ("arith.addf", "256.0", "1.0", "bf16", Some("2.560000e+02")),
        ("arith.divsi", "1", "0", "i32", None),
        ("arith.divsi", "-128", "-1", "i8", None),
        ("arith.shli", "1", "8", "i8", None),
    ];
    for (op, lhs, rhs, ty, expected) in cases {
        assert_eq!(folded(op, lhs, rhs, ty).as_deref(), expected, "{op} {lhs}, {rhs} : {ty}");
    }
}

#[test]
fn adding_a_positive_zero_stays() {
    let add =
        |zero: &str| simplified("f32", &format!("%z = arith.constant {zero} : f32  %r = arith.addf %f, %z : f32"));
    assert_eq!(add("-0.0"), ["return %arg1 : f32"]);
    assert_eq!(add("0.0").len(), 3);
}

#[test]
fn an_index_folds_only_to_what_both_widths_give() {
    let divide = |lhs: &str| {
        simplified("index", &format!("%a = index.constant {lhs}  %b = index.constant 2  %r = index.divu %a, %b"))
    };
    assert_eq!(divide("6")[0], "index.constant 3");
    assert_eq!(divide("4294967296").len(), 4);
}

#[test]
fn constants_of_a_chain_merge_and_its_promises_go() {
    let body = "%one = arith.constant 1 : i32  %five = arith.constant 5 : i32
                %t = arith.addi %five, %x overflow<nsw> : i32  %r = arith.subi %t, %one overflow<nsw> : i32";
    assert_eq!(simplified("i32", body)[..2], ["arith.constant 4 : i32", "arith.addi %arg0, %c4_i32 : i32"]);
}

#[test]
fn control_flow_that_is_decided_goes() {
    let constants = "%zero = arith.constant 0 : i32  %one = arith.constant 1 : i32  %no = arith.constant false";
    let bodies = [
        "%r = scf.if %no -> i32 { scf.yield %one : i32 } else { scf.yield %x : i32 }",
        "%r = scf.for %i = %one to %zero step %one iter_args(%s = %x) -> i32 : i32 { scf.yield %i : i32 }",
        "%r = scf.for %i = %zero to %one step %one iter_args(%s = %one) -> i32 : i32 { scf.yield %x : i32 }",
        "%r = scf.for %i = %zero to %x step %one iter_args(%s = %x) -> i32 : i32 { scf.yield %s : i32 }",
        "%r = scf.while (%s = %x) : (i32) -> i32 { scf.condition(%no) %s : i32 } do { ^b(%t: i32): scf.yield %one : i32 }",
        "cf.switch %one : i32, [default: ^end(%zero : i32), 1: ^end(%x : i32)]  ^end(%r: i32):",
        "cf.cond_br %c, ^a, ^b  ^a: cf.br ^end(%x : i32)  ^b: cf.br ^end(%x : i32)  ^end(%r: i32):",
    ];
    for body in bodies {
        assert_eq!(simplified("i32", &format!("{constants} {body}")), ["return %arg0 : i32"], "{body}");
    }
}

#[test]
fn a_cycle_of_empty_blocks_stays_a_loop() {
    let body = "cf.cond_br %c, ^a, ^end(%x : i32)  ^a: cf.br ^b  ^b: cf.br ^a  ^end(%r: i32):";
    assert!(simplified("i32", body).iter().any(|op| op.starts_with("cf.br")));
}

#[test]
fn a_division_is_speculatable_only_if_it_cannot_trap() {
    for (op, divisor, expected) in
        [("remsi", 3, true), ("remsi", -1, false), ("floordivsi", 0, false), ("remui", -1, true)]
    {
        let source =
            format!("func.func @f(%x: i8) {{ %d = arith.constant {divisor} : i8  arith.{op} %x, %d : i8  return }}");
        let (ctx, module) = parse(&source).unwrap();
        let division = module.walk(&ctx).find(|it| it.name(&ctx).ends_with(op)).unwrap();
        assert_eq!(division.is_speculatable(&ctx), expected, "{op} by {divisor}");
    }
}
