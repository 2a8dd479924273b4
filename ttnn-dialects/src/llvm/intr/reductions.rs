//! Reductions of the lanes of a vector.

use ttnn_ir::Flags;
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::llvm::{AnyFloat, CompatibleType, FastmathAttr, FloatVector, IntegerVector};

op_family! {
    #[ttnn_op(traits(Pure, SameOperandsAndResultElementType))]
    struct _ {
        /// The vector.
        pub input: Operand<IntegerVector>,
        /// The result.
        pub res: OpResult<CompatibleType>,
    }

    /// The sum of the lanes.
    ReduceAdd(name = "llvm.intr.vector.reduce.add");
    /// The product of the lanes.
    ReduceMul(name = "llvm.intr.vector.reduce.mul");
    /// The bits that are set in all lanes.
    ReduceAnd(name = "llvm.intr.vector.reduce.and");
    /// The bits that are set in any lane.
    ReduceOr(name = "llvm.intr.vector.reduce.or");
    /// The bits that are set in an odd number of lanes.
    ReduceXor(name = "llvm.intr.vector.reduce.xor");
    /// The greatest lane, as signed.
    ReduceSMax(name = "llvm.intr.vector.reduce.smax");
    /// The least lane, as signed.
    ReduceSMin(name = "llvm.intr.vector.reduce.smin");
    /// The greatest lane, as unsigned.
    ReduceUMax(name = "llvm.intr.vector.reduce.umax");
    /// The least lane, as unsigned.
    ReduceUMin(name = "llvm.intr.vector.reduce.umin");
}

op_family! {
    #[ttnn_op(
        traits(Pure, SameOperandsAndResultElementType),
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"
    )]
    struct _ {
        /// The vector.
        pub input: Operand<FloatVector>,
        /// The liberties that an optimizer may take.
        #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
        pub fastmath_flags: FastmathAttr,
        /// The result.
        pub res: OpResult<CompatibleType>,
    }

    /// The greatest lane that is not NaN.
    ReduceFMax(name = "llvm.intr.vector.reduce.fmax");
    /// The least lane that is not NaN.
    ReduceFMin(name = "llvm.intr.vector.reduce.fmin");
    /// The greatest lane, or NaN if any is.
    ReduceFMaximum(name = "llvm.intr.vector.reduce.fmaximum");
    /// The least lane, or NaN if any is.
    ReduceFMinimum(name = "llvm.intr.vector.reduce.fminimum");
}

/// The sum of a float and the lanes, in their order.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.vector.reduce.fadd", traits(Pure, SameOperandsAndResultElementType))]
pub struct ReduceFAdd {
    /// The float to start from.
    pub start_value: Operand<AnyFloat>,
    /// The vector.
    pub input: Operand<FloatVector>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// The product of a float and the lanes, in their order.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.vector.reduce.fmul", traits(Pure, SameOperandsAndResultElementType))]
pub struct ReduceFMul {
    /// The float to start from.
    pub start_value: Operand<AnyFloat>,
    /// The vector.
    pub input: Operand<FloatVector>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<CompatibleType>,
}
