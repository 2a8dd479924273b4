//! Whether each value is defined wherever it is used.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Checked;
use crate::op::Flags;
use crate::{Block, Context, Diagnostic, Operation, Region, Value};

/// Dominator trees of the regions that have several blocks, made when first asked for.
#[derive(Default)]
pub(crate) struct Dominance {
    analysed: HashSet<Region>,
    /// For each reachable block, the positions that its subtree takes in a preorder walk of the tree.
    subtrees: HashMap<Block, Range<usize>>,
}

/// The blocks that can be reached from `entry`, each before those that it alone leads to.
fn reverse_postorder(ctx: &Context, entry: Block) -> Vec<Block> {
    let (mut order, mut seen, mut path) = (Vec::new(), HashSet::default(), vec![(entry, 0)]);
    seen.insert(entry);
    while let Some((block, taken)) = path.pop() {
        match block.successors(ctx).get(taken) {
            Some(&next) => {
                path.push((block, taken + 1));
                path.extend(seen.insert(next).then_some((next, 0)));
            }
            None => order.push(block),
        }
    }
    order.reverse();
    order
}

/// Cooper, Harvey and Kennedy's iteration, over blocks numbered in reverse postorder.
fn immediate_dominators(predecessors: &[Vec<usize>]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; predecessors.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in 1..parents.len() {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                a
            };
            // Latest first, so that the running answer only climbs.
            let known = predecessors[block].iter().rev().copied().filter(|&from| parents[from] != UNKNOWN);
            let parent = known.reduce(common).unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[block], parent) != parent;
        }
    }
    parents
}

impl Dominance {
    fn subtree(&mut self, ctx: &Context, block: Block) -> Option<Range<usize>> {
        let region = block.region(ctx)?;
        if self.analysed.insert(region) {
            self.analyse(ctx, region.entry_block(ctx)?);
        }
        self.subtrees.get(&block).cloned()
    }

    fn analyse(&mut self, ctx: &Context, entry: Block) {
        let blocks = reverse_postorder(ctx, entry);
        let numbers: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, block) in blocks.iter().enumerate() {
            block.successors(ctx).iter().for_each(|to| predecessors[numbers[to]].push(from));
        }
        let parents = immediate_dominators(&predecessors);
        let mut sizes = vec![1; blocks.len()];
        (1..blocks.len()).rev().for_each(|block| sizes[parents[block]] += sizes[block]);
        let mut next_free = vec![0; blocks.len()];
        for (number, &block) in blocks.iter().enumerate() {
            let start = next_free[parents[number]];
            next_free[parents[number]] += sizes[number];
            next_free[number] = start + 1;
            self.subtrees.insert(block, start..start + sizes[number]);
        }
    }

    /// The reachable blocks of `region`, each before those that it dominates, with the positions of its subtree.
    pub(crate) fn preorder(&mut self, ctx: &Context, region: Region) -> Vec<(Block, Range<usize>)> {
        let reachable = |&block: &Block| Some((block, self.subtree(ctx, block)?));
        let mut blocks: Vec<_> = region.blocks(ctx).iter().filter_map(reachable).collect();
        blocks.sort_by_key(|(_, subtree)| subtree.start);
        blocks
    }

    fn is_reachable(&mut self, ctx: &Context, block: Block) -> bool {
        block.region(ctx).is_none_or(|region| region.entry_block(ctx) == Some(block))
            || self.subtree(ctx, block).is_some()
    }

    /// For two blocks of one region. A block that cannot be reached is dominated by all.
    fn dominates(&mut self, ctx: &Context, a: Block, b: Block) -> bool {
        let Some(inner) = self.subtree(ctx, b) else { return true };
        self.subtree(ctx, a).is_some_and(|outer| outer.contains(&inner.start))
    }

    /// Why `user` may not use `value`, if it may not.
    fn objection(&mut self, ctx: &Context, value: Value, user: Operation) -> Option<&'static str> {
        const EARLY: &str = "does not dominate this use";
        let Some(home) = value.block(ctx) else {
            return Some("is a value that was erased, or whose op is in no block");
        };
        let mut ancestor = user;
        let block = loop {
            let block = ancestor.block(ctx);
            match (block, ancestor.parent_op(ctx)) {
                (Some(block), _) if block == home => break block,
                (Some(block), Some(_)) if block.region(ctx) == home.region(ctx) => break block,
                (_, Some(parent)) if parent.has_flag(ctx, Flags::ISOLATED) => {
                    return Some("is defined outside an op that is isolated from above");
                }
                (_, Some(parent)) => ancestor = parent,
                (_, None) => return Some(EARLY),
            }
        };
        let dominates = if block == home {
            value.defining_op(ctx).is_none_or(|op| op.is_before(ctx, ancestor)) || is_graph(ctx, home)
        } else {
            self.dominates(ctx, home, block)
        };
        (!dominates && user.block(ctx).is_none_or(|block| self.is_reachable(ctx, block))).then_some(EARLY)
    }
}

/// Whether the order of ops in `block` is free. As in MLIR, it is in the only block of an unregistered op's region.
fn is_graph(ctx: &Context, block: Block) -> bool {
    let is_free = |op: Operation| op.info(ctx).is_none_or(|info| info.flags.has(Flags::GRAPH_REGIONS));
    block.region(ctx).is_some_and(|region| region.blocks(ctx).len() == 1 && region.parent_op(ctx).is_some_and(is_free))
}

pub(super) fn verify_uses(ctx: &Context, root: Operation) -> Checked {
    let mut dominance = Dominance::default();
    for op in root.walk(ctx).filter(|op| op.block(ctx).is_some()) {
        for (index, &value) in op.operands(ctx).iter().enumerate() {
            if let Some(objection) = dominance.objection(ctx, value, op) {
                let live_op = value.defining_op(ctx).filter(|op| !op.is_erased(ctx));
                let definition = live_op.map_or(value.location(ctx), |op| op.origin(ctx));
                let note = Diagnostic::note("the operand is defined here").at(ctx, definition);
                return Err(op.error(ctx, format!("operand #{index} {objection}")).with_note(note));
            }
        }
    }
    Ok(())
}
