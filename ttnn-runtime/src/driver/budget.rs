//! A limit on a run's memory, for scripts that keep a model from growing.

use std::str::FromStr;

use bytesize::ByteSize;

use super::Plan;
use crate::error::{Error, ErrorKind, Result, bail};
use crate::target::memory::{Bytes, MemoryKind};

/// The most that a run may take from one memory of each chip.
///
/// It is parsed from a size or a share, for DRAM unless it says otherwise: `8GiB`, `90%`, `l1=40MiB`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    memory: MemoryKind,
    limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    Bytes(u64),
    Percent(f64),
}

impl FromStr for Budget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, amount) = text.split_once('=').unwrap_or(("dram", text));
        let Some(memory) = MemoryKind::ALL.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(name)) else {
            bail!("there is no memory called '{name}', only dram, l1 and l1_small");
        };
        let limit = match amount.strip_suffix('%') {
            Some(percent) => percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Limit::Percent),
            None => amount.parse::<ByteSize>().ok().map(|size| Limit::Bytes(size.as_u64())),
        };
        let Some(limit) = limit else { bail!("'{amount}' is no size such as 8GiB, and no share such as 90%") };
        Ok(Self { memory, limit })
    }
}

impl Budget {
    /// Fails if the peak in `plan`'s [profile](Plan::profile) is above this.
    pub fn check(&self, plan: &Plan<'_>) -> Result<()> {
        let memory = self.memory;
        let chip = plan.mesh().chip();
        let budget = match self.limit {
            Limit::Bytes(bytes) => bytes,
            Limit::Percent(percent) => ((memory.bank_size(chip) * memory.banks(chip)) as f64 * percent / 100.0) as u64,
        };
        let peak = plan.profile().peak(memory).usage.bytes_per_bank * memory.banks(chip);
        if peak <= budget {
            return Ok(());
        }
        let message = format!(
            "the peak {memory} per chip is {}, which is {} above the budget of {}",
            Bytes(peak),
            Bytes(peak - budget),
            Bytes(budget)
        );
        let error = Error::of(ErrorKind::OverBudget, message);
        Err(error.with_figure("peak_bytes", peak as f64).with_figure("budget_bytes", budget as f64))
    }
}
