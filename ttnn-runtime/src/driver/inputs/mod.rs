//! Where a plan's arguments come from: files, a seed, or the caller.

mod names;
mod ranges;
mod seeded;
mod sources;
mod split;

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::Path;

use ttnn_ir::Diagnostic;
use ttnn_tensor::tensor::Dims;
use ttnn_tensor::{Tensor, TensorFile};

use self::sources::{Source, Sources};
pub(super) use self::split::Split;
use super::{Plan, Port};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::mesh::MeshTensor;
use crate::model::Limit;
use crate::target::memory::ensure_host_holds;

/// The files and the tensors that a run takes its arguments from.
///
/// A key is `arg0`, `arg1` and so on, or what the model calls the argument. PyTorch's manglings of a name do not matter.
///
/// ```no_run
/// # fn run(plan: &mut ttnn_runtime::Plan<'_>) -> ttnn_runtime::Result<()> {
/// let inputs = ttnn_runtime::Inputs::open(["checkpoint/", "input_ids=prompt.npy"])?.seed_rest(true);
/// let mut arguments = inputs.read(plan)?;
/// plan.run(&mut arguments.tensors)?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Default)]
pub struct Inputs {
    files: Vec<TensorFile>,
    positional: Vec<Tensor>,
    seed_rest: bool,
}

/// What [`Inputs::read`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Arguments {
    /// One for each of the plan's [arguments](Plan::arguments).
    pub tensors: Vec<MeshTensor>,
    /// The keys that nothing used, and the arguments that were made up although there are files.
    pub warnings: Vec<Diagnostic>,
}

/// What becomes of an argument that is neither given nor kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rest {
    Refused,
    Seeded,
    LeftOpen,
}

pub(super) enum Supply {
    Given(MeshTensor),
    Kept,
    Open,
}

pub(super) struct Gathered {
    /// One for each argument.
    pub supplies: Vec<Supply>,
    pub warnings: Vec<Diagnostic>,
}

/// Draws a plan's seeded arguments, one at a time.
pub(super) struct Seeder<'a> {
    plan: &'a Plan<'a>,
    limits: OnceCell<Vec<Option<Limit>>>,
}

impl<'a> Seeder<'a> {
    pub(super) fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, limits: OnceCell::new() }
    }

    pub(super) fn draw(&self, index: usize) -> Result<MeshTensor> {
        let plan = self.plan;
        plan.machine.interrupt.check().map_err(|error| plan.at_entry(error))?;
        let limits = self.limits.get_or_init(|| ranges::of_arguments(plan));
        let drawn = seeded::draw(&plan.arguments[index], limits[index].as_ref(), plan.seed, index);
        Ok(drawn.map_err(|error| plan.at_entry(error))?.into())
    }
}

impl Inputs {
    /// Opens what [`TensorFile::open`] does, or `NAME=FILE` for a file of one tensor. With none, all is seeded.
    pub fn open(sources: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Self> {
        let mut files = Vec::new();
        for source in sources {
            let path = Path::new(source.as_ref());
            files.push(match path.to_str().and_then(|text| text.split_once('=')) {
                Some((name, file)) if !path.exists() && !name.contains('/') => TensorFile::open(file)?.named(name)?,
                _ => TensorFile::open(path)?,
            });
        }
        Ok(Self { files, ..Self::default() })
    }

    /// Adds `file`, which may be one [in memory](TensorFile::in_memory).
    #[must_use]
    pub fn with(mut self, file: TensorFile) -> Self {
        self.files.push(file);
        self
    }

    /// Tensors for the arguments that no file has, in the function's order. Where tt-xla calls those `args_0`, `args_1`
    /// and so on, that is their order. If the [rest is seeded](Inputs::seed_rest), they may leave out all weights.
    #[must_use]
    pub fn by_position(self, positional: Vec<Tensor>) -> Self {
        Self { positional, ..self }
    }

    /// Whether an argument that no file has gets [seeded values](Plan::seeded_arguments), and is no error.
    #[must_use]
    pub fn seed_rest(self, seed_rest: bool) -> Self {
        Self { seed_rest, ..self }
    }

    /// The open files.
    pub fn files(&self) -> &[TensorFile] {
        &self.files
    }

    /// Whether there is just one file, with keys such as `arg0`: the kind that a run writes, and no checkpoint.
    #[cfg(feature = "cli")]
    pub(crate) fn is_one_file_by_position(&self) -> bool {
        let [file] = &self.files[..] else { return false };
        file.files() == [file.path()] && file.names().any(|name| name.starts_with("arg"))
    }

    /// The arguments of `plan`.
    pub fn read(&self, plan: &Plan<'_>) -> Result<Arguments> {
        plan.arguments_from(&self.files.iter().collect::<Vec<_>>(), &self.positional, self.rest(&[]))
    }

    pub(super) fn rest(&self, is_kept: &[bool]) -> Rest {
        let has_data = !self.files.is_empty() || !self.positional.is_empty() || is_kept.contains(&true);
        if has_data && !self.seed_rest { Rest::Refused } else { Rest::Seeded }
    }

    /// Reads those arguments of `plan` that are here.
    pub(super) fn gather(&self, plan: &Plan<'_>, is_kept: &[bool], rest: Rest) -> Result<Gathered> {
        plan.gather(&self.files.iter().collect::<Vec<_>>(), &self.positional, is_kept, rest)
    }
}

impl Plan<'_> {
    /// Reads the arguments from `file`, by the keys that [`Inputs`] describes.
    ///
    /// Each has its argument's shape, and every chip gets a copy. Or it has one more leading axis with an entry for each
    /// chip in row-major order. Or it is the whole tensor, and is split.
    pub fn read_arguments(&self, file: &TensorFile) -> Result<Vec<MeshTensor>> {
        Ok(self.arguments_from(&[file], &[], Rest::Refused)?.tensors)
    }

