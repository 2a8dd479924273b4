//! The range that each argument's uses allow, found by following the ops' roles backwards.

use std::collections::HashMap;

use ttnn_ir::Context;
use ttnn_tensor::DType;

use crate::driver::Plan;
use crate::lower::{Action, Function, FunctionId, Program, Slot, Step};
use crate::model::{Flow, Limit, Roles};
use crate::target::TensorSpec;

/// By slot. `None` allows every value.
type Limits = Vec<Option<Limit>>;

/// For each tensor that `plan` takes.
pub(super) fn of_arguments(plan: &Plan<'_>) -> Limits {
    let mut analysis = Analysis { ctx: plan.ctx(), program: &plan.program, roles: &plan.roles, largest: Vec::new() };
    for function in &plan.program.functions {
        let mut largest = vec![None; function.specs.len()];
        analysis.find_constants(&function.steps, &mut largest);
        analysis.largest.push(largest);
    }
    let entry = plan.program.entry();
    let limits = analysis.parameters(entry, &[]).into_iter().zip(plan.program.functions[entry].parameter_specs());
    let (mut limits, specs): (Limits, Vec<_>) = limits.filter(|(_, spec)| spec.is_tensor()).unzip();
    align_positions(&mut limits, &specs);
    limits
}

/// Each layer of a decoder takes the same position, and a compiler may keep just one of those arguments in use. So the
/// positions of one shape get one limit, and so do the integers of that shape that nothing limits.
fn align_positions(limits: &mut Limits, specs: &[&TensorSpec]) {
    let mut by_shape: HashMap<&[usize], Option<Limit>> = HashMap::new();
    for (limit, spec) in limits.iter().zip(specs) {
        if limit.as_ref().is_some_and(|limit| limit.is_position) {
            tighten(by_shape.entry(spec.shape()).or_default(), limit.clone());
        }
    }
    for (limit, spec) in limits.iter_mut().zip(specs) {
        let may_be_position = limit.as_ref().map_or(!spec.dtype().is_float(), |limit| limit.is_position);
        if may_be_position && let Some(common) = by_shape.get(spec.shape()) {
            limit.clone_from(common);
        }
    }
}

/// Up to this, `dtype` holds every whole number. Seeded values are drawn as 32-bit integers, which bounds it too.
pub(super) fn largest_whole_number(dtype: DType) -> i64 {
    (*dtype.whole_numbers().end()).min(i32::MAX.into()) as i64
}

struct Analysis<'a> {
    ctx: &'a Context,
    program: &'a Program,
    roles: &'a Roles,
    /// By function and slot: the largest value of a tensor that depends on no argument, if that is known.
    largest: Vec<Vec<Option<i64>>>,
}

