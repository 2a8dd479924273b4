//! Functions of integers.

use ttnn_ir::builtin::BoolAttr;
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::llvm::{CompatibleType, IntegerLike};

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The operand.
        pub input: Operand<IntegerLike>,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// The bits in the opposite order.
    BitReverse(name = "llvm.intr.bitreverse");
    /// The bytes in the opposite order.
    ByteSwap(name = "llvm.intr.bswap");
    /// How many bits are set.
    CtPop(name = "llvm.intr.ctpop");
}

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The first operand.
        pub a: Operand<IntegerLike>,
        /// The second operand.
        pub b: Operand<IntegerLike>,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// The greater of two signed integers.
    SMax(name = "llvm.intr.smax");
    /// The lesser of two signed integers.
    SMin(name = "llvm.intr.smin");
    /// The greater of two unsigned integers.
    UMax(name = "llvm.intr.umax");
    /// The lesser of two unsigned integers.
    UMin(name = "llvm.intr.umin");
    /// A signed sum that stops at the bounds of its type.
    SAddSat(name = "llvm.intr.sadd.sat");
    /// An unsigned sum that stops at the bounds of its type.
    UAddSat(name = "llvm.intr.uadd.sat");
    /// A signed difference that stops at the bounds of its type.
    SSubSat(name = "llvm.intr.ssub.sat");
    /// An unsigned difference that stops at zero.
    USubSat(name = "llvm.intr.usub.sat");
    /// A signed shift to the left that stops at the bounds of its type.
    SShlSat(name = "llvm.intr.sshl.sat");
    /// An unsigned shift to the left that stops at the bounds of its type.
    UShlSat(name = "llvm.intr.ushl.sat");
}

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The first operand.
        pub a: Operand<IntegerLike>,
        /// The second operand.
        pub b: Operand<IntegerLike>,
        /// The third operand.
        pub c: Operand<IntegerLike>,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// The high half of `a` and `b` side by side, shifted left by `c` modulo their width.
    FShl(name = "llvm.intr.fshl");
    /// The low half of `a` and `b` side by side, shifted right by `c` modulo their width.
    FShr(name = "llvm.intr.fshr");
}

op_family! {
    #[ttnn_op(traits(Pure, SameOperandsElementType))]
    struct _ {
        /// The left operand.
        pub lhs: Operand<IntegerLike>,
        /// The right operand.
        pub rhs: Operand<IntegerLike>,
        /// A struct of the wrapped result and an `i1`.
        pub res: OpResult<CompatibleType>,
    }

    /// A signed sum, and whether it overflowed.
    SAddWithOverflow(name = "llvm.intr.sadd.with.overflow");
    /// A signed difference, and whether it overflowed.
    SSubWithOverflow(name = "llvm.intr.ssub.with.overflow");
    /// A signed product, and whether it overflowed.
    SMulWithOverflow(name = "llvm.intr.smul.with.overflow");
    /// An unsigned sum, and whether it overflowed.
    UAddWithOverflow(name = "llvm.intr.uadd.with.overflow");
    /// An unsigned difference, and whether it overflowed.
    USubWithOverflow(name = "llvm.intr.usub.with.overflow");
    /// An unsigned product, and whether it overflowed.
    UMulWithOverflow(name = "llvm.intr.umul.with.overflow");
}

/// The absolute value of a signed integer.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.abs", traits(Pure))]
pub struct Abs {
    /// The operand.
    #[ttnn_op(name = "in")]
    pub input: Operand<IntegerLike>,
    /// Whether the least integer gives poison, and not itself.
    pub is_int_min_poison: BoolAttr,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

op_family! {
    #[ttnn_op(traits(Pure, SameOperandsAndResultType))]
    struct _ {
        /// The operand.
        #[ttnn_op(name = "in")]
        pub input: Operand<IntegerLike>,
        /// Whether zero gives poison, and not the width.
        pub is_zero_poison: BoolAttr,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// How many bits are above the highest that is set.
    CountLeadingZeros(name = "llvm.intr.ctlz");
    /// How many bits are below the lowest that is set.
    CountTrailingZeros(name = "llvm.intr.cttz");
}

op_family! {
    #[ttnn_op(
        traits(Pure, SameTypeOperands),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The left operand.
        pub a: Operand<IntegerLike>,
        /// The right operand.
        pub b: Operand<IntegerLike>,
        /// The result.
        pub res: OpResult<IntegerLike>,
    }

    /// -1, 0 or 1, as one signed integer is below, equal to or above another.
    SCmp(name = "llvm.intr.scmp");
    /// -1, 0 or 1, as one unsigned integer is below, equal to or above another.
    UCmp(name = "llvm.intr.ucmp");
}
