//! The frames of running functions: which buffer each value names, through calls and deallocations.

use ttnn_ir::Operation;

use super::buffers::BufferId;
use super::{BufferIds, Execution};
use crate::error::{Error, ErrorKind, Locate, Result};
use crate::lower::{Function, FunctionId, Slot};

/// What a slot of a running function stands for.
#[derive(Clone, Copy)]
pub(super) enum Name {
    Undefined,
    /// It has one hold on the buffer.
    Live(BufferId),
    /// The callee that is running has its hold.
    Lent,
    Deallocated(Operation),
    /// A callee has deallocated it. The caller may do so again, as compiled programs do, but may not use it.
    DeallocatedByCallee(Operation),
}

pub(super) struct Frame<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
    pub names: Vec<Name>,
}

impl<'a> Execution<'a, '_> {
    /// A frame whose names take over one hold on each buffer that is `held`.
    pub(super) fn frame(&self, id: FunctionId, held: impl Iterator<Item = (Slot, BufferId)>) -> Frame<'a> {
        let function = &self.program.functions[id];
        let mut names = vec![Name::Undefined; function.specs.len()];
        for (slot, buffer) in held {
            names[slot] = Name::Live(buffer);
        }
        Frame { id, function, names }
    }

    pub(super) fn leave(&mut self, frame: Frame<'_>) {
        for name in frame.names {
            if let Name::Live(id) = name {
                self.machine.buffers.release(id);
            }
        }
    }

    /// Lets go of values that nothing will use again.
    pub(super) fn forget(&mut self, frame: &mut Frame<'_>, slots: &[Slot]) {
        for &slot in slots {
            if let Name::Live(id) = std::mem::replace(&mut frame.names[slot], Name::Undefined) {
                self.machine.buffers.release(id);
            }
        }
    }

    /// Runs a function, which takes over one hold on each argument. The caller gets one on each result.
    pub(super) fn call(&mut self, callee: FunctionId, arguments: &[BufferId]) -> Result<BufferIds> {
        let mut frame = self.frame(callee, arguments.iter().copied().enumerate());
        let returned = self.body(&mut frame)?;
        self.leave(frame);
        Ok(returned)
    }

    /// Runs a function on the caller's own tensors, as tt-mlir's runtime does: what the callee deallocates is gone for
    /// the caller too. `arguments` are the buffers that `slots` name.
    pub(super) fn call_lending(
        &mut self,
        caller: &mut Frame<'a>,
        slots: &[Slot],
        callee: FunctionId,
        arguments: &[BufferId],
    ) -> Result<BufferIds> {
        let buffers = &mut self.machine.buffers;
        for (&slot, &id) in slots.iter().zip(arguments) {
            match caller.names[slot] {
                Name::Live(_) if buffers.can_be_freed(id) => caller.names[slot] = Name::Lent,
                _ => _ = buffers.hold(id),
            }
        }
        let is_lent: Vec<bool> = slots.iter().map(|&slot| matches!(caller.names[slot], Name::Lent)).collect();

        let mut frame = self.frame(callee, arguments.iter().copied().enumerate());
        let returned = self.body(&mut frame)?;

        // One value may be passed twice. It comes back only if the callee has deallocated neither parameter.
        for (parameter, &slot) in slots.iter().enumerate() {
            if let Name::Deallocated(op) | Name::DeallocatedByCallee(op) = frame.names[parameter]
                && is_lent[parameter]
            {
                caller.names[slot] = Name::DeallocatedByCallee(op);
            }
        }
        for (&slot, &id) in slots.iter().zip(arguments) {
            if let Name::Lent = caller.names[slot] {
                caller.names[slot] = Name::Live(self.machine.buffers.hold(id));
            }
        }
        self.leave(frame);
        Ok(returned)
    }

    /// Runs the steps of a frame's function, and gives one hold on each result.
    fn body(&mut self, frame: &mut Frame<'a>) -> Result<BufferIds> {
        let function = frame.function;
        self.steps(frame, &function.steps)?;
        let returned =
            self.resolve(frame, &function.returns).map_err(|error| error.at(self.ctx, function.return_op))?;
        self.machine.buffers.hold_all(&returned);
        Ok(returned)
    }

    /// The name is always forgotten. The buffer goes with its last holder, or at once with `force`.
    pub(super) fn deallocate(&mut self, frame: &mut Frame<'_>, slot: Slot, op: Operation, force: bool) -> Result<()> {
        match frame.names[slot] {
            Name::Live(id) => {
                if force {
                    self.machine.buffers.force_free(id, op);
                }
                self.machine.buffers.release(id);
            }
            Name::DeallocatedByCallee(_) => {}
            _ => return Err(self.dead(frame, slot, 0)),
        }
        frame.names[slot] = Name::Deallocated(op);
        Ok(())
    }

    /// The buffers that `slots` name, which must all be alive.
    pub(super) fn resolve(&self, frame: &Frame<'_>, slots: &[Slot]) -> Result<BufferIds> {
        let mut ids = BufferIds::with_capacity(slots.len());
        for (index, &slot) in slots.iter().enumerate() {
            match frame.names[slot] {
                Name::Live(id) if self.machine.buffers.freed_by(id).is_none() => ids.push(id),
                _ => return Err(self.dead(frame, slot, index)),
            }
        }
        Ok(ids)
    }

    #[cold]
    fn dead(&self, frame: &Frame<'_>, slot: Slot, index: usize) -> Error {
        let ctx = self.ctx;
        let used = format!("uses operand #{index} ({})", frame.function.specs[slot]);
        let error = match frame.names[slot] {
            Name::Deallocated(op) => {
                Error::new(format!("{used} after it was deallocated")).with_note(ctx, op, "deallocated here")
            }
            Name::DeallocatedByCallee(op) => {
                let error = Error::new(format!("{used} after it was deallocated by a function that it was passed to"));
                error.with_note(ctx, op, "deallocated here")
            }
            Name::Live(id) => {
                let error = Error::new(format!("{used} after its buffer was deallocated by force"));
                match self.machine.buffers.freed_by(id) {
                    Some(op) => error.with_note(ctx, op, format!("'{}' freed the buffer here", op.name(ctx))),
                    None => error,
                }
            }
            Name::Undefined | Name::Lent => Error::new(format!("{used}, which a trace capture deallocated")),
        };
        error.with_kind(ErrorKind::UseAfterFree).with_figure("operand", index as f64)
    }
}
