//! `ttnn_emu._core`, the native half of the Python package. `python/ttnn_emu/_core.pyi` describes it.

mod arrays;
mod errors;
mod host;
mod ir;
mod options;
mod program;
mod session;
mod workers;

use std::ffi::OsString;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;
use ttnn_runtime::{Error, ErrorKind, Kernels};

/// Runs the `ttnn` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = ttnn_runtime::cli::main_with(arguments, |_: &mut ttnn_ir::Context| {}, &Kernels::builtin());
        // Only a Rust program does this when it ends.
        _ = std::io::stdout().flush();
        (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
    })
}

/// Replaces a file whole or not at all.
#[pyfunction]
fn replace_file(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    let written = py.detach(|| ttnn_output::replace_file(&path, |out| out.write_all(text.as_bytes())));
    let failed = |cause| Error::caused_by(ErrorKind::Io, format!("cannot write {}", path.display()), cause);
    written.map_err(|cause| errors::exception(py, &failed(cause)))
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::arrays::Array;
    #[pymodule_export]
    use super::host::OnMesh;
    #[pymodule_export]
    use super::ir::{Attribute, Block, Location, Operation, Region, Type, Value};
    #[pymodule_export]
    use super::program::Program;
    #[pymodule_export]
    use super::session::{Session, compare, judge};
    #[pymodule_export]
    use super::{command, replace_file};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("DTYPES", super::arrays::names())
    }
}
