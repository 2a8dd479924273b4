//! MLIR's builtin dialect.

mod affine;
pub(crate) mod storage;

pub use affine::{AffineBinary, AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};
