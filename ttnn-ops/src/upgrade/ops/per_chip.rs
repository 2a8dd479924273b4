//! Removes the `identity` kind of `mesh_shard`, which gave a tensor's shape over the whole mesh to each chip's piece.
//!
//! It did nothing at run time, so every value on its global side was per-chip all along, and now gets that type.

use std::collections::{HashMap, HashSet};

use ttnn_ir::builtin::{FunctionType, FunctionTypeAttr, RankedTensorType, StringAttr};
use ttnn_ir::func::{CallOp, FuncOp, ReturnOp};
use ttnn_ir::{AttrHandle, Context, Diagnostic, Op, Operation, SymbolTables, Value};

use super::site::refuse;
use super::{Report, refusal};
use crate::check::types_of;
use crate::ttcore::{LoadCachedOp, MeshShardDirection, MeshShardDirectionAttr};
use crate::ttir::MeshShardOp;
use crate::ttnn::{DeallocateOp, with_shape};

pub(super) fn remove_identity_shards(
    ctx: &mut Context,
    module: Operation,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let shards: Vec<_> = module.walk(ctx).filter(|&op| is_identity_shard(ctx, op)).collect();
    if shards.is_empty() {
        return Ok(());
    }
    let mut retyper = Retyper { calls: Calls::of(ctx, module), types: HashMap::new() };
    for &shard in &shards {
        let (global, local) = sides(ctx, shard)?;
        retyper.spread(ctx, global, local).map_err(|error| error.for_op(ctx, shard))?;
    }
    retyper.apply(ctx);
    for early in early_deallocations(ctx, &shards) {
        early.erase(ctx);
        report.count("`deallocate` dropped while the tensor was live under its `mesh_shard` name");
    }
    for shard in shards {
        let input = shard.operands(ctx)[0];
        let result = shard.results(ctx)[0];
        if input == result {
            return Err(shard.error(ctx, "depends on its own result"));
        }
        result.replace_all_uses_with(ctx, input);
        shard.erase(ctx);
        report.count("identity `mesh_shard` removed, and types made per-chip");
    }
    Ok(())
}

fn is_identity_shard(ctx: &Context, op: Operation) -> bool {
    matches!(op.name(ctx), "ttnn.mesh_shard" | MeshShardOp::NAME)
        && op.attr(ctx, "shard_type") == Some(StringAttr::get(ctx, "identity").into())
}

fn tensor_type(ctx: &Context, value: Value) -> Option<RankedTensorType> {
    value.ty(ctx).cast(ctx)
}

/// The value that has the global type, and the per-chip type.
fn sides(ctx: &Context, shard: Operation) -> Result<(Value, RankedTensorType), Diagnostic> {
    let direction = shard.attr(ctx, "shard_direction").and_then(|attr| attr.cast::<MeshShardDirectionAttr>(ctx));
    let sides = match (shard.operands(ctx), shard.results(ctx), direction.map(|direction| direction.value(ctx))) {
        (&[input] | &[input, _], &[result], Some(MeshShardDirection::FullToShard)) => Some((input, result)),
        (&[input] | &[input, _], &[result], Some(MeshShardDirection::ShardToFull)) => Some((result, input)),
        _ => None,
    };
    if let Some((global, local)) = sides
        && tensor_type(ctx, global).is_some()
        && let Some(local) = tensor_type(ctx, local)
    {
        return Ok((global, local));
    }
    Err(refuse(ctx, shard, "expected a tensor, a 'shard_direction' and one tensor as the result"))
}

/// Values that are one because of a call: an operand and an argument, or what is returned and a result.
#[derive(Default)]
struct Calls {
    same: HashMap<Value, Vec<Value>>,
}

impl Calls {
    fn of(ctx: &Context, module: Operation) -> Self {
        let mut calls = Self::default();
        let mut symbols = SymbolTables::new();
        for call in module.walk(ctx).filter(|&op| is_call(ctx, op)) {
            let callee = call.attr(ctx, "callee").and_then(|callee| symbols.lookup(ctx, call, callee));
            let Some(body) = callee.and_then(|callee| callee.regions(ctx).first()?.entry_block(ctx)) else { continue };
            let returned = body.last_op(ctx).map_or(&[][..], |terminator| terminator.operands(ctx));
            let inputs = call.operands(ctx).iter().zip(body.arguments(ctx));
            for (&outside, &inside) in inputs.chain(call.results(ctx).iter().zip(returned)) {
                calls.same.entry(outside).or_default().push(inside);
                calls.same.entry(inside).or_default().push(outside);
            }
        }
        calls
    }
}

fn is_call(ctx: &Context, op: Operation) -> bool {
    op.is::<CallOp>(ctx) || op.is::<LoadCachedOp>(ctx)
}

