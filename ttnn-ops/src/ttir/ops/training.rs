//! The attention passes and the optimizer step that training uses.

use ttnn_ir::builtin::{BoolAttr, F32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use crate::check::{Checked, adapted, each_given};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttcore::{AttentionMaskType, AttentionMaskTypeAttr};
use crate::ttnn::ops::attention::Attention;
use crate::ttnn::ops::training::{backward_pass, forward_pass, training_pass};

ops![SDPAForwardOp, SDPABackwardOp, AdamWOp];

/// Attention over `[batch, heads, positions, head size]` tensors that can keep what `sdpa_bw` needs.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.sdpa_fw", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct SDPAForward {
    pub query: Operand<RankedTensorType>,
    pub key: Operand<RankedTensorType>,
    pub value: Operand<RankedTensorType>,
    /// It is added to the scores, and given exactly when `mask_type` is `arbitrary`.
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

shape_rule!(SDPAForwardOp, infers = false, |query, key, value, attention_mask, mask_type, return_intermediates| {
    training_pass([query, key, value], attention_mask, mask_type)?;
    forward_pass(Attention { mask: attention_mask, ..Attention::new(query, key, value) }, return_intermediates)?
});

/// The gradients of `sdpa_fw` with respect to its query, key and value.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.sdpa_bw", traits(Pure, VerifyShapes), rules(ShapeRule))]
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
    pub attention_mask: Option<Operand<RankedTensorType>>,
    #[ttnn_op(default = AttentionMaskType::Arbitrary)]
    pub mask_type: AttentionMaskTypeAttr,
    #[ttnn_op(default = 0.0)]
    pub dropout_probability: F32Attr,
    pub grad_query: OpResult<RankedTensorType>,
    pub grad_key: OpResult<RankedTensorType>,
    pub grad_value: OpResult<RankedTensorType>,
}

impl ShapeRule for SDPABackwardOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => grad_output, attn_output, query, key, value, intermediates, attention_mask, mask_type);
        training_pass([query, key, value], attention_mask, mask_type)?;
        let attention = Attention { mask: attention_mask, ..Attention::new(query, key, value) };
        backward_pass(attention, [grad_output, attn_output], intermediates)
    }
}

/// One step of the AdamW optimizer, which gives the new parameter and its new moments.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.adamw", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct AdamW {
    pub param: Operand<RankedTensorType>,
    pub grad: Operand<RankedTensorType>,
    /// The moving average of the gradient.
    pub exp_avg: Operand<RankedTensorType>,
    /// The moving average of the gradient's square.
    pub exp_avg_sq: Operand<RankedTensorType>,
    /// The largest `exp_avg_sq` so far. With it, the step is that of AMSGrad.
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
    pub param_out: OpResult<RankedTensorType>,
    pub exp_avg_out: OpResult<RankedTensorType>,
    pub exp_avg_sq_out: OpResult<RankedTensorType>,
    pub max_exp_avg_sq_out: Option<OpResult<RankedTensorType>>,
}

shape_rule!(AdamWOp, |param, grad, exp_avg, exp_avg_sq, max_exp_avg_sq| {
    each_given(&[Some(grad), Some(exp_avg), Some(exp_avg_sq), max_exp_avg_sq], |tensor| tensor.same_shape(param))?;
    let state = [param, exp_avg, exp_avg_sq].into_iter().chain(max_exp_avg_sq);
    state.map(Output::like).collect::<Shapes>()
});
