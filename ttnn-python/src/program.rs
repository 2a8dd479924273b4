//! A loaded program, and all that can be asked of it without data.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use ttnn_ir::text::{self, PrintOptions};
use ttnn_ir::{Diagnostic, Severity, bytecode};
use ttnn_runtime::{LoadedProgram, Plan, Port, Report, Result};

use crate::arrays::name_of;
use crate::errors::describe;
use crate::ir::{Operation, Owner};
use crate::options::{Loading, Planning};
use crate::workers::{detached, work};

#[pyclass(frozen, module = "ttnn_emu._core")]
pub(crate) struct Program {
    pub owner: Owner,
    loading: Loading,
}

/// The fields of a `ttnn_emu.Port`.
#[derive(IntoPyObject)]
struct PortFields {
    name: String,
    label: Option<String>,
    shape: Vec<usize>,
    dtype: &'static str,
    is_updated: bool,
}

/// A report as JSON and as a page.
pub(crate) type Rendered = (String, String);

pub(crate) fn render(plan: &Plan<'_>) -> Result<Rendered> {
    let report = Report::of(plan)?;
    Ok((report.to_json(), report.to_html()))
}

/// The text of each one that is more than a note.
pub(crate) fn warnings_among(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().filter(|it| it.severity() != Severity::Note).map(ToString::to_string).collect()
}

impl Program {
    fn made_by(
        py: Python<'_>,
        loading: Loading,
        make: impl FnOnce(&Loading) -> Result<LoadedProgram> + Send,
    ) -> PyResult<Self> {
        let program = detached(py, || make(&loading))?;
        Ok(Self { owner: Owner::new(program), loading })
    }
}

#[pymethods]
impl Program {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, settings: Loading) -> PyResult<Self> {
        Self::made_by(py, settings, |loading| loading.loader().load(path))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, source: &[u8], name: &str, settings: Loading) -> PyResult<Self> {
        Self::made_by(py, settings, |loading| loading.loader().load_bytes(name, source))
    }

    fn run_passes(&self, py: Python<'_>, pipeline: &str) -> PyResult<Self> {
        Self::made_by(py, self.loading.clone(), |loading| loading.loader().run_passes(self.owner.program(), pipeline))
    }

    #[getter]
    fn name(&self) -> &str {
        self.owner.program().name()
    }

    #[getter]
    fn module(&self) -> Operation {
        self.owner.operation(self.owner.program().module())
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        warnings_among(self.owner.program().warnings())
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        let all = self.owner.program().warnings();
        all.iter().filter(|it| it.severity() == Severity::Note).map(ToString::to_string).collect()
    }

    fn holds(&self, op: &Operation) -> bool {
        op.owner == self.owner
    }

    fn to_text(&self, py: Python<'_>, generic: bool, locations: bool) -> PyResult<String> {
        let program = self.owner.program();
        detached(py, || {
            let options = PrintOptions::new().generic(generic).debug_info(locations);
            let mut printed = Vec::new();
            text::print(program.ctx(), program.module(), &options, &mut printed)?;
            Ok(String::from_utf8_lossy(&printed).into_owned())
        })
    }

    fn to_bytecode<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let program = self.owner.program();
        let bytes = detached(py, || {
            let written = bytecode::write(program.ctx(), program.module(), &bytecode::WriteOptions::new());
            written.map_err(|error| program.locate(error.into()))
        })?;
        Ok(PyBytes::new(py, &bytes))
    }

    /// The arguments and the results.
    fn ports(&self, py: Python<'_>, settings: Planning) -> PyResult<(Vec<PortFields>, Vec<PortFields>)> {
        let fields = |port: &Port| PortFields {
            name: port.name().to_owned(),
            label: port.label().map(str::to_owned),
            shape: port.spec().shape().to_vec(),
            dtype: name_of(port.spec().dtype()),
            is_updated: port.is_updated(),
        };
        detached(py, || {
            let plan = settings.planner(&self.owner)?.dry_run(true).plan().map_err(|error| self.owner.locate(error))?;
            Ok((plan.arguments().iter().map(fields).collect(), plan.results().iter().map(fields).collect()))
        })
    }

    /// The report, and the exception if the run failed.
    fn dry_run<'py>(&self, py: Python<'py>, settings: Planning) -> PyResult<(Rendered, Option<Bound<'py, PyAny>>)> {
        let (report, failure) = work(&py.None().into_bound(py), None, |interrupt| {
            let planner = settings.planner(&self.owner)?.dry_run(true).record(true);
            let mut plan = planner.plan().map_err(|error| self.owner.locate(error))?;
            plan.set_interrupt(interrupt.clone());
            let failure = plan.run(&mut []).err().map(|error| self.owner.locate(error));
            interrupt.check()?;
            Ok((render(&plan)?, failure))
        })?;
        Ok((report, failure.map(|error| describe(py, &error)).transpose()?))
    }
}
