//! Rotary position embeddings: `input * cos + turned(input) * sin`.

use super::matmul::Matmul;
use super::rows::{broadcast_index, broadcasts, extents, whole_rows};
use crate::Result;
use crate::error::ensure;
use crate::parallel::with_scratch;
use crate::simd::vectorized;
use crate::tensor::{DType, Dims, Tensor};

const TILE: usize = 32;

/// Tables of angles, `[1 or batch, 1 or heads, positions, width]`.
#[derive(Clone, Copy, Debug)]
pub struct Rotary<'a> {
    /// The cosines.
    pub cos: &'a Tensor,
    /// The sines.
    pub sin: &'a Tensor,
    /// The one position of all rows. Otherwise row `i` has position `i`.
    pub position: Option<usize>,
}

impl Rotary<'_> {
    /// Pairs each column of the first half with the same one of the second. Zeros pad the result to `rows` rows.
    pub fn by_halves(self, input: &Tensor, rows: usize, dtype: DType) -> Result<Tensor> {
        let [.., own_rows, width] = extents::<4>("input", input)?;
        ensure!(width.is_multiple_of(2), "rows of {width} have no halves");
        let padded = own_rows.next_multiple_of(TILE);
        ensure!(
            rows == padded || rows == own_rows,
            "the result has {rows} rows, but {own_rows} are padded to {padded}"
        );
        self.run(input, rows, dtype, |_, row, turned| {
            let (low, high) = row.split_at(width / 2);
            let (first, second) = turned.split_at_mut(width / 2);
            for (turned, &high) in first.iter_mut().zip(high) {
                *turned = -high;
            }
            second.copy_from_slice(low);
        })
    }

    /// Turns each tile's width of a row by a 32x32 `matrix`.
    pub fn by_matrix(self, input: &Tensor, matrix: &Tensor, dtype: DType) -> Result<Tensor> {
        let [.., rows, width] = extents::<4>("input", input)?;
        ensure!(width.is_multiple_of(TILE), "rows of {width} are not whole tiles");
        let tiles = input.reshape(&[input.len() / TILE, TILE])?;
        let product = Matmul::default().run(&tiles, &matrix.reshape(&[TILE, TILE])?, DType::F32)?;
        self.run(input, rows, dtype, |start, _, turned| product.read_f32(start, turned))
    }

    /// `turn(start, row, turned)` is given each row and where it starts in the input.
    fn run(
        self,
        input: &Tensor,
        rows: usize,
        dtype: DType,
        turn: impl Fn(usize, &[f32], &mut [f32]) + Sync,
    ) -> Result<Tensor> {
        let [batch, heads, own_rows, width] = extents("input", input)?;
        let table @ [.., positions, table_width] = extents::<4>("cos_cache", self.cos)?;
        let needed = self.position.map_or(own_rows, |position| position + 1);
        ensure!(
            self.sin.shape() == table
                && broadcasts(&table, &[batch, heads])
                && table_width == width
                && positions >= needed,
            "tables of {} and {} do not give {needed} positions for an input of {}",
            Dims(&table),
            Dims(self.sin.shape()),
            Dims(input.shape())
        );
        Tensor::compute(dtype, &[batch, heads, rows, width], whole_rows(width), 6, |start, out| {
            with_scratch(3 * width, |scratch: &mut [f32]| {
                let (turned, scratch) = scratch.split_at_mut(width);
                let (cos, sin) = scratch.split_at_mut(width);
                for (index, out) in (start / width..).zip(out.chunks_mut(width)) {
                    let matrix = index / rows;
                    let row = index % rows;
                    if row >= own_rows {
                        out.fill(0.0);
                        continue;
                    }
                    let first = (matrix * own_rows + row) * width;
                    input.read_f32(first, out);
                    turn(first, out, turned);
                    let table_row = broadcast_index(matrix, &table[..2], &[batch, heads]) * positions;
                    let angles = (table_row + self.position.unwrap_or(row)) * width;
                    let cos = self.cos.view_f32(angles, cos);
                    let sin = self.sin.view_f32(angles, sin);
                    vectorized(
                        #[inline(always)]
                        || {
                            for (((x, turned), cos), sin) in out.iter_mut().zip(&*turned).zip(cos).zip(sin) {
                                *x = *x * cos + turned * sin;
                            }
                        },
                    );
                }
            });
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::samples::{assert_close, random, values};

    /// `partner(column)` is the column that is mixed in, and its sign.
    fn naive(input: &Tensor, rotary: Rotary<'_>, partner: impl Fn(usize) -> (usize, f32)) -> Vec<f32> {
        let x = values(input);
        let cos = values(rotary.cos);
        let sin = values(rotary.sin);
        let element = |at: usize| {
            let row = at / 64;
            let column = at % 64;
            let angle = rotary.position.unwrap_or(row % 3) * 64 + column;
            let (other, sign) = partner(column);
            x[at] * cos[angle] + sign * x[row * 64 + other] * sin[angle]
        };
        (0..x.len()).map(element).collect()
    }

    #[test]
    fn both_forms_give_the_naive_result() {
        let input = random(DType::Bf16, &[1, 2, 3, 64], 1);
        let [cos, sin] = [2, 3].map(|seed| random(DType::Bf16, &[1, 1, 5, 64], seed));
        let mut pairs = [0f32; TILE * TILE];
        for row in 0..TILE {
            pairs[row * TILE + (row ^ 1)] = if row % 2 == 0 { 1.0 } else { -1.0 };
        }
        let pairs = Tensor::from_slice(&[1, 1, TILE, TILE], &pairs).unwrap();
        for position in [None, Some(4)] {
            let rotary = Rotary { cos: &cos, sin: &sin, position };
            let halves = naive(&input, rotary, |column| (column ^ 32, if column < 32 { -1.0 } else { 1.0 }));
            let padded: Vec<f32> = halves.chunks(3 * 64).flat_map(|head| [head, &[0.0; 29 * 64]].concat()).collect();
            assert_close(&values(&rotary.by_halves(&input, 32, DType::F32).unwrap()), &padded, 1e-6);

            let neighbours = naive(&input, rotary, |column| (column ^ 1, if column % 2 == 0 { -1.0 } else { 1.0 }));
            assert_close(&values(&rotary.by_matrix(&input, &pairs, DType::F32).unwrap()), &neighbours, 1e-6);
        }
        assert!(Rotary { cos: &cos, sin: &sin, position: Some(5) }.by_halves(&input, 32, DType::F32).is_err());
    }
}
