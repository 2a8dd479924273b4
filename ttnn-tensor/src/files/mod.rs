//! Files of named tensors, as NumPy, PyTorch, Hugging Face and Tenstorrent's library write them.

mod archive;
mod array;
mod bytes;
mod exact;
pub mod flatbuffer;
mod folder;
mod npy;
mod npz;
mod pickle;
mod safetensors;
mod stack;
mod tensorbin;
mod tensorbin_writer;
mod torch;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ttnn_output::replace_file;

use self::archive::Archive;
use self::array::{Array, Arrays, Data};
use self::bytes::Bytes;
pub use self::stack::Stack;
use crate::error::{Error, ErrorKind, Result, bail, ensure};
use crate::tensor::{DType, Tensor};

/// Named tensors on disk, open for reading: safetensors, `.npz`, `.npy`, `.pt` or `.tensorbin`, a folder of such
/// files, or the index of a sharded checkpoint.
///
/// A tensor is read when it is asked for, and is a copy. If the file has been written to since it was opened, that is
/// an error.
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
    files: Vec<PathBuf>,
    arrays: Arrays,
}

impl TensorFile {
    /// Opens a file or a folder. A tensor that has no name in its file, as in `.npy`, is named after the file's stem.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::list(path).map_err(|error| as_input_error(error).context(format!("cannot read {}", path.display())))
    }

    fn list(path: &Path) -> Result<Self> {
        let files = if path.is_dir() {
            folder::files_in(path)?
        } else if path.extension().is_some_and(|extension| extension == "json") {
            folder::files_of_index(path, &Bytes::open(path)?)?
        } else {
            let arrays = list_file(path, Bytes::open(path)?)?;
            return Ok(Self { path: path.to_owned(), files: vec![path.to_owned()], arrays });
        };
        Ok(Self { path: path.to_owned(), arrays: folder::list(&files)?, files })
    }

    /// Tensors that are in memory already, to use in the place of a file. Errors call them `name`.
    ///
    /// Reading one shares its data, unless it is converted.
    pub fn in_memory(name: &str, tensors: impl IntoIterator<Item = (String, Tensor)>) -> Self {
        let array = |tensor: Tensor| Array {
            shape: tensor.shape().into(),
            data: Data::Encoded { dtype: tensor.dtype(), decode: Box::new(move || Ok(tensor.clone())) },
        };
        let arrays = tensors.into_iter().map(|(key, tensor)| (key, array(tensor))).collect();
        Self { path: name.into(), files: Vec::new(), arrays }
    }

    /// Gives the file's only tensor another name.
    pub fn named(mut self, name: &str) -> Result<Self> {
        let count = self.arrays.len();
        ensure!(count == 1, Input: "cannot take {} as `{name}`: it has {count} tensors, not one", self.path.display());
        self.arrays = self.arrays.into_values().map(|array| (name.to_owned(), array)).collect();
        Ok(self)
    }

    /// The path that it was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files that hold its tensors.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The names of the tensors, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.arrays.keys().map(String::as_str)
    }

    /// The shape of a tensor, if the file has it.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.arrays.get(name).map(|array| &array.shape[..])
    }

    /// The type that holds a tensor's values exactly, if the file has it and it holds plain numbers.
    pub fn dtype(&self, name: &str) -> Option<DType> {
        self.arrays.get(name)?.dtype()
    }

    /// Reads a tensor and converts it to `dtype` as [`Tensor::cast_exactly`] does.
    pub fn tensor(&self, name: &str, dtype: DType) -> Result<Tensor> {
        self.read(name, |array| array.read()?.cast_exactly(dtype))
    }

    /// As [`TensorFile::tensor`], for these entries of the first dimension. Only they are read, if the format allows.
    pub fn entries(&self, name: &str, entries: Range<usize>, dtype: DType) -> Result<Tensor> {
        self.read(name, |array| {
            let has_them =
                entries.start <= entries.end && array.shape.first().is_some_and(|&count| entries.end <= count);
            ensure!(has_them, Input: "it has no entries {entries:?}");
            array.read_entries(entries)?.cast_exactly(dtype)
        })
    }

    fn read(&self, name: &str, read: impl FnOnce(&Array) -> Result<Tensor>) -> Result<Tensor> {
        let path = self.path.display();
        let Some(array) = self.arrays.get(name) else {
            let some: Vec<_> = self.names().take(8).map(|name| format!("`{name}`")).collect();
            let more = if some.len() < self.arrays.len() { " and more" } else { "" };
            ensure!(!some.is_empty(), Input: "{path} has no tensor `{name}`, nor any other");
            bail!(Input: "{path} has no tensor `{name}`; it has {}{more}", some.join(", "));
        };
        read(array).map_err(|error| as_input_error(error).context(format!("cannot read `{name}` from {path}")))
    }

    /// Writes `tensors` as `.npz` if `path` ends so, and as safetensors otherwise.
    ///
    /// An existing file is replaced whole or not at all. Block floats are written as f32, and so is bf16 in `.npz`.
    pub fn write<'a>(
        path: impl AsRef<Path>,
        tensors: impl IntoIterator<Item = (impl AsRef<str>, &'a Tensor)>,
    ) -> Result<()> {
        Self::write_stacks(path, tensors.into_iter().map(|(name, tensor)| (name, Stack::from(tensor.clone()))))
    }

    /// As [`TensorFile::write`], for tensors that are in pieces.
    pub fn write_stacks(
        path: impl AsRef<Path>,
        stacks: impl IntoIterator<Item = (impl AsRef<str>, Stack)>,
    ) -> Result<()> {
        let path = path.as_ref();
        let mut named = BTreeMap::new();
        for (name, stack) in stacks {
            let name = name.as_ref();
            ensure!(named.insert(name.to_owned(), stack).is_none(), "two tensors are named `{name}`");
        }
        let is_npz = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"));
        replace_file(path, |out| if is_npz { npz::write(&named, out) } else { safetensors::write(&named, out) })
            .map_err(|cause| Error::caused_by(ErrorKind::Io, format!("cannot write {}", path.display()), cause))
    }
}

