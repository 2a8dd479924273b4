//! Matmuls with batches, broadcasting and transposes.

use std::sync::Arc;

use super::binary::{Binary, binary};
use super::gemm::{Epilogue, Matrix, Packed, Product, Right, Values, multiply, multiply_on};
use super::lanes::{Arithmetic, Lane, compute};
use super::matrix_unit::MatrixUnit;
use super::movement::transpose;
use super::numbers::Number;
use super::rows::broadcast_index;
use super::strided::broadcast_shape;
use super::unary::{Unary, unary};
use crate::Result;
use crate::error::{bail, ensure};
use crate::simd::zip_in_place;
use crate::tensor::{DType, Dims, Shape, Tensor, element_count};

/// A matrix with fewer elements is read as fast where it lies as when packed.
const WORTH_PACKING: usize = 1 << 12;

/// `activation(a * b + bias)`, with the rules of NumPy for vectors and batch dimensions.
///
/// Integers are multiplied exactly, and wrap around in an integer result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Matmul<'a> {
    /// Whether the last two dimensions of `a` are swapped first.
    pub transpose_a: bool,
    /// Whether the last two dimensions of `b` are swapped first.
    pub transpose_b: bool,
    /// Broadcast against the product.
    pub bias: Option<&'a Tensor>,
    /// Applied last.
    pub activation: Option<Unary>,
    /// Multiplies floats of up to 32 bits as a card does, instead of in f32.
    pub unit: Option<MatrixUnit>,
}

/// A tensor as a batch of matrices.
struct Operand<'a> {
    tensor: &'a Tensor,
    batch: &'a [usize],
    rows: usize,
    columns: usize,
    transposed: bool,
}

impl<'a> Operand<'a> {
    /// A vector is one row, or one column if it `stands`.
    fn new(tensor: &'a Tensor, transposed: bool, stands: bool) -> Result<Self> {
        let (batch, rows, columns, transposed) = match tensor.shape() {
            [] => bail!("a scalar cannot be an operand of a matmul"),
            &[length] => (&[][..], 1, length, stands),
            [batch @ .., rows, columns] => (batch, *rows, *columns, transposed),
        };
        let (rows, columns) = if transposed { (columns, rows) } else { (rows, columns) };
        Ok(Self { tensor, batch, rows, columns, transposed })
    }

    fn is_single(&self) -> bool {
        self.batch.iter().all(|&extent| extent == 1)
    }

    fn matrix(&self, index: usize) -> Matrix<'a> {
        let stride = if self.transposed { self.rows } else { self.columns };
        Matrix::new(Values::of(self.tensor), index * self.rows * self.columns, stride).transposed_if(self.transposed)
    }

    /// The matrix that entry `index` of the broadcast `batch` reads.
    fn broadcast_matrix(&self, index: usize, batch: &[usize]) -> Matrix<'a> {
        self.matrix(broadcast_index(index, self.batch, batch))
    }

    /// A lone matrix is taken for a weight: it is packed at its first use, and stays so as long as its buffer.
    fn packed(&self) -> Result<Option<Arc<Packed>>> {
        if !self.is_single() || self.rows * self.columns < WORTH_PACKING || self.columns < 16 {
            return Ok(None);
        }
        let dtype = self.tensor.dtype();
        let key = [self.rows, self.columns, usize::from(self.transposed), dtype as usize];
        let pack = || {
            if !self.transposed
                && let Some(blocks) = self.tensor.blocks()
                && let Some(packed) = Packed::of_blocks(blocks, self.rows)?
            {
                return Ok(packed);
            }
            Packed::new(dtype, [1, self.rows, self.columns], |_| self.matrix(0))
        };
        self.tensor.derived(&key, pack).map(Some)
    }

    /// Its matrices row by row, as `dtype`.
    fn to_rows(&self, dtype: DType) -> Result<Tensor> {
        let tensor = self.tensor.cast(dtype)?;
        match tensor.rank() {
            rank @ 2.. if self.transposed => transpose(&tensor, rank - 2, rank - 1),
            _ => Ok(tensor),
        }
    }
}

