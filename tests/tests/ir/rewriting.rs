//! Passes on the toy dialect.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ttnn_ir::AttrHandle;
use ttnn_ir::builtin::UnitAttr;
use ttnn_ir::func::CallOp;
use ttnn_ir::rewrite::{Canonicalizer, Cse, Pass, Pipeline, RemoveDeadCode};

use crate::toy::*;

/// Expands lines such as `a = add t t`, where every value is a tensor. `use` is an op of unknown effects that reads a
/// tensor, and `make:1.0` sets the fill.
fn expand(lines: &str) -> String {
    let line = |line: &str| {
        let (result, call) = line.split_once('=').map_or((None, line), |(result, call)| (Some(result.trim()), call));
        let words: Vec<_> = call.split_whitespace().collect();
        let (name, fill) = words[0]
            .split_once(':')
            .map_or((words[0], String::new()), |(name, fill)| (name, format!("<{{fill = {fill} : f32}}>")));
        let name = if name == "use" { "other.use".into() } else { format!("toy.{name}") };
        let operands: Vec<_> = words[1..].iter().map(|word| format!("%{word}")).collect();
        let (defined, ty) = result.map_or((String::new(), "()"), |result| (format!("%{result} = "), "!t"));
        format!(
            "{defined}\"{name}\"({}) {fill} : ({}) -> {ty}\n",
            operands.join(", "),
            vec!["!t"; operands.len()].join(", ")
        )
    };
    lines.split(';').filter(|part| !part.trim().is_empty()).map(line).collect::<String>() + "return"
}

#[track_caller]
fn check_text(pass: impl Pass + 'static, before: &str, after: &str) {
    let mut ctx = context();
    let module = function(&mut ctx, before).unwrap();
    let expected = function(&mut ctx, after).unwrap();
    Pipeline::new().then(pass).run(&mut ctx, module).unwrap();
    assert_eq!(module.display(&ctx).to_string(), expected.display(&ctx).to_string());
}

#[track_caller]
fn check(pass: impl Pass + 'static, before: &str, after: &str) {
    check_text(pass, &expand(before), &expand(after));
}

#[track_caller]
fn check_unchanged(pass: impl Pass + 'static, lines: &str) {
    check(pass, lines, lines);
}

#[test]
fn dead_code_goes_with_its_releases() {
    check(RemoveDeadCode::new(), "a = make; b = add a a; free a; free b; free t", "free t");
    check_unchanged(RemoveDeadCode::new(), "a = make; store a; b = use");
}

#[test]
fn cse_compares_floats_by_their_bits() {
    check_unchanged(Cse::new(), "a = make:0.0; b = make:-0.0; use a b");
    check(Cse::new(), "a = make:0x7FC00000; b = make:0x7FC00000; use a b", "a = make:0x7FC00000; use a a");
    check_unchanged(Cse::new(), "a = random; b = random; use a b");
}

#[test]
fn cse_follows_dominance() {
    let make = |name: &str| format!("%{name} = \"toy.make\"() : () -> i1\n{}", use_of(name));
    fn use_of(name: &str) -> String {
        format!("\"other.use\"(%{name}) : (i1) -> ()\n")
    }
    let fork = "\"toy.br\"()[^a, ^b] : () -> ()";
    let siblings = format!("{fork}\n^a: {}return\n^b: {}return", make("a"), make("b"));
    check_text(Cse::new(), &siblings, &siblings);
    let merged = format!("{}{fork}\n^a: {}return\n^b: {}return", make("e"), use_of("e"), use_of("e"));
    check_text(Cse::new(), &(make("e") + &siblings), &merged);
}

#[test]
fn merged_values_keep_the_later_release() {
    let before = "a = make; c = add a t; free a; b = make; d = add b c; free b; use d";
    check(Cse::new(), before, "a = make; c = add a t; d = add a c; free a; use d");
    check(Canonicalizer::new(), "a = same t; free t; b = add a a; free a; use b", "b = add t t; free t; use b");
    check(
        Canonicalizer::new(),
        "a = same t; b = add a a; free a; c = add b t; use c",
        "b = add t t; c = add b t; use c",
    );
}