/// The operand and the result of an op that keeps the shape of its only tensor, such as `to_device`.
fn passage(ctx: &Context, op: Operation) -> Option<[Value; 2]> {
    let mut tensors = op.operands(ctx).iter().filter_map(|&operand| Some((operand, tensor_type(ctx, operand)?)));
    let (Some((input, ty)), None, &[result]) = (tensors.next(), tensors.next(), op.results(ctx)) else { return None };
    (tensor_type(ctx, result)?.shape(ctx) == ty.shape(ctx)).then_some([input, result])
}

struct Retyper {
    calls: Calls,
    types: HashMap<Value, RankedTensorType>,
}

impl Retyper {
    /// Notes the per-chip type of `global`, and of every value that it is made from or into.
    fn spread(&mut self, ctx: &Context, global: Value, local: RankedTensorType) -> Result<(), Diagnostic> {
        let shape = local.shape(ctx);
        let mut pending = vec![(global, local)];
        while let Some((value, ty)) = pending.pop() {
            let known = self.types.get(&value).map(|known| known.shape(ctx));
            if let Some(known) = known.filter(|&known| known != shape) {
                return Err(refusal(format_args!("one tensor is both {known:?} and {shape:?} on each chip")));
            }
            if known.is_some() {
                continue;
            }
            let Some(old) = tensor_type(ctx, value).filter(|&old| old != ty) else { continue };
            self.types.insert(value, ty);
            for &same in self.calls.same.get(&value).map_or(&[][..], Vec::as_slice) {
                pending.push((same, ty));
            }
            if old.shape(ctx) == shape {
                continue;
            }
            for op in value.defining_op(ctx).into_iter().chain(value.uses(ctx).map(|used| used.owner())) {
                if is_call(ctx, op)
                    || is_identity_shard(ctx, op)
                    || op.is::<ReturnOp>(ctx)
                    || op.is::<DeallocateOp>(ctx)
                {
                    continue;
                }
                let Some(ends) = passage(ctx, op) else {
                    let why = "it has the global shape of a tensor of which each chip holds only a piece";
                    return Err(refuse(ctx, op, why));
                };
                for end in ends {
                    if end != value
                        && let Some(old) = tensor_type(ctx, end)
                    {
                        pending.push((end, with_shape(ctx, old, shape)));
                    }
                }
            }
        }
        Ok(())
    }

    fn apply(self, ctx: &mut Context) {
        let mut functions = HashSet::new();
        for (&value, &ty) in &self.types {
            value.set_type(ctx, ty);
            if let Some(owner) = value.block(ctx).and_then(|block| block.parent_op(ctx))
                && owner.is::<FuncOp>(ctx)
            {
                functions.insert(owner);
            }
        }
        for &function in &functions {
            follow_body(ctx, function);
        }
    }
}

/// Gives `function` the type that its arguments and its last `return` have.
pub(super) fn follow_body(ctx: &mut Context, function: Operation) {
    let Some(body @ [entry, ..]) = function.regions(ctx).first().map(|body| body.blocks(ctx)) else { return };
    let exit = body.iter().rev().find_map(|block| block.last_op(ctx).filter(|op| op.is::<ReturnOp>(ctx)));
    let results = exit.map_or(&[][..], |exit| exit.operands(ctx));
    let ty = FunctionType::new(ctx, &types_of(ctx, entry.arguments(ctx)), &types_of(ctx, results));
    function.set_attr(ctx, "function_type", FunctionTypeAttr::get(ctx, ty));
}

/// The operand and the result of each shard become one value, which only the last of their `deallocate`s may free.
fn early_deallocations(ctx: &Context, shards: &[Operation]) -> Vec<Operation> {
    let mut roots = HashMap::new();
    for shard in shards {
        let input = shard.operands(ctx)[0];
        let root = *roots.entry(input).or_insert(input);
        roots.insert(shard.results(ctx)[0], root);
    }
    let later = |a: Operation, b: Operation| if a.block(ctx) == b.block(ctx) && a.is_before(ctx, b) { b } else { a };
    let last_user =
        |name: Value| name.uses(ctx).map(|used| used.owner()).filter(|&op| !is_identity_shard(ctx, op)).reduce(later);
    let mut last_users = Vec::new();
    let mut last_of_all = HashMap::new();
    for (&name, &root) in &roots {
        let Some(user) = last_user(name) else { continue };
        last_users.push((root, user));
        let last = last_of_all.entry(root).or_insert(user);
        *last = later(*last, user);
    }
    let mut early = Vec::new();
    for &(root, user) in &last_users {
        if user.is::<DeallocateOp>(ctx) && user.operands(ctx).len() == 1 && user != last_of_all[&root] {
            early.push(user);
        }
    }
    early
}