impl fmt::Debug for TensorFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TensorFile").field("path", &self.path).field("names", &self.arrays.keys()).finish()
    }
}

/// A shape or a size that makes no sense is the file's fault.
fn as_input_error(error: Error) -> Error {
    if error.kind() == ErrorKind::Invalid { error.with_kind(ErrorKind::Input) } else { error }
}

/// The format is told by the contents. Only `.tensorbin`, which has no magic number, is told by the name.
fn list_file(path: &Path, bytes: Bytes) -> Result<Arrays> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let start = bytes.read(0, bytes.len().min(32))?;
    match start.bytes() {
        [] => bail!(Input: "the file is empty"),
        start if start.starts_with(b"version https://git-lfs") => {
            bail!(Input: "it is a Git LFS pointer; fetch the data with `git lfs pull`")
        }
        _ if path.extension().is_some_and(|it| it == "tensorbin") => Ok([(stem, tensorbin::array(bytes)?)].into()),
        start if start.starts_with(npy::MAGIC) => Ok([(stem, npy::array(bytes)?)].into()),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            let mut archive = Archive::open(&bytes)?;
            let members = archive.members()?;
            let is_pickle = |path: &str| path.rsplit('/').next() == Some(torch::PICKLE);
            let Some(pickle) = members.iter().find(|member| is_pickle(&member.path)) else {
                return npz::list(archive, members);
            };
            let mut arrays = torch::list(&archive, &members, pickle)?;
            if let Some(lone) = arrays.remove("") {
                arrays.insert(stem, lone);
            }
            Ok(arrays)
        }
        [_, _, _, _, _, _, _, _, b'{', ..] => safetensors::list(&bytes),
        [0x80, 2..=5, ..] => {
            bail!(Input: "it is a bare pickle, as PyTorch wrote before 1.6; load it and save it again")
        }
        _ => bail!(Input: "it is not a safetensors, `.npz`, `.npy`, `.pt` or `.tensorbin` file"),
    }
}