impl Analysis<'_> {
    fn find_constants(&self, steps: &[Step], largest: &mut [Option<i64>]) {
        for step in steps {
            match &step.action {
                &Action::Call(callee) | &Action::HostCall(callee) | &Action::Cached { callee, .. } => {
                    for (slot, &returned) in step.results.clone().zip(&self.program.functions[callee].returns) {
                        largest[slot] = self.largest[callee][returned];
                    }
                }
                Action::Capture(window) => self.find_constants(&window.steps, largest),
                _ if step.results.len() == 1 => {
                    largest[step.results.start] = match self.roles.of(self.ctx, step.op).flow {
                        Flow::Constant(value) => Some(value),
                        Flow::Converts => step.operands.first().and_then(|&slot| largest[slot]),
                        Flow::Moves if step.operands.len() == 1 => largest[step.operands[0]],
                        _ => None,
                    };
                }
                _ => {}
            }
        }
    }

    /// The limits on a function's parameters, given those on its results.
    fn parameters(&self, id: FunctionId, results: &[Option<Limit>]) -> Limits {
        let function = &self.program.functions[id];
        let mut limits = vec![None; function.specs.len()];
        for (&slot, limit) in function.returns.iter().zip(results) {
            tighten(&mut limits[slot], limit.clone());
        }
        self.steps(id, &function.steps, &mut limits);
        limits.truncate(function.parameters);
        limits
    }

    fn steps(&self, id: FunctionId, steps: &[Step], limits: &mut Limits) {
        for step in steps.iter().rev() {
            let results = &limits[step.results.clone()];
            let operands: Limits = match &step.action {
                &Action::Call(callee) | &Action::HostCall(callee) | &Action::Cached { callee, .. } => {
                    self.parameters(callee, results)
                }
                Action::Capture(window) => {
                    self.steps(id, &window.steps, limits);
                    continue;
                }
                // The device comes first. The capture takes the inputs that are on the host, then a slot for each input.
                Action::Traced(traced) => {
                    let on_host = traced.on_device.iter().filter(|&&on_device| !on_device).count();
                    let slots = self.parameters(traced.capture, &[]).into_iter().skip(on_host);
                    [None].into_iter().chain(slots.take(traced.on_device.len())).collect()
                }
                Action::Alias(sources) => {
                    let mut operands = vec![None; step.operands.len()];
                    for (&source, limit) in sources.iter().zip(results) {
                        tighten(&mut operands[source], limit.clone());
                    }
                    operands
                }
                _ => self.operands(id, step, results),
            };
            for (&slot, limit) in step.operands.iter().zip(operands) {
                tighten(&mut limits[slot], limit);
            }
        }
    }

    fn operands(&self, id: FunctionId, step: &Step, results: &[Option<Limit>]) -> Limits {
        let function = &self.program.functions[id];
        if is_users_kernel(step) {
            return vec![Some(at_most(1)); step.operands.len()];
        }
        let role = self.roles.of(self.ctx, step.op);
        let result = of_results(function, step, results);
        let constant = |index: usize| step.operands.get(index).and_then(|&slot| self.largest[id][slot]);
        let of_operand = |(index, &slot): (usize, &Slot)| {
            let high = result.as_ref().map(|limit| *limit.range.end()).filter(|&high| high < i64::MAX);
            let own = role.limits.iter().find(|(value, _)| *value == function.values[slot]);
            if let Some((_, limit)) = own {
                // Integers whose product becomes an index have to stay small, as in any other arithmetic.
                return Some(match (limit.terms, high) {
                    (Some(_), Some(high)) => Limit { terms: limit.terms, ..at_most(high.min(1)) },
                    _ => limit.clone(),
                });
            }
            match role.flow {
                Flow::Converts | Flow::Moves => result.clone(),
                Flow::Compares | Flow::Ranks { .. } => None,
                // An index that wraps around is first raised by the size, in the branch that is not taken.
                Flow::Adds => match constant(usize::from(index == 0)) {
                    Some(offset) => Some(at_most(high?.checked_sub(offset.max(0)).filter(|&rest| rest >= 0)?)),
                    None => Some(at_most(high? / 2)),
                },
                // As in `1 - mask`, a difference from a constant is meant to stay positive.
                Flow::Subtracts if index == 1 && constant(0) > Some(0) && high.is_none() => constant(0).map(at_most),
                _ => Some(at_most(high?.min(1))),
            }
        };
        step.operands.iter().enumerate().map(of_operand).collect()
    }
}

/// Nothing is known of what such a kernel does with an integer.
fn is_users_kernel(step: &Step) -> bool {
    let Action::Kernel(call) = &step.action else { return false };
    call.kernel.as_ref().is_some_and(|decoded| !decoded.kernel.is_builtin)
}

/// What all of a step's results allow, and their types can hold.
fn of_results(function: &Function, step: &Step, results: &[Option<Limit>]) -> Option<Limit> {
    let mut all = None;
    for (slot, limit) in step.results.clone().zip(results) {
        let Some(limit) = limit else { continue };
        tighten(&mut all, Some(limit.clone()));
        if *limit.range.end() < i64::MAX {
            tighten(&mut all, Some(at_most(largest_whole_number(function.specs[slot].dtype()))));
        }
    }
    all
}

fn at_most(high: i64) -> Limit {
    Limit::within(0..=high)
}

fn tighten(limit: &mut Option<Limit>, other: Option<Limit>) {
    match (limit.as_mut(), other) {
        (Some(limit), Some(other)) => {
            limit.range = *limit.range.start().max(other.range.start())..=*limit.range.end().min(other.range.end());
            limit.binds_floats |= other.binds_floats;
            limit.experts = limit.experts.or(other.experts);
            limit.exact = limit.exact.take().or(other.exact);
            limit.is_position |= other.is_position;
            limit.terms = limit.terms.max(other.terms);
        }
        (None, other) => *limit = other,
        (Some(_), None) => {}
    }
}
