//! The options of a plan.

use std::fmt;
use std::sync::{Arc, LazyLock};

use ttnn_ir::{Context, Operation};

use super::plan::Rehearsal;
use super::{Plan, port};
use crate::error::Locate;
use crate::error::Result;
use crate::execute::{Machine, Mode};
use crate::lower::{entry, lower, mesh_for};
use crate::mesh::{Fabric, Share, Transport};
use crate::model::Kernels;
use crate::target::System;

/// Work on smaller tensors stays on one thread.
const LARGE_TENSOR_BYTES: u64 = 64 << 10;

static BUILTIN_KERNELS: LazyLock<Kernels> = LazyLock::new(Kernels::builtin);

/// Makes a [`Plan`] from a module. The crate's front page has an example.
#[derive(Clone)]
#[must_use]
pub struct Planner<'a, 'o> {
    ctx: &'a Context,
    module: Operation,
    entry: Option<&'o str>,
    system: Option<System>,
    kernels: &'o Kernels,
    seed: u64,
    dry_run: bool,
    record: bool,
    transport: Option<Arc<dyn Transport>>,
}

impl<'a, 'o> Planner<'a, 'o> {
    /// Starts with the built-in kernels, and with the entry, mesh and chip that `module` implies.
    pub fn new(ctx: &'a Context, module: impl Into<Operation>) -> Self {
        let (module, kernels) = (module.into(), &*BUILTIN_KERNELS);
        Self {
            ctx,
            module,
            entry: None,
            system: None,
            kernels,
            seed: 0,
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

    /// The kernels to use.
    pub fn kernels(self, kernels: &'o Kernels) -> Self {
        Self { kernels, ..self }
    }

    /// The seed of [`Plan::seeded_arguments`], and of ops that draw random numbers. By default it is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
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
        let Self { ctx, seed, record, .. } = self;
        self.module.verify(ctx)?;
        let entry = entry::find(ctx, self.module, self.entry)?;
        let mesh = mesh_for(ctx, entry, self.system, None).map_err(|error| error.at(ctx, entry))?;
        let program = lower(ctx, entry, &mesh, self.kernels, self.dry_run)?;
        let machine = |share, mode| Machine::new(&program, Fabric::new(mesh.clone(), share), mode, seed, record);

        let mut rehearsal = machine(Share::none(mesh.chips()), Mode::Rehearsal)?;
        let finished = rehearsal.run(ctx, &program, &mut [], None).ok();
        let function = &program.functions[program.entry()];
        let (arguments, results) = port::of(ctx, function, finished.as_ref());
        let rehearsal = (!self.dry_run).then(|| Rehearsal {
            profile: rehearsal.profile().clone(),
            host_bytes: finished.map_or(0, |finished| finished.host_peak),
        });
        let machine = match rehearsal {
            Some(_) => machine(Share::new(mesh.chips(), self.transport)?, Mode::Real)?,
            None => machine(Share::none(mesh.chips()), Mode::Dry)?,
        };
        let mut specs = program.functions.iter().flat_map(|function| &function.specs);
        let has_large_tensors = !self.dry_run && specs.any(|spec| spec.footprint().data_bytes >= LARGE_TENSOR_BYTES);
        Ok(Plan { ctx, program, machine, arguments, results, seed, has_large_tensors, rehearsal })
    }
}

impl fmt::Debug for Planner<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planner")
            .field("entry", &self.entry)
            .field("system", &self.system)
            .field("seed", &self.seed)
            .field("dry_run", &self.dry_run)
            .field("record", &self.record)
            .finish_non_exhaustive()
    }
}
