//! Loops, conditions and accesses whose indices are affine functions, so that they can be analysed exactly.
//!
//! A function is applied to *dimensions*, which may vary from one iteration to the next, and *symbols*, which are fixed
//! within the closest op that is an `AffineScope`, such as a function. [`is_valid_dimension`] and [`is_valid_symbol`]
//! say which values can be which.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod access;
mod apply;
mod conditional;
mod dma;
mod for_loop;
mod linearize;
mod maps;
mod parallel;
mod validity;

use ttnn_ir::interfaces::Inliner;
use ttnn_ir::prelude::*;
use ttnn_ir::traits::AffineScope;

pub use self::access::*;
pub use self::apply::*;
pub use self::conditional::*;
pub use self::dma::*;
pub use self::for_loop::*;
pub use self::linearize::*;
pub use self::parallel::*;
pub use self::validity::{is_valid_dimension, is_valid_symbol};
use crate::arith::{Arith, materialize_constant};

dialect! {
    /// Affine loops and accesses.
    pub Affine {
        name: "affine",
        depends: [Arith],
        ops: [
            ApplyOp, DelinearizeIndexOp, DmaStartOp, DmaWaitOp, ForOp, IfOp, LinearizeIndexOp, LoadOp, MaxOp, MinOp,
            ParallelOp, PrefetchOp, StoreOp, VectorLoadOp, VectorStoreOp, YieldOp,
        ],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Affine, dyn Inliner>(Box::new(KeepsSymbols)),
    }
}

struct KeepsSymbols;

impl Inliner for KeepsSymbols {
    /// What is a symbol in the callee stays one only at the top level of the caller.
    fn allows_op(&self, ctx: &Context, _: Operation, destination: Region) -> bool {
        destination.parent_op(ctx).is_some_and(|parent| parent.has_trait::<AffineScope>(ctx))
    }

    fn allows_region(&self, ctx: &Context, source: Region, _: Region) -> bool {
        source.only_block(ctx).is_some()
    }
}

/// Ends a region, and hands values to the op around it.
#[derive(OpDef)]
#[ttnn_op(name = "affine.yield", format = "attr-dict ($values^ `:` type($values))?")]
#[ttnn_op(traits(Pure, ReturnLike, Terminator, MemRefsNormalizable, HasParent<(ForOp, IfOp, ParallelOp)>))]
pub struct Yield {
    pub values: Vec<Operand>,
}

impl Verify for YieldOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Some(parent) = self.operation().parent_op(ctx) else { return Ok(()) };
        let yielded = self.values(ctx).iter().map(|value| value.ty(ctx));
        let fits = yielded.eq(parent.results(ctx).iter().map(|result| result.ty(ctx)));
        ensure!(fits, "must yield one value of the type of each result of its '{}'", parent.name(ctx));
        Ok(())
    }
}
