//! Ops that read and write tensor files.

use std::path::{Component, Path, PathBuf};

use ttnn_ops::ttnn::{DumpTensorOp, LoadTensorOp};
use ttnn_tensor::TensorFile;
use ttnn_tensor::tensor::Dims;

use crate::error::{Error, ErrorKind, Result, bail, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Kernels, Run};

impl Kernels {
    /// Adds kernels for `ttnn.dump_tensor` and `ttnn.load_tensor`, which reach the files in `folder` and no others.
    ///
    /// Without this those ops have no kernels, so that a program alone can touch no file.
    pub fn allow_tensor_files(&mut self, folder: impl AsRef<Path>) -> Result<&mut Self> {
        let folder = folder.as_ref();
        let failed =
            |cause| Error::caused_by(ErrorKind::Io, format!("cannot use the folder {}", folder.display()), cause);
        let for_dumps = folder.canonicalize().map_err(failed)?;
        let for_loads = for_dumps.clone();
        self.op::<DumpTensorOp>()
            .decode(move |op, _| Place::new(&for_dumps, op.file_path()))
            .on_mesh(|place, op, run| dump(place, op.input(), run));
        self.op::<LoadTensorOp>()
            .decode(move |op, _| Place::new(&for_loads, op.file_path()))
            .on_mesh(|place, _, run| load(place, run));
        Ok(self)
    }
}

/// A path whose words stay inside a folder.
struct Place {
    folder: PathBuf,
    path: PathBuf,
}

impl Place {
    fn new(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let is_inside = path.starts_with(folder) && path.components().all(|part| part != Component::ParentDir);
        ensure!(is_inside, "names the file '{name}', which is outside {}", folder.display());
        Ok(Self { folder: folder.to_owned(), path })
    }

    /// The path, unless a link leads it out of the folder.
    fn resolve(&self) -> Result<&Path> {
        let existing = self.path.ancestors().find(|path| path.symlink_metadata().is_ok());
        let is_inside =
            existing.and_then(|path| path.canonicalize().ok()).is_some_and(|real| real.starts_with(&self.folder));
        ensure!(is_inside, "names the file {}, which a link leads out of its folder", self.path.display());
        Ok(&self.path)
    }
}

/// Whether this is a run with data, which has to hold every chip.
fn has_data(run: &Run<'_>) -> Result<bool> {
    let share = run.fabric().share();
    ensure!(share.is_whole() || share.local().is_empty(), Unsupported: "cannot use a file in a job of several ranks");
    Ok(share.is_whole())
}

fn dump(place: &Place, tensor: &MeshTensor, run: &Run<'_>) -> Result<()> {
    if !has_data(run)? {
        return Ok(());
    }
    let path = place.resolve()?;
    std::fs::create_dir_all(path.parent().unwrap_or(&place.folder))?;
    let shards = (0..run.mesh().chips()).map(|chip| tensor.held(chip).cloned()).collect::<Result<Vec<_>>>()?;
    TensorFile::write_tensorbin(path, &shards, run.mesh().columns())
}

fn load(place: &Place, run: &Run<'_>) -> Result<MeshTensor> {
    const NAME: &str = "tensor";
    let spec = &run.results()[0];
    if !has_data(run)? {
        return Ok(MeshTensor::absent(spec.shape(), spec.dtype()));
    }
    let file = TensorFile::open(place.resolve()?)?.named(NAME)?;
    let tensor = file.tensor(NAME, spec.dtype().before_encoding())?;
    let chips = run.mesh().chips();
    match tensor.shape() {
        shape if shape == spec.shape() => Ok(tensor.into()),
        [entries, shape @ ..] if *entries == chips && shape == spec.shape() => {
            MeshTensor::from_shards((0..chips).map(|chip| tensor.outer_entry(chip)).collect::<Result<Vec<_>>>()?)
        }
        shape => bail!(Input: "gives {}, but {} holds {}", Dims(spec.shape()), place.path.display(), Dims(shape)),
    }
}
