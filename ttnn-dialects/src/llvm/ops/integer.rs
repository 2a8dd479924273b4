//! Arithmetic on integers.

use ttnn_ir::builtin::{IntegerAttr, UnitAttr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;
use ttnn_ir::{ConditionallySpeculatable, Flags, Speculatability};

use crate::llvm::{IntegerLike, OverflowFlagsAttr};

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "$lhs `,` $rhs ($overflow_flags^)? attr-dict `:` type($res)"
    )]
    struct _ {
        /// The left operand.
        pub lhs: Operand<IntegerLike>,
        /// The right operand.
        pub rhs: Operand<IntegerLike>,
        /// The kinds of overflow that make the result poison.
        #[ttnn_op(name = "overflowFlags", property, default = Flags::EMPTY)]
        pub overflow_flags: OverflowFlagsAttr,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// The sum of two integers.
    Add(name = "llvm.add", traits(Commutative));
    /// The difference of two integers.
    Sub(name = "llvm.sub");
    /// The product of two integers.
    Mul(name = "llvm.mul", traits(Commutative));
    /// Shifts an integer to the left. A shift by its width or more is poison.
    Shl(name = "llvm.shl");
}

op_family! {
    #[ttnn_op(
        traits(SameOperandsAndResultType),
        format = "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)"
    )]
    struct _ {
        /// The left operand.
        pub lhs: Operand<IntegerLike>,
        /// The right operand.
        pub rhs: Operand<IntegerLike>,
        /// Makes the result poison if there is a remainder, or a bit that is set is shifted out.
        #[ttnn_op(name = "isExact")]
        pub is_exact: Option<UnitAttr>,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// The quotient of two unsigned integers. Division by zero is undefined behaviour.
    UDiv(name = "llvm.udiv", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// The quotient of two signed integers, rounded toward zero. Division by zero and overflow are undefined behaviour.
    SDiv(name = "llvm.sdiv", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// Shifts an integer to the right, and fills it with zeros.
    LShr(name = "llvm.lshr", traits(Pure));
    /// Shifts an integer to the right, and fills it with its sign.
    AShr(name = "llvm.ashr", traits(Pure));
}

op_family! {
    #[ttnn_op(traits(SameOperandsAndResultType), format = "$lhs `,` $rhs attr-dict `:` type($res)")]
    struct _ {
        /// The left operand.
        pub lhs: Operand<IntegerLike>,
        /// The right operand.
        pub rhs: Operand<IntegerLike>,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// The remainder of an unsigned division.
    URem(name = "llvm.urem", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// The remainder of a signed division, which has the sign of the dividend.
    SRem(name = "llvm.srem", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable));
    /// The bits that are set in both integers.
    And(name = "llvm.and", traits(Pure));
    /// The bits that are set in just one of two integers.
    XOr(name = "llvm.xor", traits(Pure));
}

/// The bits that are set in either integer.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.or", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "(`disjoint` $is_disjoint^)? $lhs `,` $rhs attr-dict `:` type($res)")]
pub struct Or {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// Makes the result poison if a bit is set in both.
    #[ttnn_op(name = "isDisjoint")]
    pub is_disjoint: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// A division is safe only by a constant that is none of `unsafe_divisors`.
fn division_speculatability(ctx: &Context, divisor: Value, unsafe_divisors: &[i64]) -> Speculatability {
    let constant = divisor.constant(ctx).and_then(|attr| attr.cast::<IntegerAttr>(ctx));
    let (Some(constant), Some(width @ 1..=64)) = (constant, divisor.ty(ctx).bit_width(ctx)) else {
        return Speculatability::NotSpeculatable;
    };
    // The attribute may be wider than the value, which has only its low bits.
    let unused = 64 - width;
    let value = constant.to_i64(ctx) << unused >> unused;
    if unsafe_divisors.contains(&value) { Speculatability::NotSpeculatable } else { Speculatability::Speculatable }
}

impl ConditionallySpeculatable for UDivOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        division_speculatability(ctx, self.rhs(ctx).into(), &[0])
    }
}

impl ConditionallySpeculatable for URemOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        division_speculatability(ctx, self.rhs(ctx).into(), &[0])
    }
}

impl ConditionallySpeculatable for SDivOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        division_speculatability(ctx, self.rhs(ctx).into(), &[0, -1])
    }
}

impl ConditionallySpeculatable for SRemOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        division_speculatability(ctx, self.rhs(ctx).into(), &[0, -1])
    }
}
