//! Ops that work on each element of one tensor.

use ttnn_ir::builtin::{BoolAttr, F32Attr, FloatType, IntegerType, RankedTensorType, Ui32Attr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::{Tensor, verifier};
use crate::rules::{Output, ShapeRule, VerifyShapes, shape_rule};
use crate::ttcore::traits::NonCacheable;
use crate::ttnn::ScalarAttr;
use crate::ttnn::traits::ElementwiseUnary;

ops![
    AbsOp,
    AcosOp,
    AsinOp,
    AsinhOp,
    AtanOp,
    BitcastConvertOp,
    BitwiseNotOp,
    CbrtOp,
    CeilOp,
    CosOp,
    ErfOp,
    ErfcOp,
    ExpOp,
    Exp2Op,
    Expm1Op,
    FloorOp,
    FracOp,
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
    SignbitOp,
    SiluOp,
    SinOp,
    SoftsignOp,
    SqrtOp,
    SquareOp,
    TanOp,
    TanhOp,
    TruncOp,
    LeakyReluOp,
    SeluOp,
    ClampScalarOp,
    TypecastOp,
    DropoutOp
];

op_family! {
    #[ttnn_op(traits(Pure, ElementwiseUnary, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// The absolute value of each element.
    Abs(name = "ttir.abs");
    /// The inverse cosine of each element, in radians.
    Acos(name = "ttir.acos");
    /// The inverse sine of each element, in radians.
    Asin(name = "ttir.asin");
    /// The inverse hyperbolic sine of each element.
    Asinh(name = "ttir.asinh");
    /// The inverse tangent of each element, in radians.
    Atan(name = "ttir.atan");
    /// Reads the bits of each element as the result's element type, which is as wide.
    BitcastConvert(name = "ttir.bitcast_convert");
    /// Flips every bit of each element.
    BitwiseNot(name = "ttir.bitwise_not");
    /// The cube root of each element.
    Cbrt(name = "ttir.cbrt");
    /// Rounds each element up to a whole number.
    Ceil(name = "ttir.ceil");
    /// The cosine of each element, taken as radians.
    Cos(name = "ttir.cos");
    /// The error function of each element.
    Erf(name = "ttir.erf");
    /// `1 - erf(x)` for each element.
    Erfc(name = "ttir.erfc");
    /// `e` to the power of each element.
    Exp(name = "ttir.exp");
    /// 2 to the power of each element.
    Exp2(name = "ttir.exp2");
    /// `exp(x) - 1` for each element, without the loss of precision near zero.
    Expm1(name = "ttir.expm1");
    /// Rounds each element down to a whole number.
    Floor(name = "ttir.floor");
    /// `x - trunc(x)` for each element.
    Frac(name = "ttir.frac");
    /// `x * P(X <= x)` for each element, where `X` is a standard normal variable.
    Gelu(name = "ttir.gelu");
    /// `(x + 3) / 6` for each element, limited to the range from 0 to 1.
    Hardsigmoid(name = "ttir.hardsigmoid");
    /// 0 where an element is infinite or NaN, and 1 elsewhere.
    IsFinite(name = "ttir.isfinite");
    /// The natural logarithm of each element.
    Log(name = "ttir.log");
    /// `log(1 + x)` for each element, without the loss of precision near zero.
    Log1p(name = "ttir.log1p");
    /// 1 where an element is zero, and 0 elsewhere.
    LogicalNot(name = "ttir.logical_not");
    /// `x * tanh(log(1 + exp(x)))` for each element.
    Mish(name = "ttir.mish");
    /// Changes the sign of each element.
    Neg(name = "ttir.neg");
    /// `1 / x` for each element.
    Reciprocal(name = "ttir.reciprocal");
    /// Replaces negative elements with zero.
    Relu(name = "ttir.relu");
    /// Limits each element to the range from 0 to 6.
    Relu6(name = "ttir.relu6");
    /// `1 / sqrt(x)` for each element.
    Rsqrt(name = "ttir.rsqrt");
    /// `1 / (1 + exp(-x))` for each element.
    Sigmoid(name = "ttir.sigmoid");
    /// -1, 0 or 1, as each element is negative, zero or positive.
    Sign(name = "ttir.sign");
    /// 1 where an element's sign bit is set, as it is in -0, and 0 elsewhere.
    Signbit(name = "ttir.signbit");
    /// `x * sigmoid(x)` for each element.
    Silu(name = "ttir.silu");
    /// The sine of each element, taken as radians.
    Sin(name = "ttir.sin");
    /// `x / (1 + abs(x))` for each element.
    Softsign(name = "ttir.softsign");
    /// The square root of each element.
    Sqrt(name = "ttir.sqrt");
    /// `x * x` for each element.
    Square(name = "ttir.square");
    /// The tangent of each element, taken as radians.
    Tan(name = "ttir.tan");
    /// The hyperbolic tangent of each element.
    Tanh(name = "ttir.tanh");
    /// Rounds each element towards zero, to a whole number.
    Trunc(name = "ttir.trunc");
}

shape_rule!(AbsOp | AcosOp | AsinOp | AsinhOp | AtanOp | CbrtOp | CeilOp | CosOp | ErfOp, |input| Output::like(input));
shape_rule!(ErfcOp | ExpOp | Exp2Op | Expm1Op | FloorOp | FracOp | GeluOp | HardsigmoidOp, |input| Output::like(input));
shape_rule!(IsFiniteOp | LogOp | Log1pOp | LogicalNotOp | MishOp | NegOp | ReciprocalOp, |input| Output::like(input));
shape_rule!(ReluOp | Relu6Op | RsqrtOp | SigmoidOp | SignOp | SignbitOp | SiluOp | SinOp, |input| Output::like(input));
shape_rule!(SoftsignOp | SqrtOp | SquareOp | TanOp | TanhOp | TruncOp, |input| Output::like(input));

shape_rule!(BitwiseNotOp, |input| {
    input.holds_no_floats()?;
    Output::like(input)
});

shape_rule!(BitcastConvertOp, infers = false, |input| Output::like(input));

verifier!(BitcastConvertOp, |input, result| {
    let Some(width) = bit_width(input) else { return input.require_element(false, "integers or floats") };
    result.require_element(bit_width(result) == Some(width), format_args!("numbers of {width} bits, like `input`"))
});

fn bit_width(tensor: Tensor<'_>) -> Option<u32> {
    let ctx = tensor.ctx;
    match tensor.element().cast::<FloatType>(ctx) {
        Some(float) => Some(float.kind(ctx).width()),
        None => Some(tensor.element().cast::<IntegerType>(ctx)?.width(ctx)),
    }
}

/// Keeps positive elements and scales the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.leaky_relu", traits(Pure, ElementwiseUnary, VerifyShapes), rules(ShapeRule))]
pub struct LeakyRelu {
    pub input: Operand<RankedTensorType>,
    /// The slope below zero.
    pub parameter: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// `scale * x` for each positive element, and `scale * alpha * (exp(x) - 1)` for the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.selu", traits(Pure, ElementwiseUnary, VerifyShapes), rules(ShapeRule))]
pub struct Selu {
    pub input: Operand<RankedTensorType>,
    #[ttnn_op(default = 1.050_701)]
    pub scale: F32Attr,
    #[ttnn_op(default = 1.673_263_5)]
    pub alpha: F32Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Limits each element to the range from `min` to `max`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.clamp_scalar", traits(Pure, ElementwiseUnary, VerifyShapes), rules(ShapeRule))]
pub struct ClampScalar {
    pub input: Operand<RankedTensorType>,
    pub min: ScalarAttr,
    pub max: ScalarAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(LeakyReluOp | SeluOp | ClampScalarOp, |input| Output::like(input));

/// Converts each element to the result's element type.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.typecast", traits(Pure, ElementwiseUnary, VerifyShapes), rules(ShapeRule))]
pub struct Typecast {
    pub input: Operand<RankedTensorType>,
    /// Whether the compiler must keep it even where a later cast undoes it.
    #[ttnn_op(default = false)]
    pub conservative_folding: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(TypecastOp, infers = false, |input| Output::like(input));

/// Sets elements to zero at random, and scales the others.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.dropout", traits(NonCacheable, NoMemoryEffect, Unrepeatable, VerifyShapes), rules(ShapeRule))]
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

shape_rule!(DropoutOp, |input, prob, scale| {
    input.rank().between(2, 4)?;
    ensure!((0.0..=1.0).contains(&prob.value), "`prob` is {}, expected a number from 0 to 1", prob.value);
    scale.positive()?;
    Output::like(input)
});

verifier!(DropoutOp, |input, result| result.same_type(input));
