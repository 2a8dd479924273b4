//! A plan together with the arguments that last from one call to the next.

use ttnn_ir::Diagnostic;
use ttnn_tensor::Tensor;

use super::inputs::{Gathered, Rest, Seeder, Supply};
use super::{Inputs, Plan};
use crate::error::{Result, ensure};
use crate::execute::{Event, Hook, Interrupt};
use crate::mesh::MeshTensor;

/// Runs a [`Plan`] again and again, and keeps its weights and its KV caches in between.
///
/// What a call is given counts for that call alone, and wins over what is kept. Two things last: what is handed to
/// [`Session::keep`], and each argument that the program updated in place. Neither refers to a
/// [`Loan`](crate::Loan).
///
/// ```no_run
/// use ttnn_runtime::{Inputs, Loader, Session, Tensor, Watch};
///
/// let mut session = Session::new(Loader::new().load("decode.mlir")?.planner().plan()?)?;
/// session.keep(&Inputs::open(["checkpoint/", "empty_caches.npz"])?)?;
/// for position in 0..4 {
///     let position = Tensor::from_slice(&[1], &[position])?;
///     let outputs = session.run(&Inputs::default().by_position(vec![position]), &mut Watch::new())?;
///     println!("{:?}", outputs.results[0]);
/// }
/// # Ok::<(), ttnn_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Session<'a> {
    plan: Plan<'a>,
    /// For each argument, what goes back to the caller's data.
    kept: Vec<Option<MeshTensor>>,
    /// For each argument, what goes back to the seed. It serves only the calls that allow seeded values.
    seeded: Vec<Option<MeshTensor>>,
}

/// What one [run](Session::run) of a session gave.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outputs {
    /// One for each of the plan's [results](Plan::results), laid out as by [`Plan::outputs`].
    pub results: Vec<Tensor>,
    /// What the user should know of the inputs and of the run.
    pub warnings: Vec<Diagnostic>,
}

/// Where an argument goes back to after a run.
#[derive(Clone, Copy)]
enum Home {
    Caller,
    Kept,
    Seeded,
}

impl<'a> Session<'a> {
    /// Starts with nothing kept. Fails for the plan of a dry run.
    pub fn new(plan: Plan<'a>) -> Result<Self> {
        ensure!(!plan.is_dry_run(), "a dry run has no arguments to keep");
        let nothing = vec![None; plan.arguments().len()];
        Ok(Self { plan, kept: nothing.clone(), seeded: nothing })
    }

