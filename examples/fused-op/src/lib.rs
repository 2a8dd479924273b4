//! `fused.swiglu`, the gate of a transformer's feed-forward layer, as one op beside those of TTNN.

#![deny(missing_docs)]
#![forbid(unsafe_code)]

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalizer, Rewriter};
use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn::{MultiplyOp, SiluOp, Ttnn};
use ttnn_runtime::{Kernels, Tensor};

dialect! {
    /// Ops that do the work of several.
    pub Fused { name: "fused", depends: [Ttnn], ops: [SwiGluOp] }
}

/// Computes `silu(gate) * up`, with no tensor in between.
#[derive(OpDef)]
#[ttnn_op(name = "fused.swiglu", traits(Pure, AllShapesMatch(gate, up, result)), verify)]
#[ttnn_op(format = "$gate `,` $up attr-dict `:` functional-type(operands, results)")]
pub struct SwiGlu {
    /// What decides how much of `up` passes.
    pub gate: Operand<RankedTensorType>,
    /// What passes.
    pub up: Operand<RankedTensorType>,
    /// The product.
    pub result: OpResult<RankedTensorType>,
}

impl Verify for SwiGluOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let element = self.gate(ctx).ty(ctx).element_type(ctx);
        let is_float = DataType::of(ctx, element).is_some_and(DataType::is_float);
        ensure!(is_float, "'gate' must hold floats, but holds {}", element.display(ctx));
        Ok(())
    }
}

/// Turns `multiply(silu(gate), up)`, in either order, into the fused op.
fn fuse(product: MultiplyOp, rewriter: &mut Rewriter<'_>) -> bool {
    let lhs = product.lhs(rewriter.ctx());
    let rhs = product.rhs(rewriter.ctx());
    [(lhs, rhs), (rhs, lhs)].into_iter().any(|(activated, up)| {
        let ctx = rewriter.ctx();
        let Some(silu) = activated.defining_op(ctx).and_then(|op| op.cast::<SiluOp>(ctx)) else { return false };
        let gate = silu.input(ctx);
        let result = product.result(ctx).ty(ctx);
        let broadcasts = gate.ty(ctx).shape(ctx) != up.ty(ctx).shape(ctx);
        if broadcasts || !rewriter.has_one_reader(activated) || rewriter.is_mutable(gate) {
            return false;
        }
        // The driver moves a `deallocate` of the gate behind its new reader, and removes the dead `silu`.
        let fused = SwiGluOp::build(rewriter, result, gate, up);
        rewriter.replace(product, [fused])
    })
}

/// The usual simplifications, and the fusion.
pub fn canonicalizer() -> Canonicalizer {
    Canonicalizer::new().pattern(fuse)
}

/// TTNN's kernels, and one for the fused op.
pub fn kernels() -> Kernels {
    let mut kernels = Kernels::builtin();
    kernels.add_per_shard::<SwiGluOp>(|op, run| {
        let gate = op.gate().to_f32_vec()?;
        let up = op.up().to_f32_vec()?;
        let values: Vec<f32> = gate.iter().zip(up).map(|(gate, up)| gate / (1.0 + (-gate).exp()) * up).collect();
        Tensor::from_f32(run.dtype(), run.shape(), &values)
    });
    kernels
}
