//! Arithmetic on floats.

use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::{FastMath, FastMathAttr, FloatLike};
use crate::scalar::{fold_floats, fold_with, uniform};

/// Flips the sign.
#[derive(OpDef)]
#[ttnn_op(name = "arith.negf", traits(Pure, Elementwise, SameOperandsAndResultType, Involution))]
#[ttnn_op(format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")]
pub struct NegF {
    pub operand: Operand<FloatLike>,
    #[ttnn_op(default = FastMath::None.into())]
    pub fastmath: FastMathAttr,
    pub result: OpResult<FloatLike>,
}

fold_with!(fold_floats: NegFOp => |[x]| -x,);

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

    /// Adds.
    AddF(name = "arith.addf", traits(Commutative));
    /// Subtracts.
    SubF(name = "arith.subf");
    /// Multiplies.
    MulF(name = "arith.mulf", traits(Commutative));
    /// Divides.
    DivF(name = "arith.divf");
    /// What a division toward zero leaves over. It has the sign of `lhs`.
    RemF(name = "arith.remf");
    /// The greater, or NaN if either is. Of two zeros, the positive one is greater.
    MaximumF(name = "arith.maximumf", traits(Commutative));
    /// The lesser, or NaN if either is. Of two zeros, the negative one is lesser.
    MinimumF(name = "arith.minimumf", traits(Commutative));
    /// The greater, or the one that is not NaN.
    MaxNumF(name = "arith.maxnumf", traits(Commutative));
    /// The lesser, or the one that is not NaN.
    MinNumF(name = "arith.minnumf", traits(Commutative));
}

/// What a binary op computes.
struct FloatOp {
    compute: fn(f64, f64) -> f64,
    /// The right operand that leaves every left one as it is, zeros of either sign and NaNs included.
    identity: Option<f64>,
    is_idempotent: bool,
}

const fn arithmetic(compute: fn(f64, f64) -> f64, identity: Option<f64>) -> FloatOp {
    FloatOp { compute, identity, is_idempotent: false }
}

const fn choice(compute: fn(f64, f64) -> f64, identity: Option<f64>) -> FloatOp {
    FloatOp { compute, identity, is_idempotent: true }
}

fn maximum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::max_by(a, b, f64::total_cmp) }
}

fold_with! {
    fold_binary:
    AddFOp => arithmetic(|a, b| a + b, Some(-0.0)),
    SubFOp => arithmetic(|a, b| a - b, Some(0.0)),
    MulFOp => arithmetic(|a, b| a * b, Some(1.0)),
    DivFOp => arithmetic(|a, b| a / b, Some(1.0)),
    RemFOp => arithmetic(|a, b| a % b, None),
    MaximumFOp => choice(maximum, Some(f64::NEG_INFINITY)),
    MinimumFOp => choice(|a, b| -maximum(-a, -b), Some(f64::INFINITY)),
    MaxNumFOp => choice(f64::max, None),
    MinNumFOp => choice(f64::min, None),
}

fn fold_binary(ctx: &Context, op: Operation, kind: FloatOp) -> Option<Folded> {
    let &[lhs, rhs] = op.operands(ctx) else { return None };
    let is_identity = match (uniform::<f64>(ctx, rhs), kind.identity) {
        (Some(number), Some(identity)) => number.to_bits() == identity.to_bits(),
        _ => false,
    };
    if is_identity || (lhs == rhs && kind.is_idempotent) {
        return Some(Folded::Value(lhs));
    }
    fold_floats(ctx, op, |[a, b]| (kind.compute)(a, b))
}