#[test]
fn values_that_are_written_stay_apart() {
    check_unchanged(Cse::new(), "a = make; b = make; store b; c = add a b; use c");
    check_unchanged(Cse::new(), "a = add t t; store t; b = add t t; c = add a b; use c");
    check_unchanged(Cse::new(), "v = view t; a = add t t; store v; b = add t t; c = add a b; use c");
    check_unchanged(Canonicalizer::new(), "a = same t; store a; b = add a t; use b");
    check_unchanged(Canonicalizer::new(), "a = same t; use t; b = add a a; free a; use b");
}

#[test]
fn a_pattern_that_reads_an_earlier_value_keeps_it_alive() {
    let skip_view = Canonicalizer::new().pattern(|op: AddOp, rewriter| {
        let ctx = rewriter.ctx();
        let Some(view) = op.lhs(ctx).defining_op(ctx).and_then(|op| op.cast::<ViewOp>(ctx)) else { return false };
        let new = Add { lhs: view.input(ctx), ..op.to_def(ctx) }.build(rewriter);
        rewriter.has_one_reader(view) && rewriter.replace(op, [new])
    });
    let before = "m = make; v = view t; free t; a = add v m; free v; b = add a a; free a; use b";
    check(skip_view, before, "m = make; a = add t m; free t; b = add a a; free a; use b");
}

#[test]
fn ops_built_by_a_pattern_that_gives_up_are_dropped() {
    let hesitant = Canonicalizer::new().pattern(|op: StoreOp, rewriter| {
        op.to_def(rewriter.ctx()).build(rewriter);
        false
    });
    check_unchanged(hesitant, "store t");
}

#[test]
fn a_function_that_needs_many_sweeps_does_not_hold_up_the_others() {
    let calls = "call @far() : () -> ()\n".repeat(8);
    let source = format!(
        "func.func private @far()
         func.func private @near()
         func.func @still() {{ call @near() : () -> () return }}
         func.func @slow() {{ {calls} return {{marked}} }}"
    );
    let mut ctx = context();
    let module = ttnn_ir::text::parse(&mut ctx, &source, &ttnn_ir::text::ParseOptions::new("f.mlir")).unwrap().module;
    let visits = Arc::new(AtomicUsize::new(0));
    let counter = visits.clone();
    // The mark moves against the order of a sweep, so each sweep takes it one op further.
    let spread = Canonicalizer::new().pattern(move |call: CallOp, rewriter| {
        let ctx = rewriter.ctx_mut();
        if call.callee(ctx) == "near" {
            counter.fetch_add(1, Ordering::Relaxed);
        }
        let op = call.operation();
        if op.attr(ctx, "marked").is_some() || op.next(ctx).unwrap().attr(ctx, "marked").is_none() {
            return false;
        }
        let mark = UnitAttr::get(ctx, ());
        op.set_attr(ctx, "marked", mark);
        true
    });
    Pipeline::new().then(spread).run(&mut ctx, module).unwrap();
    assert_eq!(module.display(&ctx).to_string().matches("marked").count(), 9);
    assert_eq!(visits.load(Ordering::Relaxed), 3);
}

#[test]
fn endless_or_harmful_patterns_are_errors() {
    let run = |pass: Canonicalizer| {
        let mut ctx = context();
        let module = function(&mut ctx, &expand("a = make; store a")).unwrap();
        Pipeline::new().then(pass).run(&mut ctx, module).unwrap_err().to_string()
    };
    let endless = run(Canonicalizer::new().rewrites_per_op(2).pattern(|_: StoreOp, _| true));
    assert!(endless.starts_with("toy.mlir:4:1: error: 'toy.store' op still changes after 10 rewrites"), "{endless}");
    let harmful = run(Canonicalizer::new().pattern(|op: MakeOp, rewriter| {
        rewriter.erase(op);
        true
    }));
    assert!(harmful.contains("erased") && harmful.ends_with("after the pass 'canonicalize'"), "{harmful}");
}
