//! Mathematical functions, element by element.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod folds;

use std::borrow::Cow;

use ttnn_ir::constraints::bool_of_same_shape;
use ttnn_ir::interfaces::{InlineAll, Inliner};
use ttnn_ir::prelude::*;
use ttnn_ir::{ResultNames, op_family};

use crate::arith::{Arith, BoolLike, FastMath, FastMathAttr, FloatLike, IntegerLike, materialize_constant};

dialect! {
    /// The functions of a mathematics library, on scalars, vectors and tensors.
    pub Math {
        name: "math",
        depends: [Arith],
        ops: [
            AbsFOp, AbsIOp, AcosOp, AcoshOp, AsinOp, AsinhOp, Atan2Op, AtanOp, AtanhOp, CbrtOp, CeilOp, ClampFOp,
            CopySignOp, CosOp, CoshOp, CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp, ErfOp, ErfcOp, Exp2Op,
            ExpM1Op, ExpOp, FPowIOp, FloorOp, FmaOp, IPowIOp, IsFiniteOp, IsInfOp, IsNaNOp, IsNormalOp, Log10Op,
            Log1pOp, Log2Op, LogOp, PowFOp, RoundEvenOp, RoundOp, RsqrtOp, SinOp, SincosOp, SinhOp, SqrtOp, TanOp,
            TanhOp, TruncOp,
        ],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Math, dyn Inliner>(Box::new(InlineAll)),
    }
}

op_family! {
    #[ttnn_op(
        traits(Pure, Elementwise, SameOperandsAndResultType),
        format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    )]
    struct _ {
        pub operand: Operand<FloatLike>,
        #[ttnn_op(default = FastMath::None.into())]
        pub fastmath: FastMathAttr,
        pub result: OpResult<FloatLike>,
    }

    /// The absolute value.
    AbsF(name = "math.absf");
    /// The inverse cosine, in radians.
    Acos(name = "math.acos");
    /// The inverse hyperbolic cosine.
    Acosh(name = "math.acosh");
    /// The inverse sine, in radians.
    Asin(name = "math.asin");
    /// The inverse hyperbolic sine.
    Asinh(name = "math.asinh");
    /// The inverse tangent, in radians.
    Atan(name = "math.atan");
    /// The inverse hyperbolic tangent.
    Atanh(name = "math.atanh");
    /// The cube root.
    Cbrt(name = "math.cbrt");
    /// Rounds up to a whole number.
    Ceil(name = "math.ceil");
    /// The cosine of an angle in radians.
    Cos(name = "math.cos");
    /// The hyperbolic cosine.
    Cosh(name = "math.cosh");
    /// The error function.
    Erf(name = "math.erf");
    /// `1 - erf(x)`, without the loss of precision for large `x`.
    Erfc(name = "math.erfc");
    /// `e` to the power of `x`.
    Exp(name = "math.exp");
    /// 2 to the power of `x`.
    Exp2(name = "math.exp2");
    /// `exp(x) - 1`, without the loss of precision near zero.
    ExpM1(name = "math.expm1");
    /// Rounds down to a whole number.
    Floor(name = "math.floor");
    /// The natural logarithm.
    Log(name = "math.log");
    /// The logarithm to base 10.
    Log10(name = "math.log10");
    /// `log(1 + x)`, without the loss of precision near zero.
    Log1p(name = "math.log1p");
    /// The logarithm to base 2.
    Log2(name = "math.log2");
    /// Rounds to the nearest whole number, and a half away from zero.
    Round(name = "math.round");
    /// Rounds to the nearest whole number, and a half to the even one.
    RoundEven(name = "math.roundeven");
    /// One over the square root.
    Rsqrt(name = "math.rsqrt");
    /// The sine of an angle in radians.
    Sin(name = "math.sin");
    /// The hyperbolic sine.
    Sinh(name = "math.sinh");
    /// The square root.
    Sqrt(name = "math.sqrt");
    /// The tangent of an angle in radians.
    Tan(name = "math.tan");
    /// The hyperbolic tangent.
    Tanh(name = "math.tanh");
    /// Rounds toward zero to a whole number.
    Trunc(name = "math.trunc");
}

