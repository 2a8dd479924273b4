//! Gives a trace its function that allocates slots.
//!
//! The capture function used to allocate the input slots itself, and the traced function returned its outputs. Today
//! both get every slot as an argument, and the traced function copies its outputs into theirs.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use ttnn_ir::builtin::{ArrayAttr, DictionaryAttr, FlatSymbolRefAttr, FunctionType, RankedTensorType, StringAttr};
use ttnn_ir::func::{CallOp, FuncOp, ReturnOp};
use ttnn_ir::{
    AttrHandle, Block, Builder, Context, Diagnostic, IntoValue, IrMapping, Op, Operation, Region, SymbolTables, Type,
    Value,
};

use super::per_chip::follow_body;
use super::shapes::convert_operand;
use super::site::{Site, adopt, refuse};
use super::tensors::{deallocate, is_on_host, with_buffer};
use super::{Report, set_purpose};
use crate::check::{Types, types_of};
use crate::ttnn::{
    BeginTraceCaptureOp, BufferType, CaptureOrExecuteTraceOp, CopyOp, DeallocateOp, EmptyOp, EndTraceCaptureOp,
    ExecuteTraceOp, FromDeviceOp, GetDeviceOp, Shape, WriteTensorOp,
};

const ALLOCATE: &str = CaptureOrExecuteTraceOp::ALLOCATE_SLOTS_CALLEE_ATTR_NAME;

pub(super) fn split_captures(ctx: &mut Context, module: Operation, report: &mut Report) -> Result<(), Diagnostic> {
    let is_old = |op: &Operation| op.is::<CaptureOrExecuteTraceOp>(ctx) && op.attr(ctx, ALLOCATE).is_none();
    let mut symbols = SymbolTables::new();
    let mut done = HashMap::new();
    for op in module.walk(ctx).filter(is_old).collect::<Vec<_>>() {
        let unknown = |ctx: &Context| refuse(ctx, op, "its capture function is not of the form that tt-mlir wrote");
        let capture = op.attr(ctx, "capture_callee").and_then(|callee| symbols.lookup(ctx, op, callee));
        let capture = capture.ok_or_else(|| unknown(ctx))?;
        if let Entry::Vacant(entry) = done.entry(capture) {
            let trace = Trace::find(ctx, &mut symbols, capture).ok_or_else(|| unknown(ctx))?;
            let name = unused_name(ctx, &mut symbols, &trace);
            trace.build_allocation(ctx, &name);
            trace.store_outputs(ctx);
            trace.rebuild_capture(ctx);
            entry.insert((name, trace.inputs));
        }
        let (name, inputs) = &done[&capture];
        let mut site = Site::open(ctx, op, report);
        site.set(ALLOCATE, |ctx| FlatSymbolRefAttr::get(ctx, name));
        stage_on_host(&mut site, inputs);
        report.count("traces given a function that allocates their slots");
    }
    Ok(())
}

struct Input {
    slot: RankedTensorType,
    /// The host tensor that is written into the slot. Without one, the input is its own slot.
    staged: Option<RankedTensorType>,
}

struct Trace {
    capture: Operation,
    capture_body: Block,
    /// In the capture function, as is the next.
    get_device: Operation,
    id_type: RankedTensorType,
    traced: Operation,
    traced_name: StringAttr,
    traced_body: Block,
    traced_return: Operation,
    inputs: Vec<Input>,
    outputs: Vec<RankedTensorType>,
    semaphores: Types,
}

