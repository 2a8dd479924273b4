//! The dialect's say in inlining.

use ttnn_ir::interfaces::Inliner;
use ttnn_ir::{Context, Operation};

use super::Ttcore;

struct KeepCachedCalls;

impl Inliner for KeepCachedCalls {
    /// The point of `load_cached` is that its function does not run each time.
    fn allows_call(&self, _: &Context, _call: Operation, _callee: Operation) -> bool {
        false
    }
}

pub(super) fn attach(ctx: &mut Context) {
    ctx.attach_to_dialect::<Ttcore, dyn Inliner>(Box::new(KeepCachedCalls));
}
