//! What each op, call and function adds to the buffer analysis.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::classes::Member;
use super::{Aliasing, BufferAnalysis, Origin};
use crate::builtin::UnrealizedConversionCastOp;
use crate::interfaces::{CallLike, CastLike, FunctionLike};
use crate::op::Flags;
use crate::{Context, Effect, EffectOn, Operation, SymbolTables, SymbolUsers, Value};

/// Where the buffer of a value comes from, whether or not its op has [`Aliasing`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Fresh,
    View(Value),
    /// It may be that of any operand of this op.
    AnyOperand(Operation),
    /// The op computes it into this operand.
    Destination(Value),
    Global,
    Unknown,
}

pub(super) fn source_of(ctx: &Context, value: Value) -> Source {
    let Some(op) = value.defining_op(ctx) else { return Source::Unknown };
    if let Some(aliasing) = op.interface::<dyn Aliasing>(ctx) {
        return match aliasing.origin(ctx, value.index(ctx)) {
            Origin::Fresh => Source::Fresh,
            Origin::View(operand) => Source::View(operand),
            Origin::Global => Source::Global,
        };
    }
    let is_cast = op.is::<UnrealizedConversionCastOp>(ctx) || op.implements::<dyn CastLike>(ctx);
    if is_cast || op.has_flag(ctx, Flags::VIEW) {
        return if op.operands(ctx).is_empty() { Source::Global } else { Source::AnyOperand(op) };
    }
    if let Some(destination) = op.dps_inits(ctx).get(value.index(ctx)) {
        return Source::Destination(destination.get(ctx));
    }
    match op.own_effects(ctx) {
        None => Source::Unknown,
        // What it reads from elsewhere may be the buffer itself.
        Some(effects) if effects.contains(&Effect::Read.anywhere()) => Source::Global,
        Some(_) => Source::Fresh,
    }
}

fn is_change(on: &EffectOn) -> bool {
    matches!(on.effect, Effect::Write | Effect::Free)
}

/// The values that `op`, which has `effects`, may write or free.
fn changed_values(ctx: &Context, op: Operation, effects: &[EffectOn]) -> SmallVec<[Value; 4]> {
    let mut changed = SmallVec::new();
    for change in effects.iter().filter(|on| is_change(on)) {
        match change.value {
            Some(value) => changed.push(value),
            None => changed.extend_from_slice(op.operands(ctx)),
        }
    }
    changed
}

/// The value that `op` frees, if that is all it does.
fn released_by(ctx: &Context, op: Operation, effects: &[EffectOn]) -> Option<Value> {
    let &[operand] = op.operands(ctx) else { return None };
    let frees_it = |on: &EffectOn| on.effect == Effect::Free && on.value.is_none_or(|value| value == operand);
    let is_release = op.results(ctx).is_empty() && !effects.is_empty() && effects.iter().all(frees_it);
    is_release.then_some(operand)
}

/// The names by which buffers enter and leave a function that has a body.
struct Boundary<'c> {
    parameters: &'c [Value],
    /// The operands of each op that returns.
    returns: Vec<&'c [Value]>,
}

impl Boundary<'_> {
    /// Whether `call` passes and gets the values one for one, and not, say, as the members of a tuple.
    fn fits(&self, ctx: &Context, call: &dyn CallLike) -> bool {
        let results = call.as_operation().results(ctx).len();
        call.call_arguments(ctx).len() == self.parameters.len()
            && self.returns.first().is_none_or(|returned| returned.len() == results)
    }
}

/// Who may call a function.
enum Callers {
    /// Only the calls in the program.
    Known,
    /// The program's user too, who may pass one buffer twice.
    Outside,
    /// An op that is no plain call names it, so anything may happen to its arguments and results.
    Hidden,
}

fn boundary(ctx: &Context, op: Operation) -> Option<Boundary<'_>> {
    if op.regions(ctx).is_empty() {
        return None;
    }
    let body = op.interface::<dyn FunctionLike>(ctx)?.function_body(ctx);
    let parameters = body.entry_block(ctx)?.arguments(ctx);
    let terminators = body.blocks(ctx).iter().filter_map(|block| block.last_op(ctx));
    let returns = terminators.filter(|op| op.successors(ctx).is_empty()).map(|op| op.operands(ctx)).collect();
    Some(Boundary { parameters, returns })
}

