//! Ops that make a tensor. The result's type gives its element type.

use ttnn_ir::builtin::{
    DenseI32ArrayAttr, ElementsAttr, F32Attr, I32ArrayAttr, I32Attr, I64Attr, RankedTensorType, Si64Attr,
    SparseElementsAttr, Ui32Attr,
};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Dims, List, Number, verifier};
use crate::rules::{Fit, Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttnn::ScalarAttr;
use crate::ttnn::ops::creation::arange_length;

ops![EmptyOp, ZerosOp, OnesOp, FullOp, ConstantOp, ArangeOp, RandOp, GetDimensionSizeOp];

/// A tensor whose contents are undefined.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttir.empty",
    traits(Creation, NonCacheable, NoMemoryEffect, Unrepeatable),
    format = "`(` `)` attr-dict `:` type($result)"
)]
pub struct Empty {
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, Creation, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub shape: DenseI32ArrayAttr,
        pub result: OpResult<RankedTensorType>,
    }

    /// A tensor of zeros.
    Zeros(name = "ttir.zeros");
    /// A tensor of ones.
    Ones(name = "ttir.ones");
}

/// A tensor in which every element is `fill_value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.full", traits(Pure, Creation, VerifyShapes), rules(ShapeRule))]
pub struct Full {
    pub shape: DenseI32ArrayAttr,
    pub fill_value: ScalarAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ZerosOp | OnesOp | FullOp, infers = false, |shape| of_shape(shape)?);

fn of_shape(shape: List<'_>) -> Checked<Output> {
    let sizes: Dims = shape.all_at_least(0)?.iter().map(|size| size.value).collect();
    Ok(Output::new(&sizes))
}

/// A tensor whose elements are written in the program.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.constant", traits(Pure, Creation, VerifyShapes), rules(ShapeRule))]
pub struct Constant {
    pub value: ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ConstantOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        let is_sparse = Attribute::from(op.value_attr()).is::<SparseElementsAttr>(ctx);
        ensure!(!is_sparse, "`value` is sparse, expected dense elements or a dense resource");
        Ok(Output::new(op.value_attr().shape(ctx)).into())
    }
}

/// The numbers from `start` up to, but not including, `end`, `step` apart.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.arange", traits(Pure, Creation))]
pub struct Arange {
    pub start: Si64Attr,
    pub end: Si64Attr,
    pub step: Si64Attr,
    /// The dimension that they run along. They repeat along all others.
    pub arange_dimension: I64Attr,
    pub result: OpResult<RankedTensorType>,
}

verifier!(ArangeOp, |start, end, step, arange_dimension, result| {
    arange_dimension.at_least(0)?;
    let count = Number::named("(end - start) / step", arange_length(start, end, step)?);
    result.dim(arange_dimension.axis_of(result)?).equals(count)
});

/// Random numbers, spread evenly from `low` up to, but not including, `high`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.rand", traits(Pure, Creation, NonCacheable, Unrepeatable, VerifyShapes), rules(ShapeRule))]
pub struct Rand {
    /// The result's shape.
    pub size: I32ArrayAttr,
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
    ensure!(
        low < high && (high - low).is_finite(),
        "`low` is {low} and `high` is {high}, expected a finite range that is not empty"
    );
    of_shape(size)?
});

/// The size of one dimension of a tensor, as a tensor of one element.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.get_dimension_size", traits(NoMemoryEffect, VerifyShapes), rules(ShapeRule))]
pub struct GetDimensionSize {
    pub operand: Operand<RankedTensorType>,
    pub dimension: I32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GetDimensionSizeOp, fit = Fit::IgnoringOnes, infers = false, |operand, dimension| {
    dimension.at_least(0)?;
    dimension.axis_of(operand)?;
    Output::new(&[1])
});
