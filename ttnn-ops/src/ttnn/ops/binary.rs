//! Ops that combine the matching elements of two or three tensors, which are broadcast against each other.

use ttnn_ir::builtin::{RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::ttnn::traits::{CheckTileType, ElementwiseBinary};

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, ElementwiseBinary), infer)]
    struct _ {
        pub lhs: Operand<RankedTensorType>,
        pub rhs: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// `lhs + rhs`, element by element.
    Add(name = "ttnn.add");
    /// `lhs - rhs`, element by element.
    Subtract(name = "ttnn.subtract");
    /// `lhs * rhs`, element by element.
    Multiply(name = "ttnn.multiply");
    /// `lhs / rhs`, element by element.
    Divide(name = "ttnn.divide");
    /// 1 where `lhs == rhs`, and 0 elsewhere.
    Equal(name = "ttnn.eq");
    /// 1 where `lhs != rhs`, and 0 elsewhere.
    NotEqual(name = "ttnn.ne");
    /// 1 where `lhs >= rhs`, and 0 elsewhere.
    GreaterEqual(name = "ttnn.ge");
    /// 1 where `lhs > rhs`, and 0 elsewhere.
    GreaterThan(name = "ttnn.gt");
    /// 1 where `lhs <= rhs`, and 0 elsewhere.
    LessEqual(name = "ttnn.le");
    /// 1 where `lhs < rhs`, and 0 elsewhere.
    LessThan(name = "ttnn.lt");
    /// 1 where neither element is zero, and 0 elsewhere.
    LogicalAnd(name = "ttnn.logical_and");
    /// 0 where both elements are zero, and 1 elsewhere.
    LogicalOr(name = "ttnn.logical_or");
    /// 1 where exactly one of the two elements is zero, and 0 elsewhere.
    LogicalXor(name = "ttnn.logical_xor");
    /// Shifts each element of `lhs` right by `rhs` bits, filling with zeros.
    LogicalRightShift(name = "ttnn.logical_right_shift", verify);
}

// On the device these are composed of several steps, so they do not count as `ElementwiseBinary`.
op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), infer)]
    struct _ {
        pub lhs: Operand<RankedTensorType>,
        pub rhs: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// The angle of the point at `x = rhs`, `y = lhs`, in radians.
    Atan2(name = "ttnn.atan2");
    /// The bits that are set in both elements.
    BitwiseAnd(name = "ttnn.bitwise_and");
    /// The bits that are set in either element.
    BitwiseOr(name = "ttnn.bitwise_or");
    /// The bits in which the two elements differ.
    BitwiseXor(name = "ttnn.bitwise_xor");
    /// Shifts each element of `lhs` left by `rhs` bits.
    LogicalLeftShift(name = "ttnn.logical_left_shift", verify);
    /// The larger of each pair of elements.
    Maximum(name = "ttnn.maximum");
    /// The smaller of each pair of elements.
    Minimum(name = "ttnn.minimum");
    /// Raises each element of `lhs` to the power in `rhs`.
    PowTensor(name = "ttnn.pow_tensor");
    /// What is left of each element of `lhs` after division by `rhs`.
    Remainder(name = "ttnn.remainder");
}

/// The gradient of `gelu` with respect to its input.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.gelu_bw", traits(Pure, CheckTileType, ElementwiseBinary), verify, infer)]
pub struct GeluBackward {
    /// The gradient with respect to the output.
    pub lhs: Operand<RankedTensorType>,
    /// The input of the forward pass.
    pub rhs: Operand<RankedTensorType>,
    /// `"none"` or `"tanh"`.
    #[ttnn_op(default = "none")]
    pub approximate: StringAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Takes `second` where `first` is not zero, and `third` elsewhere.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.where", traits(Pure, CheckTileType), infer)]
pub struct Where {
    pub first: Operand<RankedTensorType>,
    pub second: Operand<RankedTensorType>,
    pub third: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

/// Limits each element to the range between the matching elements of `min` and `max`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.clamp_tensor", traits(Pure, CheckTileType), infer)]
pub struct ClampTensor {
    pub input: Operand<RankedTensorType>,
    pub min: Operand<RankedTensorType>,
    pub max: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}
