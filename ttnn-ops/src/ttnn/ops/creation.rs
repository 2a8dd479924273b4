//! Ops that make a tensor. The result's type gives its number format and its memory.

use ttnn_ir::builtin::{ElementsAttr, F32Attr, RankedTensorType, Si64Attr, SparseElementsAttr, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::memory::device_matches;
use crate::check::{Checked, Number, fields, verifier};
use crate::rules::{Mesh, Output, Place, ShapeRule, Shapes, shape_rule, verify_shapes};
use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttnn::traits::{CanExecuteOnHost, CheckTileType, ResultHasLayout};
use crate::ttnn::{BufferType, DeviceType, ScalarAttr, ShapeAttr};

ops![EmptyOp, ZerosOp, OnesOp, FullOp, ConstantOp, ArangeOp, RandOp];

/// A tensor on the device whose contents are undefined.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.empty", traits(Pure, CheckTileType, Creation, NonCacheable, Unrepeatable, ResultHasLayout), rules(ShapeRule), with = Place::Either)]
pub struct Empty {
    pub device: Operand<DeviceType>,
    pub shape: ShapeAttr,
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), rules(ShapeRule), with = Place::Either)]
    struct _ {
        /// Without it, the tensor is on the host.
        pub device: Option<Operand<DeviceType>>,
        pub shape: ShapeAttr,
        pub result: OpResult<RankedTensorType>,
    }

    /// A tensor of zeros.
    Zeros(name = "ttnn.zeros");
    /// A tensor of ones.
    Ones(name = "ttnn.ones");
}

shape_rule!(EmptyOp | ZerosOp | OnesOp, infers = false, |shape| Output::new(shape.values));
verifier!(EmptyOp | ZerosOp | OnesOp, verify_shapes);

/// A tensor in which every element is `fill_value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.full", traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), rules(ShapeRule), with = Place::Either)]
pub struct Full {
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    pub shape: ShapeAttr,
    pub fill_value: ScalarAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(FullOp, infers = false, |shape| Output::new(shape.values));

/// A tensor whose elements are written in the program.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.constant", traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), rules(ShapeRule), with = Place::Either)]
pub struct Constant {
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    pub value: ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ConstantOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        Ok(Output::new(op.value_attr().shape(ctx)).into())
    }
}

impl Verify for ConstantOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => result);
        verify_shapes(self, ctx)?;
        let is_sparse = Attribute::from(self.value_attr(ctx)).is::<SparseElementsAttr>(ctx);
        ensure!(!is_sparse, "`value` is sparse, expected dense elements or a dense resource");
        device_matches(self.device(ctx).is_some(), result, |buffer| buffer != BufferType::SystemMemory)
    }
}

/// The numbers from `start` up to, but not including, `end`, `step` apart.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.arange", traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), rules(ShapeRule), with = Place::Either)]
pub struct Arange {
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    pub start: Si64Attr,
    pub end: Si64Attr,
    pub step: Si64Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ArangeOp, infers = false, |start, end, step| Output::new(&[arange_length(start, end, step)?]));
verifier!(ArangeOp, verify_shapes);

/// The number of whole steps from `start` to `end`.
pub(crate) fn arange_length(start: Number, end: Number, step: Number) -> Checked<i64> {
    step.non_zero()?;
    let [start, end, step] = [start, end, step].map(|number| number.value);
    let count = (i128::from(end) - i128::from(start)) / i128::from(step);
    ensure!(count > 0, "`start` is {start}, `end` is {end} and `step` is {step}, expected at least one whole step");
    match i64::try_from(count) {
        Ok(count) => Ok(count),
        Err(_) => bail!("there are {count} steps from `start` to `end`, expected a number that fits in 64 bits"),
    }
}

/// Random numbers, spread evenly from `low` up to, but not including, `high`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.rand", traits(Pure, CheckTileType, Creation, NonCacheable, Unrepeatable, ResultHasLayout), rules(ShapeRule), with = Place::Either)]
pub struct Rand {
    pub device: Operand<DeviceType>,
    /// The result's shape.
    pub size: ShapeAttr,
    #[ttnn_op(default = 0.0)]
    pub low: F32Attr,
    #[ttnn_op(default = 1.0)]
    pub high: F32Attr,
    #[ttnn_op(default = 0)]
    pub seed: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RandOp, infers = false, |size, low, high| {
    let [low, high] = [low.value, high.value];
    ensure!((high - low).is_finite(), "`low` is {low} and `high` is {high}, expected a finite range");
    Output::new(size.values)
});

verifier!(RandOp, |size, low, high, result| {
    let is_ordered = low.value < high.value || high.value.is_nan();
    low.require(is_ordered, format_args!("less than {} (`high`)", high.value))?;
    result.has_shape(size.values)
});
