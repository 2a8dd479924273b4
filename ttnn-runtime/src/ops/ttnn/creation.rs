//! Ops that make a tensor from their attributes.

use ttnn_ir::builtin::{
    DenseElementsAttr, DenseResourceElementsAttr, ElementsAttr, FloatKind, FloatType, IntegerType, Signedness,
};
use ttnn_ir::{Attribute, Context, Type};
use ttnn_ops::ttnn::{ArangeOp, ConstantOp, FullOp, OnesOp, ZerosOp};

use super::attributes::{counts, scalar};
use crate::error::{Error, Result, bail, ensure};
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::creation::{arange, full};
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::compute::movement::repeat;
use ttnn_tensor::formats::Stored;
use ttnn_tensor::tensor::{DType, Dims, Shape, Tensor};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<ZerosOp>(|op, run| Tensor::zeros(run.dtype(), &result_shape(&op.shape().shape, run)?));
    kernels.add_per_shard::<OnesOp>(|op, run| {
        full(run.dtype(), &result_shape(&op.shape().shape, run)?, Scalar::Integer(1))
    });
    kernels.add_per_shard::<FullOp>(|op, run| {
        full(run.dtype(), &result_shape(&op.shape().shape, run)?, scalar(op.fill_value()))
    });
    // The count is the verifier's, which rounds down where the library would round up and contradict the type.
    kernels.add_per_shard::<ArangeOp>(|op, run| arange(run.dtype(), run.shape(), op.start(), op.step()));
    kernels.add_per_shard::<ConstantOp>(|op, run| constant(run.ctx(), op.value_attr(), run.dtype())?.cast(run.dtype()));
}

/// The shape that an attribute asks for. Only the result's type has been held against the memory there is.
fn result_shape(extents: &[i64], run: &ShardRun<'_>) -> Result<Shape> {
    let shape = counts("shape", extents)?;
    ensure!(
        shape[..] == *run.shape(),
        "has a 'shape' of {}, but its result's type says {}",
        Dims(&shape),
        Dims(run.shape())
    );
    Ok(shape)
}

fn constant(ctx: &Context, value: ElementsAttr, dtype: DType) -> Result<Tensor> {
    let shape = counts("value", value.shape(ctx))?;
    let element = value.ty(ctx).element_type(ctx);
    let unsupported = || Error::new(format!("has elements of type {}, which are not supported", element.display(ctx)));
    let stored = stored(ctx, element).ok_or_else(unsupported)?;
    let value = Attribute::from(value);
    if let Some(elements) = value.cast::<DenseResourceElementsAttr>(ctx) {
        let resource = elements.resource(ctx);
        let Some(bytes) = resource.bytes(ctx) else {
            bail!("needs the resource '{}', whose data the file leaves out", resource.name(ctx));
        };
        return stored.decode(&shape, bytes, dtype);
    }
    let Some(elements) = value.cast::<DenseElementsAttr>(ctx) else { bail!("has a value that is not dense") };
    let decode = |shape: &[usize]| match elements.integers(ctx).filter(|_| stored == Stored::Native(DType::Bool)) {
        // The IR packs these eight to a byte.
        Some(flags) => {
            let flags: Vec<u8> = flags.take(shape.iter().product()).map(|flag| u8::from(flag != 0)).collect();
            stored.decode(shape, &flags, dtype)
        }
        None => stored.decode(shape, elements.raw(ctx), dtype),
    };
    if elements.is_splat(ctx) { repeat(&decode(&Shape::from_elem(1, shape.len()))?, &shape) } else { decode(&shape) }
}

fn stored(ctx: &Context, element: Type) -> Option<Stored> {
    if let Some(float) = element.cast::<FloatType>(ctx) {
        return match float.kind(ctx) {
            FloatKind::F64 => Some(Stored::F64),
            FloatKind::F32 => Some(Stored::Native(DType::F32)),
            FloatKind::F16 => Some(Stored::Native(DType::F16)),
            FloatKind::BF16 => Some(Stored::Native(DType::Bf16)),
            _ => None,
        };
    }
    let integer = element.cast::<IntegerType>(ctx)?;
    Some(match (integer.width(ctx), integer.signedness(ctx) == Signedness::Unsigned) {
        (1, _) => Stored::Native(DType::Bool),
        (8, true) => Stored::Native(DType::U8),
        (16, true) => Stored::Native(DType::U16),
        (32, true) => Stored::Native(DType::U32),
        (64, true) => Stored::U64,
        (8, false) => Stored::I8,
        (16, false) => Stored::I16,
        (32, false) => Stored::Native(DType::I32),
        (64, false) => Stored::I64,
        _ => return None,
    })
}
