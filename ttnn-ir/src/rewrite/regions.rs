//! Removing the blocks that control never reaches, and the block arguments that nothing needs.

use foldhash::{HashMap, HashSet};

use super::journal::is_harmless;
use crate::interfaces::SuccessorOperands;
use crate::{Block, Context, Operation, Region, Value};

/// The regions inside `root` that have several blocks, each after those inside it.
fn branching_regions(ctx: &Context, root: Operation) -> Vec<Region> {
    let mut branching = Vec::new();
    for op in root.walk(ctx) {
        branching.extend(op.regions(ctx).iter().filter(|region| region.entry_block(ctx) != region.last_block(ctx)));
    }
    branching.reverse();
    branching
}

/// Returns the ops that had any.
pub(super) fn erase_unreachable_blocks(ctx: &mut Context, root: Operation) -> Vec<Operation> {
    let mut edited = Vec::new();
    for region in branching_regions(ctx, root) {
        let blocks = region.blocks(ctx).to_vec();
        let mut reached = HashSet::default();
        let mut pending = vec![blocks[0]];
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(block.successors(ctx));
            }
        }
        for block in blocks {
            if !reached.contains(&block) {
                block.erase(ctx);
                edited.extend(region.parent_op(ctx));
            }
        }
    }
    edited
}

/// Erases the block arguments whose values only ever reach other such arguments, with the ops on the way. Returns
/// the ops that had any.
pub(super) fn erase_dead_arguments(ctx: &mut Context, root: Operation) -> Vec<Operation> {
    let mut edited = Vec::new();
    for region in branching_regions(ctx, root) {
        let blocks = region.blocks(ctx).to_vec();
        let editable: HashSet<Block> = blocks.iter().copied().filter(|&block| can_lose_arguments(ctx, block)).collect();
        let live = Liveness::of(ctx, region, &editable);
        for &block in &blocks {
            if editable.contains(&block) && erase_arguments(ctx, block, &live.values) {
                edited.extend(region.parent_op(ctx));
            }
        }
        for op in region.ops(ctx).collect::<Vec<_>>() {
            if !live.ops.contains(&op) {
                op.erase(ctx);
                edited.extend(region.parent_op(ctx));
            }
        }
    }
    edited
}

/// Whether every branch to `block` passes all its arguments, and can be made to pass fewer.
fn can_lose_arguments(ctx: &mut Context, block: Block) -> bool {
    if block.is_entry(ctx) {
        return false;
    }
    let uses: Vec<_> = block.uses(ctx).collect();
    uses.into_iter().all(|(op, index)| {
        let Some(branch) = op.interface::<dyn SuccessorOperands>(ctx) else { return false };
        branch.produced_argument_count(ctx, index) == 0 && branch.successor_operands_mut(ctx, index).is_some()
    })
}

fn erase_arguments(ctx: &mut Context, block: Block, live: &HashSet<Value>) -> bool {
    let is_live: Vec<bool> = block.arguments(ctx).iter().map(|argument| live.contains(argument)).collect();
    if !is_live.contains(&false) {
        return false;
    }
    for (op, index) in block.uses(ctx).collect::<Vec<_>>() {
        if let Some(branch) = op.interface::<dyn SuccessorOperands>(ctx)
            && let Some(mut operands) = branch.successor_operands_mut(ctx, index)
        {
            let passed = operands.values().iter().zip(&is_live);
            let kept: Vec<Value> = passed.filter(|&(_, &is_live)| is_live).map(|(&value, _)| value).collect();
            operands.assign(kept);
        }
    }
    for (index, is_live) in is_live.into_iter().enumerate().rev() {
        if !is_live {
            block.erase_argument(ctx, index);
        }
    }
    true
}

/// The ops and values of one region that something observable depends on.
#[derive(Default)]
struct Liveness {
    ops: HashSet<Operation>,
    values: HashSet<Value>,
    pending: Vec<Value>,
}

impl Liveness {
    fn of(ctx: &Context, region: Region, editable: &HashSet<Block>) -> Self {
        let mut live = Self::default();
        for op in region.ops(ctx) {
            if !op.successors(ctx).is_empty() {
                live.add_branch(ctx, op, editable);
            } else if !is_harmless(ctx, op) {
                live.add_op(ctx, op);
            }
        }
        while let Some(value) = live.pending.pop() {
            let Some(block) = value.block(ctx) else { continue };
            if block.region(ctx) != Some(region) || !live.values.insert(value) {
                continue;
            }
            if let Some(op) = value.defining_op(ctx) {
                live.add_op(ctx, op);
            } else if editable.contains(&block) {
                for (op, index) in block.uses(ctx) {
                    live.pending.extend(passed(ctx, op, index).get(value.index(ctx)));
                }
            }
        }
        live
    }

    fn add_op(&mut self, ctx: &Context, op: Operation) {
        if self.ops.insert(op) {
            self.pending.extend(op.walk(ctx).flat_map(|nested| nested.operands(ctx)));
        }
    }

    /// A branch needs its operands, but for those that it only passes to an editable block.
    fn add_branch(&mut self, ctx: &Context, op: Operation, editable: &HashSet<Block>) {
        self.ops.insert(op);
        self.pending.extend(op.walk(ctx).skip(1).flat_map(|nested| nested.operands(ctx)));
        let mut forwarded: HashMap<Value, usize> = HashMap::default();
        for (index, successor) in op.successors(ctx).iter().enumerate() {
            if editable.contains(successor) {
                for &value in passed(ctx, op, index) {
                    *forwarded.entry(value).or_default() += 1;
                }
            }
        }
        for operand in op.operands(ctx) {
            match forwarded.get_mut(operand) {
                Some(count @ 1..) => *count -= 1,
                _ => self.pending.push(*operand),
            }
        }
    }
}

fn passed(ctx: &Context, op: Operation, successor: usize) -> &[Value] {
    op.interface::<dyn SuccessorOperands>(ctx).map_or(&[], |branch| branch.successor_operands(ctx, successor))
}
