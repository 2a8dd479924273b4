//! The attention passes and the optimizer step that training uses.

use ttnn_ir::builtin::{BoolAttr, F32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use crate::ttcore::{AttentionMaskType, AttentionMaskTypeAttr};
use crate::ttnn::traits::CheckTileType;

/// Attention over `[batch, heads, positions, head size]` tensors that can keep what `sdpa_bw` needs.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sdpa_fw", traits(Pure, CheckTileType), verify)]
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

/// The gradients of `sdpa_fw` with respect to its query, key and value.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.sdpa_bw", traits(Pure, CheckTileType), verify)]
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

/// One step of the AdamW optimizer, which updates the parameter and its moments in place.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.adamw", effects(Write), verify)]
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
