//! The options of a plan.

use std::fmt;
use std::sync::{Arc, LazyLock};

use ttnn_ir::func::FuncOp;
use ttnn_ir::{Context, Operation};

use super::plan::{HeldContext, Rehearsal};
use super::{Plan, port};
use crate::error::Locate;
use crate::error::Result;
use crate::execute::{CardRules, Machine, Mode};
use crate::lower::{entry, lower, mesh_for};
use crate::mesh::{Fabric, Share, Transport};
use crate::model::{Arithmetic, Kernels};
use crate::target::System;

/// Work on smaller tensors stays on one thread.
const LARGE_TENSOR_BYTES: u64 = 64 << 10;

static BUILTIN_KERNELS: LazyLock<Kernels> = LazyLock::new(Kernels::builtin);

/// Makes a [`Plan`] from a module. The crate's front page has an example.
#[derive(Clone)]
#[must_use]
pub struct Planner<'a, 'o> {
    ctx: HeldContext<'a>,
    module: Operation,
    entry: Option<&'o str>,
    system: Option<System>,
    mesh: Option<[usize; 2]>,
    kernels: &'o Kernels,
    seed: u64,
    arithmetic: Arithmetic,
    dry_run: bool,
    record: bool,
    transport: Option<Arc<dyn Transport>>,
}

impl Planner<'static, '_> {
    /// As [`Planner::new`], for a plan that keeps its context alive and so borrows nothing.
    pub fn shared(ctx: Arc<Context>, module: impl Into<Operation>) -> Self {
        Self::holding(HeldContext::Shared(ctx), module.into())
    }
}

impl<'a, 'o> Planner<'a, 'o> {
    /// Starts with the built-in kernels, and with the entry, mesh and chip that `module` implies.
    pub fn new(ctx: &'a Context, module: impl Into<Operation>) -> Self {
        Self::holding(HeldContext::Borrowed(ctx), module.into())
    }

    fn holding(ctx: HeldContext<'a>, module: Operation) -> Self {
        Self {
            ctx,
            module,
            entry: None,
            system: None,
            mesh: None,
            kernels: &BUILTIN_KERNELS,
            seed: 0,
            arithmetic: Arithmetic::Ideal,
            dry_run: false,
            record: false,
            transport: None,
        }
    }

    /// The function to run. By default it is the one public function that no op refers to.
    pub fn entry(self, name: impl Into<Option<&'o str>>) -> Self {
        Self { entry: name.into(), ..self }
    }

    /// The machine to emulate. By default the chip is that of the module's system descriptor, or else a Wormhole.
    pub fn system(self, system: impl Into<Option<System>>) -> Self {
        Self { system: system.into(), ..self }
    }

    /// The rows and columns of the mesh, for a program that declares none.
    pub fn mesh(self, shape: impl Into<Option<[usize; 2]>>) -> Self {
        Self { mesh: shape.into(), ..self }
    }

    /// The kernels to use.
    pub fn kernels(self, kernels: &'o Kernels) -> Self {
        Self { kernels, ..self }
    }

    /// The seed of [`Plan::seeded_arguments`], and of ops that draw random numbers. By default it is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How matmuls and convolutions multiply and add. By default it is [`Arithmetic::Ideal`].
    pub fn arithmetic(self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..self }
    }

    /// Whether runs only account memory and traffic. They then need no arguments, kernels or host memory.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Whether the [`Profile`](crate::Profile) of a run lists every step and every buffer.
    pub fn record(self, record: bool) -> Self {
        Self { record, ..self }
    }

    /// Shares the mesh out among the processes of a job.
    #[cfg(feature = "cli")]
    pub(crate) fn transport(self, transport: Option<Arc<dyn Transport>>) -> Self {
        Self { transport, ..self }
    }

    /// Verifies the module and plans the function.
    ///
    /// This fails on whatever is wrong with an op by itself, and lists all ops that have no kernel. What depends on
    /// the ops before it, such as running out of memory, is an error of [`Plan::run`] and has a profile.
    pub fn plan(self) -> Result<Plan<'a>> {
        let ctx = &*self.ctx;
        self.module.verify(ctx)?;
        let entry = entry::find(ctx, self.module, self.entry.or_else(|| only_function(ctx, self.module)))?;
        let mesh = mesh_for(ctx, entry, self.system, self.mesh).map_err(|error| error.at(ctx, entry))?;
        let program = lower(ctx, entry, &mesh, self.kernels, self.arithmetic, self.dry_run)?;
        let machine = |share, mode, rules, record| {
            Machine::new(&program, Fabric::new(mesh.clone(), share), mode, rules, self.seed, record)
        };
        let rehearse = |rules| -> Result<_> {
            let mut machine = machine(Share::none(mesh.chips()), Mode::Rehearsal, rules, self.record && !self.dry_run)?;
            let finished = machine.run(ctx, &program, &mut [], None).ok();
            Ok((machine.into_profile(), finished))
        };

        let (mut profile, finished) = rehearse(CardRules::Advisory)?;
        let (arguments, results) = port::of(ctx, &program.functions[program.entry()], finished.as_ref());
        let (machine, rehearsal) = if self.dry_run {
            (machine(Share::none(mesh.chips()), Mode::Dry, CardRules::Enforced, self.record)?, None)
        } else {
            // A run with data goes on if it is only the memory which ops take for themselves that fills the card.
            if profile.has_overflowed {
                let (of_tensors, _) = rehearse(CardRules::Ignored)?;
                if of_tensors.failure().is_some() {
                    profile = of_tensors;
                }
            }
            let host_bytes = finished.map_or(0, |finished| finished.host_peak);
            let share = Share::new(mesh.chips(), self.transport)?;
            (machine(share, Mode::Real, CardRules::Advisory, self.record)?, Some(Rehearsal { profile, host_bytes }))
        };
        let mut specs = program.functions.iter().flat_map(|function| &function.specs);
        let has_large_tensors = !self.dry_run && specs.any(|spec| spec.footprint().data_bytes >= LARGE_TENSOR_BYTES);
        Ok(Plan {
            ctx: self.ctx,
            program,
            machine,
            roles: self.kernels.roles.clone(),
            arguments,
            results,
            seed: self.seed,
            arithmetic: self.arithmetic,
            has_large_tensors,
            rehearsal,
        })
    }
}

/// A function that was cut out of a larger program may well be private.
fn only_function(ctx: &Context, module: Operation) -> Option<&str> {
    let mut functions = module.walk(ctx).filter(|op| op.is::<FuncOp>(ctx));
    match (functions.next(), functions.next()) {
        (Some(only), None) if entry::body(ctx, only).is_some() => Some(entry::name_of(ctx, only)),
        _ => None,
    }
}

impl fmt::Debug for Planner<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planner")
            .field("entry", &self.entry)
            .field("system", &self.system)
            .field("mesh", &self.mesh)
            .field("seed", &self.seed)
            .field("arithmetic", &self.arithmetic)
            .field("dry_run", &self.dry_run)
            .field("record", &self.record)
            .finish_non_exhaustive()
    }
}
