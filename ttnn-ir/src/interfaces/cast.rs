//! Casts.

use super::AsOperation;
use crate::verify::type_list;
use crate::{Context, Diagnostic, Folded, Type, ensure, types_of};

/// An op without regions whose results are its operands, seen as other types. The verifier asks
/// [`can_cast`](Self::can_cast).
#[doc(alias = "CastOpInterface")]
pub trait CastLike: AsOperation {
    /// Whether the op can turn values of the types `inputs` into values of the types `outputs`.
    #[doc(alias = "areCastCompatible")]
    fn can_cast(&self, ctx: &Context, inputs: &[Type], outputs: &[Type]) -> bool;

    /// Its operands, if the cast changes no type.
    fn fold_identity(&self, ctx: &Context) -> Option<Folded> {
        let op = self.as_operation();
        let operands = op.operands(ctx);
        if types_of(ctx, operands) != types_of(ctx, op.results(ctx)) {
            return None;
        }
        match *operands {
            [] => None,
            [only] => Some(Folded::Value(only)),
            _ => Some(Folded::Each(operands.iter().copied().map(Folded::Value).collect())),
        }
    }
}

pub(super) fn verify(ctx: &Context, cast: &dyn CastLike) -> Result<(), Diagnostic> {
    let op = cast.as_operation();
    let inputs = types_of(ctx, op.operands(ctx));
    let outputs = types_of(ctx, op.results(ctx));
    ensure!(!outputs.is_empty(), "is a cast, so it must have at least one result");
    ensure!(
        cast.can_cast(ctx, &inputs, &outputs),
        "cannot cast {} to {}",
        type_list(ctx, &inputs),
        type_list(ctx, &outputs)
    );
    Ok(())
}