/// The product in 64 bits, for integers and f64. It is a tensor of `shape` and of the type of `arithmetic`.
///
/// `operands(index)` says which two matrices give matrix `index` of the result, unless that is zero.
fn multiply_wide(
    arithmetic: Arithmetic,
    left: &Operand<'_>,
    right: &Operand<'_>,
    shape: &[usize],
    operands: &(dyn Fn(usize) -> Option<[usize; 2]> + Sync),
) -> Result<Tensor> {
    let multiply = if arithmetic == Arithmetic::F64 { multiply_in::<f64> } else { multiply_in::<i64> };
    multiply(arithmetic.dtype(), left, right, shape, operands)
}

fn multiply_in<L: Lane + Number>(
    dtype: DType,
    left: &Operand<'_>,
    right: &Operand<'_>,
    shape: &[usize],
    operands: &(dyn Fn(usize) -> Option<[usize; 2]> + Sync),
) -> Result<Tensor> {
    let Operand { rows, columns: depth, .. } = *left;
    let columns = right.columns;
    let a = left.to_rows(dtype)?;
    let b = right.to_rows(dtype)?;
    compute(dtype, shape, columns, depth, &|start, sums: &mut [L]| {
        sums.fill(L::ZERO);
        let row = start / columns;
        let Some([left, right]) = operands(row / rows) else { return };
        let factors = &a.words::<L>()[(left * rows + row % rows) * depth..][..depth];
        let right_rows = b.words::<L>()[right * depth * columns..].chunks_exact(columns);
        for (&factor, right_row) in factors.iter().zip(right_rows) {
            zip_in_place(sums, right_row, |sum, value| sum.sum(factor.product(value)));
        }
    })
}

impl Matmul<'_> {
    /// Multiplies, and rounds to `dtype`.
    pub fn run(self, a: &Tensor, b: &Tensor, dtype: DType) -> Result<Tensor> {
        let left = Operand::new(a, self.transpose_a, false)?;
        let right = Operand::new(b, self.transpose_b, true)?;
        let depth = left.columns;
        let columns = right.columns;
        ensure!(depth == right.rows, "cannot multiply {}x{depth} by {}x{columns}", left.rows, right.rows);
        let batch = broadcast_shape(&[left.batch, right.batch])?;
        let mut shape = batch.clone();
        if a.rank() > 1 {
            shape.push(left.rows);
        }
        if b.rank() > 1 {
            shape.push(columns);
        }

        let arithmetic = Arithmetic::of_products(&[a, b], dtype);
        if arithmetic != Arithmetic::F32 {
            let operands = |index| Some([left.batch, right.batch].map(|own| broadcast_index(index, own, &batch)));
            return self.finish(multiply_wide(arithmetic, &left, &right, &shape, &operands)?, dtype);
        }

        let per_column = |bias: &Tensor| {
            b.rank() > 1 && bias.rank() <= shape.len() && bias.len() == columns && bias.shape().last() == Some(&columns)
        };
        if self.bias.is_some_and(|bias| !per_column(bias)) {
            return self.finish(Self { bias: None, activation: None, ..self }.run(a, b, DType::F32)?, dtype);
        }
        let bias = self.bias.map(Tensor::to_f32_vec).transpose()?;
        let epilogue = Epilogue { bias: bias.as_deref(), activation: self.activation };

        // Against one matrix, a batch of left matrices is just more rows.
        let count = element_count(&batch)?;
        let stacked = right.is_single() && !left.transposed;
        let (batches, rows) = if stacked { (1, count * left.rows) } else { (count, left.rows) };
        let packed = right.packed()?;
        Product { batches, rows, depth, columns, groups: 1, epilogue }.compute(dtype, &shape, &|block, sums| {
            let right = match &packed {
                Some(packed) => Right::Packed(packed, 0),
                None => Right::Matrix(right.broadcast_matrix(block.batch, &batch)),
            };
            let left = left.broadcast_matrix(block.batch, &batch);
            multiply_on(self.unit, &left, right, [block.rows.clone(), 0..depth, block.columns.clone()], sums);
        })
    }

    /// Adds the bias to a `product` that has not been rounded, and applies the activation.
    pub(super) fn finish(self, mut product: Tensor, dtype: DType) -> Result<Tensor> {
        if let Some(bias) = self.bias {
            product = binary(Binary::Add, &product, bias, product.dtype())?;
        }
        match self.activation {
            Some(activation) => unary(activation, &product, dtype),
            None => product.cast_on_device(dtype),
        }
    }
}

