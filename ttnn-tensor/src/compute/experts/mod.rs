//! Mixtures of experts: each token chooses a few experts, which are spread over the chips.
//!
//! The chips of a group each start with an equal share of the tokens. [`dispatch`] brings every token to the chips of
//! its experts, [`Assignments`] says which expert there has to see it, and [`combine`] takes the outputs back. A
//! token's *slot* is the place of an expert in the list that the token chose.
//!
//! Rows that a card leaves unwritten are zero.

mod dense;
mod mlp;
mod packed;
mod routing;
#[cfg(test)]
mod tests;

pub use self::dense::{DenseLayout, Ledger};
pub use self::mlp::{Expert, Gating, Prepared, Projection, run_experts};
pub use self::packed::{check_packed, unpack_experts};
pub use self::routing::{Assignments, Choices, Mapping, Placement};
use crate::error::{Result, ensure};
use crate::tensor::{DType, Dims, Tensor, rows_and_columns};

/// What one chip of a group brings to a [`dispatch`].
#[derive(Clone, Debug)]
pub struct Sender<'a> {
    /// Its id in the mesh.
    pub chip: usize,
    /// A row for each of its tokens.
    pub tokens: &'a Tensor,
    /// The experts of each.
    pub choices: Choices,
    /// Where it takes the experts to be.
    pub placement: Placement,
}

/// A row for each token of each of `senders`: the token if it chose an expert on `chip`, and otherwise zeros.
pub fn dispatch(chip: usize, senders: &[Sender<'_>]) -> Result<Tensor> {
    let mut parts = Vec::new();
    for sender in senders {
        let (rows, width) = rows_and_columns(sender.tokens.shape());
        sender.choices.check(rows, &sender.placement)?;
        let source = sender.tokens.unpacked()?;
        let mut part = Tensor::zeros(source.dtype(), &[rows, width])?;
        for token in 0..rows {
            if sender.choices.of(token).iter().any(|&expert| sender.placement.sends(sender.chip, expert, chip)) {
                copy(&source, token * width, &mut part, token * width, width)?;
            }
        }
        parts.push(part);
    }
    super::movement::concat(&parts.iter().collect::<Vec<_>>(), 0)
}

/// What the experts of one chip made of their tokens.
#[derive(Clone, Debug)]
pub struct Outputs {
    /// `[local experts, tokens, width]`. The tokens may take several dimensions.
    pub rows: Tensor,
    /// Which of those rows count.
    pub assignments: Assignments,
}

/// `[slots, own tokens, width]` for member `position` of a group, from the `outputs` of all its members.
pub fn combine(position: usize, outputs: &[Outputs], slots: usize) -> Result<Tensor> {
    ensure!(position < outputs.len(), "a group of {} has no member {position}", outputs.len());
    let Outputs { rows: own_rows, assignments } = &outputs[position];
    let tokens = assignments.tokens;
    let (_, width) = rows_and_columns(own_rows.shape());
    ensure!(
        tokens.is_multiple_of(outputs.len()),
        "{tokens} tokens cannot be shared equally by {} chips",
        outputs.len()
    );
    let share = tokens / outputs.len();
    let own = position * share..(position + 1) * share;
    let mut result = Tensor::zeros(own_rows.unpacked()?.dtype(), &[slots, share, width])?;
    for Outputs { rows, assignments } in outputs {
        let experts = assignments.by_expert.len();
        ensure!(
            rows_and_columns(rows.shape()) == (experts * tokens, width),
            "outputs of {} do not have rows of {width} for {experts} experts and {tokens} tokens",
            Dims(rows.shape())
        );
        let rows = rows.cast(result.dtype())?;
        for (expert, assigned) in assignments.by_expert.iter().enumerate() {
            for choice in assigned.iter().filter(|choice| own.contains(&choice.token)) {
                ensure!(choice.slot < slots, OutOfRange: "token {} uses slot {}, but there are {slots}", choice.token, choice.slot);
                let to = choice.slot * share + choice.token - own.start;
                copy(&rows, (expert * tokens + choice.token) * width, &mut result, to * width, width)?;
            }
        }
    }
    Ok(result)
}

/// `[tokens, local experts]`: each token's score for the local experts that it chose, and 0 for the others.
///
/// `scores` has a row for each token, and a column for each expert of the whole mesh.
pub fn local_scores(scores: &Tensor, assignments: &Assignments) -> Result<Tensor> {
    let (rows, width) = rows_and_columns(scores.shape());
    ensure!(
        rows == assignments.tokens && assignments.ids.iter().all(|&id| id < width),
        "scores of {} do not cover {} tokens and the experts {:?}",
        Dims(scores.shape()),
        assignments.tokens,
        assignments.ids
    );
    let scores = scores.unpacked()?;
    let experts = assignments.by_expert.len();
    let mut result = Tensor::zeros(scores.dtype(), &[rows, experts])?;
    for (expert, (id, assigned)) in assignments.ids.iter().zip(&assignments.by_expert).enumerate() {
        for choice in assigned {
            copy(&scores, choice.token * width + id, &mut result, choice.token * experts + expert, 1)?;
        }
    }
    Ok(result)
}

/// `[runs, local experts]`: 1 where some token of a run of `run_length` chose the expert, and otherwise 0.
pub fn sparsity(assignments: &Assignments, run_length: usize) -> Result<Tensor> {
    ensure!(run_length > 0, "a run of tokens cannot be empty");
    let experts = assignments.by_expert.len();
    let mut result = Tensor::zeros(DType::U16, &[assignments.tokens.div_ceil(run_length), experts])?;
    let flags = result.words_mut::<u16>()?;
    for (expert, assigned) in assignments.by_expert.iter().enumerate() {
        for choice in assigned {
            flags[choice.token / run_length * experts + expert] = 1;
        }
    }
    Ok(result)
}

/// Copies `len` elements between tensors of one type, which is no block float.
fn copy(source: &Tensor, from: usize, target: &mut Tensor, to: usize, len: usize) -> Result<()> {
    let width = source.dtype().width();
    target.bytes_mut()?[to * width..][..len * width].copy_from_slice(&source.bytes()[from * width..][..len * width]);
    Ok(())
}