    /// The plan, whose profile is that of the latest run.
    pub fn plan(&self) -> &Plan<'a> {
        &self.plan
    }

    /// As [`Plan::set_interrupt`].
    pub fn set_interrupt(&mut self, interrupt: Interrupt) {
        self.plan.set_interrupt(interrupt);
    }

    /// Keeps the arguments that `inputs` has for all later runs, and gives the warnings about them.
    pub fn keep(&mut self, inputs: &Inputs) -> Result<Vec<Diagnostic>> {
        let Gathered { supplies, warnings } = inputs.gather(&self.plan, &self.is_kept(), Rest::LeftOpen)?;
        let mut given = Vec::new();
        for (index, supply) in supplies.into_iter().enumerate() {
            if let Supply::Given(tensor) = supply {
                given.push((index, tensor.map(Tensor::unlent)?));
            }
        }
        for (index, tensor) in given {
            self.kept[index] = Some(tensor);
            self.seeded[index] = None;
        }
        Ok(warnings)
    }

    /// Runs the plan on `inputs` and on what is kept. If there is neither, all arguments are seeded.
    ///
    /// A run that fails after it began to update tensors in place forgets the arguments that it may have left half
    /// updated, so the next one needs them anew.
    pub fn run(&mut self, inputs: &Inputs, hook: &mut dyn Hook) -> Result<Outputs> {
        let is_kept = self.is_kept();
        let Gathered { supplies, mut warnings } = inputs.gather(&self.plan, &is_kept, inputs.rest(&is_kept))?;
        let (homes, mut arguments) = self.take_arguments(supplies)?;

        let mut updates = Updates { inner: hook, have_begun: false };
        let outcome = self.plan.run_with(&mut arguments, &mut updates);
        self.plan.machine.forget_lent();
        let results = outcome.and_then(|results| self.lay_out(&arguments, &results));

        let is_spoiled = results.is_err() && updates.have_begun;
        for (index, (home, tensor)) in homes.into_iter().zip(arguments).enumerate() {
            let is_updated = self.plan.arguments()[index].is_updated();
            match home {
                // What was kept before the caller gave a new value is out of date too.
                _ if is_updated && is_spoiled => {
                    self.kept[index] = None;
                    self.seeded[index] = None;
                }
                Home::Caller if is_updated && results.is_ok() => self.kept[index] = Some(tensor),
                Home::Caller => {}
                Home::Kept => self.kept[index] = Some(tensor),
                Home::Seeded => self.seeded[index] = Some(tensor),
            }
        }
        // An update may have skipped a shard, or have put a lent tensor in its place.
        for tensor in self.kept.iter_mut().chain(&mut self.seeded).flatten() {
            *tensor = tensor.map(Tensor::unlent)?;
        }
        warnings.extend(self.plan.profile().warnings().iter().map(|warning| warning.diagnostic().clone()));
        Ok(Outputs { results: results?, warnings })
    }

    /// The present value of each argument that the program updates in place, by its index. They are laid out as by
    /// [`Plan::outputs`].
    pub fn updated(&self) -> Result<Vec<(usize, Tensor)>> {
        let mut updated = Vec::new();
        for (index, port) in self.plan.arguments().iter().enumerate() {
            if port.is_updated()
                && let Some(tensor) = self.kept[index].as_ref().or(self.seeded[index].as_ref())
            {
                updated.push((index, tensor.stacked(self.plan.mesh().chips())?));
            }
        }
        Ok(updated)
    }

    fn is_kept(&self) -> Vec<bool> {
        self.kept.iter().map(Option::is_some).collect()
    }

    /// What is kept is moved out, since a tensor with another owner would be copied when it is updated.
    fn take_arguments(&mut self, supplies: Vec<Supply>) -> Result<(Vec<Home>, Vec<MeshTensor>)> {
        let seeder = Seeder::new(&self.plan);
        for (index, supply) in supplies.iter().enumerate() {
            if matches!(supply, Supply::Open) && self.seeded[index].is_none() {
                self.seeded[index] = Some(seeder.draw(index)?);
            }
        }
        let take = |(index, supply): (usize, Supply)| match supply {
            Supply::Given(tensor) => (Home::Caller, tensor),
            Supply::Kept => (Home::Kept, self.kept[index].take().unwrap_or_default()),
            Supply::Open => (Home::Seeded, self.seeded[index].take().unwrap_or_default()),
        };
        Ok(supplies.into_iter().enumerate().map(take).unzip())
    }

    fn lay_out(&self, arguments: &[MeshTensor], results: &[MeshTensor]) -> Result<Vec<Tensor>> {
        let stacks = self.plan.output_stacks(arguments, results)?;
        stacks.iter().take(results.len()).map(|(_, stack)| stack.to_tensor()?.unlent()).collect()
    }
}

/// Notes whether an op that works in place has started, and passes each event on.
struct Updates<'a> {
    inner: &'a mut dyn Hook,
    have_begun: bool,
}

impl Hook for Updates<'_> {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        self.inner.before(event)?;
        self.have_begun = self.have_begun || event.updated().next().is_some();
        Ok(())
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        self.inner.after(event)
    }
}

impl Plan<'_> {
    /// Lets `interrupt` stop the runs from now on, and the reading of their arguments.
    pub fn set_interrupt(&mut self, interrupt: Interrupt) {
        self.machine.interrupt = interrupt;
    }
}
