//! Runs with data.

use std::sync::{Mutex, TryLockError};

use pyo3::prelude::*;
use ttnn_runtime::{Error, Limits, Pair, Result, Stop, Watch};

use crate::arrays::{Array, Given, Loans, Words};
use crate::host::Callback;
use crate::ir::Owner;
use crate::options::Planning;
use crate::program::{Program, Rendered, render, warnings_among};
use crate::workers::{detached, work};

#[pyclass(frozen, module = "ttnn_emu._core")]
pub(crate) struct Session {
    owner: Owner,
    threads: Option<u16>,
    session: Mutex<ttnn_runtime::Session<'static>>,
}

impl Session {
    fn work<T: Send>(
        &self,
        host: &Bound<'_, PyAny>,
        job: impl FnOnce(&mut ttnn_runtime::Session<'static>) -> Result<T> + Send,
    ) -> PyResult<T> {
        work(host, self.threads, |interrupt| {
            let mut session = match self.session.try_lock() {
                Ok(session) => session,
                Err(TryLockError::WouldBlock) => return Err(Error::new("a program cannot be used inside its own run")),
                Err(TryLockError::Poisoned(_)) => return Err(Error::new("an earlier run crashed; call reset()")),
            };
            session.set_interrupt(interrupt);
            job(&mut session).map_err(|error| self.owner.locate(error))
        })
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python<'_>, program: &Program, settings: Planning) -> PyResult<Self> {
        let owner = program.owner.clone();
        let session = detached(py, || {
            let kernels = settings.kernels(&owner)?;
            let plan = settings.planner(&owner)?.kernels(&kernels).record(true).plan();
            ttnn_runtime::Session::new(plan.map_err(|error| owner.locate(error))?)
        })?;
        Ok(Self { owner, threads: settings.threads, session: Mutex::new(session) })
    }

    /// Gives the warnings.
    fn keep(&self, py: Python<'_>, given: Given) -> PyResult<Vec<String>> {
        let warnings = self.work(&py.None().into_bound(py), |session| given.lend(|inputs| session.keep(inputs)))?;
        Ok(warnings_among(&warnings))
    }

    /// Gives the results and the warnings.
    fn run(
        &self,
        given: Given,
        host: &Bound<'_, PyAny>,
        stop_at_nan: bool,
        allow_infinity: bool,
    ) -> PyResult<(Vec<Array>, Vec<String>)> {
        let is_wanted = !host.getattr("callback")?.is_none();
        let stop = if allow_infinity { Stop::AtNan } else { Stop::AtNanOrInfinity };
        self.work(host, |session| {
            let watch = Watch::new().stop(stop_at_nan.then_some(stop));
            let chips = session.plan().mesh().chips();
            let mut callback = Callback { owner: self.owner.clone(), chips, is_wanted, watch };
            let outputs = given.lend(|inputs| session.run(inputs, &mut callback))?;
            let results = outputs.results.into_iter().map(Array::writable).collect::<Result<_>>()?;
            Ok((results, warnings_among(&outputs.warnings)))
        })
    }

    fn updated(&self, py: Python<'_>) -> PyResult<Vec<(usize, Array)>> {
        self.work(&py.None().into_bound(py), |session| {
            session.updated()?.into_iter().map(|(index, tensor)| Ok((index, Array::writable(tensor)?))).collect()
        })
    }

    fn report(&self, py: Python<'_>) -> PyResult<Rendered> {
        self.work(&py.None().into_bound(py), |session| render(session.plan()))
    }
}

/// As JSON, as a page and as text.
type Findings = (String, String, String);

/// Gives the warnings too.
#[pyfunction]
pub(crate) fn compare(
    reference: (Bound<'_, Program>, Planning),
    program: (Bound<'_, Program>, Planning),
    given: Given,
    host: &Bound<'_, PyAny>,
    tolerance: Option<f64>,
    pcc: Option<f64>,
) -> PyResult<(Findings, Vec<String>)> {
    let (theirs, their_settings) = &reference;
    let (ours, our_settings) = &program;
    let theirs = &theirs.get().owner;
    let ours = &ours.get().owner;
    work(host, our_settings.threads, |interrupt| {
        let limits = Limits::checked(tolerance, pcc)?;
        let their_kernels = their_settings.kernels(theirs)?;
        let our_kernels = our_settings.kernels(ours)?;
        let mut pair = Pair::plan(
            (theirs.program(), their_settings.planner(theirs)?.kernels(&their_kernels)),
            (ours.program(), our_settings.planner(ours)?.kernels(&our_kernels)),
        )?;
        pair.set_interrupt(interrupt);
        let on_card = pair.plan_of_program().profile().warnings();
        let mut warnings: Vec<_> = on_card.iter().map(|warning| warning.diagnostic().clone()).collect();
        let divergence = given.lend(|inputs| pair.compare(inputs, limits, |warning| warnings.push(warning)))?;
        let json = serde_json::to_string(&divergence).expect("findings are plain data");
        Ok(((json, divergence.to_html(), divergence.to_string()), warnings_among(&warnings)))
    })
}

/// Gives the verdict on one tensor as JSON.
#[pyfunction]
pub(crate) fn judge(
    py: Python<'_>,
    actual: Words,
    expected: Words,
    tolerance: Option<f64>,
    pcc: Option<f64>,
) -> PyResult<String> {
    detached(py, || {
        let limits = Limits::checked(tolerance, pcc)?;
        let verdict =
            Loans::during(|loans| limits.judge("the tensor", &loans.borrow(actual)?, &loans.borrow(expected)?))?;
        Ok(serde_json::to_string(&verdict).expect("a verdict is plain data"))
    })
}
