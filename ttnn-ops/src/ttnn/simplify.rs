//! What `--canonicalize` does to `ttnn` ops. Every rule keeps the values bit for bit.

use ttnn_ir::SymbolTables;
use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};

use super::{
    AllGatherOp, AllReduceOp, ConcatOp, PermuteOp, ReduceScatterOp, ReshapeOp, SliceStaticOp, TensorLayout, ToLayoutOp,
    ToTensorSpecOp, TypecastOp,
};
use crate::ttcore::{DataType, DeviceOp};

type Tensor = TypedValue<RankedTensorType>;

/// Folds each op to its input where the condition holds. The driver drops a fold that would change the type.
macro_rules! fold_to_input {
    ($($op:ty),+ => |$this:pat_param, $ctx:ident| $condition:expr) => {$(
        impl Fold for $op {
            fn fold(self, $ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
                let $this = self;
                $condition.then(|| Folded::Value(*self.input($ctx)))
            }
        }
    )+};
}

fold_to_input!(ReshapeOp, ToLayoutOp, ToTensorSpecOp, TypecastOp => |op, ctx| {
    op.input(ctx).ty(ctx) == op.result(ctx).ty(ctx)
});
fold_to_input!(PermuteOp => |op, ctx| op.permutation(ctx).is_sorted());
fold_to_input!(AllGatherOp, AllReduceOp, ReduceScatterOp => |op, ctx| {
    group_size(ctx, op.into(), op.cluster_axis(ctx)) == Some(1)
});

/// How many chips a collective along `axis` joins, if the program declares its device.
fn group_size(ctx: &Context, op: Operation, axis: u32) -> Option<i64> {
    let device = SymbolTables::new().lookup_in(ctx, op.nearest_symbol_table(ctx)?, "default_device")?;
    device.cast::<DeviceOp>(ctx)?.device_attr(ctx).mesh_shape.get(axis as usize).copied()
}

fn producer<O: Op>(ctx: &Context, value: Tensor) -> Option<O> {
    value.defining_op(ctx)?.cast(ctx)
}

/// A slice that cuts out exactly one input of a concatenation is that input.
impl Fold for SliceStaticOp {
    fn fold(self, ctx: &Context, slice: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let concat: ConcatOp = producer(ctx, self.input(ctx))?;
        let (ty, begins) = (self.result(ctx).ty(ctx), slice.begins());
        let axis = i64::from(concat.dim(ctx)).checked_rem_euclid(ty.rank(ctx) as i64)? as usize;
        let starts_elsewhere = begins.iter().enumerate().any(|(other, &begin)| other != axis && begin != 0);
        if starts_elsewhere || slice.step().iter().any(|&step| step != 1) {
            return None;
        }
        let mut offset = 0_i64;
        for &piece in concat.inputs(ctx) {
            let piece_type = piece.ty(ctx).cast::<RankedTensorType>(ctx)?;
            if offset == i64::from(begins[axis]) && piece_type == ty {
                return Some(Folded::Value(piece));
            }
            offset = offset.checked_add(*piece_type.shape(ctx).get(axis)?)?;
        }
        None
    }
}

/// Makes the only operand of `op` be `source`, from which its present operand was made, unless memory forbids it.
fn bypass(rewriter: &mut Rewriter<'_>, op: Operation, source: Option<Tensor>) -> bool {
    let Some(source) = source else { return false };
    let ctx = rewriter.ctx();
    let involved = [*source, op.operands(ctx)[0], op.results(ctx)[0]];
    let is_safe = !involved.iter().any(|value| rewriter.is_mutable(value)) && involved[0] != involved[2];
    if is_safe {
        op.operand_use(0).set(rewriter.ctx_mut(), source);
    }
    is_safe
}

/// Whether `copy` has every value of `original` exactly, in the same kind of memory. A stop in other memory is
/// usually there to make room, and it decides which encoder makes block floats.
fn is_faithful(ctx: &Context, original: Tensor, copy: Tensor) -> bool {
    use DataType::{Bf16, F16, F32, Si32, U8, U16, U32};
    let (original, copy) = (original.ty(ctx), copy.ty(ctx));
    let memory = |ty| TensorLayout::of(ctx, ty).map(|layout| layout.buffer_type);
    let format = |ty: RankedTensorType| DataType::of(ctx, ty.element_type(ctx));
    let widens = matches!(
        format(original).zip(format(copy)),
        Some((Bf16 | F16, F32) | (U8, U16 | U32 | Si32) | (U16, U32 | Si32))
    );
    let is_plain = |ty: RankedTensorType| !ty.element_type(ctx).is::<ttnn_ir::quant::UniformQuantizedType>(ctx);
    memory(original) == memory(copy)
        && (original.element_type(ctx) == copy.element_type(ctx) || (widens && is_plain(original) && is_plain(copy)))
}

/// The input of the `O` that made `value`, if nothing was lost on the way.
fn faithful_source<O: Op>(ctx: &Context, value: Tensor) -> Option<Tensor> {
    let source = producer::<O>(ctx, value)?.into().operands(ctx)[0].cast(ctx)?;
    is_faithful(ctx, source, value).then_some(source)
}

/// Two steps of one kind are one step, from the first's input.
macro_rules! merge_with {
    ($($op:ty: $($earlier:ty)|+;)+) => {$(
        impl Canonicalize for $op {
            fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
                let ctx = rewriter.ctx();
                let source = None$(.or_else(|| faithful_source::<$earlier>(ctx, self.input(ctx))))+;
                bypass(rewriter, self.into(), source)
            }
        }
    )+};
}

merge_with! {
    ReshapeOp: ReshapeOp;
    TypecastOp: TypecastOp;
    ToLayoutOp: ToLayoutOp;
    ToTensorSpecOp: ToTensorSpecOp | TypecastOp;
}

impl Canonicalize for PermuteOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let (ctx, input) = (rewriter.ctx(), self.input(rewriter.ctx()));
        let Some(first) = producer::<Self>(ctx, input).filter(|_| rewriter.has_one_reader(input)) else { return false };
        let both: Vec<i64> = self.permutation(ctx).iter().map(|&axis| first.permutation(ctx)[axis as usize]).collect();
        let source = faithful_source::<Self>(ctx, input);
        let merged = bypass(rewriter, self.into(), source);
        if merged {
            self.set_permutation(rewriter.ctx_mut(), &both);
        }
        merged
    }
}