    /// Random arguments, the same on every chip, that keep a network's activations in range.
    ///
    /// Integers span the range that their uses allow, and floats have variance 1. Weights are scaled by their fan-in,
    /// gains are near 1, and an argument named `*running_var*` is positive.
    pub fn seeded_arguments(&self) -> Result<Vec<MeshTensor>> {
        Ok(self.arguments_from(&[], &[], Rest::Seeded)?.tensors)
    }

    fn arguments_from(&self, files: &[&TensorFile], positional: &[Tensor], rest: Rest) -> Result<Arguments> {
        let Gathered { supplies, warnings } =
            self.gather(files, positional, &vec![false; self.arguments.len()], rest)?;
        let seeder = Seeder::new(self);
        let mut tensors = Vec::new();
        for (index, supply) in supplies.into_iter().enumerate() {
            tensors.push(match supply {
                Supply::Given(tensor) => tensor,
                Supply::Kept | Supply::Open => seeder.draw(index)?,
            });
        }
        Ok(Arguments { tensors, warnings })
    }

    fn gather(&self, files: &[&TensorFile], positional: &[Tensor], is_kept: &[bool], rest: Rest) -> Result<Gathered> {
        self.check_rehearsal()?;
        let gathered = Sources::by_name(&self.arguments, files, is_kept).and_then(|mut sources| {
            sources.add_by_position(positional, rest == Rest::Seeded)?;
            let mut warnings = Vec::from_iter(sources.unused_warning());
            if rest == Rest::Seeded && !files.is_empty() {
                warnings.extend(sources.seeded_note());
            }
            Ok(Gathered { supplies: self.read_sources(&sources, rest)?, warnings })
        });
        gathered.map_err(|error| self.at_entry(error))
    }

    fn read_sources(&self, sources: &Sources<'_>, rest: Rest) -> Result<Vec<Supply>> {
        if rest == Rest::Refused
            && let Some(error) = sources.missing_error()
        {
            return Err(error);
        }
        let sizes = self.arguments.iter().map(|port| port.spec().footprint().data_bytes);
        ensure_host_holds(sizes.fold(0, u64::saturating_add), "its arguments take")?;

        let mut supplies = Vec::new();
        for (port, &source) in self.arguments.iter().zip(&sources.all) {
            self.machine.interrupt.check()?;
            supplies.push(match source {
                Source::Named(file, key) => Supply::Given(self.read_argument(file, key, port)?),
                Source::Positional(tensor) => {
                    let file = TensorFile::in_memory("the call", [(port.name().to_owned(), tensor.clone())]);
                    Supply::Given(self.read_argument(&file, port.name(), port)?)
                }
                Source::Kept => Supply::Kept,
                Source::Missing => Supply::Open,
            });
        }
        Ok(supplies)
    }

    fn read_argument(&self, file: &TensorFile, key: &str, port: &Port) -> Result<MeshTensor> {
        let spec = port.spec();
        let context = |error: Error| error.context(format!("needs {}", names::both_names(port)));
        let found = file.shape(key).unwrap_or_default();
        let split = Split::find(found, spec.shape(), self.mesh()).map_err(|error| {
            let message =
                format!("needs {} {error}, but {} has `{key}` as", names::both_names(port), file.path().display());
            Error::of(ErrorKind::Input, format!("{message} {}", Dims(found)))
        })?;
        if split == Split::Copies {
            return Ok(file.tensor(key, spec.dtype()).map_err(context)?.into());
        }
        let local = self.machine.fabric().share().local();
        if local.is_empty() {
            return Ok(MeshTensor::absent(spec.shape(), spec.dtype()));
        }
        // A block float is encoded chip by chip, since its blocks start anew in each piece.
        let dtype = if spec.dtype().is_block_float() { file.dtype(key).unwrap_or(spec.dtype()) } else { spec.dtype() };
        let pieces = split.read(file, key, dtype, local.clone(), self.mesh()).map_err(context)?;
        MeshTensor::from_shards_at(local.start, &pieces)?.map(|piece| piece.cast_exactly(spec.dtype())).map_err(context)
    }

    /// Checks the caller's arguments, and converts them to their declared element types.
    pub(super) fn prepare(&self, arguments: &mut [MeshTensor]) -> Result<()> {
        let expected = self.arguments.len();
        let found = arguments.len();
        ensure!(found == expected, Input: "has {expected} for the number of arguments, but was given {found}");
        for (argument, port) in arguments.iter_mut().zip(&self.arguments) {
            let name = port.name();
            let spec = port.spec();
            ensure!(
                argument.shape() == spec.shape(),
                Input: "needs `{name}` as {}, but was given {}",
                Dims(spec.shape()),
                Dims(argument.shape())
            );
            ensure!(
                self.machine.fabric().share().is_covered_by(argument),
                Input: "runs on a {} mesh, but `{name}` has shards for {} chips",
                self.mesh(),
                argument.chips().map_or(0, |chips| chips.len())
            );
            if argument.dtype() != spec.dtype() {
                let converted = argument.map(|shard| shard.cast_exactly(spec.dtype()));
                *argument = converted.map_err(|error| error.context(format!("cannot take `{name}`")))?;
            }
        }
        Ok(())
    }
}
