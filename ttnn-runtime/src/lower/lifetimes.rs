//! Where the values of a function that never deallocates are last used, so that the host can let go of them.

use super::program::Function;

/// Lists each slot under the last step that needs it, unless the function returns it.
pub(super) fn mark_last_uses(function: &mut Function) {
    let mut is_needed_later = vec![false; function.specs.len()];
    for &slot in &function.returns {
        is_needed_later[slot] = true;
    }
    for step in function.steps.iter_mut().rev() {
        let mut last_uses = Vec::new();
        for slot in step.operands.iter().copied().chain(step.results.clone()) {
            // A caller gets the parameters back when the call ends.
            if !is_needed_later[slot] && slot >= function.parameters {
                is_needed_later[slot] = true;
                last_uses.push(slot);
            }
        }
        step.last_uses = last_uses.into();
    }
}
