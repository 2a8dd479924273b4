//! Which experts each token chose, and on which chips they are.

use crate::compute::indexing::checked_indices;
use crate::compute::rows::{in_range, integers};
use crate::error::{Result, bail, ensure};
use crate::tensor::{DType, Dims, Tensor, rows_and_columns};

/// The experts that each token chose.
#[derive(Clone, Debug)]
pub struct Choices {
    experts: Vec<usize>,
    tokens: usize,
    slots: usize,
}

impl Choices {
    /// From a tensor with a row for each token.
    pub fn new(indices: &Tensor) -> Result<Self> {
        let (tokens, slots) = rows_and_columns(indices.shape());
        let indices = checked_indices(indices, usize::MAX)?;
        Ok(Self { experts: indices.words::<u32>().iter().map(|&expert| expert as usize).collect(), tokens, slots })
    }

    pub(super) fn of(&self, token: usize) -> &[usize] {
        &self.experts[token * self.slots..][..self.slots]
    }

    /// Fails unless they are those of `tokens` tokens, and name only experts that `placement` knows.
    pub(super) fn check(&self, tokens: usize, placement: &Placement) -> Result<()> {
        ensure!(self.tokens == tokens, "there are expert indices for {} tokens, expected {tokens}", self.tokens);
        for &expert in &self.experts {
            in_range("expert", expert as i64, placement.experts)?;
        }
        Ok(())
    }
}

/// How a tensor says which chip holds which expert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// `[1, 1, experts, chips]`, with a 1 where the chip holds the expert.
    OneHot,
    /// `[chips, experts]`, where row `i` has the id of the chip to which chip `i` sends each expert's tokens. A single
    /// row serves all chips.
    Owners,
}

impl Mapping {
    /// The number of experts in such a tensor of `shape`. Fails unless it covers a mesh of `chips` chips.
    pub fn experts(self, shape: &[usize], chips: usize) -> Result<usize> {
        match (self, rows_and_columns(shape)) {
            (Self::OneHot, (experts, columns)) if columns >= chips => Ok(experts),
            (Self::Owners, (rows, experts)) if rows == 1 || rows >= chips => Ok(experts),
            _ => bail!("an expert mapping of {} does not cover {chips} chips", Dims(shape)),
        }
    }

    /// Such a tensor of `shape`, which gives chip 0 the first `per_chip` experts, chip 1 the next, and so on.
    pub fn in_order(self, shape: &[usize], per_chip: usize) -> Result<Tensor> {
        ensure!(per_chip > 0, "each chip needs at least one expert");
        let mut tensor = Tensor::zeros(DType::U32, shape)?;
        let (_, columns) = rows_and_columns(shape);
        for (at, entry) in tensor.words_mut::<u32>()?.iter_mut().enumerate() {
            *entry = match self {
                Self::OneHot => u32::from(at / columns / per_chip == at % columns),
                Self::Owners => (at % columns / per_chip) as u32,
            };
        }
        Ok(tensor)
    }
}

/// Which chip holds which expert.
#[derive(Clone, Debug)]
pub struct Placement {
    mapping: Mapping,
    entries: Vec<i64>,
    columns: usize,
    experts: usize,
}

impl Placement {
    /// Reads `tensor` as such a `mapping`, for a mesh of `chips` chips.
    pub fn new(mapping: Mapping, tensor: &Tensor, chips: usize) -> Result<Self> {
        let experts = mapping.experts(tensor.shape(), chips)?;
        let (_, columns) = rows_and_columns(tensor.shape());
        Ok(Self { mapping, entries: integers(tensor), columns, experts })
    }

    /// Whether chip `from` sends the tokens of `expert` to chip `to`.
    pub(super) fn sends(&self, from: usize, expert: usize, to: usize) -> bool {
        match self.mapping {
            Mapping::OneHot => to < self.columns && self.entries[expert * self.columns + to] == 1,
            Mapping::Owners => {
                let row = if self.entries.len() == self.columns { 0 } else { from };
                self.entries.get(row * self.columns + expert) == Some(&(to as i64))
            }
        }
    }
}

/// That a token chose some expert, and in which slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Choice {
    pub token: usize,
    pub slot: usize,
}

/// The tokens that each expert of one chip has to see. Those *local experts* go in the order of their ids.
#[derive(Clone, Debug)]
pub struct Assignments {
    /// The number of tokens in the whole group.
    pub(super) tokens: usize,
    /// The ids of the local experts, where they are known.
    pub(super) ids: Vec<usize>,
    /// In the order of the tokens.
    pub(super) by_expert: Vec<Vec<Choice>>,
}

impl Assignments {
    /// For `chip`, which has room for `room` experts. `choices` are those of all the chips of its `group`, in order.
    pub fn new(chip: usize, group: &[usize], choices: &Choices, placement: &Placement, room: usize) -> Result<Self> {
        let tokens = choices.tokens;
        choices.check(tokens, placement)?;
        ensure!(
            !group.is_empty() && tokens.is_multiple_of(group.len()),
            "{tokens} tokens cannot be shared equally by {} chips",
            group.len()
        );
        let ids: Vec<usize> = (0..placement.experts).filter(|&expert| placement.sends(chip, expert, chip)).collect();
        ensure!(ids.len() <= room, OutOfRange: "the mapping puts {} experts on chip {chip}, which has room for {room}", ids.len());
        let mut by_expert = vec![Vec::new(); room];
        for token in 0..tokens {
            let sender = group[token / (tokens / group.len())];
            for (slot, &id) in choices.of(token).iter().enumerate() {
                let Ok(local) = ids.binary_search(&id) else { continue };
                let assigned: &mut Vec<Choice> = &mut by_expert[local];
                // The kernels stop at the first slot that names an expert.
                let is_repeated = assigned.last().is_some_and(|last| last.token == token);
                if !is_repeated && placement.sends(sender, id, chip) {
                    assigned.push(Choice { token, slot });
                }
            }
        }
        Ok(Self { tokens, ids, by_expert })
    }
}
