//! Slices at positions that a tensor holds.

use ttnn_ir::builtin::{DenseElementsAttr, DenseI64ArrayAttr, RankedTensorType, UnitAttr};
use ttnn_ir::constraints::RankedTensorOf;
use ttnn_ir::prelude::*;

use super::with_shape;
use crate::indexing::{IntegerOrIndex, result_names, spelled};

/// Positions, each of which is a row along the last dimension.
pub type Coordinates = RankedTensorOf<IntegerOrIndex>;

/// For each position in `indices`, the slice of `source` that has those indices in `gather_dims`.
///
/// The result has the dimensions of `indices` but the last, and then those of a slice. In a slice `gather_dims` have
/// size 1, or are all left out.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.gather", traits(Pure))]
#[ttnn_op(format = "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict \
                    `:` functional-type(operands, results)")]
pub struct Gather {
    pub source: Operand<RankedTensorType>,
    pub indices: Operand<Coordinates>,
    pub gather_dims: DenseI64ArrayAttr,
    /// The promise that no position occurs twice.
    pub unique: Option<UnitAttr>,
    pub result: OpResult<RankedTensorType>,
}

result_names!(GatherOp => "gather", ScatterOp => "scatter");

/// Checks that `slices`, which is the op's `role`, is what gathering from `whole` gives.
fn verify_slices(
    ctx: &Context,
    whole: RankedTensorType,
    indices: &[i64],
    dimensions: &[i64],
    role: &str,
    slices: RankedTensorType,
) -> Result<(), Diagnostic> {
    let rank = whole.rank(ctx);
    let is_in_range = |dimension: &i64| (0..rank as i64).contains(dimension);
    let are_valid =
        !dimensions.is_empty() && dimensions.iter().all(is_in_range) && dimensions.is_sorted_by(|a, b| a < b);
    ensure!(are_valid, "needs some of {rank} dimensions in rising order, but has {}", spelled(dimensions));
    let Some(batch) = indices.strip_suffix(&[dimensions.len() as i64]) else {
        bail!("needs indices whose last size is {}, but they have the shape {}", dimensions.len(), spelled(indices));
    };
    let mut full = batch.to_vec();
    let mut reduced = batch.to_vec();
    for (dimension, &size) in (0..).zip(whole.shape(ctx)) {
        if dimensions.binary_search(&dimension).is_ok() {
            full.push(1);
        } else {
            full.push(size);
            reduced.push(size);
        }
    }
    let [full, reduced] = [full, reduced].map(|shape| Type::from(with_shape(ctx, whole, &shape)));
    let found = Type::from(slices);
    ensure!(
        found == full || found == reduced,
        "needs {} or {} as its {role}, but has {}",
        full.display(ctx),
        reduced.display(ctx),
        found.display(ctx)
    );
    Ok(())
}

impl Verify for GatherOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let indices = self.indices(ctx).ty(ctx).shape(ctx);
        verify_slices(ctx, self.source(ctx).ty(ctx), indices, self.gather_dims(ctx), "result", self.result(ctx).ty(ctx))
    }
}

impl Fold for GatherOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let everywhere = constants.source()?.cast::<DenseElementsAttr>(ctx)?.splat_value(ctx)?;
        Some(Folded::Constant(DenseElementsAttr::splat(ctx, self.result(ctx).ty(ctx), everywhere)?.into()))
    }
}

/// `dest` with the slices of `source` at the positions in `indices`: the inverse of `tensor.gather`.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.scatter", traits(Pure))]
#[ttnn_op(
    format = "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict \
                    `:` functional-type(operands, results)"
)]
pub struct Scatter {
    pub source: Operand<RankedTensorType>,
    pub dest: Operand<RankedTensorType>,
    pub indices: Operand<Coordinates>,
    pub scatter_dims: DenseI64ArrayAttr,
    /// The promise that no position occurs twice. It is required.
    pub unique: Option<UnitAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for ScatterOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.unique(ctx), "needs 'unique', since it does not say which of two equal positions wins");
        let indices = self.indices(ctx).ty(ctx).shape(ctx);
        verify_slices(ctx, self.dest(ctx).ty(ctx), indices, self.scatter_dims(ctx), "source", self.source(ctx).ty(ctx))
    }
}
