//! Deep copies of ops and regions.

use foldhash::HashMap;

use super::{Block, OpParts, Operation, Region, Value};
use crate::Context;

/// What each value and block becomes in a copy. Those that it does not name stay as they are.
#[derive(Clone, Debug, Default)]
pub struct IrMapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl IrMapping {
    /// A mapping that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes copies use `to` where the original uses `from`.
    pub fn map(&mut self, from: impl Into<Value>, to: impl Into<Value>) {
        self.values.insert(from.into(), to.into());
    }

    /// What `value` becomes.
    pub fn value(&self, value: impl Into<Value>) -> Value {
        let value = value.into();
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What `block` becomes.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

/// Copies the structure first and redirects operands last, since a use may come before its definition.
struct Copier<'a> {
    mapping: &'a mut IrMapping,
    unfilled: Vec<(Region, Region)>,
    copies: Vec<Operation>,
}

impl Copier<'_> {
    fn region(&mut self, ctx: &mut Context, region: Region) -> Region {
        let copy = Region::new(ctx);
        self.unfilled.push((region, copy));
        copy
    }

    fn op(&mut self, ctx: &mut Context, op: Operation) -> Operation {
        let originals = op.regions(ctx).to_vec();
        let regions: Vec<_> = originals.into_iter().map(|region| self.region(ctx, region)).collect();
        let result_types: Vec<_> = op.results(ctx).iter().map(|result| result.ty(ctx)).collect();
        let operands = op.operands(ctx).to_vec();
        let slots = op.slots(ctx).to_vec();
        let successors = op.successors(ctx).to_vec();
        let copy = OpParts {
            name: op.operation_name(ctx),
            location: op.location(ctx),
            operands: &operands,
            result_types: &result_types,
            slots: &slots,
            attributes: op.discardable_dictionary(ctx),
            regions: &regions,
            successors: &successors,
        }
        .create(ctx);
        copy.set_origin(ctx, op.origin(ctx));
        self.mapping.values.extend(op.results(ctx).iter().copied().zip(copy.results(ctx).iter().copied()));
        self.copies.push(copy);
        copy
    }

    fn finish(mut self, ctx: &mut Context) {
        while let Some((region, region_copy)) = self.unfilled.pop() {
            for block in region.blocks(ctx).to_vec() {
                let copy = region_copy.add_block(ctx);
                self.mapping.blocks.insert(block, copy);
                for argument in block.arguments(ctx).to_vec() {
                    self.mapping.map(argument, copy.add_argument(ctx, argument.ty(ctx), argument.location(ctx)));
                }
                for op in block.ops(ctx).collect::<Vec<_>>() {
                    self.op(ctx, op).move_to_end(ctx, copy);
                }
            }
        }
        for op in self.copies {
            for index in 0..op.operands(ctx).len() {
                op.operand_use(index).set(ctx, self.mapping.value(op.operands(ctx)[index]));
            }
            for index in 0..op.successors(ctx).len() {
                op.set_successor(ctx, index, self.mapping.block(op.successors(ctx)[index]));
            }
        }
    }
}

impl Operation {
    /// A deep copy that is in no block. `mapping` says which operands to swap, and learns of every copied value.
    #[doc(alias = "clone")]
    pub fn duplicate(self, ctx: &mut Context, mapping: &mut IrMapping) -> Operation {
        let mut copier = Copier { mapping, unfilled: Vec::new(), copies: Vec::new() };
        let copy = copier.op(ctx, self);
        copier.finish(ctx);
        copy
    }
}

impl Region {
    /// A deep copy that belongs to no op. See [`Operation::duplicate`].
    pub fn duplicate(self, ctx: &mut Context, mapping: &mut IrMapping) -> Region {
        let mut copier = Copier { mapping, unfilled: Vec::new(), copies: Vec::new() };
        let copy = copier.region(ctx, self);
        copier.finish(ctx);
        copy
    }
}
