//! Ops that combine the matching elements of two or three tensors, which are broadcast against each other.

use ttnn_ir::builtin::{RankedTensorType, StringAttr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Checked, Dims, Tensor, broadcast, each, verifier};
use crate::rules::{Output, ShapeRule, shape_rule};
use crate::ttnn::traits::{CheckTileType, ElementwiseBinary};

ops![
    AddOp,
    SubtractOp,
    MultiplyOp,
    DivideOp,
    EqualOp,
    NotEqualOp,
    GreaterEqualOp,
    GreaterThanOp,
    LessEqualOp,
    LessThanOp,
    LogicalAndOp,
    LogicalOrOp,
    LogicalXorOp,
    LogicalRightShiftOp,
    Atan2Op,
    BitwiseAndOp,
    BitwiseOrOp,
    BitwiseXorOp,
    LogicalLeftShiftOp,
    MaximumOp,
    MinimumOp,
    PowTensorOp,
    RemainderOp,
    GeluBackwardOp,
    WhereOp,
    ClampTensorOp
];

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, ElementwiseBinary), rules(ShapeRule))]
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
    LogicalRightShift(name = "ttnn.logical_right_shift");
}

shape_rule!(AddOp | SubtractOp | MultiplyOp | DivideOp, |lhs, rhs| elementwise(lhs, &[rhs])?);
// A comparison is inferred to give 0 or 1 in the number format of its operands.
shape_rule!(EqualOp | NotEqualOp | GreaterEqualOp | GreaterThanOp, |lhs, rhs| elementwise(lhs, &[rhs])?);
shape_rule!(LessEqualOp | LessThanOp | LogicalAndOp | LogicalOrOp | LogicalXorOp, |lhs, rhs| elementwise(lhs, &[rhs])?);

// On the device these are composed of several steps, so they do not count as `ElementwiseBinary`.
op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule))]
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
    LogicalLeftShift(name = "ttnn.logical_left_shift");
    /// The larger of each pair of elements.
    Maximum(name = "ttnn.maximum");
    /// The smaller of each pair of elements.
    Minimum(name = "ttnn.minimum");
    /// Raises each element of `lhs` to the power in `rhs`.
    PowTensor(name = "ttnn.pow_tensor");
    /// What is left of each element of `lhs` after division by `rhs`.
    Remainder(name = "ttnn.remainder");
}

shape_rule!(Atan2Op | MaximumOp | MinimumOp | PowTensorOp | RemainderOp, |lhs, rhs| elementwise(lhs, &[rhs])?);

shape_rule!(BitwiseAndOp | BitwiseOrOp | BitwiseXorOp | LogicalLeftShiftOp | LogicalRightShiftOp, |lhs, rhs| {
    each(&[lhs, rhs], Tensor::holds_no_floats)?;
    elementwise(lhs, &[rhs])?
});

verifier!(LogicalLeftShiftOp | LogicalRightShiftOp, |lhs, rhs, result| {
    each(&[lhs, rhs, result], |tensor| tensor.holds_integers())
});

/// The gradient of `gelu` with respect to its input.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.gelu_bw", traits(Pure, CheckTileType, ElementwiseBinary), rules(ShapeRule))]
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

shape_rule!(GeluBackwardOp, |lhs, rhs| elementwise(lhs, &[rhs])?);

verifier!(GeluBackwardOp, |lhs, rhs, approximate, result| {
    approximate.one_of(&["none", "tanh"])?;
    lhs.rank().between(2, 4)?;
    rhs.rank().equals(lhs.rank())?;
    result.rank().equals(lhs.rank())
});

/// Takes `second` where `first` is not zero, and `third` elsewhere.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.where", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Where {
    pub first: Operand<RankedTensorType>,
    pub second: Operand<RankedTensorType>,
    pub third: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(WhereOp, |first, second, third| elementwise(second, &[first, third])?);

/// Limits each element to the range between the matching elements of `min` and `max`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.clamp_tensor", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ClampTensor {
    pub input: Operand<RankedTensorType>,
    pub min: Operand<RankedTensorType>,
    pub max: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ClampTensorOp, |input, min, max| elementwise(input, &[min, max])?);

/// A result like `tensor`, with the shape that it and `others` are broadcast to.
pub(crate) fn elementwise(tensor: Tensor<'_>, others: &[Tensor<'_>]) -> Checked<Output> {
    let mut shape = Dims::from_slice(tensor.shape);
    for other in others {
        shape = broadcast("the operands' shapes", &shape, other.shape)?;
    }
    Ok(Output::like(tensor).with_shape(&shape))
}
