//! From the IR of a function and its callees to a [`Program`].

use std::collections::HashMap;

use ttnn_ir::builtin::TupleType;
use ttnn_ir::func::{CallOp, FuncOp, ReturnOp};
use ttnn_ir::{Context, Op, OpInfo, Operation, SymbolTables, Type, Value};
use ttnn_ops::ttcore::{
    CPUModuleOp, CompositeOp, DeviceModuleOp, DeviceOp, GetGlobalOp, GetKeyValueOp, GetTupleElementOp, GlobalOp,
    LoadCachedOp, OptimizationBarrierOp, SetKeyValueOp, TupleOp,
};
use ttnn_ops::ttnn::{
    AggregateTensorOp, BeginTraceCaptureOp, CaptureOrExecuteTraceOp, DeallocateOp, DistributeTensorOp,
    EndTraceCaptureOp, ExecuteTraceOp, ReshapeOp,
};

use super::entry::{body, name_of};
use super::missing::Missing;
use super::program::{Action, Function, FunctionId, KernelCall, Program, Slot, Slots, Step, Traced};
use super::{aliasing, residence, window};
use crate::error::Locate;
use crate::error::{Result, bail, ensure};
use crate::model::{Body, Kernels};
use crate::target::Chip;
use crate::target::TensorSpec;

const MAX_CALL_DEPTH: usize = 64;
const MAX_TUPLE_DEPTH: usize = 64;
const MAX_TUPLE_LEAVES: usize = 1 << 16;
/// Calls can multiply a small text into more steps than could ever run.
const MAX_STEPS: u64 = 10_000_000;

/// Whether the planner or the executor does the work of such ops.
pub(crate) fn needs_no_kernel(class: &'static OpInfo) -> bool {
    [
        BeginTraceCaptureOp::INFO,
        CallOp::INFO,
        CaptureOrExecuteTraceOp::INFO,
        CompositeOp::INFO,
        DeallocateOp::INFO,
        DeviceModuleOp::INFO,
        DeviceOp::INFO,
        EndTraceCaptureOp::INFO,
        ExecuteTraceOp::INFO,
        FuncOp::INFO,
        GetGlobalOp::INFO,
        GetKeyValueOp::INFO,
        GetTupleElementOp::INFO,
        GlobalOp::INFO,
        LoadCachedOp::INFO,
        OptimizationBarrierOp::INFO,
        ReturnOp::INFO,
        SetKeyValueOp::INFO,
        TupleOp::INFO,
        ttnn_ir::builtin::ModuleOp::INFO,
    ]
    .iter()
    .any(|&known| std::ptr::eq(known, class))
}

/// Plans `entry` and all that it calls. Unless `dry_run`, everything in them has to be computable.
pub(crate) fn lower(ctx: &Context, entry: Operation, chip: &Chip, kernels: &Kernels, dry_run: bool) -> Result<Program> {
    let mut lowering = Lowering {
        ctx,
        chip,
        kernels,
        dry_run,
        symbols: SymbolTables::new(),
        leaves: HashMap::new(),
        planned: HashMap::new(),
        callers: Vec::new(),
        globals: HashMap::new(),
        missing: Missing::default(),
        program: Program { functions: Vec::new(), keepers: 0 },
    };
    lowering.function(entry)?;
    if !dry_run {
        lowering.missing.into_result(ctx)?;
    }
    Ok(lowering.program)
}

struct Lowering<'a> {
    ctx: &'a Context,
    chip: &'a Chip,
    kernels: &'a Kernels,
    dry_run: bool,
    symbols: SymbolTables,
    /// The types in each type, once tuples are flattened.
    leaves: HashMap<Type, Vec<TensorSpec>>,
    planned: HashMap<Operation, FunctionId>,
    /// The functions that are being planned, outermost first.
    callers: Vec<Operation>,
    /// The keeper of each global.
    globals: HashMap<Operation, usize>,
    missing: Missing,
    program: Program,
}

/// A function while it is being planned.
struct Draft {
    function: Function,
    slots: HashMap<Value, Slots>,
    /// The step that opened a trace capture which has not ended yet.
    capture: Option<usize>,
}

impl Draft {
    fn slots_of(&self, values: &[Value]) -> Result<Slots> {
        let mut slots = Slots::new();
        for value in values {
            let Some(found) = self.slots.get(value) else { bail!("uses a value that is not defined before it") };
            slots.extend_from_slice(found);
        }
        ensure!(slots.len() <= MAX_TUPLE_LEAVES, "has more than the limit of {MAX_TUPLE_LEAVES} operands");
        Ok(slots)
    }

