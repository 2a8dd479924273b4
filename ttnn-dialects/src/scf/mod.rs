//! Loops and conditionals whose bodies are regions.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod conditional;
mod execute;
mod for_loop;
mod forall;
mod parallel;
pub(crate) mod regions;
mod switch;
mod while_loop;

use ttnn_ir::interfaces::Inliner;
use ttnn_ir::prelude::*;

pub use self::conditional::*;
pub use self::execute::*;
pub use self::for_loop::*;
pub use self::forall::*;
pub use self::parallel::*;
pub use self::switch::*;
pub use self::while_loop::*;
use crate::arith::{Arith, materialize_constant};
use crate::cf::Cf;

dialect! {
    /// Structured control flow.
    pub Scf {
        name: "scf",
        depends: [Arith, Cf],
        ops: [
            ConditionOp, ExecuteRegionOp, ForOp, ForallOp, IfOp, InParallelOp, IndexSwitchOp, ParallelOp, ReduceOp,
            ReduceReturnOp, WhileOp, YieldOp,
        ],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Scf, dyn Inliner>(Box::new(OneBlockBodies)),
    }
}

struct OneBlockBodies;

impl Inliner for OneBlockBodies {
    fn allows_region(&self, ctx: &Context, source: Region, destination: Region) -> bool {
        source.only_block(ctx).is_some() || destination.parent_op(ctx).is_some_and(|op| op.is::<ExecuteRegionOp>(ctx))
    }
}

/// Ends a region, and hands values to the op around it.
#[derive(OpDef)]
#[ttnn_op(name = "scf.yield", format = "attr-dict ($values^ `:` type($values))?")]
#[ttnn_op(traits(Pure, ReturnLike, Terminator, HasParent<(ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp)>))]
pub struct Yield {
    pub values: Vec<Operand>,
}
