//! Whether each value is defined wherever it is used.

use super::{Checked, Failures};
use crate::analysis::{Dominance, Visibility};
use crate::{Context, Diagnostic, Operation, Order, Walk};

/// Checks every op inside `root`, but for those in an isolated op that has failed already.
pub(super) fn verify_uses(ctx: &Context, root: Operation, failures: &mut Failures) {
    let mut dominance = Dominance::new();
    root.walk_with(ctx, Order::Pre, |op| {
        if failures.has_failed(op) {
            return Walk::<()>::Skip;
        }
        if let Err(error) = verify_operands(ctx, op, &mut dominance) {
            failures.add(ctx, op, error);
        }
        Walk::Continue
    });
}

pub(super) fn verify_operands(ctx: &Context, op: Operation, dominance: &mut Dominance) -> Checked {
    let Some(block) = op.block(ctx) else { return Ok(()) };
    for (index, &value) in op.operands(ctx).iter().enumerate() {
        let objection = match dominance.visibility(ctx, value, op) {
            Visibility::Visible => continue,
            // Order means nothing in code that cannot be reached.
            Visibility::TooEarly if !dominance.is_reachable(ctx, block) => continue,
            Visibility::TooEarly | Visibility::OutOfScope => "does not dominate this use",
            Visibility::Undefined => "is a value that was erased, or whose op is in no block",
            Visibility::Isolated => "is defined outside an op that is isolated from above",
        };
        let live_op = value.defining_op(ctx).filter(|op| !op.is_erased(ctx));
        let definition = live_op.map_or(value.location(ctx), |op| op.origin(ctx));
        let note = Diagnostic::note("the operand is defined here").at(ctx, definition);
        return Err(op.error(ctx, format!("operand #{index} {objection}")).with_note(note));
    }
    Ok(())
}
