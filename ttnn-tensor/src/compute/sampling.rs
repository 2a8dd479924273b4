//! Drawing the next token from a language model's candidates.

use super::indexing::gather;
use super::random::Noise;
use super::sort::{Order, first_sorted};
use crate::error::{Result, ensure};
use crate::tensor::{Dims, Tensor, rows_and_columns};

/// How each row is sampled: every tensor has one element per row.
#[derive(Clone, Copy, Debug)]
pub struct Sampling<'a> {
    /// Only this many of the best candidates take part.
    pub top_k: &'a Tensor,
    /// Of those, only the fewest whose probabilities add up to more than this.
    pub top_p: &'a Tensor,
    /// The factor on the logits, which is the reciprocal of the usual temperature.
    pub scale: &'a Tensor,
}

/// Draws one of `tokens` for each row of `logits`. The result is a column.
pub fn sample(logits: &Tensor, tokens: &Tensor, how: &Sampling<'_>, noise: Noise) -> Result<Tensor> {
    let (rows, candidates) = rows_and_columns(logits.shape());
    let logit_shape = Dims(logits.shape());
    let token_shape = Dims(tokens.shape());
    ensure!(logits.shape() == tokens.shape(), "there are {logit_shape} values but {token_shape} indices");
    ensure!(candidates > 0, "there are no candidates to draw from");
    let per_row = |name: &str, values: &Tensor| {
        ensure!(values.len() == rows, "`{name}` has {} elements for {rows} rows", values.len());
        values.to_f32_vec()
    };
    let top_k = per_row("k", how.top_k)?;
    let top_p = per_row("p", how.top_p)?;
    let scale = per_row("temp", how.scale)?;
    let matrix = [rows, candidates];
    let [sorted, positions] = first_sorted(&logits.reshape(&matrix)?, 1, Order::Descending, candidates)?;
    let mut sorted = sorted.to_f32_vec()?;
    let mut ranks = Vec::with_capacity(rows);
    for (row, (logits, draw)) in sorted.chunks_mut(candidates).zip(noise.starting_at(0)).enumerate() {
        let k = top_k[row];
        let p = top_p[row];
        let scale = scale[row];
        ensure!((0.0..=1.0).contains(&p), "`p` must lie between 0 and 1, but is {p} in row {row}");
        ensure!(scale >= 0.0, "`temp` must not be negative, but is {scale} in row {row}");
        ensure!(k >= 1.0, "`k` must be at least 1, but is {k} in row {row}");
        ranks.push(draw_rank(&mut logits[..candidates.min(k as usize)], p, scale, draw) as u32);
    }
    let chosen = gather(&positions, 1, &Tensor::from_slice(&[rows, 1], &ranks)?)?;
    gather(&tokens.reshape(&matrix)?, 1, &chosen)
}

/// The candidate that `draw`, in [0, 1), picks among logits in descending order. They are overwritten.
fn draw_rank(logits: &mut [f32], top_p: f32, scale: f32, draw: f32) -> usize {
    let best = logits[0];
    let mut total = 0.0;
    for logit in logits.iter_mut() {
        total += ((*logit - best) * scale).exp();
        *logit = total;
    }
    let first_above = |mass: f32| logits.iter().position(|&sum| sum > mass);
    let kept = first_above(top_p * total).map_or(total, |last| logits[last]);
    first_above(draw * kept).unwrap_or(0)
}