/// Multiplies by the experts' matrices in `b`, which is `[1, experts, K, N]`, where `sparsity` is not 0.
///
/// If `a_is_sparse`, `a` has one matrix for each expert. Otherwise each of its matrices meets every expert.
pub fn sparse_matmul(a: &Tensor, b: &Tensor, sparsity: &Tensor, a_is_sparse: bool, dtype: DType) -> Result<Tensor> {
    let (&[outer, inner, rows, depth], &[1, experts, b_depth, columns]) = (a.shape(), b.shape()) else {
        bail!("expected operands of AxBxMxK and 1xExKxN, found {} and {}", Dims(a.shape()), Dims(b.shape()));
    };
    ensure!(depth == b_depth, "cannot multiply {rows}x{depth} by {b_depth}x{columns}");
    ensure!(!a_is_sparse || inner == experts, "'a' has matrices for {inner} experts, but 'b' for {experts}");
    let mut shape = Shape::from_slice(&[outer, inner]);
    if !a_is_sparse {
        shape.extend([1, experts]);
    }
    let batches = element_count(&shape)?;
    ensure!(sparsity.len() == batches, "'sparsity' has {} entries for {batches} products", sparsity.len());
    shape.extend([rows, columns]);

    let left = Operand::new(a, false, false)?;
    let right = Operand::new(b, false, true)?;
    let used = sparsity.cast(DType::Bool)?;
    let operands = |index: usize| {
        let left = if a_is_sparse { index } else { index / experts };
        (used.bytes()[index] != 0).then_some([left, index % experts])
    };
    let arithmetic = Arithmetic::of_products(&[a, b], dtype);
    if arithmetic != Arithmetic::F32 {
        return multiply_wide(arithmetic, &left, &right, &shape, &operands)?.cast_on_device(dtype);
    }
    let product = Product { batches, rows, depth, columns, groups: 1, epilogue: Epilogue::default() };
    product.compute(dtype, &shape, &|block, sums| {
        let Some([left_index, right_index]) = operands(block.batch) else { return sums.fill(0.0) };
        let right = Right::Matrix(right.matrix(right_index));
        multiply(&left.matrix(left_index), right, [block.rows.clone(), 0..depth, block.columns.clone()], sums);
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::samples::tensor;

    #[test]
    fn vectors_lose_their_dimension() {
        let vector = tensor(&[2], &[1., 2.]);
        let matrix = tensor(&[2, 2], &[1., 2., 3., 4.]);
        let product = |a, b| Matmul::default().run(a, b, DType::F32).unwrap();
        assert_eq!(product(&vector, &matrix), tensor(&[2], &[7., 10.]));
        assert_eq!(product(&matrix, &vector), tensor(&[2], &[5., 11.]));
        assert_eq!(product(&vector, &vector), tensor(&[], &[5.]));
    }

    #[test]
    fn batches_broadcast_both_ways_and_the_bias_comes_before_the_activation() {
        let a = tensor(&[2, 1, 1, 1], &[1., -2.]);
        let b = tensor(&[3, 1, 1], &[1., 10., 100.]);
        let bias = tensor(&[2, 1, 1, 1], &[-5., 30.]);
        let matmul = Matmul { bias: Some(&bias), activation: Some(Unary::Relu), ..Matmul::default() };
        assert_eq!(matmul.run(&a, &b, DType::F32).unwrap(), tensor(&[2, 3, 1, 1], &[0., 5., 95., 28., 10., 0.]));
    }

    #[test]
    fn a_weight_that_is_written_is_packed_again() {
        let a = tensor(&[1, 64], &[1.; 64]);
        let mut b = tensor(&[64, 64], &[1.; 4096]);
        assert_eq!(Matmul::default().run(&a, &b, DType::F32).unwrap(), tensor(&[1, 64], &[64.; 64]));
        b.as_mut_slice().unwrap().fill(2f32);
        assert_eq!(Matmul::default().run(&a, &b, DType::F32).unwrap(), tensor(&[1, 64], &[128.; 64]));
    }

    #[test]
    fn an_empty_sum_is_zero() {
        let product = Matmul::default().run(&tensor(&[1, 0], &[]), &tensor(&[0, 2], &[]), DType::F32);
        assert_eq!(product.unwrap(), tensor(&[1, 2], &[0., 0.]));
    }
}
