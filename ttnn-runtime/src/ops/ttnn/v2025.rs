//! The five ops of early 2025. Destinations give their results a place, and their contents are never read.

use ttnn_ops::v2025::{AllReduceOp, ArangeOp, CollectivePermuteOp, EmbeddingBackwardOp, LeakyReluOp};
use ttnn_tensor::compute::indexing::embedding_backward;
use ttnn_tensor::compute::unary::{Unary, unary};

use super::attributes::check_dtype;
use super::collective::Reduce;
use super::creation::{Progression, upload};
use crate::error::{Result, ensure};
use crate::model::{Kernels, Role, extent};

pub(super) fn register(kernels: &mut Kernels) {
    // The runtime of that time always reduced along the rows. `scatter_num` does not tell the size of a group.
    kernels
        .op::<AllReduceOp>()
        .decode(|op, _| Reduce::new(op.math_op(), 1, None))
        .collective(|reduce, op, run| reduce.run(op.input(), run))
        .card(|reduce, op, card| reduce.on_card(op.input(), card));
    kernels
        .op::<CollectivePermuteOp>()
        .decode(|op, types| {
            let ids: Vec<_> = op.source_target_pairs().values(types.ctx()).collect();
            types.mesh().chip_pairs(ids.as_chunks().0.iter().map(|&[source, target]| (source, target)))
        })
        .collective(|pairs, op, run| run.fabric().send(op.input(), pairs, None, run.route()));
    kernels
        .op::<ArangeOp>()
        .decode(|op, types| {
            check_dtype(op.dtype(), types)?;
            Ok(Progression { start: op.start(), step: op.step() })
        })
        .per_shard(|range, _, run| range.values(run.dtype(), run.shape()))
        .card(|_, _, card| upload(card));
    kernels.role::<EmbeddingBackwardOp>(|op, ctx| {
        Role::default().index(Some(op.input(ctx)), extent(ctx, op.weight(ctx), -2))
    });
    kernels
        .op::<EmbeddingBackwardOp>()
        .decode(|op, types| check_dtype(op.dtype(), types))
        .per_shard(|(), op, run| embedding_backward(op.input(), op.weight().shape(), op.in_gradient(), run.dtype()));
    kernels
        .op::<LeakyReluOp>()
        .decode(|op, types| {
            let inputs = op.inputs().len();
            let results = types.results().len();
            ensure!(inputs == results, "has {inputs} inputs for {results} results");
            Ok(Unary::LeakyRelu(op.parameter()))
        })
        .per_shard(|&function, op, run| {
            let pairs = op.inputs().iter().zip(run.results());
            pairs.map(|(input, result)| unary(function, input, result.dtype())).collect::<Result<Vec<_>>>()
        });
}
