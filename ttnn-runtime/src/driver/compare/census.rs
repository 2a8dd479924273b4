//! The figures by which two dry runs are compared.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::driver::Plan;
use crate::error::Result;
use crate::execute::{Event, Hook, Profile};
use crate::target::memory::MemoryKind;

/// What a dry run executes and takes. Sizes are in bytes, for one chip.
#[derive(Serialize)]
pub(crate) struct Census {
    pub steps: usize,
    /// How often each op ran.
    pub ops: BTreeMap<String, usize>,
    pub peak_dram: u64,
    pub steady_peak_dram: u64,
    pub peak_l1: u64,
    /// Over all links.
    pub link_bytes: u64,
}

#[derive(Default)]
struct Counts(BTreeMap<String, usize>);

impl Hook for Counts {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        *self.0.entry(event.operation().name(event.ctx()).to_owned()).or_default() += 1;
        Ok(())
    }
}

impl Census {
    /// Makes the dry run of `plan`.
    pub(crate) fn take(plan: &mut Plan<'_>) -> Result<Self> {
        let mut counts = Counts::default();
        plan.run_with(&mut [], &mut counts)?;
        let profile = plan.profile();
        let peak = |profile: &Profile, memory: MemoryKind| {
            profile.peak(memory).usage.bytes_per_bank * memory.banks(plan.mesh().chip())
        };
        let steady = plan.steady_profile().ok().flatten();
        Ok(Self {
            steps: profile.step_count(),
            ops: counts.0,
            peak_dram: peak(profile, MemoryKind::Dram),
            steady_peak_dram: peak(steady.as_ref().unwrap_or(profile), MemoryKind::Dram),
            peak_l1: peak(profile, MemoryKind::L1),
            link_bytes: profile.links().iter().map(|link| link.bytes).fold(0, u64::saturating_add),
        })
    }
}
