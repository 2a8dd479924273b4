//! Ops that rearrange elements.

use ttnn_ir::Op;
use ttnn_ops::ttir::{
    BroadcastOp, ConcatOp, PadOp, PermuteOp, RearrangeOp, RepeatInterleaveOp, RepeatOp, ReshapeOp, ReverseOp,
    SqueezeOp, TransposeOp, UnsqueezeOp, rearranged_axes,
};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::movement::{Span, broadcast, concat, permute, repeat, reverse, slice};

use crate::error::Result;
use crate::model::{Flow, Kernels};
use crate::ops::ttnn::attributes::{axis, counts};
use crate::ops::ttnn::movement::{Interleave, Padding, swapped};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add::<ReshapeOp>(|op, run| op.input().reshape(run.shape()));
    kernels.add::<SqueezeOp>(|op, run| op.input().reshape(run.shape()));
    kernels.add::<UnsqueezeOp>(|op, run| op.input().reshape(run.shape()));
    kernels
        .op::<PermuteOp>()
        .decode(|op, _| counts("permutation", op.permutation()))
        .per_shard(|order, op, _| permute(op.input(), order));
    kernels
        .op::<TransposeOp>()
        .decode(|op, _| swapped(op.dim0(), op.dim1(), op.input()))
        .per_shard(|order, op, _| permute(op.input(), order));
    kernels
        .op::<RearrangeOp>()
        .decode(|op, _| Ok(rearranged_axes(op.pattern())?.concat()))
        .per_shard(|order, op, run| permute(op.input(), order)?.reshape(run.shape()));
    kernels
        .op::<ReverseOp>()
        .decode(|op, _| counts("dimensions", op.dimensions()))
        .per_shard(|axes, op, _| reverse(op.input(), axes));
    kernels.op::<ConcatOp>().decode(|op, types| axis(op.dim(), types.result())).per_shard(|&axis, op, run| {
        // Unlike those of its twin, the inputs may differ in their element types.
        let inputs = op.inputs().iter().map(|input| input.cast(run.dtype())).collect::<Result<Vec<_>>>()?;
        concat(&inputs.iter().collect::<Vec<_>>(), axis)
    });
    kernels.add_per_shard::<BroadcastOp>(|op, run| broadcast(op.input(), run.shape()));
    kernels
        .op::<RepeatOp>()
        .decode(|op, _| counts("repeat_dimensions", op.repeat_dimensions()))
        .per_shard(|counts, op, _| repeat(op.input(), counts));
    kernels
        .op::<RepeatInterleaveOp>()
        .decode(|op, _| Ok(Interleave { axis: axis(op.dim(), op.input())?, count: op.repeats() as usize }))
        .per_shard(|interleave, op, _| interleave.run(op.input()));
    kernels
        .op::<PadOp>()
        .decode(|op, _| Edges::new(op.padding(), op.value()))
        .per_shard(|edges, op, run| edges.run(op.input(), run.shape()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Converts, &[ReshapeOp::INFO, SqueezeOp::INFO, UnsqueezeOp::INFO]);
    kernels.flow(
        Flow::Moves,
        &[
            BroadcastOp::INFO,
            ConcatOp::INFO,
            PadOp::INFO,
            PermuteOp::INFO,
            RearrangeOp::INFO,
            RepeatOp::INFO,
            RepeatInterleaveOp::INFO,
            ReverseOp::INFO,
            TransposeOp::INFO,
        ],
    );
}

/// A padding whose negative entries cut elements off.
struct Edges {
    added: Padding,
    /// For each dimension, what is cut from its start. Empty if nothing is cut anywhere.
    cut: Vec<i64>,
}

impl Edges {
    fn new(padding: &[i32], value: f32) -> Result<Self> {
        let added: Vec<_> = padding.iter().map(|&amount| amount.max(0)).collect();
        let mut cut = Vec::new();
        if added != padding {
            cut.extend(padding.iter().step_by(2).map(|&before| -i64::from(before.min(0))));
        }
        Ok(Self { added: Padding::new(&added, value)?, cut })
    }

    fn run(&self, input: &Tensor, shape: &[usize]) -> Result<Tensor> {
        let padded = self.added.run(input)?;
        if self.cut.is_empty() {
            return Ok(padded);
        }
        let kept = |(&begin, &extent): (&i64, &usize)| Span { begin, end: begin + extent as i64, step: 1 };
        slice(&padded, &self.cut.iter().zip(shape).map(kept).collect::<Vec<_>>())
    }
}
