//! Regions.

use super::storage::RegionData;
use super::{Block, Operation, OperationName, OperationState};
use crate::builtin::StringAttr;
use crate::id::id;
use crate::{Context, Location};

const MODULE: &str = "builtin.module";

id! {
    /// A list of blocks that belongs to an op.
    Region
}

impl Region {
    /// An empty region, to give to an op when that is made.
    pub fn new(ctx: &mut Context) -> Self {
        ctx.ir.regions.push(RegionData::default())
    }

    /// The op that it belongs to.
    pub fn parent_op(self, ctx: &Context) -> Option<Operation> {
        ctx.ir.regions[self].parent
    }

    /// Its blocks, the entry first. The first call after an edit lists them anew, so code that edits as it goes
    /// follows [`Block::next`] instead.
    #[inline]
    pub fn blocks(self, ctx: &Context) -> &[Block] {
        let list = || std::iter::successors(self.entry_block(ctx), |block| block.next(ctx)).collect();
        ctx.ir.regions[self].listed.get_or_init(list)
    }

    /// Its first block.
    pub fn entry_block(self, ctx: &Context) -> Option<Block> {
        ctx.ir.regions[self].first
    }

    /// Its last block.
    pub fn last_block(self, ctx: &Context) -> Option<Block> {
        ctx.ir.regions[self].last
    }

    /// Its block, if it has exactly one.
    pub fn only_block(self, ctx: &Context) -> Option<Block> {
        self.entry_block(ctx).filter(|entry| entry.next(ctx).is_none())
    }

    /// The ops of all its blocks, without those nested in them.
    pub fn ops(self, ctx: &Context) -> impl Iterator<Item = Operation> + Clone + '_ {
        self.blocks(ctx).iter().flat_map(|block| block.ops(ctx))
    }

    /// Moves `block` to the end of this region.
    pub fn push_block(self, ctx: &mut Context, block: Block) {
        block.detach(ctx);
        let last = self.last_block(ctx);
        ctx.ir.insert_block(block, self, last, None);
    }

    /// Adds an empty block at the end.
    pub fn add_block(self, ctx: &mut Context) -> Block {
        let block = Block::new(ctx);
        self.push_block(ctx, block);
        block
    }

    /// The module for the ops at the top of `file`, which this region holds: the only op if that is one, or a new one.
    pub(crate) fn into_module(self, ctx: &mut Context, file: StringAttr) -> Operation {
        ctx.settle();
        let first = self.ops(ctx).next();
        match first {
            Some(only) if only.name(ctx) == MODULE && only.next(ctx).is_none() => {
                only.detach(ctx);
                only
            }
            _ => {
                let location = Location::file_line_column(ctx, file, 0, 0);
                let mut state = OperationState::new(OperationName::get(ctx, MODULE), location);
                state.regions.push(self);
                state.create(ctx)
            }
        }
    }
}
