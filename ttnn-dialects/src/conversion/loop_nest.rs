//! From parallel loops to nests of `scf.for`.

use ttnn_ir::InsertionPoint;
use ttnn_ir::interfaces::{Bound, LoopLike};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Rewriter;

use crate::arith::ConstantOp;
use crate::scf::{ForOp, ForallOp, ParallelOp, ReduceOp, YieldOp};

/// An `scf.for` whose body has its arguments but no ops yet.
fn empty_for(builder: &mut Builder<'_>, [lower, upper, step]: [Value; 3], inits: &[Value]) -> (ForOp, Block) {
    let ctx = builder.ctx();
    let carried: Vec<Type> = inits.iter().map(|init| init.ty(ctx)).collect();
    let parameters = [&[lower.ty(ctx)], &carried[..]].concat();
    let region = Region::new(builder.ctx_mut());
    let body = builder.create_block(region, &parameters);
    let bounded = ForOp::builder().lower_bound(lower).upper_bound(upper).step(step);
    let op = bounded.inits(inits).results(carried).body(region).build(builder);
    // The builder has added a yield of nothing.
    if let Some(implicit) = body.last_op(builder.ctx()) {
        implicit.erase(builder.ctx_mut());
    }
    (op, body)
}

/// Loops inside each other, of which the innermost has no terminator yet.
struct Nest {
    /// The end of the innermost body. With no loops it is where they would have been.
    inside: InsertionPoint,
    counters: Vec<Value>,
    /// The carried values in the innermost body.
    carried: Vec<Value>,
    /// Those of the outermost loop.
    results: Vec<Value>,
}

fn build_nest(rewriter: &mut Rewriter<'_>, op: &dyn LoopLike, inits: &[Value]) -> Option<Nest> {
    let mut ranges = Vec::new();
    for bounds in op.loop_bounds(rewriter.ctx())? {
        ranges.push([bounds.lower, bounds.upper, bounds.step].map(|bound| match bound {
            Bound::Value(value) => value,
            Bound::Constant(number) => ConstantOp::build_index(rewriter, number).into_value(rewriter.ctx()),
        }));
    }
    let inside = rewriter.insertion_point();
    let mut nest = Nest { inside, counters: Vec::new(), carried: inits.to_vec(), results: inits.to_vec() };
    for range in ranges {
        let mut builder = rewriter.at(nest.inside);
        let (inner, body) = empty_for(&mut builder, range, &nest.carried);
        let values = inner.results(builder.ctx()).to_vec();
        if nest.counters.is_empty() {
            nest.results = values;
        } else {
            YieldOp::build(&mut builder, values);
        }
        let arguments = body.arguments(builder.ctx());
        nest.counters.push(arguments[0]);
        nest.carried = arguments[1..].to_vec();
        nest.inside = InsertionPoint::End(body);
    }
    Some(nest)
}

/// Moves the ops of `block`, but for its terminator, to `point`. Returns the operands of that terminator.
fn splice(rewriter: &mut Rewriter<'_>, block: Block, point: InsertionPoint, arguments: &[Value]) -> Vec<Value> {
    for (parameter, &argument) in block.arguments(rewriter.ctx()).to_vec().into_iter().zip(arguments) {
        rewriter.replace_all_uses(parameter, argument);
    }
    let mut ops: Vec<Operation> = block.ops(rewriter.ctx()).collect();
    let terminator = ops.pop();
    for op in ops {
        rewriter.move_op(op, point);
    }
    terminator.map_or(Vec::new(), |terminator| terminator.operands(rewriter.ctx()).to_vec())
}

pub(super) fn lower_parallel(op: ParallelOp, rewriter: &mut Rewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let body = op.body(ctx).blocks(ctx)[0];
    let Some(reduce) = body.last_op(ctx).and_then(|last| last.cast::<ReduceOp>(ctx)) else { return false };
    let reductions: Vec<Block> = reduce.reductions(ctx).iter().map(|region| region.blocks(ctx)[0]).collect();
    let inits = op.inits(ctx).to_vec();
    let Some(nest) = build_nest(rewriter, &op, &inits) else { return false };

    let contributions = splice(rewriter, body, nest.inside, &nest.counters);
    let mut values = Vec::new();
    for ((reduction, so_far), contribution) in reductions.into_iter().zip(nest.carried).zip(contributions) {
        values.extend(splice(rewriter, reduction, nest.inside, &[so_far, contribution]));
    }
    YieldOp::build(&mut rewriter.at(nest.inside), values);
    rewriter.replace(op, nest.results)
}

pub(super) fn lower_forall(op: ForallOp, rewriter: &mut Rewriter<'_>) -> Result<bool, Diagnostic> {
    let ctx = rewriter.ctx();
    ensure!(op.outputs(ctx).is_empty(), "has tensor outputs, which must be bufferized before it can become branches");
    let body = op.body(ctx).blocks(ctx)[0];
    let Some(nest) = build_nest(rewriter, &op, &[]) else { return Ok(false) };
    splice(rewriter, body, nest.inside, &nest.counters);
    if !nest.counters.is_empty() {
        YieldOp::builder().build(&mut rewriter.at(nest.inside));
    }
    rewriter.erase(op);
    Ok(true)
}
