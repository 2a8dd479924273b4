//! Shape inference, through an interface: the pass knows no op by name.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::constraints::F64Type;
use ttnn_ir::prelude::*;

/// The size of each axis.
pub type Shape = Vec<i64>;

/// An op whose one result has a shape that follows from those of its operands.
pub trait InferShape {
    /// The shape of the result.
    ///
    /// # Errors
    /// If the operands do not fit together.
    fn result_shape(&self, ctx: &Context, operands: &[&[i64]]) -> Result<Shape, Diagnostic>;
}

/// A shape as the language writes it.
pub(crate) fn spelled(shape: &[i64]) -> String {
    format!("{shape:?}")
}

/// The shape of `value`, if all of it is known.
pub(crate) fn shape_of(ctx: &Context, value: Value) -> Option<&[i64]> {
    let ty = value.ty(ctx).cast::<RankedTensorType>(ctx)?;
    ty.element_count(ctx)?;
    Some(ty.shape(ctx))
}

/// Gives the result of each op inside `root` its shape. Calls must have been inlined.
///
/// # Errors
/// If shapes do not fit together, or one is not known.
pub fn infer_shapes(ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
    let ops: Vec<Operation> = root.walk(ctx).collect();
    // A value is defined before it is used, so one sweep is enough.
    for op in ops {
        let Some(rule) = op.interface::<dyn InferShape>(ctx) else { continue };
        let operands: Option<Vec<&[i64]>> = op.operands(ctx).iter().map(|&operand| shape_of(ctx, operand)).collect();
        let Some(operands) = operands else {
            return Err(op.error(ctx, "has an operand of unknown shape; run --inline and --symbol-dce first"));
        };
        let shape = rule.result_shape(ctx, &operands).map_err(|error| error.for_op(ctx, op))?;
        let ty = RankedTensorType::new(ctx, &shape, F64Type::new(ctx), None);
        op.results(ctx)[0].set_type(ctx, ty);
    }
    Ok(())
}
