//! The standard interfaces: what the verifier and the passes ask of ops that they do not know.
//!
//! An op lists one under `interfaces(..)` and implements it on its handle. [`Operation::interface`] finds it from an
//! untyped op.
//!
//! | Interface | For an op that | MLIR's name |
//! |---|---|---|
//! | [`FunctionLike`] | Is a function | `FunctionOpInterface`, `CallableOpInterface` |
//! | [`CallLike`] | Calls one | `CallOpInterface` |
//! | [`SuccessorOperands`] | Branches to blocks | `BranchOpInterface` |
//! | [`RegionBranch`] | Passes control between its regions | `RegionBranchOpInterface` |
//! | [`RegionBranchTerminator`], [`ReturnLike`] | Ends such a region | `RegionBranchTerminatorOpInterface`, `ReturnLike` |
//! | [`LoopLike`] | Is a loop | `LoopLikeOpInterface` |
//! | [`CastLike`] | Changes the type of values | `CastOpInterface` |
//! | [`VerifySymbolUses`] | Refers to symbols. It is declared with the option `verify_symbol_uses` | `SymbolUserOpInterface` |
//!
//! [`Inliner`] is implemented by a dialect as a whole.

mod branch;
mod call;
mod cast;
mod function;
mod inliner;
mod loops;
mod region_branch;

pub use branch::SuccessorOperands;
pub(crate) use branch::verify_branch;
pub use call::{CallLike, Callee};
pub use cast::CastLike;
pub use function::{FunctionLike, Signature};
pub use inliner::{InlineAll, Inliner};
pub use loops::{Bound, LoopBounds, LoopLike};
pub use region_branch::{RegionBranch, RegionBranchTerminator, RegionEdge, RegionPoint, ReturnLike};

pub use crate::VerifySymbolUses;
use crate::{Context, Diagnostic, Op, Operation};

/// The op behind an interface, for its provided methods. Every typed op has this already.
pub trait AsOperation {
    /// The untyped op.
    fn as_operation(&self) -> Operation;
}

impl<O: Op> AsOperation for O {
    fn as_operation(&self) -> Operation {
        (*self).into()
    }
}

/// The checks of interfaces that do not look at the ops inside `op`.
pub(crate) fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
    if op.regions(ctx).is_empty() {
        if let Some(cast) = op.interface::<dyn CastLike>(ctx) {
            cast::verify(ctx, &*cast)?;
        }
    } else if let Some(function) = op.interface::<dyn FunctionLike>(ctx) {
        function::verify(ctx, &*function)?;
    }
    Ok(())
}

/// The checks of interfaces that rest on the ops inside `op` being valid.
pub(crate) fn verify_regions(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
    if op.regions(ctx).is_empty() {
        return Ok(());
    }
    if let Some(branch) = op.interface::<dyn RegionBranch>(ctx) {
        region_branch::verify(ctx, &*branch)?;
    }
    if let Some(looping) = op.interface::<dyn LoopLike>(ctx) {
        loops::verify(ctx, &*looping)?;
    }
    Ok(())
}
