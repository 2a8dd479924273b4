//! Trace captures: the steps between `begin_trace_capture` and `end_trace_capture` become the body of one step.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::program::{Action, Step, Window};

/// Moves the steps after the one that `opened` the capture into that step.
pub(super) fn close(steps: &mut Vec<Step>, opened: usize) {
    let body = steps.split_off(opened + 1);
    let first_inside = steps[opened].results.end;
    let inputs: BTreeSet<_> =
        body.iter().flat_map(|step| &step.operands).filter(|&&slot| slot < first_inside).collect();
    let mut outputs: BTreeSet<_> = body.iter().flat_map(|step| step.results.clone()).collect();
    let mut deallocated = Vec::new();
    for step in body.iter().filter(|step| matches!(step.action, Action::Deallocate { .. })) {
        let slot = step.operands[0];
        if slot < first_inside {
            deallocated.push((slot, step.op));
        }
        outputs.remove(&slot);
    }
    let inputs = inputs.into_iter().copied().collect();
    let outputs = outputs.into_iter().collect();
    steps[opened].action = Action::Capture(Arc::new(Window { steps: body, inputs, outputs, deallocated }));
}

/// Removes the call that a capture function makes just before it captures the same call.
///
/// A card needs that call to compile its kernels. Here it would only apply each update in place twice.
pub(super) fn drop_warm_up(steps: &mut Vec<Step>) {
    let warm_up = steps.windows(2).position(|pair| match (&pair[0].action, &pair[1].action) {
        (&Action::Call(callee), Action::Capture(window)) => {
            let is_same = |step: &Step| {
                matches!(step.action, Action::Call(id) if id == callee) && step.operands == pair[0].operands
            };
            pair[0].results.is_empty() && window.steps.iter().any(is_same)
        }
        _ => false,
    });
    if let Some(index) = warm_up {
        steps.remove(index);
    }
}
