//! The report of a plan.

use super::Plan;
use crate::error::{Result, ensure};
use crate::report::{Report, Subject};

impl<'a> Report<'a> {
    /// The report of `plan`'s [profile](Plan::profile). Fails unless the plan [records](crate::Planner::record).
    pub fn of(plan: &'a Plan<'_>) -> Result<Self> {
        ensure!(plan.machine.is_recording(), "a report needs a plan that was made with `Planner::record(true)`");
        // A run that fails has no steady state.
        let steady = if plan.profile().failure().is_none() { plan.steady_profile().ok().flatten() } else { None };
        Ok(Self::new(&Subject {
            ctx: plan.ctx(),
            entry: plan.entry(),
            mesh: plan.mesh(),
            profile: plan.profile(),
            steady,
            is_measured: plan.is_measured(),
        }))
    }
}
