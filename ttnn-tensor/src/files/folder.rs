//! Tensors that lie in many files: a folder, or the shards of a checkpoint.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::array::Arrays;
use super::bytes::Bytes;
use crate::error::{Error, ErrorKind, Result, bail, ensure};

const EXTENSIONS: [&str; 6] = ["tensorbin", "safetensors", "npy", "npz", "pt", "pth"];
const INDEXES: [&str; 2] = [".safetensors.index.json", ".bin.index.json"];

/// Hugging Face's `*.index.json`.
#[derive(Deserialize)]
struct Index {
    /// The file of each tensor.
    weight_map: BTreeMap<String, PathBuf>,
}

/// The files that hold a folder's tensors.
pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    // An export folder of tt-xla keeps them one level down.
    let nested = folder.join("tensors");
    let folder = if nested.is_dir() { &nested } else { folder };
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.sort();
    for suffix in INDEXES {
        if let Some(index) = paths.iter().find(|path| path.to_string_lossy().ends_with(suffix)) {
            return files_of_index(index, &Bytes::open(index)?);
        }
    }
    paths.retain(|path| {
        path.is_file() && path.extension().is_some_and(|found| EXTENSIONS.iter().any(|it| found == *it))
    });
    ensure!(!paths.is_empty(), Input: "the directory has no file that ends in .{}", EXTENSIONS.join(", ."));
    Ok(paths)
}

/// The files that the index at `path` lists.
pub(super) fn files_of_index(path: &Path, bytes: &Bytes) -> Result<Vec<PathBuf>> {
    let index: Index = serde_json::from_slice(bytes.read(0, bytes.len())?.bytes())
        .map_err(|cause| Error::caused_by(ErrorKind::Input, "it is no index of a sharded checkpoint", cause))?;
    let mut files = Vec::new();
    for name in BTreeSet::from_iter(index.weight_map.into_values()) {
        let stays_inside = name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        ensure!(stays_inside, Input: "it lists {}, which is outside its folder", name.display());
        files.push(path.with_file_name(name));
    }
    Ok(files)
}

pub(super) fn list(files: &[PathBuf]) -> Result<Arrays> {
    let mut all = Arrays::new();
    for path in files {
        let arrays = Bytes::of_member(path).and_then(|bytes| super::list_file(path, bytes));
        for (name, array) in arrays.map_err(|error| error.context(path.display()))? {
            if all.contains_key(&name) {
                bail!(Input: "`{name}` is in two of its files, one of which is {}", path.display());
            }
            all.insert(name, array);
        }
    }
    Ok(all)
}
