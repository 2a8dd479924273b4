//! The `toy` dialect.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod functions;
mod tensors;

use ttnn_ir::constraints::{F64Type, TensorOf};
use ttnn_ir::interfaces::Inliner;
use ttnn_ir::pass::PassInfo;
use ttnn_ir::prelude::*;

pub use self::functions::*;
pub use self::tensors::*;

/// The type of every value. It has no rank until shapes are inferred.
pub type Tensor = TensorOf<F64Type>;

dialect! {
    /// Tensors of `f64`, and functions that take them in any shape.
    pub Toy {
        name: "toy",
        ops: [AddOp, CallOp, CastOp, ConstantOp, FuncOp, MatmulOp, MulOp, PrintOp, ReshapeOp, ReturnOp, TransposeOp],
        materialize_constant: |b, value, ty| Some(Constant { value: value.cast(b.ctx())?, result: ty.cast(b.ctx())? }.build(b).into()),
        on_register: register,
    }
}

fn register(ctx: &mut Context) {
    ctx.attach_to_dialect::<Toy, dyn Inliner>(Box::new(InlineWithCasts));
    ctx.register_pass(PassInfo::function("infer-shapes", "Gives every tensor its shape", crate::shapes::infer_shapes));
    ctx.register_pass(PassInfo::function("lower-toy", "Turns tensors into buffers and loops", crate::lower::lower));
}

/// An argument has a shape where its parameter has none, so inlining casts it.
struct InlineWithCasts;

impl Inliner for InlineWithCasts {
    fn convert(&self, b: &mut Builder<'_>, value: Value, ty: Type) -> Option<Value> {
        let cast = CastOp::builder().input(value).result(ty).build(b);
        Some(cast.result(b.ctx()).into())
    }
}
