//! Errors as the exceptions of `ttnn_emu.errors`.

use std::error::Error as _;
use std::io;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ttnn_runtime::Error;

pub(crate) fn exception(py: Python<'_>, error: &Error) -> PyErr {
    match describe(py, error) {
        Ok(exception) => PyErr::from_value(exception),
        Err(failure) => failure,
    }
}

/// The exception, not yet raised.
pub(crate) fn describe<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    let fields = PyDict::new(py);
    fields.set_item("kind", format!("{:?}", error.kind()))?;
    fields.set_item("text", error.to_string())?;
    fields.set_item("message", error.diagnostic().message())?;
    fields.set_item("position", error.position().map(|place| (&place.file, place.line, place.column)))?;
    fields.set_item("figures", error.figures().to_vec())?;
    fields.set_item("is_not_found", cause.is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound))?;
    py.import("ttnn_emu.errors")?.call_method("_describe", (), Some(&fields))
}
