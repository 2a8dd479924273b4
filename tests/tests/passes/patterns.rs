//! Pattern sets, and the driver that applies them.

use ttnn_ir::builtin::UnitAttr;
use ttnn_ir::interfaces::LoopLike;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalizer, PatternSet, Rewriter};

use crate::dialect::*;

fn mark(rewriter: &mut Rewriter<'_>, op: Operation, name: &str) -> bool {
    if op.attr(rewriter.ctx(), name).is_some() {
        return false;
    }
    rewriter.modify(op, |ctx| op.set_attr(ctx, name, UnitAttr::get(ctx, ())));
    true
}

#[test]
fn a_set_runs_alone_on_any_op_or_an_interface() {
    let patterns = PatternSet::new()
        .any(|op, rewriter| op.name(rewriter.ctx()) == "other.op" && mark(rewriter, op, "any"))
        .interface(|op, _: Box<dyn LoopLike>, rewriter| mark(rewriter, op, "looping"));
    let body = |any: &str, looping: &str| {
        function(&format!(
            r#"%zero = n.const 0 : i64  %a = n.add %x, %zero : i64
            n.loop {{ "other.op"(%a) {any} : (i64) -> () }} {looping}"#
        ))
    };
    let mut ctx = context();
    let module = read(&mut ctx, &body("", ""));
    assert!(patterns.apply(&mut ctx, module).unwrap());
    assert_prints_as(&mut ctx, module, &body("{any}", "{looping}"));
    assert!(!patterns.apply(&mut ctx, module).unwrap());
}

#[test]
fn a_pattern_can_fail() {
    let patterns = PatternSet::new().op(|_: DivOp, _| -> Result<bool, Diagnostic> { bail!("has no lowering") });
    let error = outcome(patterns, &function("%a = n.div %x, %y : i64  n.use %a : i64")).unwrap_err();
    assert!(error.starts_with("test.mlir:2:6: error: 'n.div' op has no lowering"), "{error}");
}

/// Peels one addition at a time, so each op comes from the one before.
fn peel(op: RepeatOp, rewriter: &mut Rewriter<'_>) -> bool {
    let Repeat { input, count, result } = op.to_def(rewriter.ctx());
    let count = count.value(rewriter.ctx());
    if count == 0 {
        return rewriter.replace(op, [input]);
    }
    let sum = Add { lhs: input, rhs: input, result }.build(rewriter);
    let ty = input.ty(rewriter.ctx());
    let rest = RepeatOp::build(rewriter, ty, sum, count - 1);
    rewriter.replace(op, [rest])
}

#[test]
fn a_large_expansion_is_no_loop() {
    let source = function("%a = n.repeat %x by 2000 : i64  n.use %a : i64");
    let text = outcome(Canonicalizer::new().pattern(peel), &source).unwrap();
    assert_eq!(text.matches("n.add").count(), 2000);
}

#[test]
fn patterns_that_undo_each_other_are_an_error() {
    let swap = |op: DivOp, rewriter: &mut Rewriter<'_>| {
        let Div { lhs, rhs, result } = op.to_def(rewriter.ctx());
        let swapped = Div { lhs: rhs, rhs: lhs, result }.build(rewriter);
        rewriter.replace(op, [swapped])
    };
    let source = function("%a = n.div %x, %y : i64  n.use %a : i64");
    let error = outcome(Canonicalizer::new().rewrites_per_op(10).pattern(swap), &source).unwrap_err();
    assert!(error.starts_with("test.mlir:2:6: error: 'n.div' op still changes after 50 rewrites"), "{error}");
}

#[test]
fn merging_a_buffer_that_is_written_is_an_error() {
    let source = "func.func @f(%t: tensor<2xi64>) {
        %a = n.repeat %t by 0 : tensor<2xi64>  n.store %a : tensor<2xi64>  return }";
    let error = outcome(PatternSet::new().op(peel), source).unwrap_err();
    assert!(error.contains("one of the two is written in place") && error.contains("can_replace"), "{error}");
}

dialect! { Bare { name: "bare", ops: [OneOp] } }

#[derive(OpDef)]
#[ttnn_op(name = "bare.one", traits(Pure), fold)]
pub struct One {
    pub result: OpResult,
}

impl Fold for OneOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(UnitAttr::get(ctx, ()).into()))
    }
}

#[test]
fn a_fold_with_no_materializer_says_so() {
    let mut ctx = context();
    ctx.register::<Bare>();
    let module = read(&mut ctx, &function(r#"%a = "bare.one"() : () -> i64  n.use %a : i64"#));
    let error = ttnn_ir::pass::Pipeline::new().then(Canonicalizer::new()).run(&mut ctx, module).unwrap_err();
    let expected =
        "'bare.one' op folds to a constant, but the dialect 'bare' has no `materialize_constant` to build one";
    assert_eq!(error.message(), expected);
}
