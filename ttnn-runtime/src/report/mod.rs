//! The figures of a run as files: JSON for scripts, a page for people, and a trace for Perfetto.

mod collect;
mod model;
mod page;
mod records;
mod trace;
#[cfg(feature = "cli")]
mod unplanned;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use ttnn_output::replace_file;

pub(crate) use self::collect::Subject;
use self::model::Model;
#[cfg(not(feature = "cli"))]
use self::page::Page;
#[cfg(feature = "cli")]
pub(crate) use self::page::{Page, SideBySide};
#[cfg(feature = "cli")]
pub(crate) use self::unplanned::Unplanned;
use crate::divergence::Divergence;
use crate::error::{Error, ErrorKind, Result};
use crate::verdict::Verdict;

/// Where the memory, the traffic and the time of a run went. `docs/reports.md` describes its three files.
///
/// Each file is replaced whole or not at all.
///
/// ```no_run
/// use ttnn_runtime::{Planner, Report};
///
/// # fn run(ctx: &ttnn_ir::Context, module: ttnn_ir::Operation) -> ttnn_runtime::Result<()> {
/// let mut plan = Planner::new(ctx, module).dry_run(true).record(true).plan()?;
/// let outcome = plan.run(&mut []);
/// // A run that failed has a report too.
/// Report::of(&plan)?.write_html("report.html")?;
/// outcome?;
/// # Ok(())
/// # }
/// ```
pub struct Report<'a>(Model<'a>);

impl<'a> Report<'a> {
    pub(crate) fn new(subject: &Subject<'a>) -> Self {
        Self(collect::model(subject))
    }

    /// Notes an error that is not the run's own, such as one that kept it from starting.
    pub fn note_error(&mut self, error: &Error) {
        self.0.error.get_or_insert_with(|| error.to_string());
    }

    /// Adds how the outputs held up against expected values.
    pub fn note_verdict(&mut self, verdict: &Verdict) {
        self.0.expect = Some(verdict.clone());
    }

    /// Writes all figures as JSON.
    pub fn write_json(&self, path: impl AsRef<Path>) -> Result<()> {
        write_json(path.as_ref(), &self.0)
    }

    /// Writes a page that needs no other file and no network.
    pub fn write_html(&self, path: impl AsRef<Path>) -> Result<()> {
        Page::of_run(&self.0).write(path.as_ref())
    }

    /// What [`Report::write_json`] writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("a report is plain data")
    }

    /// What [`Report::write_html`] writes.
    pub fn to_html(&self) -> String {
        Page::of_run(&self.0).into_string()
    }

    /// Writes Chrome trace events, with a track for each chip.
    pub fn write_trace(&self, path: impl AsRef<Path>) -> Result<()> {
        write(path.as_ref(), |out| trace::write(&self.0, out))
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report(@{}, {} steps)", self.0.function, self.0.steps.len())
    }
}

impl Divergence {
    /// Writes a page with the error along the program, where a click leads to the pair of ops. It shows their lines
    /// of text if they were [quoted](Divergence::quote).
    pub fn write_html(&self, path: impl AsRef<Path>) -> Result<()> {
        Page::of_divergence(self).write(path.as_ref())
    }

    /// What [`Divergence::write_html`] writes.
    pub fn to_html(&self) -> String {
        Page::of_divergence(self).into_string()
    }
}

pub(crate) fn write_json(path: &Path, figures: &impl Serialize) -> Result<()> {
    write(path, |out| Ok(serde_json::to_writer(out, figures)?))
}

fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace_file(path, |out| contents(out).and_then(|()| writeln!(out)))
        .map_err(|cause| Error::caused_by(ErrorKind::Io, format!("cannot write {}", path.display()), cause))
}
