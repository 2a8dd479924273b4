//! Arithmetic on integers.

use ttnn_ir::builtin::{IntegerAttr, UnitAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::{ConditionallySpeculatable, Flags, Speculatability};

use crate::llvm::{IntegerLike, OverflowFlagsAttr};

/// The sum of two integers.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.add", traits(Pure, Commutative, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs ($overflow_flags^)? attr-dict `:` type($res)")]
pub struct Add {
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

/// The difference of two integers.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.sub", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs ($overflow_flags^)? attr-dict `:` type($res)")]
pub struct Sub {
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

/// The product of two integers.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mul", traits(Pure, Commutative, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs ($overflow_flags^)? attr-dict `:` type($res)")]
pub struct Mul {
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

/// Shifts an integer to the left. A shift by its width or more is poison.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.shl", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs ($overflow_flags^)? attr-dict `:` type($res)")]
pub struct Shl {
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

/// The quotient of two unsigned integers. Division by zero is undefined behaviour.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.udiv", traits(NoMemoryEffect, SameOperandsAndResultType), interfaces(ConditionallySpeculatable))]
#[ttnn_op(format = "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)")]
pub struct UDiv {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// Makes the result poison if there is a remainder.
    #[ttnn_op(name = "isExact")]
    pub is_exact: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The quotient of two signed integers, rounded toward zero. Division by zero and overflow are undefined behaviour.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.sdiv", traits(NoMemoryEffect, SameOperandsAndResultType), interfaces(ConditionallySpeculatable))]
#[ttnn_op(format = "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)")]
pub struct SDiv {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// Makes the result poison if there is a remainder.
    #[ttnn_op(name = "isExact")]
    pub is_exact: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// Shifts an integer to the right, and fills it with zeros.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.lshr", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)")]
pub struct LShr {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// Makes the result poison if a bit that is set is shifted out.
    #[ttnn_op(name = "isExact")]
    pub is_exact: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// Shifts an integer to the right, and fills it with its sign.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.ashr", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)")]
pub struct AShr {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// Makes the result poison if a bit that is set is shifted out.
    #[ttnn_op(name = "isExact")]
    pub is_exact: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The remainder of an unsigned division.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.urem", traits(NoMemoryEffect, SameOperandsAndResultType), interfaces(ConditionallySpeculatable))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct URem {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The remainder of a signed division, which has the sign of the dividend.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.srem", traits(NoMemoryEffect, SameOperandsAndResultType), interfaces(ConditionallySpeculatable))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct SRem {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The bits that are set in both integers.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.and", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct And {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
}

/// The bits that are set in just one of two integers.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.xor", traits(Pure, SameOperandsAndResultType))]
#[ttnn_op(format = "$lhs `,` $rhs attr-dict `:` type($res)")]
pub struct XOr {
    /// The left operand.
    pub lhs: Operand<IntegerLike>,
    /// The right operand.
    pub rhs: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<IntegerLike>,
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
