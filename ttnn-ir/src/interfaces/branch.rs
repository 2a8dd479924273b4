//! Branches between blocks.

use crate::diagnostic::counted;
use crate::verify::type_list;
use crate::{Attribute, Block, Context, Diagnostic, OperandsMut, Operation, Value, bail, ensure, types_of};

/// A terminator that passes values to the blocks that it branches to. The verifier checks their types.
#[doc(alias = "BranchOpInterface")]
pub trait SuccessorOperands {
    /// The operands that become the arguments of successor `index`.
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value];

    /// The operands of each of the first `count` successors. An op with any number of them should find all at once.
    fn operands_by_successor<'c>(&self, ctx: &'c Context, count: usize) -> Vec<&'c [Value]> {
        (0..count).map(|index| self.successor_operands(ctx, index)).collect()
    }

    /// The operands of successor `index`, to edit. Without this, passes neither add nor remove its arguments.
    fn successor_operands_mut<'c>(&self, _ctx: &'c mut Context, _index: usize) -> Option<OperandsMut<'c>> {
        None
    }

    /// How many leading arguments of successor `index` the op makes itself. Its operands go to those after them.
    #[doc(alias = "getProducedOperandCount")]
    fn produced_argument_count(&self, _ctx: &Context, _index: usize) -> usize {
        0
    }

    /// The successor that is taken, if the operands that are constant decide it. `constants` has one entry for each
    /// operand.
    #[doc(alias = "getSuccessorForOperands")]
    fn successor_for_constants(&self, _ctx: &Context, _constants: &[Option<Attribute>]) -> Option<Block> {
        None
    }
}

/// Checks what `op` passes to each of its successors, if it says.
pub(crate) fn verify_branch(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
    let Some(branch) = op.interface::<dyn SuccessorOperands>(ctx) else { return Ok(()) };
    let targets = op.successors(ctx);
    let operands = branch.operands_by_successor(ctx, targets.len());
    for (index, target) in targets.iter().enumerate() {
        let produced = branch.produced_argument_count(ctx, index);
        let Some(arguments) = target.arguments(ctx).get(produced..) else {
            bail!("makes {} for successor #{index}, which takes fewer", counted(produced, "argument"));
        };
        let passed = types_of(ctx, operands.get(index).copied().unwrap_or_default());
        let taken = types_of(ctx, arguments);
        ensure!(
            passed == taken,
            "passes {} to successor #{index}, which takes {}",
            type_list(ctx, &passed),
            type_list(ctx, &taken)
        );
    }
    Ok(())
}
