//! Ops that rearrange elements.

use smallvec::SmallVec;
use ttnn_ops::ttnn::{
    BitcastConvertOp, ConcatOp, PadOp, PermuteOp, RepeatInterleaveOp, RepeatOp, ReshapeOp, SliceDynamicOp,
    SliceDynamicOpAdaptor, SliceStaticOp, TransposeOp,
};

use super::attributes::counts;
use crate::error::{Result, ensure};
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::movement::{
    Span, bitcast, concat, pad, permute, repeat, repeat_interleave, slice, transpose,
};
use ttnn_tensor::tensor::{Tensor, resolve_axis};

pub(super) fn register(kernels: &mut Kernels) {
    // The verifier holds the `shape` attribute against the result's type.
    kernels.add_per_shard::<ReshapeOp>(|op, run| op.input().reshape(run.shape()));
    kernels.add_per_shard::<BitcastConvertOp>(|op, run| bitcast(op.input(), run.dtype()));
    // `pad_value` only fills the padding of tiles, which no op reads.
    kernels.add_per_shard::<PermuteOp>(|op, _| permute(op.input(), &counts("permutation", op.permutation())?));
    kernels.add_per_shard::<TransposeOp>(|op, _| {
        let rank = op.input().rank();
        transpose(op.input(), resolve_axis(op.dim0(), rank)?, resolve_axis(op.dim1(), rank)?)
    });
    kernels.add_per_shard::<ConcatOp>(|op, run| concat(op.inputs(), resolve_axis(op.dim(), run.shape().len())?));
    kernels.add_per_shard::<RepeatOp>(|op, _| repeat(op.input(), &counts("repeat_dims", &op.repeat_dims().shape)?));
    kernels.add_per_shard::<RepeatInterleaveOp>(|op, _| {
        repeat_interleave(op.input(), resolve_axis(op.dim(), op.input().rank())?, op.repeats() as usize)
    });
    kernels.add_per_shard::<PadOp>(|op, _| {
        let padding = counts("padding", op.padding())?;
        let pairs: SmallVec<[_; 6]> = padding.as_chunks().0.iter().map(|&[low, high]| (low, high)).collect();
        pad(op.input(), &pairs, op.value())
    });
    kernels.add_per_shard::<SliceStaticOp>(|op, _| take(op.input(), op.begins(), op.ends(), op.step()));
    kernels.add_per_shard::<SliceDynamicOp>(slice_dynamic);
}

fn slice_dynamic(op: SliceDynamicOpAdaptor<'_, &Tensor>, _: &ShardRun<'_>) -> Result<Tensor> {
    let rank = op.input().rank();
    let bounds = |name: &str, tensor: &Tensor| {
        ensure!(tensor.len() == rank, "has {} elements in '{name}' for {rank} dimensions", tensor.len());
        let mut bounds = vec![0; rank];
        tensor.read_i64(0, &mut bounds);
        Ok(bounds)
    };
    let ones = vec![1; rank];
    let steps = op.step().filter(|steps| !steps.is_empty()).unwrap_or(&ones);
    take(op.input(), &bounds("begins", op.begins())?, &bounds("ends", op.ends())?, steps)
}

fn take<T: Copy + Into<i64>>(x: &Tensor, begins: &[T], ends: &[T], steps: &[i32]) -> Result<Tensor> {
    let span =
        |((&begin, &end), &step): ((&T, &T), &i32)| Span { begin: begin.into(), end: end.into(), step: step.into() };
    slice(x, &begins.iter().zip(ends).zip(steps).map(span).collect::<SmallVec<[_; 6]>>())
}
