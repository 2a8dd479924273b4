//! Five `ttnn` ops as Tenstorrent's API reference of early 2025 documents them, on today's types and attributes.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

use std::collections::HashSet;

use ttnn_ir::builtin::{F32Attr, I64Attr, I64ElementsAttr, RankedTensorType, Si32Attr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, adapted, verifier};
use crate::rules::{Fit, Mesh, Output, Place, ShapeRule, Shapes, shape_rule};
use crate::ttcore::{DataTypeAttr, ReduceType, ReduceTypeAttr, Tile};
use crate::ttnn::ops::creation::arange_length;
use crate::ttnn::{DeviceType, MemoryConfigAttr, Ttnn};

dialect! {
    /// The revision of early 2025. Registering it binds five names to the ops of that time, and leaves the rest of
    /// `ttnn` as it is.
    pub V2025 {
        name: "ttnn",
        depends: [Ttnn],
        ops: [AllReduceOp, ArangeOp, CollectivePermuteOp, EmbeddingBackwardOp, LeakyReluOp],
    }
}

/// The gradient of an embedding with respect to its table: each gradient row is added to the row it was read from.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.embedding_bw", traits(Pure), rules(ShapeRule))]
pub struct EmbeddingBackward {
    /// The numbers of the rows. Its last dimension is a multiple of 32.
    pub input: Operand<RankedTensorType>,
    /// The table, `[rows, width]`. Only its shape is used.
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, count, width]`, with one row for each element of `input`.
    pub in_gradient: Operand<RankedTensorType>,
    pub dtype: Option<DataTypeAttr>,
    pub memory_config: Option<MemoryConfigAttr>,
    /// The destination, `[rows, width]`. Its contents are not read.
    #[ttnn_op(dps_init)]
    pub output: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(EmbeddingBackwardOp, |output, dtype| Output::like(output).with_data_type("dtype", dtype));

verifier!(EmbeddingBackwardOp, |input, weight, in_gradient, output, result| {
    let [indices_per_row] = input.last_dims()?;
    indices_per_row.multiple_of(Tile::SIDE)?;
    let [_, width] = weight.dims()?;
    in_gradient.has_dims(&[1.into(), 1.into(), input.element_count()?, width])?;
    output.same_shape(weight)?;
    output.same_element(in_gradient)?;
    result.same_type(output)
});

/// Reduces `input` over each row of the mesh, and gives the outcome to every chip of that row.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_reduce", traits(Pure), rules(ShapeRule))]
pub struct AllReduce {
    pub input: Operand<RankedTensorType>,
    pub device: Operand<DeviceType>,
    /// The dimension along which the work is divided among the chips. It does not change the result.
    pub scatter_dim: Si32Attr,
    /// Sizes an intermediate tensor. It need not be the number of chips in a row.
    pub scatter_num: Si32Attr,
    /// Sum, maximum or minimum.
    pub math_op: ReduceTypeAttr,
    /// Ethernet links to use between neighbours.
    #[ttnn_op(default = 1)]
    pub num_links: Si32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(AllReduceOp, |input| Output::like(input));

verifier!(AllReduceOp, |input, scatter_dim, math_op| {
    scatter_dim.axis_of(input)?;
    let is_supported = matches!(math_op, ReduceType::Sum | ReduceType::Max | ReduceType::Min);
    ensure!(is_supported, "`math_op` is {math_op}, expected sum, max or min");
    Ok(())
});

/// The numbers from `start` up to, but not including, `end`, `step` apart.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.arange", rules(ShapeRule), with = Place::Either)]
pub struct Arange {
    pub start: I64Attr,
    pub end: I64Attr,
    pub step: I64Attr,
    /// Without it, `bf16`.
    pub dtype: Option<DataTypeAttr>,
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    /// Without it, DRAM.
    pub memory_config: Option<MemoryConfigAttr>,
    /// `[N]` or `[1, 1, 1, N]`, where `N` is `(end - start) / step`, rounded down.
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ArangeOp, fit = Fit::IgnoringOnes, infers = false, |start, end, step, dtype| {
    Output::new(&[arange_length(start, end, step)?]).with_data_type("dtype", dtype)
});

verifier!(ArangeOp, |start, end, step, result| {
    let count = arange_length(start, end, step)?;
    result.rank().either(1, 4)?;
    result.has_shape(&[1, 1, 1, count][4 - result.shape.len()..])
});

/// Keeps positive elements and scales the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.leaky_relu", rules(ShapeRule))]
pub struct LeakyRelu {
    pub inputs: Vec<Operand<RankedTensorType>>,
    /// The destinations. Their contents are not read.
    #[ttnn_op(dps_init)]
    pub outputs: Vec<Operand<RankedTensorType>>,
    /// The slope below zero.
    pub parameter: F32Attr,
    pub results: Vec<OpResult<RankedTensorType>>,
}

impl ShapeRule for LeakyReluOp {
    const INFERS: bool = false;

    fn shapes(_: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        Ok(op.inputs().iter().copied().map(Output::like).collect())
    }
}

impl LeakyReluOp {
    /// Builds the usual form: one input, and one destination whose type the result takes.
    #[doc(alias = "build")]
    pub fn build_unary(b: &mut Builder<'_>, input: impl Into<Value>, output: impl Into<Value>, parameter: f32) -> Self {
        let input: Value = input.into();
        let output: Value = output.into();
        let result = output.ty(b.ctx());
        Self::builder().inputs([input]).outputs([output]).parameter(parameter).result_types([result]).build(b)
    }
}

/// Gives each target chip the shard of its source chip. A chip that is nobody's target gets zeros.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.collective_permute", traits(Pure), rules(ShapeRule))]
pub struct CollectivePermute {
    pub input: Operand<RankedTensorType>,
    pub device: Operand<DeviceType>,
    /// `[N, 2]`: in each row a source and a target, as places in the mesh in row-major order.
    pub source_target_pairs: I64ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for CollectivePermuteOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, mesh: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input);
        for chip in op.source_target_pairs_attr().values(ctx) {
            mesh.has_chip("source_target_pairs", chip)?;
        }
        Ok(Output::like(input).into())
    }
}

impl Verify for CollectivePermuteOp {
    fn verify(self, ctx: &Context) -> Checked {
        pairs_are_distinct(ctx, self.source_target_pairs_attr(ctx))
    }
}

/// No chip is a source twice, or a target twice.
pub(crate) fn pairs_are_distinct(ctx: &Context, pairs: I64ElementsAttr) -> Checked {
    let shape = pairs.shape(ctx);
    ensure!(matches!(shape, [_, 2]), "`source_target_pairs` has shape {shape:?}, expected [N, 2]");
    let mut seen = HashSet::new();
    for (chip, role) in pairs.values(ctx).zip(["source", "target"].into_iter().cycle()) {
        ensure!(seen.insert((chip, role)), "`source_target_pairs` has the {role} {chip} twice, expected it once");
    }
    Ok(())
}
