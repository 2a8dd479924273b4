//! Branches between blocks.

use super::types_of;
use crate::diagnostic::counted;
use crate::verify::type_list;
use crate::{Attribute, Block, Context, Diagnostic, OperandsMut, Operation, Value, bail, ensure};

/// A terminator that passes values to the blocks that it branches to. The verifier checks their types.
#[doc(alias = "BranchOpInterface")]
pub trait SuccessorOperands {
    /// The operands that become the arguments of successor `index`.
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value];

    /// The same operands, to edit. Without this, passes neither add nor remove arguments of that successor.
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
    for (index, target) in op.successors(ctx).iter().enumerate() {
        let produced = branch.produced_argument_count(ctx, index);
        let Some(arguments) = target.arguments(ctx).get(produced..) else {
            bail!("makes {} for successor #{index}, which takes fewer", counted(produced, "argument"));
        };
        let passed = types_of(ctx, branch.successor_operands(ctx, index));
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
