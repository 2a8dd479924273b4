//! Ops that work on each element of one tensor.

use ttnn_ir::builtin::{BoolAttr, F32Attr, I32Attr, RankedTensorType, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::verifier;
use crate::rules::{Output, ShapeRule, shape_rule};
use crate::ttcore::traits::NonCacheable;
use crate::ttnn::traits::{CheckTileType, ElementwiseUnary};

ops![
    AbsOp,
    AcosOp,
    AsinOp,
    AsinhOp,
    AtanOp,
    BitwiseNotOp,
    CbrtOp,
    CeilOp,
    CosOp,
    ErfOp,
    ErfcOp,
    ExpOp,
    Expm1Op,
    FloorOp,
    GeluOp,
    HardsigmoidOp,
    IsFiniteOp,
    LogOp,
    Log1pOp,
    LogicalNotOp,
    MishOp,
    NegOp,
    ReciprocalOp,
    ReluOp,
    Relu6Op,
    RsqrtOp,
    SigmoidOp,
    SignOp,
    SiluOp,
    SinOp,
    SqrtOp,
    TanOp,
    TanhOp,
    LeakyReluOp,
    PowScalarOp,
    ClampScalarOp,
    DropoutOp
];

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, ElementwiseUnary), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// The absolute value of each element.
    Abs(name = "ttnn.abs");
    /// The inverse cosine of each element, in radians.
    Acos(name = "ttnn.acos");
    /// The inverse sine of each element, in radians.
    Asin(name = "ttnn.asin");
    /// The inverse hyperbolic sine of each element.
    Asinh(name = "ttnn.asinh");
    /// The inverse tangent of each element, in radians.
    Atan(name = "ttnn.atan");
    /// Flips every bit of each element.
    BitwiseNot(name = "ttnn.bitwise_not");
    /// The cube root of each element.
    Cbrt(name = "ttnn.cbrt");
    /// Rounds each element up to a whole number.
    Ceil(name = "ttnn.ceil");
    /// The cosine of each element, taken as radians.
    Cos(name = "ttnn.cos");
    /// The error function of each element.
    Erf(name = "ttnn.erf");
    /// `1 - erf(x)` for each element.
    Erfc(name = "ttnn.erfc");
    /// `e` to the power of each element.
    Exp(name = "ttnn.exp");
    /// `exp(x) - 1` for each element, without the loss of precision near zero.
    Expm1(name = "ttnn.expm1");
    /// Rounds each element down to a whole number.
    Floor(name = "ttnn.floor");
    /// `x * P(X <= x)` for each element, where `X` is a standard normal variable.
    Gelu(name = "ttnn.gelu");
    /// `(x + 3) / 6` for each element, limited to the range from 0 to 1.
    Hardsigmoid(name = "ttnn.hardsigmoid");
    /// 0 where an element is infinite or NaN, and 1 elsewhere.
    IsFinite(name = "ttnn.isfinite");
    /// The natural logarithm of each element.
    Log(name = "ttnn.log");
    /// `log(1 + x)` for each element, without the loss of precision near zero.
    Log1p(name = "ttnn.log1p");
    /// 1 where an element is zero, and 0 elsewhere.
    LogicalNot(name = "ttnn.logical_not");
    /// `x * tanh(log(1 + exp(x)))` for each element.
    Mish(name = "ttnn.mish");
    /// Changes the sign of each element.
    Neg(name = "ttnn.neg");
    /// `1 / x` for each element.
    Reciprocal(name = "ttnn.reciprocal");
    /// Replaces negative elements with zero.
    Relu(name = "ttnn.relu");
    /// Limits each element to the range from 0 to 6.
    Relu6(name = "ttnn.relu6");
    /// `1 / sqrt(x)` for each element.
    Rsqrt(name = "ttnn.rsqrt");
    /// `1 / (1 + exp(-x))` for each element.
    Sigmoid(name = "ttnn.sigmoid");
    /// -1, 0 or 1, as each element is negative, zero or positive.
    Sign(name = "ttnn.sign");
    /// `x * sigmoid(x)` for each element.
    Silu(name = "ttnn.silu");
    /// The sine of each element, taken as radians.
    Sin(name = "ttnn.sin");
    /// The square root of each element.
    Sqrt(name = "ttnn.sqrt");
    /// The tangent of each element, taken as radians.
    Tan(name = "ttnn.tan");
    /// The hyperbolic tangent of each element.
    Tanh(name = "ttnn.tanh");
}

