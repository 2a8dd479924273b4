//! From the IR of a function and its callees to a [`Program`].

use foldhash::HashMap;
use ttnn_ir::func::ReturnOp;
use ttnn_ir::{Context, Operation, SymbolTables};

use super::draft::{Draft, Leaves};
use super::entry::{body, name_of};
use super::missing::Missing;
use super::program::{FunctionId, Program};
use super::{lifetimes, target};
use crate::error::{Locate, Result, bail, ensure};
use crate::model::{Arithmetic, Handler, Kernels};
use crate::target::{Mesh, Tensors};
use ttnn_ops::ttcore::CPUModuleOp;

pub(super) const MAX_CALL_DEPTH: usize = 64;

/// Plans `entry` and all that it calls. Unless `dry_run`, everything in them has to be computable.
pub(crate) fn lower(
    ctx: &Context,
    entry: Operation,
    mesh: &Mesh,
    kernels: &Kernels,
    arithmetic: Arithmetic,
    dry_run: bool,
) -> Result<Program> {
    let mut lowering = Lowering {
        ctx,
        mesh,
        kernels,
        arithmetic,
        dry_run,
        tensors: target::tensors_of(ctx, entry),
        cpu_module: None,
        symbols: SymbolTables::new(),
        leaves: Leaves::new(ctx, mesh.chip(), dry_run),
        planned: HashMap::default(),
        callers: Vec::new(),
        globals: HashMap::default(),
        missing: Missing::default(),
        program: Program { functions: Vec::new(), keepers: 0, card_calls: 0 },
    };
    lowering.function(entry)?;
    if !dry_run {
        lowering.missing.into_result(ctx)?;
    }
    Ok(lowering.program)
}

pub(super) struct Lowering<'a> {
    pub ctx: &'a Context,
    pub mesh: &'a Mesh,
    pub kernels: &'a Kernels,
    pub arithmetic: Arithmetic,
    pub dry_run: bool,
    /// How the program holds its tensors, outside the CPU module.
    tensors: Tensors,
    /// The CPU module, if there is one, once it has been looked for.
    pub cpu_module: Option<Option<Operation>>,
    pub symbols: SymbolTables,
    pub leaves: Leaves<'a>,
    planned: HashMap<Operation, FunctionId>,
    /// The functions that are being planned, outermost first.
    callers: Vec<Operation>,
    /// The keeper of each global.
    pub globals: HashMap<Operation, usize>,
    pub missing: Missing,
    pub program: Program,
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, function: Operation) -> Result<FunctionId> {
        let ctx = self.ctx;
        if let Some(&id) = self.planned.get(&function) {
            return Ok(id);
        }
        let name = name_of(ctx, function);
        ensure!(!self.callers.contains(&function), "calls '{name}' from inside itself, and nothing could end that");
        ensure!(self.callers.len() < MAX_CALL_DEPTH, "is nested in more than the limit of {MAX_CALL_DEPTH} calls");
        let Some(block) = body(ctx, function) else { bail!("needs the body of '{name}', which is only declared") };
        let Some(return_op) = block.last_op(ctx).filter(|last| last.is::<ReturnOp>(ctx)) else {
            return Err(function.error(ctx, "cannot run: its first block does not end in 'func.return'").into());
        };

        let is_hoisted = function.ancestors(ctx).any(|parent| parent.is::<CPUModuleOp>(ctx));
        let mut draft = Draft::new(function, return_op, if is_hoisted { Tensors::Exact } else { self.tensors });
        let parameters =
            draft.define(block.arguments(ctx), &mut self.leaves).map_err(|error| error.at(ctx, function))?;
        draft.function.parameters = parameters.len();
        self.callers.push(function);
        for op in block.ops(ctx) {
            self.op(&mut draft, op).map_err(|error| error.at(ctx, op))?;
        }
        self.callers.pop();
        if draft.tensors == Tensors::Exact {
            lifetimes::mark_last_uses(&mut draft.function);
        }

        let id = self.program.functions.len();
        self.program.functions.push(draft.function);
        self.planned.insert(function, id);
        Ok(id)
    }

    fn op(&mut self, draft: &mut Draft, op: Operation) -> Result<()> {
        let operands = draft.slots_of(op.operands(self.ctx))?;
        match self.kernels.get(self.ctx, op) {
            Some(Handler::Control(decode)) => self.control(draft, op, operands, decode(self.ctx, op)),
            Some(Handler::Kernel(kernel)) => self.computation(draft, op, operands, Some(kernel)),
            None => self.computation(draft, op, operands, None),
        }
    }
}
