//! Five `ttnn` ops as Tenstorrent's API reference of early 2025 documents them, on today's types and attributes.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod verify;

use ttnn_ir::builtin::{F32Attr, I64Attr, I64ElementsAttr, RankedTensorType, Si32Attr};
use ttnn_ir::prelude::*;

use crate::ttcore::{DataTypeAttr, ReduceTypeAttr};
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
#[ttnn_op(name = "ttnn.embedding_bw", traits(Pure), verify)]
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

/// Reduces `input` over each row of the mesh, and gives the outcome to every chip of that row.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.all_reduce", traits(Pure), verify)]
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

/// The numbers from `start` up to, but not including, `end`, `step` apart.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.arange", verify)]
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

/// Keeps positive elements and scales the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.leaky_relu")]
pub struct LeakyRelu {
    pub inputs: Vec<Operand<RankedTensorType>>,
    /// The destinations. Their contents are not read.
    #[ttnn_op(dps_init)]
    pub outputs: Vec<Operand<RankedTensorType>>,
    /// The slope below zero.
    pub parameter: F32Attr,
    pub results: Vec<OpResult<RankedTensorType>>,
}

impl LeakyReluOp {
    /// Builds the usual form: one input, and one destination whose type the result takes.
    #[doc(alias = "build")]
    pub fn build_unary(b: &mut Builder<'_>, input: impl Into<Value>, output: impl Into<Value>, parameter: f32) -> Self {
        let (input, output): (Value, Value) = (input.into(), output.into());
        let result = output.ty(b.ctx());
        Self::builder().inputs([input]).outputs([output]).parameter(parameter).result_types([result]).build(b)
    }
}

/// Gives each target chip the shard of its source chip. A chip that is nobody's target gets zeros.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.collective_permute", traits(Pure), verify)]
pub struct CollectivePermute {
    pub input: Operand<RankedTensorType>,
    pub device: Operand<DeviceType>,
    /// `[N, 2]`: in each row a source and a target, as places in the mesh in row-major order.
    pub source_target_pairs: I64ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}
