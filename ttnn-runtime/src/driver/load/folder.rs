//! tt-xla's export folders: `irs/STAGE_NAME_TIME.mlir` for each stage and graph, and `fb_NAME_TIME.ttnn`.

use std::path::{Path, PathBuf};

use super::graphs::{Dump, Wanted};
use crate::error::{Result, ensure};

/// The file in `folder` that has the wanted program.
pub(super) fn choose(folder: &Path, wanted: Wanted<'_>) -> Result<PathBuf> {
    let mut files = programs_in(folder)?;
    if folder.join("irs").is_dir() {
        files.extend(programs_in(&folder.join("irs"))?);
    }
    let describe = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).display().to_string();

    let mut dumps: Vec<_> = files.iter().filter_map(|path| as_dump(path)).collect();
    if dumps.is_empty() {
        ensure!(!files.is_empty(), "this folder has no .mlir, .mlirbc or .ttnn file");
        ensure!(wanted.stage.is_none(), "this is no export folder with the stages of a compile");
        let index = wanted.choose_graph(files.len(), |index| describe(&files[index]))?;
        return Ok(files.swap_remove(index));
    }
    dumps.sort_by_key(|(time, dump)| (*time, dump.rank()));
    let dumps: Vec<_> = dumps.into_iter().map(|(_, dump)| dump).collect();
    wanted.choose_dump(&dumps, describe).cloned()
}

fn programs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| ["mlir", "mlirbc", "ttnn"].iter().any(|it| found == *it)) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// The dump that a file's name stands for, and the time of its writing.
fn as_dump(path: &Path) -> Option<(u64, Dump<PathBuf>)> {
    let stem = path.file_stem()?.to_str()?;
    let time = stem.rsplit_once('_')?.1.parse().ok()?;
    let stage = if stem.starts_with("ttnn_runtime_") { "ttnn_runtime" } else { stem.split_once('_')?.0 };
    Some((time, Dump::new(stage, path.to_owned())?))
}
