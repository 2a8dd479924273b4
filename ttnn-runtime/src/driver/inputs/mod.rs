//! Where a plan's arguments come from: files, a seed, or the caller.

mod names;
mod ranges;
mod seeded;
mod split;

use std::ffi::OsStr;
use std::path::Path;

use ttnn_ir::Diagnostic;
use ttnn_tensor::TensorFile;
use ttnn_tensor::tensor::Dims;

use self::names::Keys;
pub(super) use self::split::Split;
use super::{Plan, Port, abridged};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::mesh::MeshTensor;
use crate::target::memory::ensure_host_holds;

/// The files that a run takes its arguments from.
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
        Ok(Self { files, seed_rest: false })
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
        plan.arguments_from(&self.files.iter().collect::<Vec<_>>(), self.seed_rest || self.files.is_empty())
    }
}

impl Plan<'_> {
    /// Reads the arguments from `file`, by the keys that [`Inputs`] describes.
    ///
    /// Each has its argument's shape, and every chip gets a copy. Or it has one more leading axis with an entry for each
    /// chip in row-major order. Or it is the whole tensor, and is split.
    pub fn read_arguments(&self, file: &TensorFile) -> Result<Vec<MeshTensor>> {
        Ok(self.arguments_from(&[file], false)?.tensors)
    }

    /// Random arguments, the same on every chip, that keep a network's activations in range.
    ///
    /// Integers span the range that their uses allow, and floats have variance 1. Weights are scaled by their fan-in,
    /// gains are near 1, and an argument named `*running_var*` is positive.
    pub fn seeded_arguments(&self) -> Result<Vec<MeshTensor>> {
        Ok(self.arguments_from(&[], true)?.tensors)
    }

    fn arguments_from(&self, files: &[&TensorFile], seed_rest: bool) -> Result<Arguments> {
        self.check_rehearsal()?;
        self.read_or_seed(files, seed_rest).map_err(|error| self.at_entry(error))
    }

    fn read_or_seed(&self, files: &[&TensorFile], seed_rest: bool) -> Result<Arguments> {
        let keys = Keys::of(files);
        let matches = keys.match_all(&self.arguments)?;
        let mut missing = Vec::new();
        for (port, key) in self.arguments.iter().zip(&matches) {
            if key.is_none() {
                missing.push(port);
            }
        }
        let unused = keys.unused(&matches);
        if !seed_rest && !missing.is_empty() {
            return Err(names::missing_error(&missing, &unused));
        }
        let sizes = self.arguments.iter().map(|port| port.spec().footprint().data_bytes);
        ensure_host_holds(sizes.fold(0, u64::saturating_add), "its arguments take")?;

        let limits = if missing.is_empty() { Vec::new() } else { ranges::of_arguments(self) };
        let mut tensors = Vec::new();
        for (index, port) in self.arguments.iter().enumerate() {
            tensors.push(match matches[index] {
                Some(key) => self.read_argument(keys.file(key), keys.name(key), port)?,
                None => seeded::draw(port, limits[index].as_ref(), self.seed, index)?.into(),
            });
        }

        let mut warnings = Vec::new();
        if !unused.is_empty() {
            let quoted: Vec<_> = unused.iter().map(|name| format!("`{name}`")).collect();
            warnings.push(Diagnostic::warning(format!("no argument uses the inputs {}", abridged(&quoted))));
        }
        if !files.is_empty() && !missing.is_empty() {
            let names: Vec<_> = missing.iter().map(|port| names::both_names(port)).collect();
            warnings.push(Diagnostic::note(format!("seeded values stand for {}", abridged(&names))));
        }
        Ok(Arguments { tensors, warnings })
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
