//! Files of named tensors: safetensors, and NumPy's `.npz`.

mod array;
mod npy;
mod npz;
mod safetensors;

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ttnn_output::replace_file;

use self::array::Array;
use crate::error::{Error, Result, bail, ensure};
use crate::tensor::{DType, Tensor};

/// Bytes that tensors read in place.
type Shared = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A safetensors or `.npz` file, open for reading.
///
/// The file is mapped, and a tensor that is stored in the type asked for is not copied. So the file must not be
/// changed in place while such a tensor lives. Replacing or removing it is safe.
///
/// ```
/// use ttnn_tensor::{DType, Tensor, TensorFile};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("inputs.safetensors");
/// TensorFile::write(&path, [("arg0", &Tensor::from_slice(&[2], &[3, 4])?)])?;
/// assert_eq!(TensorFile::open(&path)?.tensor("arg0", DType::Bf16)?.to_f32_vec()?, [3.0, 4.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct TensorFile {
    path: PathBuf,
    arrays: BTreeMap<String, Array>,
}

impl TensorFile {
    /// Opens a file of either format, which is told by its contents.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let failed = |cause: &dyn fmt::Display| Error::new(format!("cannot read {}: {cause}", path.display()));
        let bytes = load(path).map_err(|cause| failed(&cause))?;
        Ok(Self { path: path.to_owned(), arrays: list_arrays(&bytes).map_err(|cause| failed(&cause))? })
    }

    /// The names of the tensors, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.arrays.keys().map(String::as_str)
    }

    /// The shape of a tensor, if the file has it.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.arrays.get(name).map(|array| &array.shape[..])
    }

    /// The type closest to the one that a tensor is stored in, if the file has it and it holds plain numbers.
    pub fn dtype(&self, name: &str) -> Option<DType> {
        self.arrays.get(name)?.closest_dtype()
    }

    /// Reads a tensor and converts it to `dtype` as [`Tensor::cast`] does.
    ///
    /// An integer that needs more bits than an integer `dtype` has is an error.
    pub fn tensor(&self, name: &str, dtype: DType) -> Result<Tensor> {
        let path = self.path.display();
        let Some(array) = self.arrays.get(name) else {
            let some: Vec<_> = self.names().take(8).map(|name| format!("`{name}`")).collect();
            let more = if some.len() < self.arrays.len() { " and more" } else { "" };
            ensure!(!some.is_empty(), "{path} has no tensor `{name}`, nor any other");
            bail!("{path} has no tensor `{name}`; it has {}{more}", some.join(", "));
        };
        array.read(dtype).map_err(|cause| Error::new(format!("cannot read `{name}` from {path}: {cause}")))
    }

    /// Writes `tensors` as `.npz` if `path` ends so, and as safetensors otherwise.
    ///
    /// An existing file is replaced whole or not at all. Block floats are written as f32, and so is bf16 in `.npz`.
    pub fn write<'a>(
        path: impl AsRef<Path>,
        tensors: impl IntoIterator<Item = (impl AsRef<str>, &'a Tensor)>,
    ) -> Result<()> {
        let path = path.as_ref();
        let mut named = BTreeMap::new();
        for (name, tensor) in tensors {
            let name = name.as_ref();
            ensure!(named.insert(name.to_owned(), tensor).is_none(), "two tensors are named `{name}`");
        }
        let is_npz = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"));
        replace_file(path, |out| if is_npz { npz::write(&named, out) } else { safetensors::write(&named, out) })
            .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
    }
}

impl fmt::Debug for TensorFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TensorFile").field("path", &self.path).field("names", &self.arrays.keys()).finish()
    }
}

/// Maps a regular file. Anything else, such as a pipe, cannot be mapped and is read.
#[expect(unsafe_code, reason = "maps a file")]
fn load(path: &Path) -> io::Result<Shared> {
    let mut file = File::open(path)?;
    if file.metadata()?.is_file() {
        // SAFETY: the mapping is only read. That nobody changes the file meanwhile is a documented condition of
        // `TensorFile`, and this crate's own writer replaces files instead of changing them.
        return Ok(Arc::new(unsafe { memmap2::Mmap::map(&file)? }));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Arc::new(bytes))
}

fn list_arrays(file: &Shared) -> Result<BTreeMap<String, Array>> {
    match (**file).as_ref() {
        [] => bail!("the file is empty"),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => npz::list(file),
        [_, _, _, _, _, _, _, _, b'{', ..] => safetensors::list(file),
        bytes if bytes.starts_with(npy::MAGIC) => {
            bail!("it is a `.npy` file, whose one array has no name; save it with `numpy.savez(path, arg0=array)`")
        }
        bytes if bytes.starts_with(b"version https://git-lfs") => {
            bail!("it is a Git LFS pointer; fetch the data with `git lfs pull`")
        }
        _ => bail!("it is neither a safetensors nor an `.npz` file"),
    }
}
