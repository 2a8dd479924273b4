//! Ops that rearrange elements.

pub(in crate::ops) mod card;

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Context, Op, Value};
use ttnn_ops::ttnn::{
    BitcastConvertOp, ConcatOp, PadOp, PermuteOp, RepeatInterleaveOp, RepeatOp, ReshapeOp, SliceDynamicOp,
    SliceStaticOp, TransposeOp,
};
use ttnn_tensor::compute::movement::{Span, bitcast, concat, pad, permute, repeat, repeat_interleave, slice};
use ttnn_tensor::compute::rows::integers;
use ttnn_tensor::tensor::{DType, Dims, Shape, Tensor};

use self::card::{Route, concat_rule, pad_rule, repeat_rule, reshape_rule, slice_rule};
use super::attributes::{axis, counts};
use crate::error::{Result, ensure};
use crate::model::{Card, Flow, Kernels, Role};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    // The verifier holds the `shape` attribute against the result's type.
    kernels
        .op::<ReshapeOp>()
        .on_mesh(|(), op, run| op.input().reshape(run.shape()))
        .card(|(), op, card| reshape_rule(card, op.input()));
    kernels.add_per_shard::<BitcastConvertOp>(|op, run| bitcast(op.input(), run.dtype()));
    // `pad_value` only fills the padding of tiles, which no op reads.
    kernels
        .op::<PermuteOp>()
        .decode(|op, _| counts("permutation", op.permutation()))
        .per_shard(|order, op, _| permute(op.input(), order))
        .card(|order, op, card| permute_rule(card, op.input(), order));
    kernels
        .op::<TransposeOp>()
        .decode(|op, _| swapped(op.dim0(), op.dim1(), op.input()))
        .per_shard(|order, op, _| permute(op.input(), order))
        .card(|order, op, card| permute_rule(card, op.input(), order));
    kernels
        .op::<ConcatOp>()
        .decode(|op, types| axis(op.dim(), types.result()))
        .per_shard(|&axis, op, _| join(op.inputs(), axis))
        .card(|&axis, op, card| concat_rule(card, op.inputs(), axis));
    kernels
        .op::<RepeatOp>()
        .decode(|op, _| counts("repeat_dims", &op.repeat_dims().shape))
        .per_shard(|counts, op, _| repeat(op.input(), counts))
        .card(|_, op, card| repeat_rule(card, op.input()));
    kernels
        .op::<RepeatInterleaveOp>()
        .decode(|op, _| Ok(Interleave { axis: axis(op.dim(), op.input())?, count: op.repeats() as usize }))
        .per_shard(|interleave, op, _| interleave.run(op.input()));
    kernels
        .op::<PadOp>()
        .decode(|op, _| Padding::new(op.padding(), op.value()))
        .per_shard(|padding, op, _| padding.run(op.input()))
        .card(|padding, op, card| pad_rule(card, op.input(), &padding.edges, op.use_multicore()));
    kernels
        .op::<SliceStaticOp>()
        .decode(|op, _| Ok(spans(op.begins(), op.ends(), op.step())))
        .per_shard(|spans, op, _| slice(op.input(), spans))
        .card(|spans, op, card| slice_rule(card, op.input(), spans));
    kernels
        .op::<SliceDynamicOp>()
        .decode(|op, _| DynamicSlice::new(op.input(), op.begins(), op.ends(), op.step()))
        .per_shard(|slice, op, run| slice.run(op.input(), op.begins(), op.ends(), run.shape()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Converts, &[ReshapeOp::INFO]);
    kernels.flow(
        Flow::Moves,
        &[
            ConcatOp::INFO,
            PadOp::INFO,
            PermuteOp::INFO,
            RepeatOp::INFO,
            RepeatInterleaveOp::INFO,
            SliceStaticOp::INFO,
            TransposeOp::INFO,
        ],
    );
    kernels.role::<SliceDynamicOp>(|op, ctx| {
        DynamicSlice::role(ctx, [op.begins(ctx).into(), op.ends(ctx).into(), op.result(ctx).into()], op.step(ctx))
    });
}