impl BufferAnalysis {
    pub(super) fn analyse(&mut self, ctx: &Context, program: Operation) {
        let ops: Vec<_> = program.walk(ctx).map(|op| (op, op.own_effects(ctx))).collect();
        let mut changed_types = HashSet::default();
        let mut functions = HashMap::default();
        for (op, effects) in &ops {
            for value in changed_values(ctx, *op, effects.as_deref().unwrap_or_default()) {
                changed_types.insert(value.ty(ctx));
            }
            if let Some(boundary) = boundary(ctx, *op) {
                functions.insert(*op, boundary);
            }
        }
        self.types.add_changed(ctx, changed_types);

        let mut symbols = SymbolTables::new();
        let mut arguments_of = HashMap::default();
        let mut calls = HashSet::default();
        for (op, effects) in ops {
            if let Some(call) = op.interface::<dyn CallLike>(ctx)
                && let Some(callee) = call.resolve_callee(ctx, &mut symbols)
                && let Some(boundary) = functions.get(&callee)
                && boundary.fits(ctx, &*call)
            {
                calls.insert((op, callee));
                self.add_call(ctx, &*call, boundary, &mut arguments_of);
            } else {
                self.add_op_with(ctx, op, effects.as_deref());
            }
        }
        let users = SymbolUsers::new(ctx, program);
        for (&function, boundary) in &functions {
            let users = users.of(function);
            let callers = if users.iter().any(|&user| !calls.contains(&(user, function))) {
                Callers::Hidden
            } else if users.is_empty() || !function.is_discardable_symbol(ctx) {
                Callers::Outside
            } else {
                Callers::Known
            };
            self.add_function(ctx, boundary, callers);
        }
        self.pin_consumed_arguments(arguments_of);
    }

    /// Adds an op other than a call of a known function. The ops inside it are added on their own.
    pub(crate) fn add_op(&mut self, ctx: &Context, op: Operation) {
        self.add_op_with(ctx, op, op.own_effects(ctx).as_deref());
    }

    fn add_op_with(&mut self, ctx: &Context, op: Operation, effects: Option<&[EffectOn]>) {
        // A module, a function or a global is only declared here, and does nothing.
        if op.operands(ctx).is_empty() && (op.is_symbol(ctx) || op.has_flag(ctx, Flags::SYMBOL_TABLE)) {
            return;
        }
        self.add_effects(ctx, op, effects);
        self.add_results(ctx, op);
        self.add_control_flow(ctx, op);
    }

    fn add_effects(&mut self, ctx: &Context, op: Operation, effects: Option<&[EffectOn]>) {
        let Some(effects) = effects else {
            self.mark_written(ctx, op.operands(ctx));
            self.classes.mark_written(Member::Globals);
            return;
        };
        if let Some(value) = released_by(ctx, op, effects) {
            if self.is_buffer(ctx, value) {
                let is_repeated = self.release_of(ctx, value).is_some_and(|other| other != op);
                if is_repeated || value.block(ctx) != op.block(ctx) {
                    self.pinned.insert(value);
                }
                self.releases.insert(value, op);
            }
            return;
        }
        self.mark_written(ctx, &changed_values(ctx, op, effects));
        let names_a_target = effects.iter().any(|on| is_change(on) && on.value.is_some());
        if effects.iter().any(is_change) && !names_a_target {
            self.classes.mark_written(Member::Globals);
        }
    }

