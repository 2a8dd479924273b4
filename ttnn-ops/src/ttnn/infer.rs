//! Result types that follow from an op's operands and attributes.
//!
//! They are a convenience of the builders. A program may give any other type that the verifier accepts, such as
//! another number format or memory.

use ttnn_ir::{Context, InferTypes, Type};

use crate::check::{Checked, Dims, IntoField, Tensor};
use crate::ttnn::shapes::{Heads, Window};
use crate::ttnn::*;

/// Implements `InferTypes` for one op or several, with a closure whose parameters name the fields that it needs.
macro_rules! infer {
    ($op:ident, |$($field:ident),+ $(,)?| $types:expr $(,)?) => {
        impl InferTypes for $op {
            fn infer_types(ctx: &Context, op: Self::Adaptor<'_, Type>) -> Checked<Vec<Type>> {
                $(let $field = op.$field().into_field(ctx, stringify!($field));)+
                Ok($types)
            }
        }
    };
    ($op:ident | $($others:ident)|+, $($rule:tt)+) => {
        infer!($op, $($rule)+);
        infer!($($others)|+, $($rule)+);
    };
}

/// The type of `tensor`.
fn like(tensor: Tensor<'_>) -> Vec<Type> {
    vec![tensor.ty.into()]
}

/// The type of `tensor`, with another shape.
fn shaped(tensor: Tensor<'_>, shape: &[i64]) -> Vec<Type> {
    vec![with_shape(tensor.ctx, tensor.ty, shape).into()]
}

fn each_shaped(tensor: Tensor<'_>, shapes: &[[i64; 4]]) -> Vec<Type> {
    shapes.iter().map(|shape| with_shape(tensor.ctx, tensor.ty, shape).into()).collect()
}

/// The type of `tensor`, with the shape that it and `others` stretch to.
fn broadcast(tensor: Tensor<'_>, others: &[Tensor<'_>]) -> Checked<Vec<Type>> {
    let mut shape = Dims::from_slice(tensor.shape);
    for other in others {
        shape = shapes::broadcast("the operands' shapes", &shape, other.shape)?;
    }
    Ok(shaped(tensor, &shape))
}

infer!(
    AbsOp | AcosOp | AsinOp | AsinhOp | AtanOp | BitwiseNotOp | CbrtOp | CeilOp | CosOp | ErfOp | ErfcOp | ExpOp,
    |input| like(input)
);
infer!(
    Expm1Op | FloorOp | GeluOp | HardsigmoidOp | IsFiniteOp | LogOp | Log1pOp | LogicalNotOp | MishOp | NegOp,
    |input| like(input)
);
infer!(
    ReciprocalOp | ReluOp | Relu6Op | RsqrtOp | SigmoidOp | SignOp | SiluOp | SinOp | SqrtOp | TanOp | TanhOp,
    |input| like(input)
);
infer!(LeakyReluOp | ClampScalarOp | DropoutOp | CumSumOp | CumProdOp | SoftmaxOp | ScatterOp, |input| like(input));
infer!(LayerNormOp | RMSNormOp | DitRMSNormUnaryFusedOp | GroupNormOp | LayerNormPostAllGatherOp, |input| like(input));
infer!(BatchNormInferenceOp | BatchNormTrainingOp | DistributedLayerNormOp | DistributedRMSNormOp, |input| like(input));
infer!(AssignOp | AllReduceOp | AllReduceAsyncOp | PointToPointOp | RotaryEmbeddingLlamaOp, |input| like(input));
infer!(PowScalarOp, |lhs| like(lhs));

// A comparison gives 0 or 1 in the number format of its operands.
infer!(EqualOp | NotEqualOp | GreaterEqualOp | GreaterThanOp | LessEqualOp | LessThanOp, |lhs, rhs| broadcast(
    lhs,
    &[rhs]
)?);
infer!(AddOp | SubtractOp | MultiplyOp | DivideOp | RemainderOp | PowTensorOp, |lhs, rhs| broadcast(lhs, &[rhs])?);
infer!(MaximumOp | MinimumOp | Atan2Op | GeluBackwardOp, |lhs, rhs| broadcast(lhs, &[rhs])?);
infer!(LogicalAndOp | LogicalOrOp | LogicalXorOp, |lhs, rhs| broadcast(lhs, &[rhs])?);
infer!(BitwiseAndOp | BitwiseOrOp | BitwiseXorOp, |lhs, rhs| broadcast(lhs, &[rhs])?);
infer!(LogicalLeftShiftOp | LogicalRightShiftOp, |lhs, rhs| broadcast(lhs, &[rhs])?);
infer!(WhereOp, |first, second, third| broadcast(second, &[first, third])?);
infer!(ClampTensorOp, |input, min, max| broadcast(input, &[min, max])?);