/// Inputs differ in type only if some are bfp8, which bf16 holds exactly.
fn join(inputs: &[&Tensor], axis: usize) -> Result<Tensor> {
    if inputs.windows(2).all(|pair| pair[0].dtype() == pair[1].dtype()) {
        return concat(inputs, axis);
    }
    let widened = inputs.iter().map(|input| input.cast(DType::Bf16)).collect::<Result<Vec<_>>>()?;
    concat(&widened.iter().collect::<Vec<_>>(), axis)
}

fn permute_rule(card: &mut Card<'_>, input: &TensorSpec, order: &[usize]) -> Result<()> {
    let mut route = Route::new(input);
    route.permute(order, card.result());
    route.into_result(card)
}

/// The order of the dimensions of `input` with two of them swapped.
pub(in crate::ops) fn swapped(first: i32, second: i32, input: &TensorSpec) -> Result<Shape> {
    let mut order: Shape = (0..input.rank()).collect();
    order.swap(axis(first, input)?, axis(second, input)?);
    Ok(order)
}

pub(in crate::ops) struct Interleave {
    pub axis: usize,
    pub count: usize,
}

impl Interleave {
    pub(in crate::ops) fn run(&self, input: &Tensor) -> Result<Tensor> {
        repeat_interleave(input, self.axis, self.count)
    }
}

pub(in crate::ops) struct Padding {
    /// For each dimension, the elements before and after.
    edges: Vec<(usize, usize)>,
    value: f32,
}

impl Padding {
    pub(in crate::ops) fn new(padding: &[i32], value: f32) -> Result<Self> {
        let edges = counts("padding", padding)?.as_chunks().0.iter().map(|&[low, high]| (low, high)).collect();
        Ok(Self { edges, value })
    }

    pub(in crate::ops) fn run(&self, input: &Tensor) -> Result<Tensor> {
        pad(input, &self.edges, self.value)
    }
}

pub(in crate::ops) fn spans<T: Copy + Into<i64>>(begins: &[T], ends: &[T], steps: &[i32]) -> Vec<Span> {
    let bounds = begins.iter().zip(ends).zip(steps);
    bounds.map(|((&begin, &end), &step)| Span { begin: begin.into(), end: end.into(), step: step.into() }).collect()
}

/// A slice whose bounds come from tensors.
pub(in crate::ops) struct DynamicSlice {
    steps: Vec<i32>,
}

impl DynamicSlice {
    /// The result's type fixes the distance between the bounds, so seeded ones take the first elements.
    pub(in crate::ops) fn role(ctx: &Context, [begins, ends, result]: [Value; 3], steps: Option<&[i32]>) -> Role {
        let shape = result.ty(ctx).cast::<RankedTensorType>(ctx).map_or(&[][..], |ty| ty.shape(ctx));
        let end = |(dim, &extent): (usize, &i64)| {
            let step = steps.and_then(|steps| steps.get(dim)).map_or(1, |&step| i64::from(step));
            extent.saturating_sub(1).saturating_mul(step).saturating_add(1).max(0)
        };
        Role::from(Flow::Moves).index(Some(begins), 1).exactly(ends, shape.iter().enumerate().map(end).collect())
    }

    pub(in crate::ops) fn new(
        input: &TensorSpec,
        begins: &TensorSpec,
        ends: &TensorSpec,
        steps: Option<&[i32]>,
    ) -> Result<Self> {
        let rank = input.rank();
        for (name, bounds) in [("begins", begins), ("ends", ends)] {
            let found = bounds.element_count();
            ensure!(found == rank, "has {found} elements in '{name}' for {rank} dimensions");
        }
        let steps = match steps {
            None | Some([]) => vec![1; rank],
            Some(steps) => steps.to_vec(),
        };
        Ok(Self { steps })
    }

    pub(in crate::ops) fn run(
        &self,
        input: &Tensor,
        begins: &Tensor,
        ends: &Tensor,
        shape: &[usize],
    ) -> Result<Tensor> {
        let begins = integers(begins);
        let ends = integers(ends);
        let taken = slice(input, &spans(&begins, &ends, &self.steps))?;
        ensure!(
            taken.shape() == shape,
            OutOfRange: "takes {} elements from {begins:?} to {ends:?}, but its type says {}",
            Dims(taken.shape()),
            Dims(shape)
        );
        Ok(taken)
    }
}
