//! Small steps with tensors that several rules take.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Builder, Context, IntoValue, Value};

use crate::ttnn::{BufferType, DeallocateOp, ReshapeOp, TensorLayout, tensor_type_in};

/// `ty` in another memory.
pub(super) fn with_buffer(ctx: &Context, ty: RankedTensorType, buffer: BufferType) -> RankedTensorType {
    let Some(layout @ TensorLayout { data_type: Some(data_type), .. }) = TensorLayout::of(ctx, ty) else { return ty };
    let moved = tensor_type_in(ctx, ty.shape(ctx), data_type, layout.layout(), buffer);
    RankedTensorType::new(ctx, ty.shape(ctx), ty.element_type(ctx), moved.encoding(ctx))
}

pub(super) fn is_on_host(ctx: &Context, ty: RankedTensorType) -> bool {
    TensorLayout::of(ctx, ty).is_some_and(|layout| layout.buffer_type == BufferType::SystemMemory)
}

pub(super) fn reshape(b: &mut Builder<'_>, input: Value, ty: RankedTensorType) -> Value {
    // The verifier refuses a size that did not fit, since it no longer matches the type.
    let shape: Vec<_> = ty.shape(b.ctx()).iter().map(|&size| i32::try_from(size).unwrap_or(i32::MAX)).collect();
    ReshapeOp::build(b, ty, input, &shape).into_value(b.ctx())
}

pub(super) fn deallocate(b: &mut Builder<'_>, tensor: Value) {
    DeallocateOp::builder().input(tensor).build(b);
}