shape_rule!(AbsOp | AcosOp | AsinOp | AsinhOp | AtanOp | CbrtOp | CeilOp | CosOp | ErfOp, |input| Output::like(input));
shape_rule!(ErfcOp | ExpOp | Expm1Op | FloorOp | GeluOp | HardsigmoidOp | IsFiniteOp, |input| Output::like(input));
shape_rule!(LogOp | Log1pOp | LogicalNotOp | MishOp | NegOp | ReciprocalOp | ReluOp, |input| Output::like(input));
shape_rule!(Relu6Op | RsqrtOp | SigmoidOp | SignOp | SiluOp | SinOp | SqrtOp, |input| Output::like(input));
shape_rule!(TanOp | TanhOp, |input| Output::like(input));

shape_rule!(BitwiseNotOp, |input| {
    input.holds_no_floats()?;
    Output::like(input)
});

/// Keeps positive elements and scales the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.leaky_relu", traits(Pure, CheckTileType, ElementwiseUnary), rules(ShapeRule))]
pub struct LeakyRelu {
    pub input: Operand<RankedTensorType>,
    /// The slope below zero.
    pub parameter: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LeakyReluOp, |input| Output::like(input));

/// Raises each element to a fixed power.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.pow_scalar", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct PowScalar {
    pub lhs: Operand<RankedTensorType>,
    /// The exponent, which may not be negative.
    pub rhs: ScalarAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(PowScalarOp, |lhs| Output::like(lhs));

verifier!(PowScalarOp, |rhs| {
    let exponent = match rhs {
        Scalar::Float(exponent) => f64::from(exponent),
        Scalar::Integer(exponent) => f64::from(exponent),
    };
    ensure!(exponent >= 0.0 || exponent.is_nan(), "`rhs` is {exponent}, expected an exponent that is not negative");
    Ok(())
});

/// Limits each element to the range from `min` to `max`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.clamp_scalar", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct ClampScalar {
    pub input: Operand<RankedTensorType>,
    pub min: ScalarAttr,
    pub max: ScalarAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(ClampScalarOp, |input| Output::like(input));

verifier!(ClampScalarOp, |input, result| result.same_shape(input));

/// Sets elements to zero at random, and scales the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.dropout", traits(Pure, CheckTileType, NonCacheable, Unrepeatable), rules(ShapeRule))]
pub struct Dropout {
    pub input: Operand<RankedTensorType>,
    /// The chance that an element is dropped.
    #[ttnn_op(default = 0.0)]
    pub prob: F32Attr,
    /// The factor for the elements that stay, usually `1 / (1 - prob)`.
    #[ttnn_op(default = 1.0)]
    pub scale: F32Attr,
    #[ttnn_op(default = 0)]
    pub seed: Ui32Attr,
    /// Whether each chip drops different elements.
    #[ttnn_op(default = true)]
    pub use_per_device_seed: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(DropoutOp, |input, prob| {
    // The verifier lets NaN pass.
    ensure!(!prob.value.is_nan(), "`prob` is NaN, expected a number from 0 to 1");
    Output::like(input)
});

verifier!(DropoutOp, |input, prob, scale, result| {
    input.rank().between(2, 4)?;
    prob.require((0.0..=1.0).contains(&prob.value), "a number from 0 to 1")?;
    scale.positive()?;
    result.same_type(input)
});

attr_one_of! {
    /// A number that an op applies to every element.
    pub struct ScalarAttr;
    /// What a [`ScalarAttr`] holds.
    pub enum Scalar {
        /// An `f32`.
        Float(F32Attr),
        /// An `i32`.
        Integer(I32Attr),
    }
}
