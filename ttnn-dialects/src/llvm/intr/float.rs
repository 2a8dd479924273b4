//! Functions of floats.

use ttnn_ir::Flags;
use ttnn_ir::builtin::I32Attr;
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::llvm::{
    AnyFloat, AnyInteger, CompatibleType, ExceptionBehaviorAttr, FastmathAttr, FloatLike, RoundingModeAttr, StructType,
};

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The operand.
        pub input: Operand<FloatLike>,
        /// The liberties that an optimizer may take.
        #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
        pub fastmath_flags: FastmathAttr,
        /// The result.
        pub res: OpResult<FloatLike>,
    }

    /// The absolute value.
    FAbs(name = "llvm.intr.fabs");
    /// Rounds up to an integer.
    Ceil(name = "llvm.intr.ceil");
    /// Rounds down to an integer.
    Floor(name = "llvm.intr.floor");
    /// Rounds toward zero to an integer.
    Trunc(name = "llvm.intr.trunc");
    /// Rounds to the nearest integer, and ties away from zero.
    Round(name = "llvm.intr.round");
    /// Rounds to the nearest integer, and ties to the even one.
    RoundEven(name = "llvm.intr.roundeven");
    /// Rounds to an integer in the current rounding mode.
    Rint(name = "llvm.intr.rint");
    /// Rounds to an integer in the current rounding mode, and never signals that the result is inexact.
    NearbyInt(name = "llvm.intr.nearbyint");
    /// The square root.
    Sqrt(name = "llvm.intr.sqrt");
    /// e to the power of the operand.
    Exp(name = "llvm.intr.exp");
    /// 2 to the power of the operand.
    Exp2(name = "llvm.intr.exp2");
    /// 10 to the power of the operand.
    Exp10(name = "llvm.intr.exp10");
    /// The natural logarithm.
    Log(name = "llvm.intr.log");
    /// The logarithm to base 2.
    Log2(name = "llvm.intr.log2");
    /// The logarithm to base 10.
    Log10(name = "llvm.intr.log10");
    /// The sine.
    Sin(name = "llvm.intr.sin");
    /// The cosine.
    Cos(name = "llvm.intr.cos");
    /// The tangent.
    Tan(name = "llvm.intr.tan");
    /// The inverse sine.
    Asin(name = "llvm.intr.asin");
    /// The inverse cosine.
    Acos(name = "llvm.intr.acos");
    /// The inverse tangent.
    Atan(name = "llvm.intr.atan");
    /// The hyperbolic sine.
    Sinh(name = "llvm.intr.sinh");
    /// The hyperbolic cosine.
    Cosh(name = "llvm.intr.cosh");
    /// The hyperbolic tangent.
    Tanh(name = "llvm.intr.tanh");
}

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The first operand.
        pub a: Operand<FloatLike>,
        /// The second operand.
        pub b: Operand<FloatLike>,
        /// The liberties that an optimizer may take.
        #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
        pub fastmath_flags: FastmathAttr,
        /// The result.
        pub res: OpResult<FloatLike>,
    }

    /// The angle of the point with the y coordinate `a` and the x coordinate `b`.
    Atan2(name = "llvm.intr.atan2");
    /// `a` to the power of `b`.
    Pow(name = "llvm.intr.pow");
    /// The magnitude of `a` with the sign of `b`.
    CopySign(name = "llvm.intr.copysign");
    /// The greater operand. If one is NaN, it is the other.
    MaxNum(name = "llvm.intr.maxnum");
    /// The lesser operand. If one is NaN, it is the other.
    MinNum(name = "llvm.intr.minnum");
    /// The greater operand, or NaN if either is.
    Maximum(name = "llvm.intr.maximum");
    /// The lesser operand, or NaN if either is.
    Minimum(name = "llvm.intr.minimum");
}

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The first operand.
        pub a: Operand<FloatLike>,
        /// The second operand.
        pub b: Operand<FloatLike>,
        /// The third operand.
        pub c: Operand<FloatLike>,
        /// The liberties that an optimizer may take.
        #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
        pub fastmath_flags: FastmathAttr,
        /// The result.
        pub res: OpResult<FloatLike>,
    }

    /// `a * b + c`, rounded once.
    Fma(name = "llvm.intr.fma");
    /// `a * b + c`, rounded once or twice, whichever is quicker.
    FMulAdd(name = "llvm.intr.fmuladd");
}