op_family! {
    #[ttnn_op(
        traits(Pure, Elementwise, SameOperandsAndResultType),
        format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
    )]
    struct _ {
        pub lhs: Operand<FloatLike>,
        pub rhs: Operand<FloatLike>,
        #[ttnn_op(default = FastMath::None.into())]
        pub fastmath: FastMathAttr,
        pub result: OpResult<FloatLike>,
    }

    /// The angle of the point (`rhs`, `lhs`), in radians.
    Atan2(name = "math.atan2");
    /// `lhs` with the sign of `rhs`.
    CopySign(name = "math.copysign");
    /// `lhs` to the power of `rhs`.
    PowF(name = "math.powf");
}

op_family! {
    #[ttnn_op(
        traits(Pure, Elementwise, SameOperandsAndResultType),
        format = "$operand attr-dict `:` type($result)"
    )]
    struct _ {
        pub operand: Operand<IntegerLike>,
        pub result: OpResult<IntegerLike>,
    }

    /// The absolute value of a signed integer. That of the least one is itself.
    AbsI(name = "math.absi");
    /// The number of zeros above the highest set bit.
    CountLeadingZeros(name = "math.ctlz");
    /// The number of zeros below the lowest set bit.
    CountTrailingZeros(name = "math.cttz");
    /// The number of set bits.
    CtPop(name = "math.ctpop");
}

op_family! {
    #[ttnn_op(
        traits(Pure, Elementwise, TypesMatchWith(operand, result, bool_of_same_shape)),
        format = "$operand attr-dict `:` type($operand)"
    )]
    struct _ {
        pub operand: Operand<FloatLike>,
        #[ttnn_op(default = FastMath::None.into())]
        pub fastmath: FastMathAttr,
        pub result: OpResult<BoolLike>,
    }

    /// Whether a float is neither infinite nor NaN.
    IsFinite(name = "math.isfinite");
    /// Whether a float is infinite.
    IsInf(name = "math.isinf");
    /// Whether a float is NaN.
    IsNaN(name = "math.isnan");
    /// Whether a float is finite, and neither zero nor subnormal.
    IsNormal(name = "math.isnormal");
}

/// Keeps `value` between `min` and `max`.
#[derive(OpDef)]
#[ttnn_op(name = "math.clampf", traits(Pure, Elementwise, SameOperandsAndResultType))]
#[ttnn_op(format = "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")]
pub struct ClampF {
    pub value: Operand<FloatLike>,
    pub min: Operand<FloatLike>,
    pub max: Operand<FloatLike>,
    #[ttnn_op(default = FastMath::None.into())]
    pub fastmath: FastMathAttr,
    pub result: OpResult<FloatLike>,
}

/// `a * b + c`, rounded once.
#[derive(OpDef)]
#[ttnn_op(name = "math.fma", traits(Pure, Elementwise, SameOperandsAndResultType))]
#[ttnn_op(format = "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")]
pub struct Fma {
    pub a: Operand<FloatLike>,
    pub b: Operand<FloatLike>,
    pub c: Operand<FloatLike>,
    #[ttnn_op(default = FastMath::None.into())]
    pub fastmath: FastMathAttr,
    pub result: OpResult<FloatLike>,
}

/// A float to the power of a signed integer.
#[derive(OpDef)]
#[ttnn_op(name = "math.fpowi", traits(Pure, Elementwise, SameOperandsAndResultShape, AllTypesMatch(lhs, result)))]
#[ttnn_op(format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")]
pub struct FPowI {
    pub lhs: Operand<FloatLike>,
    pub rhs: Operand<IntegerLike>,
    #[ttnn_op(default = FastMath::None.into())]
    pub fastmath: FastMathAttr,
    pub result: OpResult<FloatLike>,
}

/// A signed integer to the power of another.
#[derive(OpDef)]
#[ttnn_op(name = "math.ipowi", traits(Pure, Elementwise, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($result)")]
pub struct IPowI {
    pub lhs: Operand<IntegerLike>,
    pub rhs: Operand<IntegerLike>,
    pub result: OpResult<IntegerLike>,
}

/// The sine and the cosine of an angle in radians.
#[derive(OpDef)]
#[ttnn_op(name = "math.sincos", traits(Pure, Elementwise, AllTypesMatch(operand, sin, cos)))]
#[ttnn_op(format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)")]
pub struct Sincos {
    pub operand: Operand<FloatLike>,
    #[ttnn_op(default = FastMath::None.into())]
    pub fastmath: FastMathAttr,
    pub sin: OpResult<FloatLike>,
    pub cos: OpResult<FloatLike>,
}

impl ResultNames for SincosOp {
    fn result_name(self, _: &Context, index: usize) -> Option<Cow<'static, str>> {
        Some(["sin", "cos"][index].into())
    }
}
