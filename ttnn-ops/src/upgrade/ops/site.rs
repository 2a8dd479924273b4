//! One op as it was read, and the edits that rules make to it.

use std::fmt::Display;

use ttnn_ir::builtin::{DictionaryAttr, NamedAttribute, RankedTensorType};
use ttnn_ir::text::UNKNOWN_PROPERTIES;
use ttnn_ir::{AttrHandle, Attribute, Builder, Context, Diagnostic, Operation, OperationName, OperationState, Value};

use super::{Report, refusal};
use crate::mesh_shape;
use crate::ttnn::{DeviceType, GetDeviceOp, MeshShapeAttr};

/// A permutation may take an op for each chip.
const MAX_CHIPS: i64 = 4096;

pub(super) struct Site<'a> {
    pub(super) ctx: &'a mut Context,
    pub(super) report: &'a mut Report,
    pub(super) op: Operation,
    /// The properties that today's op does not have. Rules take those that they know.
    old: Vec<NamedAttribute>,
}

pub(super) fn refuse(ctx: &Context, op: Operation, why: impl Display) -> Diagnostic {
    refusal(why).for_op(ctx, op)
}

fn report_unknown_op(ctx: &Context, op: Operation, report: &mut Report) -> Result<(), Diagnostic> {
    let name = op.name(ctx);
    let dialect = op.operation_name(ctx).dialect(ctx);
    if ctx.allows_unknown_ops(dialect) {
        report.warn(name.to_owned(), || ctx.unknown_op_note(name).at(ctx, op.origin(ctx)));
    } else if ctx.has_dialect(dialect) {
        return Err(op.error(ctx, ctx.no_such_op(name)));
    }
    Ok(())
}

impl<'a> Site<'a> {
    pub(super) fn open(ctx: &'a mut Context, op: Operation, report: &'a mut Report) -> Self {
        let old = match op.info(ctx) {
            Some(_) if op.attr(ctx, UNKNOWN_PROPERTIES).is_some() => op.remove_attr(ctx, UNKNOWN_PROPERTIES),
            None if op.operation_name(ctx).dialect(ctx) == "ttnn" => op.properties_attr(ctx),
            _ => None,
        };
        let old =
            old.and_then(|old| old.cast::<DictionaryAttr>(ctx)).map_or_else(Vec::new, |old| old.value(ctx).into());
        Self { ctx, report, op, old }
    }

    /// Reports what no rule knew.
    pub(super) fn close(self) -> Result<(), Diagnostic> {
        let Self { ctx, report, op, old } = self;
        if op.is_erased(ctx) {
            return Ok(());
        }
        let Some(info) = op.info(ctx) else { return report_unknown_op(ctx, op, report) };
        for property in old {
            let warning = ctx.drop_property(info, property).map_err(|error| error.at(ctx, op.origin(ctx)))?;
            if let Some(warning) = warning {
                let topic = format!("{} {}", info.name(), property.name.value(ctx));
                report.warn(topic, || warning.at(ctx, op.origin(ctx)));
            }
        }
        Ok(())
    }

    /// The op's name without `ttnn.`, or nothing if it is of another dialect.
    pub(super) fn name(&self) -> &str {
        self.op.name(self.ctx).strip_prefix("ttnn.").unwrap_or_default()
    }

    pub(super) fn refuse(&self, why: impl Display) -> Diagnostic {
        refuse(self.ctx, self.op, why)
    }

    pub(super) fn warn(&mut self, field: &str, message: impl Display) {
        let topic = format!("{} {field}", self.op.name(self.ctx));
        self.report.warn(topic, || Diagnostic::warning(message.to_string()).for_op(self.ctx, self.op));
    }

    /// Removes a property that today's op does not have.
    pub(super) fn take_property(&mut self, name: &str) -> Option<Attribute> {
        let index = self.old.iter().position(|entry| entry.name.value(self.ctx) == name)?;
        Some(self.old.remove(index).value)
    }

    /// Removes an attribute, whether it was written as a property or not.
    pub(super) fn take(&mut self, name: &str) -> Option<Attribute> {
        self.take_property(name).or_else(|| self.op.remove_attr(self.ctx, name))
    }

    pub(super) fn get<A: AttrHandle>(&self, name: &str) -> Option<A> {
        self.op.attr(self.ctx, name)?.cast(self.ctx)
    }

    pub(super) fn require<A: AttrHandle>(&self, name: &str) -> Result<A, Diagnostic> {
        self.get(name).ok_or_else(|| self.refuse(format_args!("expected '{name}' to be {}", A::SUMMARY)))
    }

    pub(super) fn set<A: AttrHandle>(&mut self, name: &str, make: impl FnOnce(&Context) -> A) {
        self.op.set_attr(self.ctx, name, make(self.ctx));
    }

    pub(super) fn operands(&self) -> &[Value] {
        self.op.operands(self.ctx)
    }

    pub(super) fn edit_operands(&mut self, edit: impl FnOnce(&mut Vec<Value>)) {
        let mut operands = self.operands().to_vec();
        edit(&mut operands);
        self.op.set_operands(self.ctx, &operands);
    }