impl Trace {
    fn find(ctx: &Context, symbols: &mut SymbolTables, capture: Operation) -> Option<Self> {
        let body = |function: Operation| match function.regions(ctx).first()?.blocks(ctx) {
            &[block] if function.is::<FuncOp>(ctx) => Some(block),
            _ => None,
        };
        let tensor = |value: &Value| value.ty(ctx).cast::<RankedTensorType>(ctx);
        let capture_body = body(capture)?;
        // The function is built anew, so it must do nothing that would be lost.
        if !capture_body.ops(ctx).all(|op| CAPTURE_OPS.contains(&op.name(ctx)) && op.regions(ctx).is_empty()) {
            return None;
        }
        let first = |name| capture_body.ops(ctx).find(|op| op.name(ctx) == name);
        let call = first(CallOp::NAME)?;
        let traced = symbols.lookup(ctx, call, call.attr(ctx, "callee")?).filter(|&traced| traced != capture)?;
        let traced_body = body(traced)?;
        let traced_return = traced_body.last_op(ctx).filter(|op| op.is::<ReturnOp>(ctx))?;
        let arguments = capture_body.arguments(ctx);
        let slots = call.operands(ctx);
        let count = arguments.iter().take_while(|argument| tensor(argument).is_some()).count();
        let input = |argument: &Value, slot: &Value| {
            let given = tensor(argument)?;
            let on_host =
                || if is_on_host(ctx, given) { given } else { with_buffer(ctx, given, BufferType::SystemMemory) };
            (argument == slot || slot.defining_op(ctx)?.is::<EmptyOp>(ctx))
                .then_some(Input { slot: tensor(slot)?, staged: (argument != slot).then(on_host) })
        };
        if arguments.len() != slots.len() {
            return None;
        }
        let inputs = arguments.iter().zip(slots).take(count).map(|(argument, slot)| input(argument, slot));
        let inputs = inputs.collect::<Option<_>>()?;
        let outputs = traced_return.operands(ctx).iter().map(tensor).collect::<Option<_>>()?;
        Some(Self {
            capture,
            capture_body,
            get_device: first(GetDeviceOp::NAME)
                .filter(|op| op.operands(ctx).is_empty() && op.results(ctx).len() == 1)?,
            id_type: tensor(first(BeginTraceCaptureOp::NAME)?.results(ctx).first()?)?,
            traced,
            traced_name: traced.symbol_name(ctx)?,
            traced_body,
            traced_return,
            inputs,
            outputs,
            semaphores: types_of(ctx, &arguments[count..]),
        })
    }

    fn open_device(&self, b: &mut Builder<'_>) -> Value {
        let copy = self.get_device.duplicate(b.ctx_mut(), &mut IrMapping::new());
        b.insert(copy).results(b.ctx())[0]
    }

    fn build_allocation(&self, ctx: &mut Context, name: &str) {
        let region = Region::new(ctx);
        let body = region.add_block(ctx);
        let mut outer = Builder::before(ctx, self.capture);
        let b = &mut outer.inside(body);
        let device = self.open_device(b);
        let empty = |b: &mut Builder<'_>, ty: RankedTensorType| {
            let shape = Shape { shape: ty.shape(b.ctx()).to_vec() };
            EmptyOp::build(b, ty, device, &shape).into_value(b.ctx())
        };
        let mut slots = Vec::new();
        for &Input { slot, staged } in &self.inputs {
            slots.push(if staged.is_some() { empty(b, slot) } else { add_argument(b, body, slot) });
        }
        for &ty in &self.outputs {
            slots.push(empty(b, ty));
        }
        ReturnOp::build(b, &slots);
        let ty = FunctionType::new(outer.ctx(), &[], &[]);
        let function = FuncOp::builder().sym_name(name).function_type(ty).sym_visibility("private").body(region);
        let function = function.build(&mut outer).operation();
        give_line(ctx, function, self.capture);
        follow_body(ctx, function);
        set_purpose(ctx, function, "trace_allocate_slots");
    }

    fn store_outputs(&self, ctx: &mut Context) {
        let outputs = self.traced_return.operands(ctx).to_vec();
        let last_old = self.traced_return.previous(ctx);
        let b = &mut Builder::before(ctx, self.traced_return);
        for (&output, &ty) in outputs.iter().zip(&self.outputs) {
            let slot = add_argument(b, self.traced_body, ty);
            CopyOp::build(b, output, slot);
        }
        let mut freed = HashSet::new();
        for output in outputs {
            if output.defining_op(b.ctx()).is_some() && freed.insert(output) {
                deallocate(b, output);
            }
        }
        adopt(ctx, self.traced_return, last_old, Operation::previous);
        self.traced_return.set_operands(ctx, &[]);
        if let Some(attrs) = self.traced.attr(ctx, "arg_attrs").and_then(|attrs| attrs.cast::<ArrayAttr>(ctx)) {
            let mut attrs = attrs.value(ctx).to_vec();
            attrs.resize(attrs.len() + self.outputs.len(), DictionaryAttr::get(ctx, &[]).into());
            self.traced.set_attr(ctx, "arg_attrs", ArrayAttr::get(ctx, &attrs));
        }
        finish(ctx, self.traced, "trace_main");
    }

    fn rebuild_capture(&self, ctx: &mut Context) {
        let body = self.capture.regions(ctx)[0].add_block(ctx);
        let location = self.capture.location(ctx);
        let b = &mut Builder::at_end(ctx, body);
        b.set_location(location);
        let staged: Vec<_> = self.inputs.iter().map(|input| Some(add_argument(b, body, input.staged?))).collect();
        let mut arguments = Vec::new();
        let mut outputs = Vec::new();
        for input in &self.inputs {
            arguments.push(add_argument(b, body, input.slot));
        }
        for &ty in &self.outputs {
            outputs.push(add_argument(b, body, ty));
        }
        for &ty in &self.semaphores {
            arguments.push(add_argument(b, body, ty));
        }
        // The traced function takes its outputs last.
        arguments.append(&mut outputs);
        let device = self.open_device(b);
        for (host, &slot) in staged.iter().zip(&arguments) {
            if let Some(host) = *host {
                WriteTensorOp::builder().host_tensor(host).device_tensor(slot).build(b);
            }
        }
        let callee = self.traced_name.value(b.ctx()).to_owned();
        let call = |b: &mut Builder<'_>| CallOp::builder().callee(&callee).operands(&arguments).build(b);
        // The first call compiles the kernels, which may not happen during a capture.
        call(b);
        let id = BeginTraceCaptureOp::builder().device(device).trace_id(self.id_type).build(b);
        call(b);
        EndTraceCaptureOp::builder().device(device).trace_id(id).build(b);
        ExecuteTraceOp::builder().device(device).trace_id(id).build(b);
        ReturnOp::build(b, [id]);
        self.capture_body.erase(ctx);
        give_line(ctx, self.capture, self.capture);
        self.capture.remove_attr(ctx, "arg_attrs");
        finish(ctx, self.capture, "trace_run_and_capture");
    }
}