    fn add_results(&mut self, ctx: &Context, op: Operation) {
        if op.results(ctx).is_empty() {
            return;
        }
        let takes_buffer = op.operands(ctx).iter().any(|&operand| self.is_buffer(ctx, operand));
        for &result in op.results(ctx) {
            if !self.is_buffer(ctx, result) {
                // A buffer that is viewed as something else can no longer be followed.
                if takes_buffer && source_of(ctx, result) == Source::AnyOperand(op) {
                    self.mark_written(ctx, op.operands(ctx));
                }
                continue;
            }
            match source_of(ctx, result) {
                Source::Fresh => {}
                Source::View(operand) => self.classes.join(result, operand),
                Source::AnyOperand(_) => {
                    for &operand in op.operands(ctx) {
                        self.classes.join(result, operand);
                    }
                    if self.types.buffers_among(ctx, op.operands(ctx)).is_empty() {
                        self.classes.mark_written(result);
                    }
                }
                Source::Destination(operand) => {
                    self.classes.join(result, operand);
                    self.classes.mark_written(result);
                }
                Source::Global => self.classes.join(result, Member::Globals),
                Source::Unknown => self.classes.mark_written(result),
            }
        }
    }

    /// Any buffer that goes into or comes out of a region or a branch may be any other that does.
    fn add_control_flow(&mut self, ctx: &Context, op: Operation) {
        if op.regions(ctx).is_empty() && op.successors(ctx).is_empty() {
            return;
        }
        let mut values = [op.operands(ctx), op.results(ctx)].concat();
        for successor in op.successors(ctx) {
            values.extend(successor.arguments(ctx));
        }
        for block in op.regions(ctx).iter().flat_map(|region| region.blocks(ctx)) {
            values.extend(block.arguments(ctx));
            if let Some(terminator) = block.terminator(ctx) {
                values.extend(terminator.operands(ctx));
            }
        }
        let buffers = self.types.buffers_among(ctx, &values);
        self.classes.join_all(&buffers);
        self.pinned.extend(buffers);
    }

    fn add_call(
        &mut self,
        ctx: &Context,
        call: &dyn CallLike,
        callee: &Boundary<'_>,
        arguments_of: &mut HashMap<Value, Vec<Value>>,
    ) {
        for (&argument, &parameter) in call.call_arguments(ctx).iter().zip(callee.parameters) {
            if self.is_buffer(ctx, argument) {
                self.classes.join(argument, parameter);
                arguments_of.entry(parameter).or_default().push(argument);
            }
        }
        // The other returns are joined with the first.
        let returned = callee.returns.first().copied().unwrap_or_default();
        for (&result, &value) in call.as_operation().results(ctx).iter().zip(returned) {
            if self.is_buffer(ctx, result) {
                self.classes.join(result, value);
                if source_of(ctx, result) == Source::Global {
                    self.classes.join(result, Member::Globals);
                }
            }
        }
    }

    fn add_function(&mut self, ctx: &Context, boundary: &Boundary<'_>, callers: Callers) {
        for pair in boundary.returns.windows(2) {
            for (&a, &b) in pair[0].iter().zip(pair[1]) {
                if self.is_buffer(ctx, a) {
                    self.classes.join(a, b);
                }
            }
        }
        match callers {
            Callers::Known => {}
            Callers::Outside => {
                let buffers = self.types.buffers_among(ctx, boundary.parameters);
                self.classes.join_all(&buffers);
            }
            Callers::Hidden => {
                self.mark_written(ctx, boundary.parameters);
                self.mark_written(ctx, &boundary.returns.concat());
            }
        }
    }

    /// A call ends the life of an argument that the function releases.
    fn pin_consumed_arguments(&mut self, mut arguments_of: HashMap<Value, Vec<Value>>) {
        let is_consumed = |parameter: &Value| self.releases.contains_key(parameter) || self.pinned.contains(parameter);
        let mut consumed: Vec<Value> = arguments_of.keys().copied().filter(is_consumed).collect();
        while let Some(parameter) = consumed.pop() {
            for argument in arguments_of.remove(&parameter).unwrap_or_default() {
                self.pinned.insert(argument);
                consumed.push(argument);
            }
        }
    }

    fn mark_written(&mut self, ctx: &Context, values: &[Value]) {
        for &value in values {
            if self.is_buffer(ctx, value) {
                self.classes.mark_written(value);
            }
        }
    }
}