    pub(super) fn operand(&self, index: usize) -> Option<(Value, RankedTensorType)> {
        self.tensor(self.operands().get(index))
    }

    /// The first result.
    pub(super) fn result(&self) -> Option<(Value, RankedTensorType)> {
        self.tensor(self.op.results(self.ctx).first())
    }

    fn tensor(&self, value: Option<&Value>) -> Option<(Value, RankedTensorType)> {
        value.and_then(|&value| Some((value, value.ty(self.ctx).cast(self.ctx)?)))
    }

    /// Makes the op one of another name, which takes over the old properties that it has.
    pub(super) fn rename(&mut self, name: &str) {
        let ctx = &mut *self.ctx;
        let old = self.op;
        let mut state = OperationState::new(OperationName::get(ctx, name), old.location(ctx));
        let known = state.name.info(ctx).map_or(&[][..], |info| info.attributes());
        let is_known = |entry: &mut NamedAttribute| known.iter().any(|attr| attr.name() == entry.name.value(ctx));
        state.attributes.extend(old.discardable_attrs(ctx));
        state.attributes.extend(self.old.extract_if(.., is_known));
        state.operands.extend(old.operands(ctx));
        state.result_types.extend(old.results(ctx).iter().map(|result| result.ty(ctx)));
        self.op = state.create(ctx);
        self.op.set_origin(ctx, old.origin(ctx));
        self.op.move_before(ctx, old);
        for index in 0..state.result_types.len() {
            old.results(ctx)[index].replace_all_uses_with(ctx, self.op.results(ctx)[index]);
        }
        old.erase(ctx);
    }

    /// Builds ops just before this one, with its location.
    pub(super) fn before<T>(&mut self, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        let previous = self.op.previous(self.ctx);
        let built = build(&mut Builder::before(self.ctx, self.op));
        adopt(self.ctx, self.op, previous, Operation::previous);
        built
    }

    /// Builds ops just after this one, with its location.
    pub(super) fn after<T>(&mut self, build: impl FnOnce(&mut Builder<'_>) -> T) -> T {
        let next = self.op.next(self.ctx);
        let built = build(&mut Builder::after(self.ctx, self.op));
        adopt(self.ctx, self.op, next, Operation::next);
        built
    }

    /// Erases the op in favour of `value`, which its only result becomes.
    pub(super) fn replace_with(&mut self, value: Value) {
        self.op.results(self.ctx)[0].replace_all_uses_with(self.ctx, value);
        self.op.erase(self.ctx);
    }

    /// The input, device and result type of an op that has no more than these.
    pub(super) fn transfer(&self) -> Result<(Value, Value, RankedTensorType), Diagnostic> {
        match (self.operands(), self.operand(0), self.op.results(self.ctx), self.result()) {
            (&[input, device], Some(_), [_], Some((_, ty))) => Ok((input, device, ty)),
            _ => Err(self.refuse("expected a tensor and a device as operands, and one tensor as the result")),
        }
    }

    /// The device that the op's block opens, which it is made to do first.
    pub(super) fn device(&mut self) -> Value {
        let ctx = &mut *self.ctx;
        let ops = || self.op.block(ctx).into_iter().flat_map(|block| block.ops(ctx));
        let opens = |op: &Operation| op.is::<GetDeviceOp>(ctx) && op.results(ctx).len() == 1;
        let first = ops().next().unwrap_or(self.op);
        let found = ops().find(opens);
        let opener = found.unwrap_or_else(|| {
            let ty = DeviceType::new(ctx);
            let opener = GetDeviceOp::builder().device(ty).build(&mut Builder::before(ctx, self.op)).operation();
            opener.set_origin(ctx, self.op.origin(ctx));
            opener
        });
        if opener != first {
            opener.move_before(ctx, first);
        }
        opener.results(ctx)[0]
    }

    /// The rows and columns of the mesh that `device` is.
    pub(super) fn mesh(&self, device: Value) -> Result<[i64; 2], Diagnostic> {
        let ctx = &*self.ctx;
        let opened = device.defining_op(ctx).and_then(|op| op.attr(ctx, "mesh_shape")?.cast::<MeshShapeAttr>(ctx));
        let shape = match opened {
            Some(shape) => [shape.value(ctx).y, shape.value(ctx).x],
            None => mesh_shape(ctx, self.op).map_err(|error| error.for_op(ctx, self.op))?.unwrap_or([1, 1]),
        };
        match shape {
            [rows @ (1..=MAX_CHIPS), columns @ (1..=MAX_CHIPS)] if rows * columns <= MAX_CHIPS => Ok(shape),
            _ => Err(self.refuse(format_args!("the mesh is {shape:?}, expected 1 to {MAX_CHIPS} chips"))),
        }
    }
}

/// Makes diagnostics about the new neighbours of `old`, up to `end`, point to its line.
pub(super) fn adopt(
    ctx: &mut Context,
    old: Operation,
    end: Option<Operation>,
    step: fn(Operation, &Context) -> Option<Operation>,
) {
    let origin = old.origin(ctx);
    let mut op = old;
    while let Some(new) = step(op, ctx).filter(|&new| Some(new) != end) {
        new.set_origin(ctx, origin);
        op = new;
    }
}
