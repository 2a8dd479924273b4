//! Ops that make a tensor from their attributes.

use ttnn_ir::builtin::{
    DenseElementsAttr, DenseResourceElementsAttr, ElementsAttr, FloatKind, FloatType, IntegerType, Signedness,
};
use ttnn_ir::{Attribute, Context, Op, Type};
use ttnn_ops::ttnn::{ArangeOp, ConstantOp, FullOp, OnesOp, ZerosOp};
use ttnn_tensor::compute::creation::{arange, full};
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::compute::movement::repeat;
use ttnn_tensor::tensor::{DType, Shape, Tensor};

use super::attributes::{counts, scalar};
use crate::error::{Result, bail, ensure};
use crate::model::{Card, Flow, Kernels, OpTypes};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<ZerosOp>()
        .per_shard(|(), _, run| Tensor::zeros(run.dtype(), run.shape()))
        .card(|(), _, card| upload(card));
    kernels
        .op::<OnesOp>()
        .per_shard(|(), _, run| full(run.dtype(), run.shape(), Scalar::Integer(1)))
        .card(|(), _, card| upload(card));
    kernels
        .op::<FullOp>()
        .decode(|op, _| Ok(scalar(op.fill_value())))
        .per_shard(|&value, _, run| full(run.dtype(), run.shape(), value))
        .card(|_, _, card| upload(card));
    // The count is the verifier's, which rounds down where the library would round up and contradict the type.
    kernels
        .op::<ArangeOp>()
        .decode(|op, _| Ok(Progression { start: op.start(), step: op.step() }))
        .per_shard(|range, _, run| range.values(run.dtype(), run.shape()))
        .card(|_, _, card| upload(card));
    kernels
        .op::<ConstantOp>()
        .decode(|op, types| Constant::new(op.value_attr(), types))
        .per_shard(|constant, _, run| constant.values(run.ctx(), run.dtype()))
        .card(|_, _, card| upload(card));
    register_roles(kernels);
}

/// The library makes these tensors on the host and copies them over, so they need no program and no other memory.
pub(super) fn upload(card: &mut Card<'_>) -> Result<()> {
    card.allocate_results();
    Ok(())
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Constant(0), &[ZerosOp::INFO]);
    kernels.flow(Flow::Constant(1), &[OnesOp::INFO]);
    kernels.role::<ArangeOp>(|op, ctx| Flow::Constant(op.start(ctx).max(op.end(ctx).saturating_sub(1))).into());
    kernels.role::<FullOp>(|op, ctx| scalar_flow(scalar(op.fill_value(ctx))).into());
    kernels.role::<ConstantOp>(|op, ctx| constant_flow(ctx, op.value_attr(ctx)).into());
}

pub(in crate::ops) fn scalar_flow(value: Scalar) -> Flow {
    match value {
        Scalar::Integer(value) => Flow::Constant(value),
        Scalar::Float(value) => Flow::Constant(value.ceil() as i64),
    }
}

pub(in crate::ops) fn constant_flow(ctx: &Context, value: ElementsAttr) -> Flow {
    let Some(elements) = Attribute::from(value).cast::<DenseElementsAttr>(ctx) else { return Flow::Computes };
    let distinct = if elements.is_splat(ctx) { 1 } else { usize::MAX };
    let largest = elements.integers(ctx).and_then(|integers| integers.take(distinct).max());
    largest.map_or(Flow::Computes, Flow::Constant)
}

pub(in crate::ops) struct Progression {
    pub start: i64,
    pub step: i64,
}

impl Progression {
    pub(in crate::ops) fn values(&self, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        arange(dtype, shape, self.start, self.step)
    }
}

/// Where the elements of a constant are. A dry run never reads them, so the file may leave them out.
pub(in crate::ops) struct Constant {
    elements: Elements,
    stored: DType,
    shape: Shape,
}

enum Elements {
    Inline(DenseElementsAttr),
    Resource(DenseResourceElementsAttr),
}

