//! Arithmetic on floats.

use ttnn_ir::Flags;
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::llvm::{FastmathAttr, FloatLike};

op_family! {
    #[ttnn_op(traits(Pure, SameOperandsAndResultType), format = "$lhs `,` $rhs attr-dict `:` type($res)")]
    struct _ {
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

    /// The sum of two floats.
    FAdd(name = "llvm.fadd");
    /// The difference of two floats.
    FSub(name = "llvm.fsub");
    /// The product of two floats.
    FMul(name = "llvm.fmul");
    /// The quotient of two floats.
    FDiv(name = "llvm.fdiv");
    /// The remainder of a division of floats, as C's `fmod` gives it.
    FRem(name = "llvm.frem");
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
