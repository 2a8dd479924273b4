//! The five ops of early 2025. Destinations give their results a place, and their contents are never read.

use ttnn_ops::v2025::{
    AllReduceOp, ArangeOp, ArangeOpAdaptor, CollectivePermuteOp, EmbeddingBackwardOp, EmbeddingBackwardOpAdaptor,
    LeakyReluOp, LeakyReluOpAdaptor,
};

use super::attributes::check_dtype;
use crate::error::{Result, ensure};
use crate::model::{Kernels, ShardRun};
use crate::target::MeshAxis;
use ttnn_tensor::compute::creation;
use ttnn_tensor::compute::indexing::embedding_backward;
use ttnn_tensor::compute::unary::{Unary, unary};
use ttnn_tensor::tensor::Tensor;

pub(super) fn register(kernels: &mut Kernels) {
    // The runtime of that time always reduced along the rows. `scatter_num` does not tell the size of a group.
    kernels.add::<AllReduceOp>(|op, run| run.all_reduce(op.input(), op.math_op(), MeshAxis(1)));
    kernels.add::<CollectivePermuteOp>(|op, run| {
        let ids: Vec<_> = op.source_target_pairs().values(run.ctx()).collect();
        run.permute(op.input(), ids.as_chunks().0.iter().map(|&[source, target]| (source, target)))
    });
    kernels.add_per_shard::<ArangeOp>(arange);
    kernels.add_per_shard::<EmbeddingBackwardOp>(embedding_gradient);
    kernels.add_per_shard::<LeakyReluOp>(leaky_relu);
}

fn arange(op: ArangeOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    check_dtype(op.dtype(), run)?;
    creation::arange(run.dtype(), run.shape(), op.start(), op.step())
}

fn embedding_gradient(op: EmbeddingBackwardOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    check_dtype(op.dtype(), run)?;
    embedding_backward(op.input(), op.weight().shape(), op.in_gradient(), run.dtype())
}

fn leaky_relu(op: LeakyReluOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Vec<Tensor>> {
    let (inputs, results) = (op.inputs(), run.results());
    ensure!(inputs.len() == results.len(), "has {} inputs for {} results", inputs.len(), results.len());
    inputs
        .iter()
        .zip(results)
        .map(|(input, result)| unary(Unary::LeakyRelu(op.parameter()), input, result.dtype()))
        .collect()
}
