//! Affine loops and conditionals as those of `scf`.

use ttnn_ir::InsertionPoint;
use ttnn_ir::builtin::{AffineConstraint, AffineMap, I1Type, IndexType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::expressions::{combine, compare_with_zero, constant, evaluate, greatest, least};
use super::reductions;
use crate::affine::{ForOp, IfOp, ParallelOp, YieldOp};
use crate::arith::{AndIOp, CmpIPredicate, ConstantOp};
use crate::scf;

fn result_types(ctx: &Context, op: impl Into<Operation>) -> Vec<Type> {
    op.into().results(ctx).iter().map(|result| result.ty(ctx)).collect()
}

pub(super) fn for_loop(op: ForOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let results = result_types(ctx, op);
    let inits = op.inits(ctx).to_vec();
    let lower_operands = op.lower_bound_operands(ctx).to_vec();
    let upper_operands = op.upper_bound_operands(ctx).to_vec();
    let body = op.body(ctx);
    let lower_map = op.lower_bound_map(ctx).clone();
    let upper_map = op.upper_bound_map(ctx).clone();
    let step = op.step(ctx);
    let Some(lower) = greatest(rewriter, &lower_map, &lower_operands) else { return false };
    let Some(upper) = least(rewriter, &upper_map, &upper_operands) else { return false };
    let step = constant(rewriter, step);
    let body = rewriter.take_region(body);
    let bounded = scf::ForOp::builder().lower_bound(lower).upper_bound(upper).step(step);
    let new = bounded.inits(inits).results(results).body(body).build(rewriter);
    rewriter.replace_with_op(op, new)
}

pub(super) fn conditional(op: IfOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let set = op.condition(rewriter.ctx()).clone();
    let mut tests = Vec::new();
    for constraint in set.constraints() {
        let (predicate, expr) = match constraint {
            AffineConstraint::Zero(expr) => (CmpIPredicate::Eq, expr),
            AffineConstraint::NonNegative(expr) => (CmpIPredicate::Sge, expr),
        };
        let value = evaluate(rewriter, expr, set.num_dims(), operands);
        tests.push(compare_with_zero(rewriter, predicate, value));
    }
    let condition = combine(rewriter, AndIOp::NAME, tests).unwrap_or_else(|| {
        let ty = I1Type::new(rewriter.ctx());
        ConstantOp::build_integer(rewriter, ty, 1).into_value(rewriter.ctx())
    });
    let old = op.to_def(rewriter.ctx());
    let then_region = rewriter.take_region(old.then_region);
    let else_region = rewriter.take_region(old.else_region);
    let typed = scf::IfOp::builder().condition(condition).results(old.results);
    let new = typed.then_region(then_region).else_region(else_region).build(rewriter);
    rewriter.replace_with_op(op, new)
}

type Extremum = fn(&mut Builder<'_>, &AffineMap, &[Value]) -> Option<Value>;

/// The lower bounds, the upper bounds and the steps.
fn ranges(b: &mut Builder<'_>, op: ParallelOp) -> Option<[Vec<Value>; 3]> {
    let [lower, upper] = op.bounds(b.ctx()).ok()?.map(|bounds| (bounds.maps, bounds.operands.to_vec()));
    let mut values = |(maps, operands): (Vec<AffineMap>, Vec<Value>), pick: Extremum| -> Option<Vec<Value>> {
        maps.iter().map(|map| pick(b, map, &operands)).collect()
    };
    let lower = values(lower, greatest)?;
    let upper = values(upper, least)?;
    let steps = op.steps(b.ctx()).to_vec().into_iter().map(|step| constant(b, step)).collect();
    Some([lower, upper, steps])
}

pub(super) fn parallel(op: ParallelOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let results = result_types(ctx, op);
    let reductions: Vec<_> = op.reduction_kinds(ctx).into_iter().zip(results.clone()).collect();
    let region = op.body(ctx);
    let block = region.blocks(ctx)[0];
    let Some(exit) = block.last_op(ctx) else { return false };
    let Some(mut ranges) = ranges(rewriter, op) else { return false };
    let mut inits = Vec::new();
    let mut combiners = Vec::new();
    for (kind, ty) in reductions {
        let Some((identity, combiner)) = reductions::build(rewriter, kind, ty) else { return false };
        inits.push(identity);
        combiners.push(combiner);
    }
    // An `scf.parallel` needs a dimension, so a loop over none gets one with a single step.
    if ranges[0].is_empty() {
        ranges = [0, 1, 1].map(|number| vec![constant(rewriter, number)]);
        let location = rewriter.location();
        let ctx = rewriter.ctx_mut();
        block.add_argument(ctx, IndexType::new(ctx), location);
    }

    let values = exit.operands(rewriter.ctx()).to_vec();
    scf::ReduceOp::builder().values(values).reductions(combiners).build(&mut rewriter.at(InsertionPoint::Before(exit)));
    rewriter.erase(exit);
    let [lower_bounds, upper_bounds, steps] = ranges;
    let body = rewriter.take_region(region);
    let bounded = scf::ParallelOp::builder().lower_bounds(lower_bounds).upper_bounds(upper_bounds).steps(steps);
    let new = bounded.inits(inits).results(results).body(body).build(rewriter);
    rewriter.replace_with_op(op, new)
}

pub(super) fn leave(op: YieldOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let new = scf::YieldOp::build(rewriter, operands);
    rewriter.replace_with_op(op, new)
}
