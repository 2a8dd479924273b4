//! Matrix products.

use crate::check::{Number, verifier};
use crate::ttcore::Tile;
use crate::ttnn::*;

verifier!(MatmulOp, |a, b, transpose_a, transpose_b, result| {
    result.has_shape(&shapes::matmul(a, b, transpose_a, transpose_b)?)
});

verifier!(LinearOp, |a, b, bias, transpose_a, transpose_b, result| {
    let product = shapes::matmul(a, b, transpose_a, transpose_b)?;
    let biased = shapes::biased(&product, bias)?;
    // The device adds a bias of one row of tiles inside the product, whose shape it then keeps.
    let may_be_fused = bias.is_some_and(|bias| matches!(bias.shape, [.., 1..=Tile::SIDE, _]));
    if may_be_fused && result.shape == &product[..] { Ok(()) } else { result.has_shape(&biased) }
});

verifier!(SparseMatmulOp, |a, b, sparsity, is_input_a_sparse, is_input_b_sparse, nnz, result| {
    nnz.map_or(Ok(()), Number::positive)?;
    let shape = shapes::sparse_matmul(a, b, is_input_a_sparse, is_input_b_sparse)?;
    let [_, _, _, experts] = sparsity.dims()?;
    experts.equals(b.dim(1))?;
    result.has_shape(&shape)
});
