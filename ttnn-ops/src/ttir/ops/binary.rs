//! Ops that combine the matching elements of two or three tensors, which are broadcast against each other.

use ttnn_ir::builtin::{RankedTensorType, StringAttr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Tensor, each, verifier};
use crate::rules::{Output, ShapeRule, VerifyShapes, shape_rule};
use crate::ttnn::ops::binary::elementwise;
use crate::ttnn::traits::ElementwiseBinary;

ops![
    AddOp,
    SubtractOp,
    MultiplyOp,
    DivOp,
    RemainderOp,
    PowOp,
    Atan2Op,
    MaximumOp,
    MinimumOp,
    EqualOp,
    NotEqualOp,
    GreaterEqualOp,
    GreaterThanOp,
    LessEqualOp,
    LessThanOp,
    LogicalAndOp,
    LogicalOrOp,
    LogicalXorOp,
    BitwiseAndOp,
    BitwiseOrOp,
    BitwiseXorOp,
    LogicalLeftShiftOp,
    LogicalRightShiftOp,
    RightShiftOp,
    GeluBackwardOp,
    WhereOp,
    ClampTensorOp
];

op_family! {
    #[ttnn_op(traits(Pure, ElementwiseBinary, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub lhs: Operand<RankedTensorType>,
        pub rhs: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// `lhs + rhs`, element by element.
    Add(name = "ttir.add");
    /// `lhs - rhs`, element by element.
    Subtract(name = "ttir.subtract");
    /// `lhs * rhs`, element by element.
    Multiply(name = "ttir.multiply");
    /// `lhs / rhs`, element by element. A quotient of integers is rounded towards zero.
    Div(name = "ttir.div");
    /// What is left of each element of `lhs` after division by `rhs`.
    Remainder(name = "ttir.remainder");
    /// Raises each element of `lhs` to the power in `rhs`.
    Pow(name = "ttir.pow");
    /// The angle of the point at `x = rhs`, `y = lhs`, in radians.
    Atan2(name = "ttir.atan2");
    /// The larger of each pair of elements.
    Maximum(name = "ttir.maximum");
    /// The smaller of each pair of elements.
    Minimum(name = "ttir.minimum");
    /// 1 where `lhs == rhs`, and 0 elsewhere.
    Equal(name = "ttir.eq");
    /// 1 where `lhs != rhs`, and 0 elsewhere.
    NotEqual(name = "ttir.ne");
    /// 1 where `lhs >= rhs`, and 0 elsewhere.
    GreaterEqual(name = "ttir.ge");
    /// 1 where `lhs > rhs`, and 0 elsewhere.
    GreaterThan(name = "ttir.gt");
    /// 1 where `lhs <= rhs`, and 0 elsewhere.
    LessEqual(name = "ttir.le");
    /// 1 where `lhs < rhs`, and 0 elsewhere.
    LessThan(name = "ttir.lt");
    /// 1 where neither element is zero, and 0 elsewhere.
    LogicalAnd(name = "ttir.logical_and");
    /// 0 where both elements are zero, and 1 elsewhere.
    LogicalOr(name = "ttir.logical_or");
    /// 1 where exactly one of the two elements is zero, and 0 elsewhere.
    LogicalXor(name = "ttir.logical_xor");
    /// The bits that are set in both elements.
    BitwiseAnd(name = "ttir.bitwise_and");
    /// The bits that are set in either element.
    BitwiseOr(name = "ttir.bitwise_or");
    /// The bits in which the two elements differ.
    BitwiseXor(name = "ttir.bitwise_xor");
    /// Shifts each element of `lhs` left by `rhs` bits.
    LogicalLeftShift(name = "ttir.logical_left_shift");
    /// Shifts each element of `lhs` right by `rhs` bits, filling with zeros.
    LogicalRightShift(name = "ttir.logical_right_shift");
    /// Shifts each element of `lhs` right by `rhs` bits, keeping its sign.
    RightShift(name = "ttir.right_shift");
}

shape_rule!(AddOp | SubtractOp | MultiplyOp | DivOp | RemainderOp | PowOp, |lhs, rhs| elementwise(lhs, &[rhs])?);
shape_rule!(Atan2Op | MaximumOp | MinimumOp | EqualOp | NotEqualOp, |lhs, rhs| elementwise(lhs, &[rhs])?);
shape_rule!(GreaterEqualOp | GreaterThanOp | LessEqualOp | LessThanOp, |lhs, rhs| elementwise(lhs, &[rhs])?);
shape_rule!(LogicalAndOp | LogicalOrOp | LogicalXorOp, |lhs, rhs| elementwise(lhs, &[rhs])?);

shape_rule!(BitwiseAndOp | BitwiseOrOp | BitwiseXorOp, |lhs, rhs| of_integers(lhs, rhs)?);
shape_rule!(LogicalLeftShiftOp | LogicalRightShiftOp | RightShiftOp, |lhs, rhs| of_integers(lhs, rhs)?);
verifier!(LogicalLeftShiftOp | LogicalRightShiftOp | RightShiftOp, |result| result.holds_integers());

fn of_integers(lhs: Tensor<'_>, rhs: Tensor<'_>) -> Checked<Output> {
    each(&[lhs, rhs], Tensor::holds_no_floats)?;
    elementwise(lhs, &[rhs])
}

/// The gradient of `gelu` with respect to its input.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.gelu_bw", traits(Pure, ElementwiseBinary, VerifyShapes), rules(ShapeRule))]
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

shape_rule!(GeluBackwardOp, |lhs, rhs, approximate| {
    approximate.one_of(&["none", "tanh"])?;
    lhs.rank().between(2, 4)?;
    rhs.rank().equals(lhs.rank())?;
    elementwise(lhs, &[rhs])?
});

/// Takes `second` where `first` is not zero, and `third` elsewhere.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.where", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Where {
    pub first: Operand<RankedTensorType>,
    pub second: Operand<RankedTensorType>,
    pub third: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(WhereOp, |first, second, third| elementwise(second, &[first, third])?);

/// Limits each element to the range between the matching elements of `min` and `max`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.clamp_tensor", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct ClampTensor {
    pub input: Operand<RankedTensorType>,
    pub min: Operand<RankedTensorType>,
    pub max: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ClampTensorOp, |input, min, max| elementwise(input, &[min, max])?);
