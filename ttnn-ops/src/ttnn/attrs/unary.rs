//! Functions that an op can apply to its result as it writes it.

use ttnn_ir::builtin::FloatAttr;
use ttnn_ir::{AttrDef, Parameter};

/// A function of one element. `p` and `q` are the parameters in [`UnaryWithParam`].
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum UnaryOpType {
    /// `e^x`.
    Exp,
    /// `1 / x`.
    Recip,
    /// The Gaussian error linear unit.
    Gelu,
    /// `max(x, 0)`.
    Relu,
    /// The square root.
    Sqrt,
    /// `1 / (1 + e^-x)`.
    Sigmoid,
    /// The natural logarithm.
    Log,
    /// The hyperbolic tangent.
    Tanh,
    /// The logarithm to base 2.
    Log2,
    /// The logarithm to base 10.
    Log10,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// The magnitude.
    Abs,
    /// The magnitude of an integer.
    AbsInt32,
    /// -1, 0 or 1.
    Sign,
    /// `x * x`.
    Square,
    /// `x == 0`.
    Eqz,
    /// `x != 0`.
    Nez,
    /// `x > 0`.
    Gtz,
    /// `x < 0`.
    Ltz,
    /// `x >= 0`.
    Gez,
    /// `x <= 0`.
    #[ttnn_attr(name = "Lez")]
    Lez,
    /// `min(max(x, 0), p)`.
    ReluMax,
    /// `max(x, p)`.
    ReluMin,
    /// `x^p`.
    Power,
    /// `x`, times `p` where negative.
    LeakyRelu,
    /// `x`, or `p * (e^x - 1)` where negative.
    Elu,
    /// `2^x`.
    Exp2,
    /// 0 below zero, `p` at it and 1 above.
    Heaviside,
    /// `e^x - 1`.
    Expm1,
    /// Whether the sign bit is set.
    Signbit,
    /// The inverse sine.
    Asin,
    /// The inverse cosine.
    Acos,
    /// `1 / sqrt(x)`.
    Rsqrt,
    /// `min(max(x, 0), 6)`.
    Relu6,
    /// The inverse tangent.
    Atan,
    /// The error function.
    Erf,
    /// `1 - erf(x)`.
    Erfc,
    /// Whether `x` is infinite.
    IsInf,
    /// Whether `x` is positive infinity.
    IsPosInf,
    /// Whether `x` is negative infinity.
    IsNegInf,
    /// Whether `x` is NaN.
    IsNan,
    /// Logical negation.
    LogicalNotUnary,
    /// Whether `x` is neither infinite nor NaN.
    IsFinite,
    /// The inverse error function.
    Erfinv,
    /// The modified Bessel function of the first kind and order 0.
    I0,
    /// The modified Bessel function of the first kind and order 1.
    I1,
    /// The tangent.
    Tan,
    /// `p - x`.
    Rsub,
    /// `p / x`.
    Rdiv,
    /// `x * sigmoid(x)`.
    Silu,
    /// `log(1 + e^(p * x)) / p`, or `x` once `p * x` passes `q`.
    SoftPlus,
    /// `x`.
    Identity,
    /// `-x`.
    Neg,
    /// `x + p`.
    AddUnarySfpu,
    /// `x - p`.
    SubUnarySfpu,
    /// `x * p`.
    MulUnarySfpu,
    /// `x / p`.
    DivUnarySfpu,
    /// `x`, for unsigned integers.
    IdentityUint32,
    /// `x != p`.
    UnaryNe,
    /// `x > p`.
    UnaryGt,
    /// `x < p`.
    UnaryLt,
    /// The running product within a tile.
    TiledProd,
    /// Conversion to another number format.
    Typecast,
    /// Bitwise exclusive or with `p`.
    BitwiseXor,
    /// Every bit flipped.
    BitwiseNot,
    /// `x & p`.
    BitwiseAnd,
    /// `x | p`.
    BitwiseOr,
    /// `x >> p`.
    RightShift,
    /// Rounding down.
    Floor,
    /// Rounding up.
    Ceil,
    /// Rounding to the nearest.
    Round,
    /// `x << p`.
    LeftShift,
    /// `x` modulo `p`, with the sign of `p`.
    Remainder,
    /// `x` modulo `p`, with the sign of `x`.
    Fmod,
    /// Zero at random, else `x` scaled up.
    Dropout,
    /// `p`.
    Fill,
    /// The same as `LeakyRelu`, by another routine.
    PreluSfpu,
    /// The shift by a quantization's zero point.
    ZeroPoint,
    /// `min(max(x / 6 + 1 / 2, 0), 1)`.
    Hardsigmoid,
}

/// A function of one element, with the numbers that it needs.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.unary_with_param",
    format = "`<` `op_type` `=` qualified($op_type) (`,` `params` `=` `[` $params^ `]`)? `>`"
)]
pub struct UnaryWithParam {
    /// The function.
    pub op_type: UnaryOpType,
    /// Its parameters.
    #[ttnn_attr(default)]
    pub params: Vec<FloatAttr>,
}
