//! The local rewrites that MLIR applies whenever it builds an expression. Their order shows in printed text.

use super::AffineExpr::{self, Constant, Dim, Symbol};
use super::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineExpr {
    /// `lhs op rhs`, simplified.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        if let Some(simpler) = simplify(op, &lhs, &rhs) {
            return simpler;
        }
        let swap = match (&lhs, &rhs) {
            (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => matches!(op, Add | Mul) && a > b,
            _ => false,
        };
        if swap { Self::unsimplified(op, rhs, lhs) } else { Self::unsimplified(op, lhs, rhs) }
    }
}

fn simplify(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Constant(a), Constant(b)) = (lhs, rhs) {
        return op.evaluate(*a, *b).map(Constant);
    }
    // Dimensions go first and constants last.
    if matches!(op, Add | Mul) && (matches!(lhs, Constant(_)) || !lhs.has_dims() && rhs.has_dims()) {
        return Some(AffineExpr::binary(op, rhs.clone(), lhs.clone()));
    }
    match op {
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        FloorDiv | CeilDiv => quotient(op, lhs, rhs.as_constant().filter(|&by| by != 0)?),
        Mod => remainder(lhs, rhs.as_constant().filter(|&by| by > 0)?),
    }
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let offset = lhs.with_constant(Add);
    match (offset, rhs) {
        (_, Constant(0)) => return Some(lhs.clone()),
        (Some((base, a)), Constant(b)) => return Some(base.clone() + a.wrapping_add(*b)),
        _ => {}
    }
    let (left_term, a) = lhs.with_constant(Mul).unwrap_or((lhs, 1));
    let (right_term, b) = rhs.with_constant(Mul).unwrap_or((rhs, 1));
    if left_term == right_term {
        return Some(left_term.clone() * a.wrapping_add(b));
    }
    if let Some((base, constant)) = offset {
        return Some(base.clone() + rhs.clone() + constant);
    }
    spelled_out_remainder(lhs, rhs)
}

/// Finds `e mod q` in `e - (e floordiv q) * q`.
fn spelled_out_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    // MLIR takes any operator for this product, and so finds a remainder in `e + ((e floordiv q) * q - 1)` too.
    if let Some((negated, -1)) = rhs.with_constant(Mul)
        && let Some((quotient, factor)) = negated.sides(Mul)
    {
        return (quotient.sides(FloorDiv)? == (lhs, factor)).then(|| lhs.clone() % factor.clone());
    }
    let (quotient, factor) = rhs.sides(Mul)?;
    let (dividend, divisor) = quotient.sides(FloorDiv)?;
    if dividend == lhs && divisor.as_constant().is_some_and(|by| by > 0 && *factor == Constant(-by)) {
        return Some(lhs.clone() % divisor.clone());
    }
    let (rest, last) = lhs.sides(Add)?;
    Some(rest.clone() + simplify(Add, last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Mul), rhs) {
        _ if rhs.has_dims() => None,
        (_, Constant(0)) => Some(Constant(0)),
        (_, Constant(1)) => Some(lhs.clone()),
        (Some((term, a)), Constant(b)) => Some(term.clone() * a.wrapping_mul(*b)),
        (Some((term, constant)), _) => Some(term.clone() * rhs.clone() * constant),
        (None, _) => None,
    }
}

fn quotient(op: AffineOp, lhs: &AffineExpr, by: i64) -> Option<AffineExpr> {
    if by == 1 {
        return Some(lhs.clone());
    }
    if let Some((term, factor)) = lhs.with_constant(Mul) {
        return (factor.checked_rem(by)? == 0).then(|| term.clone() * (factor / by));
    }
    if op != FloorDiv {
        return None;
    }
    let (a, b) = lhs.sides(Add)?;
    (a.is_multiple_of(by) || b.is_multiple_of(by)).then(|| a.clone().floor_div(by) + b.clone().floor_div(by))
}

fn remainder(lhs: &AffineExpr, by: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(by) {
        return Some(Constant(0));
    }
    let rest = match (lhs.sides(Add), lhs.with_constant(Mod)) {
        (Some((a, b)), _) if a.is_multiple_of(by) => b,
        (Some((a, b)), _) if b.is_multiple_of(by) => a,
        (_, Some((inner, modulus))) if modulus > 0 && modulus % by == 0 => inner,
        _ => return None,
    };
    Some(rest.clone() % by)
}
