//! The passes that every context has.

mod canonicalize;
mod casts;
mod cse;
mod dead_code;
mod expression;
mod inline;
mod licm;
mod symbol_dce;

pub use canonicalize::Canonicalizer;
pub use casts::ReconcileUnrealizedCasts;
pub(super) use casts::reconcile;
pub use cse::Cse;
pub use dead_code::RemoveDeadCode;
pub use inline::Inline;
pub use licm::LoopInvariantCodeMotion;
pub use symbol_dce::SymbolDce;

use crate::Context;
use crate::pass::PassInfo;

pub(crate) fn register_passes(ctx: &mut Context) {
    ctx.register_pass(Canonicalizer::new().into_pass_info());
    ctx.register_pass(PassInfo::of(Cse, "Merge equal ops that only compute or read"));
    ctx.register_pass(Inline::pass_info());
    ctx.register_pass(PassInfo::of(
        LoopInvariantCodeMotion,
        "Hoist pure ops out of the loops that they do not depend on",
    ));
    ctx.register_pass(PassInfo::of(ReconcileUnrealizedCasts, "Remove unrealized casts that undo each other"));
    ctx.register_pass(PassInfo::of(RemoveDeadCode, "Erase ops that have no effect and whose results are unused"));
    ctx.register_pass(PassInfo::of(SymbolDce, "Erase private symbols that nothing needs"));
}
