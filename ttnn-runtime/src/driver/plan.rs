//! Planning a function once, and running it many times.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use ttnn_ir::{Context, Operation};

use super::Port;
use crate::error::{Error, ErrorKind, Locate, Result};
use crate::execute::{CardRules, Hook, Machine, Mode, Profile};
use crate::lower::{Action, Program, entry};
use crate::mesh::{Fabric, MeshTensor, Share};
use crate::model::{Arithmetic, Roles};
use crate::target::Mesh;
use crate::target::memory::ensure_host_holds;

/// A function that is ready to run, and the mesh that it runs on. A [`Planner`](super::Planner) makes it.
///
/// The results of `ttcore.load_cached` and the slots of traces stay on the mesh from one run to the next.
pub struct Plan<'a> {
    pub(super) ctx: HeldContext<'a>,
    pub(super) program: Program,
    pub(super) machine: Machine,
    pub(super) roles: Roles,
    pub(super) arguments: Vec<Port>,
    pub(super) results: Vec<Port>,
    pub(super) seed: u64,
    pub(super) arithmetic: Arithmetic,
    pub(super) has_large_tensors: bool,
    /// `None` in a dry run.
    pub(super) rehearsal: Option<Rehearsal>,
}

/// The context of a plan.
#[derive(Clone)]
pub(super) enum HeldContext<'a> {
    Borrowed(&'a Context),
    Shared(Arc<Context>),
}

impl Deref for HeldContext<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        match self {
            Self::Borrowed(ctx) => ctx,
            Self::Shared(ctx) => ctx,
        }
    }
}

/// What a dry run has shown before any data is touched.
pub(super) struct Rehearsal {
    /// If this holds a failure, no real run starts. It is emptied when one does.
    pub(super) profile: Profile,
    /// Host memory that the first run will need, at the least.
    pub(super) host_bytes: u64,
}

impl Plan<'_> {
    /// The context that holds the program.
    pub fn ctx(&self) -> &Context {
        &self.ctx
    }

    /// The function that it runs.
    pub fn entry(&self) -> Operation {
        self.program.functions[self.program.entry()].op
    }

    /// That function's name.
    pub fn name(&self) -> &str {
        entry::name_of(&self.ctx, self.entry())
    }

    /// The mesh that it runs on.
    pub fn mesh(&self) -> &Mesh {
        self.machine.fabric().mesh()
    }

    /// Whether runs only account memory and traffic.
    pub fn is_dry_run(&self) -> bool {
        self.rehearsal.is_none()
    }

    /// The tensors that the function takes, with tuples flattened.
    pub fn arguments(&self) -> &[Port] {
        &self.arguments
    }

    /// The tensors that the function returns, with tuples flattened.
    pub fn results(&self) -> &[Port] {
        &self.results
    }

    /// The figures of the latest run, even if it failed. Before the first, those that a dry run predicts for it.
    pub fn profile(&self) -> &Profile {
        match &self.rehearsal {
            Some(rehearsal) if !self.machine.has_run() => &rehearsal.profile,
            _ => self.machine.profile(),
        }
    }

    /// What a dry run predicts for each run after the first, when `ttcore.load_cached` has its results at hand.
    /// `None` if the program caches no constants.
    ///
    /// # Errors
    /// If a later run would fail, as with [`ErrorKind::OutOfMemory`].
    pub fn steady_profile(&self) -> Result<Option<Profile>> {
        let mut steps = self.program.functions.iter().flat_map(|function| &function.steps);
        if !steps.any(|step| matches!(step.action, Action::Cached { .. })) {
            return Ok(None);
        }
        let fabric = Fabric::new(self.mesh().clone(), Share::none(self.mesh().chips()));
        let mut machine = Machine::new(&self.program, fabric, Mode::Rehearsal, CardRules::Advisory, self.seed, false)?;
        for _ in 0..2 {
            machine.run(&self.ctx, &self.program, &mut [], None)?;
        }
        let profile = machine.into_profile();
        // The peak of a run that does not fit would leave out the tensors that have no room.
        if profile.has_overflowed {
            return Err(Error::of(ErrorKind::OutOfMemory, "a later run does not fit"));
        }
        Ok(Some(profile))
    }

    /// Whether the profile is that of a run with data, and not a dry run's.
    #[cfg(feature = "report")]
    pub(crate) fn is_measured(&self) -> bool {
        !self.is_dry_run() && self.machine.has_run()
    }

    /// Runs the function on one tensor for each of its [`arguments`](Self::arguments), and gives one for each of its
    /// [`results`](Self::results). A dry run ignores `arguments`, and gives tensors without shards.
    ///
    /// The arguments are [converted](crate::Tensor::cast_exactly) to their declared types, and those that the program updates in place, such
    /// as a KV cache, are updated here. That needs no copy unless a clone of the argument is alive.
    pub fn run(&mut self, arguments: &mut [MeshTensor]) -> Result<Vec<MeshTensor>> {
        self.execute(arguments, None)
    }

    /// As [`Plan::run`], and calls `hook` before and after each op.
    pub fn run_with(&mut self, arguments: &mut [MeshTensor], hook: &mut dyn Hook) -> Result<Vec<MeshTensor>> {
        self.execute(arguments, Some(hook))
    }

    /// Runs the function `count` times, each from the same `arguments`, and gives the time that each run took.
    pub fn time_runs(&mut self, arguments: &[MeshTensor], count: usize) -> Result<Vec<std::time::Duration>> {
        let mut times = Vec::new();
        for _ in 0..count {
            let mut fresh = arguments.to_vec();
            for (argument, port) in fresh.iter_mut().zip(&self.arguments) {
                // The copy that an update in place would make is made here, outside the time that is measured.
                if port.is_updated() {
                    *argument = argument.map(|shard| {
                        let mut copy = shard.clone();
                        copy.bytes_mut()?;
                        Ok(copy)
                    })?;
                }
            }
            self.run(&mut fresh)?;
            times.push(self.profile().duration());
        }
        Ok(times)
    }

    fn execute(&mut self, arguments: &mut [MeshTensor], hook: Option<&mut dyn Hook>) -> Result<Vec<MeshTensor>> {
        self.check_rehearsal()?;
        let arguments = if self.is_dry_run() {
            &mut []
        } else {
            self.prepare(arguments).map_err(|error| self.at_entry(error))?;
            arguments
        };
        if let Some(rehearsal) = &mut self.rehearsal {
            rehearsal.profile = Profile::default();
        }
        let run = || self.machine.run(&self.ctx, &self.program, arguments, hook);
        // From inside the thread pool, kernels share out their work without putting this thread to sleep each time.
        let finished = if self.has_large_tensors { rayon::scope(|_| run()) } else { run() }?;
        let specs = self.program.functions[self.program.entry()].return_specs();
        Ok(finished
            .results
            .into_iter()
            .zip(specs)
            .filter_map(|(result, spec)| spec.is_tensor().then_some(result))
            .collect())
    }

    /// Gives the error that a run is bound to end in, so that no time or host memory is spent on reaching it.
    pub(super) fn check_rehearsal(&self) -> Result<()> {
        let Some(rehearsal) = &self.rehearsal else { return Ok(()) };
        match rehearsal.profile.failure() {
            Some(failure) => Err(failure.error.clone()),
            None => ensure_host_holds(rehearsal.host_bytes, "its tensors take").map_err(|error| self.at_entry(error)),
        }
    }

    pub(super) fn at_entry(&self, error: Error) -> Error {
        error.at(&self.ctx, self.entry())
    }
}

impl fmt::Debug for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plan(@{} on a {} mesh)", self.name(), self.mesh())
    }
}