op_family! {
    #[ttnn_op(traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
    struct _ {
        /// The float.
        pub val: Operand<FloatLike>,
        /// The exponent.
        pub power: Operand<AnyInteger>,
        /// The liberties that an optimizer may take.
        #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
        pub fastmath_flags: FastmathAttr,
        /// The result.
        pub res: OpResult<CompatibleType>,
    }

    /// A float to the power of an integer.
    PowI(name = "llvm.intr.powi");
    /// A float times 2 to the power of an integer.
    Ldexp(name = "llvm.intr.ldexp");
}

op_family! {
    #[ttnn_op(traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
    struct _ {
        /// The float.
        pub val: Operand<FloatLike>,
        /// The liberties that an optimizer may take.
        #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
        pub fastmath_flags: FastmathAttr,
        /// A struct of the two results.
        pub res: OpResult<CompatibleType>,
    }

    /// Splits a float into a fraction and a power of two.
    Frexp(name = "llvm.intr.frexp");
    /// The sine and the cosine at once.
    SinCos(name = "llvm.intr.sincos");
}

impl Verify for SinCosOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = Type::from(self.val(ctx).ty(ctx));
        let result = Type::from(self.res(ctx).ty(ctx)).cast::<StructType>(ctx);
        ensure!(
            result.is_some_and(|pair| pair.members(ctx) == [ty, ty]),
            "must give a struct of two '{}'",
            ty.display(ctx)
        );
        Ok(())
    }
}

op_family! {
    #[ttnn_op(traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
    struct _ {
        /// The float.
        pub val: Operand<FloatLike>,
        /// The integer.
        pub res: OpResult<CompatibleType>,
    }

    /// Rounds to C's `long` in the current rounding mode.
    LRint(name = "llvm.intr.lrint");
    /// Rounds to C's `long long` in the current rounding mode.
    LlRint(name = "llvm.intr.llrint");
    /// Rounds to the nearest of C's `long`, and ties away from zero.
    LRound(name = "llvm.intr.lround");
}

/// Rounds to the nearest of C's `long long`, and ties away from zero.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.llround", traits(Pure))]
#[ttnn_op(format = "`(` operands `)` attr-dict `:` functional-type(operands, results)")]
pub struct LlRound {
    /// The float.
    pub val: Operand<AnyFloat>,
    /// The integer.
    pub res: OpResult<CompatibleType>,
}

/// Whether a float is in any of some classes, such as NaN or subnormal.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.is.fpclass", traits(Pure))]
pub struct IsFpClass {
    /// The operand.
    #[ttnn_op(name = "in")]
    pub input: Operand<FloatLike>,
    /// One bit for each class.
    pub bit: I32Attr,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// `llvm.fpext`, in an environment of floats that is not the default.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.experimental.constrained.fpext", traits(Pure))]
#[ttnn_op(format = "$arg $exception_behavior attr-dict `:` type($arg) `to` type($res)")]
pub struct ConstrainedFpExt {
    /// The value to convert.
    #[ttnn_op(name = "arg_0")]
    pub arg: Operand<CompatibleType>,
    /// Whether its exceptions can be observed.
    #[ttnn_op(name = "fpExceptionBehavior")]
    pub exception_behavior: ExceptionBehaviorAttr,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

op_family! {
    #[ttnn_op(
        traits(Pure),
        format = "$arg $rounding_mode $exception_behavior attr-dict `:` type($arg) `to` type($res)"
    )]
    struct _ {
        /// The value to convert.
        #[ttnn_op(name = "arg_0")]
        pub arg: Operand<CompatibleType>,
        /// How it rounds.
        #[ttnn_op(name = "roundingmode")]
        pub rounding_mode: RoundingModeAttr,
        /// Whether its exceptions can be observed.
        #[ttnn_op(name = "fpExceptionBehavior")]
        pub exception_behavior: ExceptionBehaviorAttr,
        /// The result.
        pub res: OpResult<CompatibleType>,
    }

    /// `llvm.fptrunc`, in an environment of floats that is not the default.
    ConstrainedFpTrunc(name = "llvm.intr.experimental.constrained.fptrunc");
    /// `llvm.sitofp`, in an environment of floats that is not the default.
    ConstrainedSiToFp(name = "llvm.intr.experimental.constrained.sitofp");
    /// `llvm.uitofp`, in an environment of floats that is not the default.
    ConstrainedUiToFp(name = "llvm.intr.experimental.constrained.uitofp");
}