infer!(SumOp | MeanOp | MaxOp | MinOp, |input, dim_arg, keep_dim| {
    shaped(input, &shapes::reduced_along(input, dim_arg, keep_dim)?)
});
infer!(ProdOp, |input, dim_arg, keep_dim| shaped(input, &shapes::reduced(input, dim_arg, keep_dim)?));

infer!(ReshapeOp, |input, shape| shaped(input, &shapes::reshape(input, shape)?));
infer!(TransposeOp, |input, dim0, dim1| {
    let [first, second] = shapes::transposed_axes(input, dim0, dim1)?;
    let mut shape = input.shape.to_vec();
    shape.swap(first, second);
    shaped(input, &shape)
});
infer!(PermuteOp, |input, permutation| shaped(input, &shapes::permute(input, permutation)?));
infer!(RepeatOp, |input, repeat_dims| shaped(input, &shapes::repeat(input, repeat_dims)?));
infer!(RepeatInterleaveOp, |input, repeats, dim| shaped(input, &shapes::repeat_interleave(input, repeats, dim)?));
infer!(PadOp, |input, padding| shaped(input, &shapes::pad(input, padding)?));
infer!(SliceStaticOp, |input, begins, ends, step| shaped(input, &shapes::slice(input, begins, ends, step)?));
infer!(GatherOp, |input, index| shaped(input, index.shape));
infer!(EmbeddingOp, |input, weight| shaped(weight, &shapes::embedding(input, weight)?));
infer!(EmbeddingBackwardOp, |input, weight, in_gradient| {
    shaped(in_gradient, &shapes::embedding_backward(input, weight, in_gradient)?)
});

impl InferTypes for ConcatOp {
    fn infer_types(ctx: &Context, op: ConcatOpAdaptor<'_, Type>) -> Checked<Vec<Type>> {
        let (shape, _) = shapes::concat(ctx, op.inputs(), op.dim().into_field(ctx, "dim"))?;
        Ok(shaped(op.inputs()[0].into_field(ctx, "inputs"), &shape))
    }
}

infer!(MatmulOp, |a, b, transpose_a, transpose_b| shaped(a, &shapes::matmul(a, b, transpose_a, transpose_b)?));
infer!(LinearOp, |a, b, bias, transpose_a, transpose_b| {
    shaped(a, &shapes::biased(&shapes::matmul(a, b, transpose_a, transpose_b)?, bias)?)
});
infer!(SparseMatmulOp, |a, b, is_input_a_sparse, is_input_b_sparse| {
    shaped(a, &shapes::sparse_matmul(a, b, is_input_a_sparse, is_input_b_sparse)?)
});

infer!(Conv2dOp, |input,
                  out_channels,
                  batch_size,
                  input_height,
                  input_width,
                  kernel_size,
                  stride,
                  padding,
                  dilation| {
    out_channels.at_least(0)?;
    batch_size.at_least(0)?;
    let places = Window { kernel_size, stride, padding, dilation }.places(batch_size, [input_height, input_width])?;
    shaped(input, &[1, 1, places, out_channels.value])
});
infer!(UpsampleOp, |input, scale_factor| shaped(input, &shapes::upsample(input, scale_factor)?));
infer!(GlobalAvgPool2dOp, |input| {
    let [batch, _, _, channels] = input.dims()?;
    shaped(input, &[batch.value, 1, 1, channels.value])
});

infer!(ScaledDotProductAttentionOp | ScaledDotProductAttentionDecodeOp, |query| like(query));
infer!(PagedScaledDotProductAttentionDecodeOp | ChunkedScaledDotProductAttentionOp, |query| like(query));
infer!(FlashMlaPrefillOp | PagedFlashMultiLatentAttentionDecodeOp, |query, head_dim_v| {
    let [first, second, third, _] = query.dims()?;
    shaped(query, &[first.value, second.value, third.value, head_dim_v.value])
});

infer!(SplitQueryKeyValueAndSplitHeadsOp, |input_tensor, kv_input_tensor, num_heads, num_kv_heads, transpose_key| {
    let shapes = Heads::new(num_heads, num_kv_heads).split(input_tensor, kv_input_tensor, transpose_key)?;
    each_shaped(input_tensor, &shapes)
});
infer!(NLPCreateQKVHeadsDecodeOp, |input, num_heads, num_kv_heads, slice_size| {
    each_shaped(input, &Heads::new(num_heads, num_kv_heads).split_decode(input, slice_size)?)
});
infer!(NLPConcatHeadsOp, |input| shaped(input, &shapes::joined_heads(input)?));
infer!(ConcatenateHeadsOp, |input| {
    let [batch, _, positions, width] = shapes::joined_heads(input)?;
    shaped(input, &[batch, positions, width])
});