    fn specs(&self, slots: impl IntoIterator<Item = Slot>) -> Box<[TensorSpec]> {
        slots.into_iter().map(|slot| self.function.specs[slot].clone()).collect()
    }
}

impl Lowering<'_> {
    fn function(&mut self, op: Operation) -> Result<FunctionId> {
        let ctx = self.ctx;
        if let Some(&id) = self.planned.get(&op) {
            return Ok(id);
        }
        let name = name_of(ctx, op);
        ensure!(!self.callers.contains(&op), "calls '{name}' from inside itself, and nothing could end that");
        ensure!(self.callers.len() < MAX_CALL_DEPTH, "is nested in more than the limit of {MAX_CALL_DEPTH} calls");
        let Some(block) = body(ctx, op) else { bail!("needs the body of '{name}', which is only declared") };
        let Some(return_op) = block.last_op(ctx).filter(|last| last.is::<ReturnOp>(ctx)) else {
            return Err(op.error(ctx, "cannot run: its first block does not end in 'func.return'").into());
        };
        let function = Function {
            op,
            parameters: 0,
            specs: Vec::new(),
            values: Vec::new(),
            steps: Vec::new(),
            returns: Slots::new(),
            return_op,
            cost: 0,
            height: 0,
        };
        let mut draft = Draft { function, slots: HashMap::new(), capture: None };
        self.define(&mut draft, block.arguments(ctx)).map_err(|error| error.at(ctx, op))?;
        draft.function.parameters = draft.function.specs.len();
        self.callers.push(op);
        for op in block.ops(ctx) {
            self.op(&mut draft, op).map_err(|error| error.at(ctx, op))?;
        }
        self.callers.pop();
        self.planned.insert(op, self.program.functions.len());
        self.program.functions.push(draft.function);
        Ok(self.program.functions.len() - 1)
    }

    /// Gives `values` the next slots.
    fn define(&mut self, draft: &mut Draft, values: &[Value]) -> Result<std::ops::Range<Slot>> {
        let (ctx, dry_run) = (self.ctx, self.dry_run);
        let function = &mut draft.function;
        let first = function.specs.len();
        for &value in values {
            let (leaves, start) = (self.leaves(value.ty(ctx), 0)?, function.specs.len());
            if let Some(spec) = leaves.iter().find(|spec| !dry_run && !spec.is_computable()) {
                bail!("has a tensor whose elements only a dry run can handle: {}", spec.ty().display(ctx));
            }
            function.specs.extend_from_slice(leaves);
            function.values.resize(function.specs.len(), value);
            draft.slots.insert(value, (start..function.specs.len()).collect());
            ensure!(function.specs.len() as u64 <= MAX_STEPS, "is in a function with over {MAX_STEPS} values");
        }
        Ok(first..function.specs.len())
    }

    fn leaves(&mut self, ty: Type, depth: usize) -> Result<&[TensorSpec]> {
        if !self.leaves.contains_key(&ty) {
            let mut leaves = Vec::new();
            match ty.cast::<TupleType>(self.ctx) {
                None => leaves.push(TensorSpec::new(self.ctx, ty, self.chip)?),
                Some(tuple) => {
                    ensure!(depth < MAX_TUPLE_DEPTH, "has tuples nested deeper than the limit of {MAX_TUPLE_DEPTH}");
                    for &element in tuple.types(self.ctx) {
                        leaves.extend_from_slice(self.leaves(element, depth + 1)?);
                        ensure!(leaves.len() <= MAX_TUPLE_LEAVES, "has a tuple of over {MAX_TUPLE_LEAVES} values");
                    }
                }
            }
            self.leaves.insert(ty, leaves);
        }
        Ok(&self.leaves[&ty])
    }

    fn op(&mut self, draft: &mut Draft, op: Operation) -> Result<()> {
        let ctx = self.ctx;
        let operands = draft.slots_of(op.operands(ctx))?;
        if self.without_step(draft, op, &operands)? {
            return Ok(());
        }
        let results = self.define(draft, op.results(ctx))?;
        let specs =
            Signature { operands: draft.specs(operands.iter().copied()), results: draft.specs(results.clone()) };
        let is_replaced = self.kernels.get(ctx, op).is_some_and(|kernel| !kernel.is_builtin);
        let built_in = if is_replaced { None } else { self.built_in(draft, op, &specs)? };
        let action = match built_in {
            Some(action) => action,
            None => Action::Kernel(self.kernel_call(op, specs, is_replaced)?),
        };
        let function = &mut draft.function;
        function.cost += 1;
        ensure!(function.cost <= MAX_STEPS, "takes the run past the limit of {MAX_STEPS} ops");
        function.steps.push(Step { op, operands, results, action });
        Ok(())
    }

    /// Handles the ops that only steer the planner, and says whether `op` is one.
    fn without_step(&mut self, draft: &mut Draft, op: Operation, operands: &Slots) -> Result<bool> {
        let ctx = self.ctx;
        if op.is::<ReturnOp>(ctx) {
            ensure!(draft.capture.is_none(), "ends the function in the middle of a trace capture");
            draft.function.returns = operands.clone();
        } else if op.is::<TupleOp>(ctx) {
            draft.slots.insert(op.results(ctx)[0], operands.clone());
        } else if let Some(get) = op.cast::<GetTupleElementOp>(ctx) {
            let elements = op.operands(ctx)[0].ty(ctx).cast::<TupleType>(ctx).map_or(&[][..], |tuple| tuple.types(ctx));
            let index = get.index(ctx) as usize;
            ensure!(index < elements.len(), "asks for element {} of a tuple of {}", get.index(ctx), elements.len());
            let start = elements[..index].iter().map(|element| self.leaves[element].len()).sum();
            let count = self.leaves[&elements[index]].len();
            draft.slots.insert(op.results(ctx)[0], operands[start..][..count].into());
        } else if op.is::<EndTraceCaptureOp>(ctx) {
            let opened =
                draft.capture.take().filter(|&step| operands.contains(&draft.function.steps[step].results.start));
            let Some(opened) = opened else { bail!("ends a trace capture that this function has not begun") };
            window::close(&mut draft.function.steps, opened);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// What the executor does for `op` without a kernel, if anything.
    fn built_in(&mut self, draft: &mut Draft, op: Operation, specs: &Signature) -> Result<Option<Action>> {
        let ctx = self.ctx;
        Ok(Some(if let Some(deallocate) = op.cast::<DeallocateOp>(ctx) {
            Action::Deallocate { force: deallocate.force(ctx) }
        } else if op.is::<OptimizationBarrierOp>(ctx) {
            agree("result", specs.operands.iter(), specs.results.iter())?;
            Action::Alias
        } else if aliasing::is_view(ctx, op, &specs.operands, &specs.results) {
            Action::Alias
        } else if op.is::<CallOp>(ctx) || op.is::<CompositeOp>(ctx) || op.is::<LoadCachedOp>(ctx) {
            let target = self.symbol(op, if op.is::<CompositeOp>(ctx) { "decomposition" } else { "callee" })?;
            if body(ctx, target).is_none() || target.ancestors(ctx).any(|parent| parent.is::<CPUModuleOp>(ctx)) {
                self.missing.add_callee(op, target);
                return Ok(None);
            }
            let callee = self.callee(draft, target, specs.operands.iter())?;
            agree("result", self.program.functions[callee].return_specs(), specs.results.iter())?;
            if op.is::<LoadCachedOp>(ctx) {
                Action::Cached { callee, keeper: self.keeper() }
            } else {
                Action::Call(callee)
            }
        } else if op.is::<BeginTraceCaptureOp>(ctx) {
            ensure!(draft.capture.replace(draft.function.steps.len()).is_none(), "begins a capture inside another");
            Action::Capture(window::empty())
        } else if op.is::<ExecuteTraceOp>(ctx) {
            ensure!(draft.capture.is_none(), "runs a trace in the middle of a capture");
            Action::Replay
        } else if let Some(traced) = op.cast::<CaptureOrExecuteTraceOp>(ctx) {
            self.traced(draft, op, traced.inputs(ctx).len(), specs)?
        } else if op.is::<GetGlobalOp>(ctx) {
            self.global(op)?
        } else if let Some(key) = op.attr(ctx, "key").filter(|_| op.is::<SetKeyValueOp>(ctx)) {
            Action::SetEntry { key }
        } else if let Some(key) = op.attr(ctx, "key").filter(|_| op.is::<GetKeyValueOp>(ctx)) {
            Action::GetEntry { key }
        } else {
            return Ok(None);
        }))
    }

    fn kernel_call(&mut self, op: Operation, specs: Signature, is_replaced: bool) -> Result<KernelCall> {
        let (ctx, Signature { operands, results }) = (self.ctx, specs);
        let has_tuples = op.operands(ctx).iter().chain(op.results(ctx)).any(|value| value.ty(ctx).is::<TupleType>(ctx));
        let kernel = self.kernels.get(ctx, op).filter(|_| !has_tuples).cloned();
        if kernel.is_none() {
            self.missing.add(ctx, op);
        }
        residence::check(ctx, op, &operands, &results)?;
        let may_share = op.is::<ReshapeOp>(ctx) || kernel.as_ref().is_some_and(|it| matches!(it.body, Body::Mesh(_)));
        let result_bytes = results.iter().fold(0, |sum: u64, spec| sum.saturating_add(spec.footprint().data_bytes));
        Ok(KernelCall {
            kernel,
            writes: if has_tuples { Slots::new() } else { aliasing::written(ctx, op) },
            homes: if is_replaced || has_tuples { Box::new([]) } else { aliasing::homes(ctx, op, &operands, &results) },
            consumes: aliasing::consumed(ctx, op, &operands),
            on_device: operands.iter().find(|spec| spec.is_tensor()).is_some_and(TensorSpec::on_device),
            aggregates: op
                .is::<AggregateTensorOp>(ctx)
                .then_some(true)
                .or(op.is::<DistributeTensorOp>(ctx).then_some(false)),
            host_bytes: if may_share { 0 } else { result_bytes },
            operand_specs: operands,
        })
    }

    /// The operands are the device, then `inputs` tensors, then semaphores.
    fn traced(&mut self, draft: &mut Draft, op: Operation, inputs: usize, specs: &Signature) -> Result<Action> {
        let (tensors, semaphores) = specs.operands[1..].split_at(inputs);
        let allocate = self.symbol(op, "allocate_slots_callee")?;
        let allocate = self.callee(draft, allocate, tensors.iter().filter(|spec| spec.on_device()))?;
        let slots: Vec<_> = self.program.functions[allocate].return_specs().cloned().collect();
        agree("slot", slots.iter(), tensors.iter().chain(&specs.results))?;
        let from_host = tensors.iter().filter(|spec| !spec.on_device());
        let capture = self.symbol(op, "capture_callee")?;
        let capture = self.callee(draft, capture, from_host.chain(&slots).chain(semaphores))?;
        window::drop_warm_up(&mut self.program.functions[capture].steps);
        let on_device = tensors.iter().map(TensorSpec::on_device).collect();
        Ok(Action::Traced(Traced { allocate, capture, on_device, keeper: self.keeper() }))
    }

    fn global(&mut self, op: Operation) -> Result<Action> {
        let ctx = self.ctx;
        let name = name_of(ctx, op);
        let global =
            op.ancestors(ctx).find_map(|table| self.symbols.lookup_in(ctx, table, name)?.cast::<GlobalOp>(ctx));
        let Some(global) = global else { bail!("refers to '{name}', which is not a 'ttcore.global'") };
        ensure!(
            global.index(ctx).is_none() || self.dry_run,
            "reads '{name}', which only a caller of device code binds"
        );
        let keeper = self.globals.get(&global.operation()).copied().unwrap_or_else(|| self.keeper());
        self.globals.insert(global.operation(), keeper);
        Ok(Action::Global { keeper })
    }

    fn keeper(&mut self) -> usize {
        self.program.keepers += 1;
        self.program.keepers - 1
    }

    /// The function that the attribute `name` of `op` refers to.
    fn symbol(&mut self, op: Operation, name: &str) -> Result<Operation> {
        let ctx = self.ctx;
        let target = op.attr(ctx, name).and_then(|symbol| self.symbols.lookup(ctx, op, symbol));
        match target.filter(|target| target.is::<FuncOp>(ctx)) {
            Some(target) => Ok(target),
            None => bail!("has a '{name}' that names no function"),
        }
    }

    /// Plans `target` for a call from `draft` with these arguments.
    fn callee<'s>(
        &mut self,
        draft: &mut Draft,
        target: Operation,
        arguments: impl Iterator<Item = &'s TensorSpec> + Clone,
    ) -> Result<FunctionId> {
        let id = self.function(target)?;
        let callee = &self.program.functions[id];
        agree("argument", arguments, callee.parameter_specs())?;
        ensure!(callee.height + 1 < MAX_CALL_DEPTH, "starts a chain of more than the limit of {MAX_CALL_DEPTH} calls");
        draft.function.height = draft.function.height.max(callee.height + 1);
        draft.function.cost += callee.cost;
        Ok(id)
    }
}

/// The types of an op's operands and results, with tuples flattened.
struct Signature {
    operands: Box<[TensorSpec]>,
    results: Box<[TensorSpec]>,
}

/// Checks that the values which are `given` can stand for those that are `expected`.
fn agree<'a, 'b>(
    noun: &str,
    given: impl Iterator<Item = &'a TensorSpec> + Clone,
    expected: impl Iterator<Item = &'b TensorSpec> + Clone,
) -> Result<()> {
    let (found, wanted) = (given.clone().count(), expected.clone().count());
    ensure!(found == wanted, "has {found} for the number of {noun}s, but {wanted} is expected");
    for (index, (given, expected)) in given.zip(expected).enumerate() {
        ensure!(given.holds_same_data(expected), "has {noun} #{index} as ({given}), but ({expected}) is expected");
    }
    Ok(())
}
