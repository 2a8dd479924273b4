//! Holding a run's outputs against a file.

mod judge;
mod ties;

use std::collections::HashSet;

use ttnn_tensor::files::Stack;
use ttnn_tensor::{DType, TensorFile};

pub(super) use self::judge::Judge;
pub use self::judge::Limits;
pub(super) use self::ties::Ties;
use super::inputs::Split;
use super::{Plan, Watch, abridged, outputs};
use crate::error::Result;
use crate::mesh::MeshTensor;
use crate::verdict::Verdict;

/// The values that a run should give, under the names that [`Plan::outputs`] and [`Watch`] use.
///
/// Integers have to be equal, unless they are indices that differ through a near tie. Floats have to be within [`Limits`].
///
/// ```no_run
/// use ttnn_runtime::{Expectation, Limits, TensorFile};
///
/// # fn check(plan: &mut ttnn_runtime::Plan<'_>) -> ttnn_runtime::Result<()> {
/// let expectation = Expectation::new(TensorFile::open("pytorch.npz")?, Limits::default());
/// let mut arguments = plan.read_arguments(&TensorFile::open("inputs.npz")?)?;
/// let verdict = expectation.run(plan, &mut arguments)?;
/// print!("{verdict}");
/// verdict.to_result()
/// # }
/// ```
#[derive(Debug)]
pub struct Expectation {
    file: TensorFile,
    limits: Limits,
}

impl Expectation {
    /// Expects the tensors of `file`.
    pub fn new(file: TensorFile, limits: Limits) -> Self {
        Self { file, limits }
    }

    /// The file of expected values.
    pub fn file(&self) -> &TensorFile {
        &self.file
    }

    /// Runs `plan` and judges the run.
    pub fn run(&self, plan: &mut Plan<'_>, arguments: &mut [MeshTensor]) -> Result<Verdict> {
        let mut watch = self.watch(plan, Watch::new());
        let results = plan.run_with(arguments, &mut watch)?;
        self.judge(plan, &plan.output_stacks(arguments, &results)?, &watch)
    }

    /// Makes `watch` keep what [`Expectation::judge`] needs from inside the run.
    pub fn watch(&self, plan: &Plan<'_>, mut watch: Watch) -> Watch {
        watch.expected = self.file.names().filter(|name| name.starts_with("step")).map(str::to_owned).collect();
        watch.ties = Ties::of(plan);
        watch
    }

    /// Judges the [outputs](Plan::output_stacks) of a run that `watch` has seen.
    pub fn judge(&self, plan: &Plan<'_>, outputs: &[(String, Stack)], watch: &Watch) -> Result<Verdict> {
        let steps = watch.expected_stacks(plan)?;
        let mut judge = Judge::new(self.limits, watch.ties.as_ref());
        for (name, actual) in steps.iter().chain(outputs) {
            let Some(shape) = self.file.shape(name) else {
                judge.skip(name);
                continue;
            };
            match self.read(name, actual, plan)? {
                Some(expected) => judge.compare(name, actual, &expected)?,
                None => judge.fail_for_shape(name, actual.shape(), shape),
            }
        }
        let given: HashSet<&str> = steps.iter().chain(outputs).map(|(name, _)| name.as_str()).collect();
        let absent: Vec<&str> = self.file.names().filter(|name| !given.contains(name)).collect();
        let path = self.file.path().display();
        if self.file.names().next().is_none() {
            judge.object(format!("{path} has no tensors"));
        } else if !absent.is_empty() {
            judge.object(format!("values are expected for {}, which the run does not give", abridged(&absent)));
        }
        Ok(judge.finish())
    }

    /// The expected values in the pieces that `actual` has. `None` if their shape does not allow that.
    fn read(&self, name: &str, actual: &Stack, plan: &Plan<'_>) -> Result<Option<Stack>> {
        let shape = self.file.shape(name).unwrap_or_default();
        let dtype = self.file.dtype(name).unwrap_or(DType::F32);
        let chips = actual.entries().len();
        let split = match Split::find(shape, actual.entries()[0].shape(), plan.mesh()) {
            Ok(split) if split == Split::Copies || chips == plan.mesh().chips() => split,
            _ => return Ok(None),
        };
        outputs::stack(split.read(&self.file, name, dtype, 0..chips, plan.mesh())?).map(Some)
    }
}
