//! The expression tree and its operators.

use std::ops::{Add, Mul, Neg, Rem, Sub};
use std::sync::Arc;

/// An integer function of dimensions and symbols, such as `d0 * 32 + d1 mod s0`.
///
/// The operators simplify as MLIR's do, so that the same formula prints the same in both:
///
/// ```
/// use ttnn_ir::builtin::AffineExpr::Dim;
///
/// assert_eq!((Dim(0) * 64 + 32).floor_div(32), Dim(0) * 2 + 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// `d0`, `d1`, ...
    Dim(u32),
    /// `s0`, `s1`, ...
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// An operator and its two sides.
    Binary(AffineBinary),
}

/// The operator of an [`AffineBinary`]. `a - b` is stored as `a + b * -1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`, which is never negative.
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOp {
    /// `None` on overflow, on a division by zero, and for a modulus below one.
    pub(super) fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        let inexact = || lhs % rhs != 0;
        let negative = (lhs < 0) != (rhs < 0);
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(negative && inexact())),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(!negative && inexact())),
        }
    }
}

/// An operator applied to two expressions, which the operators of [`AffineExpr`] make.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineBinary(Arc<Node>);

/// The last three fields are facts about the whole subtree, kept so that simplifying never walks it.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Node {
    op: AffineOp,
    lhs: AffineExpr,
    rhs: AffineExpr,
    depth: usize,
    has_dims: bool,
    divisor: i64,
}

impl AffineBinary {
    /// The operator.
    pub fn op(&self) -> AffineOp {
        self.0.op
    }

    /// The left side.
    pub fn lhs(&self) -> &AffineExpr {
        &self.0.lhs
    }

    /// The right side.
    pub fn rhs(&self) -> &AffineExpr {
        &self.0.rhs
    }
}

impl AffineExpr {
    /// The quotient, rounded down.
    pub fn floor_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(AffineOp::FloorDiv, self, divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(AffineOp::CeilDiv, self, divisor.into())
    }

    /// The number, if the expression is one.
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    /// The value at one point. `None` if a dimension or symbol is missing, on overflow, and on a division by zero.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Self::Dim(position) => dims.get(*position as usize).copied(),
            Self::Symbol(position) => symbols.get(*position as usize).copied(),
            Self::Constant(value) => Some(*value),
            Self::Binary(node) => {
                node.op().evaluate(node.lhs().evaluate(dims, symbols)?, node.rhs().evaluate(dims, symbols)?)
            }
        }
    }

    pub(crate) fn has_dims(&self) -> bool {
        match self {
            Self::Dim(_) => true,
            Self::Symbol(_) | Self::Constant(_) => false,
            Self::Binary(node) => node.0.has_dims,
        }
    }

    pub(crate) fn depth(&self) -> usize {
        if let Self::Binary(node) = self { node.0.depth } else { 0 }
    }

    /// The two sides, if the outermost operator is `op`.
    pub(crate) fn sides(&self, op: AffineOp) -> Option<(&Self, &Self)> {
        match self {
            Self::Binary(node) if node.op() == op => Some((node.lhs(), node.rhs())),
            _ => None,
        }
    }

    /// `(e, c)` if this is `e op c` for a constant `c`.
    pub(crate) fn with_constant(&self, op: AffineOp) -> Option<(&Self, i64)> {
        let (lhs, rhs) = self.sides(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// Whether every value of the expression is known to be a multiple of `factor`.
    pub(super) fn is_multiple_of(&self, factor: i64) -> bool {
        self.divisor().checked_rem(factor) == Some(0)
    }

    /// The largest number known to divide every value.
    fn divisor(&self) -> i64 {
        match self {
            Self::Dim(_) | Self::Symbol(_) => 1,
            Self::Constant(value) => value.wrapping_abs(),
            Self::Binary(node) => node.0.divisor,
        }
    }

    pub(super) fn unsimplified(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        let divisor = match (op, rhs.as_constant()) {
            (AffineOp::Add | AffineOp::Mod, _) => gcd(lhs.divisor(), rhs.divisor()),
            (AffineOp::Mul, _) => lhs.divisor().checked_mul(rhs.divisor()).unwrap_or(1),
            (_, Some(by)) if lhs.is_multiple_of(by) => (lhs.divisor() / by).wrapping_abs(),
            _ => 1,
        };
        let depth = lhs.depth().max(rhs.depth()) + 1;
        let has_dims = lhs.has_dims() || rhs.has_dims();
        Self::Binary(AffineBinary(Arc::new(Node { op, lhs, rhs, depth, has_dims, divisor })))
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.wrapping_abs() } else { gcd(b, a.wrapping_rem(b)) }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

impl<T: Into<Self>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        Self::binary(AffineOp::Add, self, rhs.into())
    }
}

impl<T: Into<Self>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        Self::binary(AffineOp::Add, self, rhs.into().neg())
    }
}

impl<T: Into<Self>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        Self::binary(AffineOp::Mul, self, rhs.into())
    }
}

impl<T: Into<Self>> Rem<T> for AffineExpr {
    type Output = Self;

    fn rem(self, rhs: T) -> Self {
        Self::binary(AffineOp::Mod, self, rhs.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}
