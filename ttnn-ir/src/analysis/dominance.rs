//! Which ops and blocks come before others on every path.

use std::ops::Range;

use foldhash::HashMap;

use super::dominator_tree::immediate_dominators;
use crate::op::Flags;
use crate::{Block, Context, Operation, Region, Value};

/// Answers questions of dominance. It makes the dominator tree of a region when first asked about it, so call
/// [`invalidate`](Self::invalidate) after changing the blocks or the branches of one. Other edits do not affect it.
#[derive(Debug, Default)]
#[doc(alias = "DominanceInfo")]
pub struct Dominance {
    /// The reachable blocks of each region that was analysed, in preorder.
    trees: HashMap<Region, Vec<Block>>,
    nodes: HashMap<Block, Node>,
}

#[derive(Clone, Debug)]
struct Node {
    parent: Option<Block>,
    /// The positions that the block and those it dominates take in the preorder.
    subtree: Range<usize>,
}

/// Whether an op may use a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visibility {
    Visible,
    /// The value is in no block.
    Undefined,
    /// An op that is isolated from above stands between them.
    Isolated,
    /// The value belongs to a region that is not around the op.
    OutOfScope,
    /// Some path reaches the op before the value.
    TooEarly,
}

impl Dominance {
    /// One that has analysed nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets what it knows of `region`.
    pub fn invalidate(&mut self, region: Region) {
        for block in self.trees.remove(&region).unwrap_or_default() {
            self.nodes.remove(&block);
        }
    }

    /// Whether `a` is `b`, holds it, or comes before it on every path.
    pub fn dominates(&mut self, ctx: &Context, a: Operation, b: Operation) -> bool {
        let Some(home) = a.block(ctx) else { return b.is_within(ctx, a) };
        let mut enclosing = std::iter::once(b).chain(b.ancestors(ctx));
        let beside = enclosing.find_map(|op| {
            let block = op.block(ctx)?;
            are_siblings(ctx, home, block).then_some((op, block))
        });
        match beside {
            Some((op, block)) if block == home => a == op || a.is_before(ctx, op) || is_graph(ctx, home),
            Some((_, block)) => self.sibling_dominates(ctx, home, block),
            None => false,
        }
    }

    /// Whether `user` may have `value` as an operand.
    pub fn value_dominates(&mut self, ctx: &Context, value: Value, user: Operation) -> bool {
        self.visibility(ctx, value, user) == Visibility::Visible
    }

    /// Whether `a` is `b`, holds it, or comes before it on every path. All dominate a block that cannot be reached.
    pub fn block_dominates(&mut self, ctx: &Context, a: Block, b: Block) -> bool {
        let mut enclosing = std::iter::successors(Some(b), |block| block.parent_op(ctx)?.block(ctx));
        match enclosing.find(|&block| are_siblings(ctx, a, block)) {
            Some(block) => block == a || self.sibling_dominates(ctx, a, block),
            None => false,
        }
    }

    /// Whether a path leads to `block` from the entry of its region.
    pub fn is_reachable(&mut self, ctx: &Context, block: Block) -> bool {
        block.previous(ctx).is_none() || self.node(ctx, block).is_some()
    }

    /// The closest other block of its region that dominates `block`. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&mut self, ctx: &Context, block: Block) -> Option<Block> {
        self.node(ctx, block)?.parent
    }

    /// The reachable blocks of `region`, each directly followed by those that it dominates.
    pub fn preorder(&mut self, ctx: &Context, region: Region) -> &[Block] {
        self.trees.entry(region).or_insert_with(|| build_tree(ctx, region, &mut self.nodes))
    }

    fn node(&mut self, ctx: &Context, block: Block) -> Option<Node> {
        self.preorder(ctx, block.region(ctx)?);
        self.nodes.get(&block).cloned()
    }

    fn sibling_dominates(&mut self, ctx: &Context, a: Block, b: Block) -> bool {
        let Some(inner) = self.node(ctx, b) else { return true };
        self.node(ctx, a).is_some_and(|outer| outer.subtree.contains(&inner.subtree.start))
    }

    #[inline]
    pub(crate) fn visibility(&mut self, ctx: &Context, value: Value, user: Operation) -> Visibility {
        let Some(home) = value.block(ctx) else { return Visibility::Undefined };
        let mut ancestor = user;
        let block = loop {
            let Some(block) = ancestor.block(ctx) else { return Visibility::OutOfScope };
            if are_siblings(ctx, home, block) {
                break block;
            }
            match block.parent_op(ctx) {
                Some(parent) if parent.has_flag(ctx, Flags::ISOLATED) => return Visibility::Isolated,
                Some(parent) => ancestor = parent,
                None => return Visibility::OutOfScope,
            }
        };
        let dominates = if block == home {
            value.defining_op(ctx).is_none_or(|op| op.is_before(ctx, ancestor)) || is_graph(ctx, home)
        } else {
            self.sibling_dominates(ctx, home, block)
        };
        if dominates { Visibility::Visible } else { Visibility::TooEarly }
    }
}

#[inline]
fn are_siblings(ctx: &Context, a: Block, b: Block) -> bool {
    a == b || (a.region(ctx).is_some() && a.region(ctx) == b.region(ctx))
}

/// Whether the order of ops in `block` is free. As in MLIR, it is in the only block of an unregistered op's region.
pub(crate) fn is_graph(ctx: &Context, block: Block) -> bool {
    let Some(region) = block.region(ctx) else { return false };
    let is_free = |op: Operation| op.info(ctx).is_none() || op.has_flag(ctx, Flags::GRAPH_REGIONS);
    region.only_block(ctx).is_some() && region.parent_op(ctx).is_some_and(is_free)
}

/// Adds the reachable blocks of `region` to `nodes`, and returns them in preorder.
fn build_tree(ctx: &Context, region: Region, nodes: &mut HashMap<Block, Node>) -> Vec<Block> {
    let Some(entry) = region.entry_block(ctx) else { return Vec::new() };
    let (blocks, parents): (Vec<Block>, Vec<usize>) = immediate_dominators(ctx, entry).into_iter().unzip();
    let mut sizes = vec![1; blocks.len()];
    for block in (1..blocks.len()).rev() {
        sizes[parents[block]] += sizes[block];
    }
    let mut preorder = blocks.clone();
    let mut next_free = vec![0; blocks.len()];
    for (number, &block) in blocks.iter().enumerate() {
        let start = next_free[parents[number]];
        next_free[parents[number]] += sizes[number];
        next_free[number] = start + 1;
        preorder[start] = block;
        let parent = (number > 0).then(|| blocks[parents[number]]);
        nodes.insert(block, Node { parent, subtree: start..start + sizes[number] });
    }
    preorder
}
