//! Comparisons and choices.

use ttnn_ir::constraints::bool_of_same_shape;
use ttnn_ir::prelude::*;
use ttnn_ir::text::OpParser;
use ttnn_ir::text::OpPrinter;
use ttnn_ir::{Flags, Parameter};

use crate::llvm::{
    BoolLike, Comparable, CompatibleType, FCmpPredicate, FCmpPredicateAttr, FastmathAttr, FloatLike, ICmpPredicate,
    ICmpPredicateAttr,
};

/// Compares two integers or pointers.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.icmp", traits(Pure, SameTypeOperands, TypesMatchWith(lhs, res, bool_of_same_shape)))]
#[ttnn_op(format = "custom<IntegerPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct ICmp {
    /// The comparison.
    pub predicate: ICmpPredicateAttr,
    /// The left operand.
    pub lhs: Operand<Comparable>,
    /// The right operand.
    pub rhs: Operand<Comparable>,
    /// Whether it holds.
    pub res: OpResult<BoolLike>,
}

/// Compares two floats.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fcmp", traits(Pure, SameTypeOperands, TypesMatchWith(lhs, res, bool_of_same_shape)))]
#[ttnn_op(format = "custom<FloatPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct FCmp {
    /// The comparison.
    pub predicate: FCmpPredicateAttr,
    /// The left operand.
    pub lhs: Operand<FloatLike>,
    /// The right operand.
    pub rhs: Operand<FloatLike>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// Whether it holds.
    pub res: OpResult<BoolLike>,
}

fn parse_integer_predicate(parser: &mut OpParser<'_>) -> Result<ICmpPredicateAttr, Diagnostic> {
    let predicate = ICmpPredicate::parse(parser)?;
    Ok(ICmpPredicateAttr::get(parser.ctx(), predicate))
}

fn print_integer_predicate(printer: &mut OpPrinter<'_>, predicate: ICmpPredicateAttr) {
    let predicate = predicate.value(printer.ctx());
    write!(printer, "\"{predicate}\"");
}

fn parse_float_predicate(parser: &mut OpParser<'_>) -> Result<FCmpPredicateAttr, Diagnostic> {
    let predicate = FCmpPredicate::parse(parser)?;
    Ok(FCmpPredicateAttr::get(parser.ctx(), predicate))
}

fn print_float_predicate(printer: &mut OpPrinter<'_>, predicate: FCmpPredicateAttr) {
    let predicate = predicate.value(printer.ctx());
    write!(printer, "\"{predicate}\"");
}

/// One of two values, by a condition. A vector of conditions chooses for each lane.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.select", traits(Pure, AllTypesMatch(true_value, false_value, res)))]
#[ttnn_op(format = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($res)")]
pub struct Select {
    /// Which to take.
    pub condition: Operand<BoolLike>,
    /// The result where it is true.
    #[ttnn_op(name = "trueValue")]
    pub true_value: Operand<CompatibleType>,
    /// The result where it is false.
    #[ttnn_op(name = "falseValue")]
    pub false_value: Operand<CompatibleType>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// The value itself, or one fixed value if it is undefined or poison.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.freeze", traits(Pure, SameOperandsAndResultType), format = "$val attr-dict `:` type($val)")]
pub struct Freeze {
    /// The value.
    pub val: Operand<CompatibleType>,
    /// The result.
    pub res: OpResult<CompatibleType>,
}
