//! How `moe_gpt` hands its results to `selective_reduce_combine`: outputs without gaps, and lists of whose they are.

use std::collections::BTreeMap;

use super::routing::Choice;
use super::{Assignments, copy};
use crate::compute::rows::{extents, in_range, integers};
use crate::error::{Result, bail, ensure};
use crate::formats::f32_to_bf16;
use crate::tensor::{DType, Dims, Tensor, element_count, rows_and_columns};

/// The word after the last entry of a list.
const END: u32 = u32::MAX;

/// [`Assignments`] as three tensors of 32-bit words.
#[derive(Clone, Debug)]
pub struct Ledger {
    /// The number of tokens of each local expert.
    pub counts: Tensor,
    /// A record for each token that chose a local expert: the token, its slot for each local expert, and the bf16
    /// bits of its score for each. An expert that it did not choose has the number of slots plus 1. Each record is
    /// padded to 16 bytes.
    pub records: Tensor,
    /// A row for each local expert with its tokens. It has room for one more entry than there are tokens.
    pub tokens: Tensor,
}

fn record_words(experts: usize) -> usize {
    (2 * experts + 1).next_multiple_of(4)
}

impl Ledger {
    /// The words between two entries in a list of tokens. Fails unless `counts` and `lists` of these shapes can hold
    /// `tokens` tokens for each of `experts` experts.
    pub fn entry_words(counts: &[usize], lists: &[usize], experts: usize, tokens: usize) -> Result<usize> {
        ensure!(element_count(counts)? >= experts, "counts of {} do not cover {experts} experts", Dims(counts));
        let (rows, words) = rows_and_columns(lists);
        ensure!(
            rows == experts && words > tokens,
            "lists of {} cannot hold {tokens} tokens for each of {experts} experts",
            Dims(lists)
        );
        Ok(words / (tokens + 1))
    }

    /// Writes the three tensors in these `shapes`. `scores` has a row for each token and a column for each slot.
    pub fn new(assignments: &Assignments, scores: &Tensor, shapes: [&[usize]; 3]) -> Result<Self> {
        let experts = assignments.by_expert.len();
        let [counts_shape, records_shape, tokens_shape] = shapes;
        let entry = Self::entry_words(counts_shape, tokens_shape, experts, assignments.tokens)?;
        let (_, row) = rows_and_columns(tokens_shape);
        let mut counts = Vec::new();
        let mut tokens = Vec::new();
        for (expert, assigned) in assignments.by_expert.iter().enumerate() {
            counts.push(assigned.len() as u32);
            for (index, token) in assigned.iter().map(|choice| choice.token as u32).chain([END]).enumerate() {
                tokens.resize(expert * row + index * entry, 0);
                tokens.push(token);
            }
        }
        Ok(Self {
            counts: padded("token counts", &counts, counts_shape)?,
            records: padded("activation records", &records(assignments, scores)?, records_shape)?,
            tokens: padded("token indices", &tokens, tokens_shape)?,
        })
    }

    /// Reads it back, for a group with `tokens` tokens.
    pub fn assignments(&self, tokens: usize) -> Result<Assignments> {
        let (experts, row) = rows_and_columns(self.tokens.shape());
        let entry = Self::entry_words(self.counts.shape(), self.tokens.shape(), experts, tokens)?;
        let counts = integers(&self.counts);
        let lists = integers(&self.tokens);
        let records = integers(&self.records);
        let mut by_expert = Vec::new();
        for expert in 0..experts {
            // Both lists go in the order of the tokens.
            let mut records = records.chunks_exact(record_words(experts));
            let mut assigned = Vec::new();
            for index in 0..in_range("token count", counts[expert], tokens + 1)? {
                let token = lists[expert * row + index * entry];
                let Some(record) = records.find(|record| record[0] == token) else {
                    bail!(OutOfRange: "token {token} of local expert {expert} has no activation record");
                };
                let slot = in_range("slot", record[1 + expert], usize::MAX)?;
                assigned.push(Choice { token: in_range("token", token, tokens)?, slot });
            }
            by_expert.push(assigned);
        }
        Ok(Assignments { tokens, ids: Vec::new(), by_expert })
    }
}

fn records(assignments: &Assignments, scores: &Tensor) -> Result<Vec<u32>> {
    let (tokens, slots) = rows_and_columns(scores.shape());
    ensure!(tokens == assignments.tokens, "there are scores for {tokens} tokens, expected {}", assignments.tokens);
    let scores = scores.to_f32_vec()?;
    let experts = assignments.by_expert.len();
    let mut by_token = BTreeMap::new();
    for (expert, assigned) in assignments.by_expert.iter().enumerate() {
        for &Choice { token, slot } in assigned {
            ensure!(slot < slots, "there are scores for {slots} slots, but token {token} uses slot {slot}");
            let record = by_token.entry(token).or_insert_with(|| {
                let mut record = vec![0; record_words(experts)];
                record[0] = token as u32;
                record[1..=experts].fill(slots as u32 + 1);
                record
            });
            record[1 + expert] = slot as u32;
            record[1 + experts + expert] = f32_to_bf16(scores[token * slots + slot]).into();
        }
    }
    Ok(by_token.into_values().flatten().chain([END]).collect())
}