const CAPTURE_OPS: [&str; 10] = [
    GetDeviceOp::NAME,
    EmptyOp::NAME,
    FromDeviceOp::NAME,
    WriteTensorOp::NAME,
    CallOp::NAME,
    DeallocateOp::NAME,
    BeginTraceCaptureOp::NAME,
    EndTraceCaptureOp::NAME,
    ExecuteTraceOp::NAME,
    ReturnOp::NAME,
];

fn add_argument(b: &mut Builder<'_>, block: Block, ty: impl Into<Type>) -> Value {
    let location = b.location();
    block.add_argument(b.ctx_mut(), ty, location)
}

/// Makes diagnostics about `function` and all its ops point to the line of `source`.
fn give_line(ctx: &mut Context, function: Operation, source: Operation) {
    let origin = source.origin(ctx);
    for op in function.walk(ctx).collect::<Vec<_>>() {
        op.set_origin(ctx, origin);
    }
}

fn finish(ctx: &mut Context, function: Operation, purpose: &str) {
    function.remove_attr(ctx, "res_attrs");
    function.remove_attr(ctx, "ttnn.trace");
    follow_body(ctx, function);
    set_purpose(ctx, function, purpose);
}

fn unused_name(ctx: &Context, symbols: &mut SymbolTables, trace: &Trace) -> String {
    let mut name = format!("allocate_slots_{}", trace.traced_name.value(ctx));
    while symbols.lookup(ctx, trace.capture, FlatSymbolRefAttr::get(ctx, &name)).is_some() {
        name.push('_');
    }
    name
}

/// The oldest capture functions fetched their inputs from the device themselves. Today the caller does.
fn stage_on_host(site: &mut Site<'_>, inputs: &[Input]) {
    for (index, input) in (1..).zip(inputs) {
        if let (Some(host), Some((given, ty))) = (input.staged, site.operand(index))
            && !is_on_host(site.ctx, ty)
        {
            convert_operand(site, index, |b| FromDeviceOp::build(b, host, given).into_value(b.ctx()));
        }
    }
}
