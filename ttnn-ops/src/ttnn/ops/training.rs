//! The attention passes and the optimizer step that training uses.

use ttnn_ir::builtin::{BoolAttr, DYNAMIC, F32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use super::attention::{Attention, mask_given_when};
use crate::check::{Checked, Tensor, each, each_given, have_rank, verifier};
use crate::rules::{Output, ShapeRule, Shapes, shape_rule};
use crate::ttcore::{AttentionMaskType, AttentionMaskTypeAttr};
use crate::ttnn::traits::CheckTileType;

ops![SDPAForwardOp, SDPABackwardOp, AdamWOp];

/// Attention over `[batch, heads, positions, head size]` tensors that can keep what `sdpa_bw` needs.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sdpa_fw", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct SDPAForward {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    /// Given exactly when `mask_type` is `arbitrary`.
    pub attention_mask: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = AttentionMaskType::Causal)]
    pub mask_type: AttentionMaskTypeAttr,
    #[ttnn_op(default = 0.0)]
    pub dropout_probability: F32Attr,
    #[ttnn_op(default = false)]
    pub return_intermediates: BoolAttr,
    pub output: OpResult<RankedTensorType>,
    /// The logarithm of each softmax's denominator. It is there exactly when `return_intermediates` is set.
    pub intermediates: Option<OpResult<RankedTensorType>>,
}

shape_rule!(SDPAForwardOp, infers = false, |query, key, value, attention_mask, return_intermediates| {
    forward_pass(Attention { mask: attention_mask, ..Attention::new(query, key, value) }, return_intermediates)?
});

verifier!(SDPAForwardOp, |query, key, value, attention_mask, mask_type, return_intermediates, intermediates| {
    training_pass([query, key, value], attention_mask, mask_type)?;
    let is_there = intermediates.is_some();
    let state = if is_there { "there" } else { "missing" };
    ensure!(
        return_intermediates == is_there,
        "`return_intermediates` is {return_intermediates}, expected {is_there} when `intermediates` is {state}"
    );
    Ok(())
});

pub(crate) fn forward_pass(attention: Attention<'_>, return_intermediates: bool) -> Checked<Shapes> {
    let output = attention.of_sequences()?;
    if !return_intermediates {
        return Ok(output.into());
    }
    // Each query's number is repeated across a row of any width.
    Ok([output, Output::new(&attention.query.resized(3, DYNAMIC))].into())
}

/// The gradients of `sdpa_fw` with respect to its query, key and value.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sdpa_bw", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct SDPABackward {
    /// The gradient with respect to `attn_output`.
    pub grad_output: Operand<RankedTensorType>,
    /// The first result of the forward pass.
    pub attn_output: Operand<RankedTensorType>,
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    /// The second result of the forward pass.
    pub intermediates: Operand<RankedTensorType>,
    /// Given exactly when `mask_type` is `arbitrary`.
    pub attention_mask: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = AttentionMaskType::Arbitrary)]
    pub mask_type: AttentionMaskTypeAttr,
    #[ttnn_op(default = 0.0)]
    pub dropout_probability: F32Attr,
    pub grad_query: OpResult<RankedTensorType>,
    pub grad_key: OpResult<RankedTensorType>,
    pub grad_value: OpResult<RankedTensorType>,
}

shape_rule!(SDPABackwardOp, |grad_output, attn_output, query, key, value, intermediates, attention_mask| {
    let attention = Attention { mask: attention_mask, ..Attention::new(query, key, value) };
    backward_pass(attention, [grad_output, attn_output], intermediates)?
});

verifier!(SDPABackwardOp, |query, key, value, attention_mask, mask_type| {
    training_pass([query, key, value], attention_mask, mask_type)
});

/// `outputs` are the result of the forward pass and its gradient.
pub(crate) fn backward_pass(
    attention: Attention<'_>,
    outputs: [Tensor<'_>; 2],
    intermediates: Tensor<'_>,
) -> Checked<Shapes> {
    attention.of_sequences()?;
    let Attention { query, key, value, .. } = attention;
    let [users, heads, queries, _] = query.dims()?;
    key.dim(0).equals(users)?;
    each(&outputs, |output| output.has_dims(&[users, heads, queries, value.dim(3)]))?;
    let [_, _, _, width] = intermediates.dims()?;
    width.positive()?;
    intermediates.has_dims(&[users, heads, queries, width])?;
    Ok([query, key, value].map(Output::like).into())
}

pub(crate) fn training_pass(
    inputs: [Tensor<'_>; 3],
    mask: Option<Tensor<'_>>,
    mask_type: AttentionMaskType,
) -> Checked {
    have_rank(4, &inputs)?;
    mask_given_when(mask_type == AttentionMaskType::Arbitrary, "`mask_type` is arbitrary", mask)
}

/// One step of the AdamW optimizer, which updates the parameter and its moments in place.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.adamw", effects(Write))]
pub struct AdamW {
    #[ttnn_op(effect = Write)]
    pub param: Operand<RankedTensorType>,
    pub grad: Operand<RankedTensorType>,
    /// The moving average of the gradient.
    #[ttnn_op(effect = Write)]
    pub exp_avg: Operand<RankedTensorType>,
    /// The moving average of the gradient's square.
    #[ttnn_op(effect = Write)]
    pub exp_avg_sq: Operand<RankedTensorType>,
    /// The largest `exp_avg_sq` so far. With it, the step is that of AMSGrad.
    #[ttnn_op(effect = Write)]
    pub max_exp_avg_sq: Option<Operand<RankedTensorType>>,
    /// The learning rate.
    pub lr: F32Attr,
    pub beta1: F32Attr,
    pub beta2: F32Attr,
    /// `beta1` to the power of the step's number.
    pub beta1_pow: F32Attr,
    /// `beta2` to the power of the step's number.
    pub beta2_pow: F32Attr,
    pub epsilon: F32Attr,
    pub weight_decay: F32Attr,
    #[ttnn_op(default = false)]
    pub stochastic_rounding: BoolAttr,
}

verifier!(AdamWOp, |param, grad, exp_avg, exp_avg_sq, max_exp_avg_sq| {
    each_given(&[Some(grad), Some(exp_avg), Some(exp_avg_sq), max_exp_avg_sq], |tensor| tensor.same_shape(param))
});
