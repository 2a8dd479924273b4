//! Affine expressions, and the maps and sets made of them.

mod expr;
mod simplify;

pub use expr::{AffineBinary, AffineExpr, AffineOp};

/// A list of affine functions of the same dimensions and symbols: `(d0, d1)[s0] -> (d0 + s0, d1)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dims: u32,
    symbols: u32,
    results: Box<[AffineExpr]>,
}

impl AffineMap {
    /// The map from `dims` dimensions and `symbols` symbols to `results`.
    pub fn new(dims: u32, symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims, symbols, results: results.into_iter().collect() }
    }

    /// The map that returns its `dims` dimensions unchanged.
    pub fn identity(dims: u32) -> Self {
        Self::new(dims, 0, (0..dims).map(AffineExpr::Dim))
    }

    /// How many dimensions it takes.
    pub fn num_dims(&self) -> u32 {
        self.dims
    }

    /// How many symbols it takes.
    pub fn num_symbols(&self) -> u32 {
        self.symbols
    }

    /// One expression for each result.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether this is `() -> ()`, which is also the default.
    pub fn is_empty(&self) -> bool {
        self.dims == 0 && self.symbols == 0 && self.results.is_empty()
    }

    /// Whether the results are the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dims).map(AffineExpr::Dim))
    }

    /// The results at one point. `None` where [`AffineExpr::evaluate`] fails for any of them.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<Vec<i64>> {
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}

/// One condition of an [`IntegerSet`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineConstraint {
    /// `expr == 0`
    Zero(AffineExpr),
    /// `expr >= 0`
    NonNegative(AffineExpr),
}

/// The points that meet a list of affine conditions: `(d0)[s0] : (d0 >= 0, s0 - d0 - 1 >= 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    dims: u32,
    symbols: u32,
    constraints: Box<[AffineConstraint]>,
}

impl IntegerSet {
    /// The set of the points that meet all `constraints`. With none, MLIR stores the one condition `0 == 0`.
    pub fn new(dims: u32, symbols: u32, constraints: impl IntoIterator<Item = AffineConstraint>) -> Self {
        let mut constraints: Vec<_> = constraints.into_iter().collect();
        if constraints.is_empty() {
            constraints.push(AffineConstraint::Zero(AffineExpr::Constant(0)));
        }
        Self { dims, symbols, constraints: constraints.into() }
    }

    /// How many dimensions a point has.
    pub fn num_dims(&self) -> u32 {
        self.dims
    }

    /// How many symbols the conditions take.
    pub fn num_symbols(&self) -> u32 {
        self.symbols
    }

    /// The conditions, of which there is at least one.
    pub fn constraints(&self) -> &[AffineConstraint] {
        &self.constraints
    }
}
