//! Arithmetic on floats.

use ttnn_ir::Flags;
use ttnn_ir::prelude::*;

use crate::llvm::{FastmathAttr, FloatLike};

/// The sum of two floats.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fadd", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct FAdd {
    /// The left operand.
    pub lhs: Operand<FloatLike>,
    /// The right operand.
    pub rhs: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// The difference of two floats.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fsub", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct FSub {
    /// The left operand.
    pub lhs: Operand<FloatLike>,
    /// The right operand.
    pub rhs: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// The product of two floats.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fmul", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct FMul {
    /// The left operand.
    pub lhs: Operand<FloatLike>,
    /// The right operand.
    pub rhs: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// The quotient of two floats.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fdiv", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct FDiv {
    /// The left operand.
    pub lhs: Operand<FloatLike>,
    /// The right operand.
    pub rhs: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// The remainder of a division of floats, as C's `fmod` gives it.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.frem", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct FRem {
    /// The left operand.
    pub lhs: Operand<FloatLike>,
    /// The right operand.
    pub rhs: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<FloatLike>,
}

/// Flips the sign of a float.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fneg", traits(Pure, SameOperandsAndResultType), format = "$operand attr-dict `:` type($res)")]
pub struct FNeg {
    /// The float.
    pub operand: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<FloatLike>,
}