fn padded(name: &str, words: &[u32], shape: &[usize]) -> Result<Tensor> {
    let mut tensor = Tensor::zeros(DType::U32, shape)?;
    ensure!(words.len() <= tensor.len(), OutOfRange: "the {name} take {} words, which do not fit {}", words.len(), Dims(shape));
    tensor.words_mut()?[..words.len()].copy_from_slice(words);
    Ok(tensor)
}

/// A grid of cores that holds the outputs of the local experts without the rows that no token filled.
///
/// Each expert's outputs are shared out evenly over the grid's rows, the first of which take what is left over, and
/// each output is cut into a piece for each column. A core has the same room for each expert.
///
/// A matrix stands for the grid as it lies. In any other tensor, the first dimension counts the cores row by row.
#[derive(Clone, Copy, Debug)]
pub struct DenseLayout {
    /// The rows of the grid.
    pub rows: usize,
    /// The columns of the grid.
    pub columns: usize,
}

impl DenseLayout {
    /// Packs `outputs`, which is `[local experts, tokens, width]`, into a tensor of `shape`.
    pub fn pack(self, outputs: &Tensor, assignments: &Assignments, shape: &[usize]) -> Result<Tensor> {
        let [experts, tokens, width] = extents("outputs", outputs)?;
        ensure!(
            experts == assignments.by_expert.len() && tokens == assignments.tokens,
            "outputs of {} do not go with their assignments",
            Dims(outputs.shape())
        );
        let outputs = outputs.unpacked()?;
        let mut dense = Tensor::zeros(outputs.dtype(), shape)?;
        for [sparse_start, dense_start] in self.pieces(assignments, width, shape)? {
            copy(&outputs, sparse_start, &mut dense, dense_start, width / self.columns)?;
        }
        Ok(dense)
    }

    /// The reverse of [`DenseLayout::pack`], for outputs of `width`.
    pub fn unpack(self, dense: &Tensor, assignments: &Assignments, width: usize) -> Result<Tensor> {
        let dense = dense.unpacked()?;
        let pieces = self.pieces(assignments, width, dense.shape())?;
        let mut outputs = Tensor::zeros(dense.dtype(), &[assignments.by_expert.len(), assignments.tokens, width])?;
        for [sparse_start, dense_start] in pieces {
            copy(&dense, dense_start, &mut outputs, sparse_start, width / self.columns)?;
        }
        Ok(outputs)
    }

    /// Fails unless a tensor of `shape` can hold outputs of `width` for `tokens` tokens and each of `experts` experts.
    pub fn check(self, shape: &[usize], experts: usize, tokens: usize, width: usize) -> Result<()> {
        ensure!(
            self.rows > 0 && self.columns > 0 && width.is_multiple_of(self.columns),
            "outputs of width {width} cannot be shared out over {}x{} cores",
            self.rows,
            self.columns
        );
        let rows_per_core = element_count(&[experts, tokens.div_ceil(self.rows)])?;
        let fits = match *shape {
            [rows, columns] => columns == width && rows / self.rows >= rows_per_core,
            [cores, ref shard @ ..] => {
                cores / self.rows >= self.columns
                    && element_count(shard)? >= element_count(&[rows_per_core, width / self.columns])?
            }
            [] => false,
        };
        ensure!(
            fits,
            "a tensor of {} cannot hold {tokens} outputs of width {width} for each of {experts} experts",
            Dims(shape)
        );
        Ok(())
    }

    /// Where each piece of each output starts: in `[local experts, tokens, width]`, and in a dense tensor of `shape`.
    fn pieces(self, assignments: &Assignments, width: usize, shape: &[usize]) -> Result<Vec<[usize; 2]>> {
        let tokens = assignments.tokens;
        self.check(shape, assignments.by_expert.len(), tokens, width)?;
        let piece = width / self.columns;
        let dense_start = |grid_row: usize, grid_column: usize, row: usize| match *shape {
            [rows, _] => (grid_row * (rows / self.rows) + row) * width + grid_column * piece,
            _ => (grid_row * self.columns + grid_column) * shape[1..].iter().product::<usize>() + row * piece,
        };
        let mut pieces = Vec::new();
        for (expert, assigned) in assignments.by_expert.iter().enumerate() {
            let mut rest = assigned.iter();
            for grid_row in 0..self.rows {
                let count = assigned.len() / self.rows + usize::from(grid_row < assigned.len() % self.rows);
                for (index, choice) in rest.by_ref().take(count).enumerate() {
                    let row = expert * tokens.div_ceil(self.rows) + index;
                    for column in 0..self.columns {
                        let sparse_start = (expert * tokens + choice.token) * width + column * piece;
                        pieces.push([sparse_start, dense_start(grid_row, column, row)]);
                    }
                }
            }
        }
        Ok(pieces)
    }
}
