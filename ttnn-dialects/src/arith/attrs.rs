//! The flags and enums of arithmetic ops.

use ttnn_ir::prelude::*;

/// The liberties that may be taken with a floating-point op.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "arith.fastmath", flags, separator = ",", format = "`<` $value `>`")]
pub enum FastMath {
    /// None: the op follows IEEE 754.
    None = 0,
    /// Ops may be regrouped.
    Reassoc = 1,
    /// No operand or result is a NaN.
    Nnan = 2,
    /// No operand or result is infinite.
    Ninf = 4,
    /// The sign of a zero does not matter.
    Nsz = 8,
    /// A division may multiply by the reciprocal.
    Arcp = 16,
    /// Ops may be fused, with one rounding.
    Contract = 32,
    /// Functions may be approximated.
    Afn = 64,
    /// All of these.
    Fast = 127,
}

/// A promise that an integer op does not wrap around. If it does, its result is poison.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "arith.overflow", flags, separator = ", ", format = "`<` $value `>`")]
pub enum Overflow {
    /// No promise.
    None = 0,
    /// Not as signed integers.
    Nsw = 1,
    /// Not as unsigned integers.
    Nuw = 2,
}

/// Which neighbour stands for a number that a float type lacks.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32)]
pub enum RoundingMode {
    ToNearestEven,
    Downward,
    Upward,
    TowardZero,
    ToNearestAway,
}

/// How an atomic update or a reduction combines two values.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum AtomicRmwKind {
    Addf,
    Addi,
    Andi,
    Assign,
    Maximumf,
    Maxnumf,
    Maxs,
    Maxu,
    Minimumf,
    Minnumf,
    Mins,
    Minu,
    Mulf,
    Muli,
    Ori,
    Xori,
}

/// How two integers are compared: `S` reads them as signed, and `U` as unsigned.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum CmpIPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// How two floats are compared. With a NaN, an `O` comparison is false and a `U` one is true.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
pub enum CmpFPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    True,
}
