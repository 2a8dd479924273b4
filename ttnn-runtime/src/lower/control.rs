//! Planning the ops that need no kernel: calls, tuples, globals and traces.

use ttnn_ir::builtin::TupleType;
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Attribute, Operation};
use ttnn_ops::ttcore::GlobalOp;

use super::draft::{Draft, Signature};
use super::entry::body;
use super::functions::{Lowering, MAX_CALL_DEPTH};
use super::program::{Action, FunctionId, Slot, Slots, Step, Traced};
use super::window;
use crate::error::{Result, bail, ensure};
use crate::model::{CallKind, Control};
use crate::target::{TensorSpec, Tensors};

impl Lowering<'_> {
    pub(super) fn control(
        &mut self,
        draft: &mut Draft,
        op: Operation,
        operands: Slots,
        control: Control,
    ) -> Result<()> {
        let ctx = self.ctx;
        if let Control::Composite { name, .. } = control
            && let Some(kernel) = self.kernels.get_composite(name.value(ctx))
        {
            return self.computation(draft, op, operands, Some(kernel));
        }
        // A tuple is the slots of its members, so the ops that make and split one define none.
        let defined = match control {
            Control::Tuple | Control::TupleElement(_) => &[],
            _ => op.results(ctx),
        };
        let results = draft.define(defined, &mut self.leaves)?;
        let signature = |draft: &Draft| draft.signature(&operands, results.clone());
        let action = match control {
            Control::Declaration => return Ok(()),
            Control::Return => {
                ensure!(draft.capture.is_none(), "ends the function in the middle of a trace capture");
                draft.function.returns = operands;
                return Ok(());
            }
            Control::Tuple => {
                draft.slots.insert(op.results(ctx)[0], operands);
                return Ok(());
            }
            Control::TupleElement(index) => {
                let element = self.tuple_element(op, &operands, index, draft.tensors)?;
                draft.slots.insert(op.results(ctx)[0], element);
                return Ok(());
            }
            Control::EndCapture => return end_capture(draft, &operands),
            Control::Identity => {
                let types = signature(draft);
                agree("result", types.operands.iter(), types.results.iter())?;
                Action::Alias((0..operands.len()).collect())
            }
            Control::Deallocate { force } => Action::Deallocate { force },
            Control::Call { callee, kind } => self.call(draft, op, callee, kind, signature(draft))?,
            Control::Composite { decomposition, .. } => {
                self.call(draft, op, decomposition, CallKind::Plain, signature(draft))?
            }
            Control::Global { name } => self.global(op, name.value(ctx))?,
            Control::SetEntry { key } => Action::SetEntry { key },
            Control::GetEntry { key } => Action::GetEntry { key },
            Control::BeginCapture => {
                ensure!(draft.capture.is_none(), "begins a capture inside another");
                draft.capture = Some(draft.function.steps.len());
                Action::Capture(Default::default())
            }
            Control::Replay => {
                ensure!(draft.capture.is_none(), "runs a trace in the middle of a capture");
                Action::Replay
            }
            Control::Traced { allocate, capture, inputs } => {
                let allocate = self.function_named(op, allocate)?;
                let capture = self.function_named(op, capture)?;
                self.traced(draft, allocate, capture, inputs, &signature(draft))?
            }
        };
        draft.push(Step::new(op, operands, results, action))
    }

    /// Those of the slots of a tuple that belong to its element `index`.
    fn tuple_element(&mut self, op: Operation, tuple: &[Slot], index: usize, tensors: Tensors) -> Result<Slots> {
        let ctx = self.ctx;
        let elements = op.operands(ctx)[0].ty(ctx).cast::<TupleType>(ctx).map_or(&[][..], |tuple| tuple.types(ctx));
        ensure!(index < elements.len(), "asks for element {index} of a tuple of {}", elements.len());
        let mut start = 0;
        for &earlier in &elements[..index] {
            start += self.leaves.of(earlier, tensors)?.len();
        }
        let count = self.leaves.of(elements[index], tensors)?.len();
        Ok(tuple[start..][..count].into())
    }

    fn call(
        &mut self,
        draft: &mut Draft,
        op: Operation,
        callee: Attribute,
        kind: CallKind,
        types: Signature,
    ) -> Result<Action> {
        let ctx = self.ctx;
        let target = self.function_named(op, callee)?;
        if body(ctx, target).is_none() {
            return self.hoisted_call(draft, op, target, types);
        }
        let callee = self.callee(draft, target, types.operands.iter())?;
        agree("result", self.program.functions[callee].return_specs(), types.results.iter())?;
        Ok(match kind {
            CallKind::Plain => Action::Call(callee),
            CallKind::Cached => Action::Cached { callee, keeper: self.program.new_keeper() },
        })
    }

    /// The operands are the device, then `inputs` tensors, then semaphores.
    fn traced(
        &mut self,
        draft: &mut Draft,
        allocate: Operation,
        capture: Operation,
        inputs: usize,
        types: &Signature,
    ) -> Result<Action> {
        let (tensors, semaphores) = types.operands[1..].split_at(inputs);
        let allocate = self.callee(draft, allocate, tensors.iter().filter(|spec| spec.on_device()))?;
        let slots: Vec<_> = self.program.functions[allocate].return_specs().cloned().collect();
        agree("slot", slots.iter(), tensors.iter().chain(&types.results))?;
        let from_host = tensors.iter().filter(|spec| !spec.on_device());
        let capture = self.callee(draft, capture, from_host.chain(&slots).chain(semaphores))?;
        window::drop_warm_up(&mut self.program.functions[capture].steps);
        let on_device = tensors.iter().map(TensorSpec::on_device).collect();
        Ok(Action::Traced(Traced { allocate, capture, on_device, keeper: self.program.new_keeper() }))
    }

    fn global(&mut self, op: Operation, name: &str) -> Result<Action> {
        let ctx = self.ctx;
        let global =
            op.ancestors(ctx).find_map(|table| self.symbols.lookup_in(ctx, table, name)?.cast::<GlobalOp>(ctx));
        let Some(global) = global else { bail!("refers to '{name}', which is not a 'ttcore.global'") };
        ensure!(
            global.index(ctx).is_none() || self.dry_run,
            "reads '{name}', which only a caller of device code binds"
        );
        let keeper = *self.globals.entry(global.operation()).or_insert_with(|| self.program.new_keeper());
        Ok(Action::Global { keeper })
    }

    fn function_named(&mut self, user: Operation, symbol: Attribute) -> Result<Operation> {
        let ctx = self.ctx;
        match self.symbols.lookup(ctx, user, symbol) {
            Some(target) if target.is::<FuncOp>(ctx) => Ok(target),
            _ => bail!("calls {}, which is no function", symbol.display(ctx)),
        }
    }

    /// Plans `target` for a call from `draft` with these arguments.
    fn callee<'s>(
        &mut self,
        draft: &mut Draft,
        target: Operation,
        arguments: impl Iterator<Item = &'s TensorSpec> + Clone,
    ) -> Result<FunctionId> {
        let id = self.called_from(draft, target)?;
        agree("argument", arguments, self.program.functions[id].parameter_specs())?;
        Ok(id)
    }

    /// Plans `target`, and counts its steps and its depth towards those of `draft`.
    pub(super) fn called_from(&mut self, draft: &mut Draft, target: Operation) -> Result<FunctionId> {
        let id = self.function(target)?;
        let callee = &self.program.functions[id];
        ensure!(callee.height + 1 < MAX_CALL_DEPTH, "starts a chain of more than the limit of {MAX_CALL_DEPTH} calls");
        draft.function.height = draft.function.height.max(callee.height + 1);
        draft.function.cost += callee.cost;
        Ok(id)
    }
}

/// `operands` has the id of the trace, which is the result of the step that began it.
fn end_capture(draft: &mut Draft, operands: &[Slot]) -> Result<()> {
    let steps = &mut draft.function.steps;
    match draft.capture.take() {
        Some(opened) if operands.contains(&steps[opened].results.start) => window::close(steps, opened),
        _ => bail!("ends a trace capture that this function has not begun"),
    }
    Ok(())
}

/// Checks that the values which are `given` can stand for those that are `expected`.
fn agree<'a, 'b>(
    noun: &str,
    given: impl Iterator<Item = &'a TensorSpec> + Clone,
    expected: impl Iterator<Item = &'b TensorSpec> + Clone,
) -> Result<()> {
    let found = given.clone().count();
    let wanted = expected.clone().count();
    ensure!(found == wanted, "has {found} for the number of {noun}s, but {wanted} is expected");
    for (index, (given, expected)) in given.zip(expected).enumerate() {
        ensure!(given.holds_same_data(expected), "has {noun} #{index} as ({given}), but ({expected}) is expected");
    }
    Ok(())
}