impl Constant {
    pub(in crate::ops) fn new(value: ElementsAttr, types: &OpTypes<'_>) -> Result<Self> {
        let ctx = types.ctx();
        let shape = counts("value", value.shape(ctx))?;
        let element = value.ty(ctx).element_type(ctx);
        let Some(stored) = stored(ctx, element) else {
            bail!(Unsupported: "has elements of type {}, which are not supported", element.display(ctx));
        };
        let value = Attribute::from(value);
        let inline = value.cast(ctx).map(Elements::Inline);
        let Some(elements) = inline.or_else(|| value.cast(ctx).map(Elements::Resource)) else {
            bail!("has a value that is not dense");
        };
        Ok(Self { elements, stored, shape })
    }

    pub(in crate::ops) fn values(&self, ctx: &Context, dtype: DType) -> Result<Tensor> {
        let values = match self.elements {
            Elements::Inline(elements) if elements.is_splat(ctx) => {
                let one = self.read(ctx, elements, &Shape::from_elem(1, self.shape.len()), dtype)?;
                repeat(&one, &self.shape)?
            }
            Elements::Inline(elements) => self.read(ctx, elements, &self.shape, dtype)?,
            Elements::Resource(elements) => {
                let resource = elements.resource(ctx);
                let Some(bytes) = resource.bytes(ctx) else {
                    bail!("needs the resource '{}', whose data the file leaves out", resource.name(ctx));
                };
                self.decode(&self.shape, bytes, dtype)?
            }
        };
        values.cast(dtype)
    }

    fn read(&self, ctx: &Context, elements: DenseElementsAttr, shape: &[usize], dtype: DType) -> Result<Tensor> {
        // The IR packs booleans eight to a byte.
        if self.stored == DType::Bool
            && let Some(flags) = elements.integers(ctx)
        {
            let flags: Vec<u8> = flags.take(shape.iter().product()).map(|flag| u8::from(flag != 0)).collect();
            return self.decode(shape, &flags, dtype);
        }
        self.decode(shape, elements.raw(ctx), dtype)
    }

    /// The elements in their own type. Fails if an integer needs more bits than `dtype` has.
    fn decode(&self, shape: &[usize], bytes: &[u8], dtype: DType) -> Result<Tensor> {
        let tensor = Tensor::from_bytes(self.stored, shape, bytes)?;
        let is_integer = |dtype: DType| !dtype.is_float() && dtype != DType::Bool;
        if !is_integer(self.stored) || !is_integer(dtype) || self.stored.width() <= dtype.width() {
            return Ok(tensor);
        }
        // Both readings of the bits are allowed, since tt-mlir stores narrow signed integers as unsigned ones.
        let bits = 8 * dtype.width();
        let allowed = -(1i128 << (bits - 1))..1i128 << bits;
        let mut run = [0i128; 256];
        for start in (0..tensor.len()).step_by(run.len()) {
            let len = run.len().min(tensor.len() - start);
            tensor.read_i128(start, &mut run[..len]);
            for (position, value) in (start..).zip(&run[..len]) {
                ensure!(allowed.contains(value), "the value {value} at position {position} does not fit {dtype}");
            }
        }
        Ok(tensor)
    }
}

fn stored(ctx: &Context, element: Type) -> Option<DType> {
    if let Some(float) = element.cast::<FloatType>(ctx) {
        return match float.kind(ctx) {
            FloatKind::F64 => Some(DType::F64),
            FloatKind::F32 => Some(DType::F32),
            FloatKind::F16 => Some(DType::F16),
            FloatKind::BF16 => Some(DType::Bf16),
            _ => None,
        };
    }
    let integer = element.cast::<IntegerType>(ctx)?;
    Some(match (integer.width(ctx), integer.signedness(ctx) == Signedness::Unsigned) {
        (1, _) => DType::Bool,
        (8, true) => DType::U8,
        (16, true) => DType::U16,
        (32, true) => DType::U32,
        (64, true) => DType::U64,
        (8, false) => DType::I8,
        (16, false) => DType::I16,
        (32, false) => DType::I32,
        (64, false) => DType::I64,
        _ => return None,
    })
}
