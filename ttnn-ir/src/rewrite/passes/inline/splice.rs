//! Putting a copy of a function's body in the place of one call.

use crate::builtin::storage::AttrData;
use crate::interfaces::{CallLike, FunctionLike};
use crate::rewrite::Rewriter;
use crate::{Attribute, Block, Context, InsertionPoint, IrMapping, Location, Operation, Region, Type, Value};

/// The most calls that a location records, so that it stays within what the readers take.
const MAX_CALL_STACK: usize = 32;

/// What the function returns, if `block` leaves it.
pub(super) fn returned_values(ctx: &Context, block: Block) -> Option<&[Value]> {
    let terminator = block.last_op(ctx)?;
    terminator.inliner(ctx)?.returned_values(ctx, terminator)
}

/// Returns the outermost ops of the copy, or `None` if a type differs and the call's dialect cannot cast it.
pub(super) fn inline(ctx: &mut Context, call: &dyn CallLike, callee: Operation) -> Option<Vec<Operation>> {
    let op = call.as_operation();
    let function = callee.interface::<dyn FunctionLike>(ctx)?;
    let signature = function.signature(ctx)?;
    let body = function.function_body(ctx);
    let arguments = call.call_arguments(ctx).to_vec();
    let result_types: Vec<Type> = op.results(ctx).iter().map(|result| result.ty(ctx)).collect();

    // The casts come first, since they may be refused. Those of results take stand-ins until the body is there.
    let first_op = ctx.ir.op_count();
    let stand_ins: Vec<Value> = signature.results.iter().map(|&ty| Value::placeholder(ctx, ty)).collect();
    let after = InsertionPoint::after(ctx, op);
    let mut rewriter = Rewriter::before(ctx, op);
    let arguments = convert(&mut rewriter, op, &arguments, &signature.inputs);
    rewriter.set_insertion_point(after);
    let results = convert(&mut rewriter, op, &stand_ins, &result_types);
    let (Some(arguments), Some(results)) = (arguments, results) else {
        for cast in ctx.ir.ops_since(first_op) {
            cast.erase(ctx);
        }
        return None;
    };

    let copy = copy_body(rewriter.ctx_mut(), body, op);
    let mut inlined: Vec<Operation> = copy.ops(rewriter.ctx()).collect();
    let returned = splice(&mut rewriter, copy, op, &arguments, &signature.results);
    rewriter.replace(op, results);
    for (stand_in, value) in stand_ins.into_iter().zip(returned) {
        rewriter.replace_all_uses(stand_in, value);
    }
    inlined.retain(|op| !op.is_erased(ctx));
    Some(inlined)
}

fn convert(rewriter: &mut Rewriter<'_>, call: Operation, values: &[Value], types: &[Type]) -> Option<Vec<Value>> {
    let mut converted = Vec::new();
    for (&value, &ty) in values.iter().zip(types) {
        if value.ty(rewriter.ctx()) == ty {
            converted.push(value);
        } else {
            converted.push(call.inliner(rewriter.ctx())?.convert(rewriter, value, ty)?);
        }
    }
    Some(converted)
}

/// A copy of `body` whose locations say that it was called from `call`.
fn copy_body(ctx: &mut Context, body: Region, call: Operation) -> Region {
    let copy = body.duplicate(ctx, &mut IrMapping::new());
    let caller = call.location(ctx);
    if caller.is_unknown(ctx) {
        return copy;
    }
    let room = MAX_CALL_STACK.saturating_sub(call_stack(ctx, caller));
    for op in copy.ops(ctx).flat_map(|op| op.walk(ctx)).collect::<Vec<_>>() {
        let callee = op.location(ctx);
        if call_stack(ctx, callee) < room {
            op.set_location(ctx, Location::call_site(ctx, callee, caller));
        }
    }
    copy
}

/// How many calls `location` records, counted no further than the limit.
fn call_stack(ctx: &Context, location: Location) -> usize {
    let mut count = 0;
    let mut pending = vec![location];
    while let Some(location) = pending.pop()
        && count < MAX_CALL_STACK
    {
        if let AttrData::CallSiteLoc { callee, caller } = Attribute::from(location).data(ctx) {
            count += 1;
            pending.extend([*callee, *caller]);
        }
    }
    count
}

/// Moves the blocks of `body` to just before `call`, and gives what they return.
fn splice(
    rewriter: &mut Rewriter<'_>,
    body: Region,
    call: Operation,
    arguments: &[Value],
    types: &[Type],
) -> Vec<Value> {
    let blocks = body.blocks(rewriter.ctx()).to_vec();
    if let [only] = blocks[..]
        && returned_values(rewriter.ctx(), only).is_some()
        && let Some(terminator) = only.last_op(rewriter.ctx())
    {
        let parameters = only.arguments(rewriter.ctx()).to_vec();
        for (parameter, &argument) in parameters.into_iter().zip(arguments) {
            rewriter.replace_all_uses(parameter, argument);
        }
        let returned = returned_values(rewriter.ctx(), only).unwrap_or_default().to_vec();
        rewriter.erase(terminator);
        rewriter.inline_block_before(only, call, arguments);
        return returned;
    }

    let head = call.enclosing_block(rewriter.ctx());
    let location = call.location(rewriter.ctx());
    let tail = rewriter.split_block(call);
    let returned = types.iter().map(|&ty| tail.add_argument(rewriter.ctx_mut(), ty, location)).collect();
    for &block in &blocks {
        let ctx = rewriter.ctx();
        if let Some(values) = returned_values(ctx, block).map(<[Value]>::to_vec)
            && let Some(terminator) = block.last_op(ctx)
            && let Some(inliner) = terminator.inliner(ctx)
        {
            let mut rewriter = Rewriter::before(rewriter.ctx_mut(), terminator);
            inliner.build_branch(&mut rewriter, tail, &values);
            rewriter.erase(terminator);
        }
    }
    rewriter.inline_region_before(body, tail);
    rewriter.merge_blocks(blocks[0], head, arguments);
    returned
}
