//! The figures of a run as files: JSON for scripts, a page for people, and a trace for Perfetto.

mod collect;
mod model;
mod page;
mod records;
mod trace;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use ttnn_output::replace_file;

pub(crate) use self::collect::Subject;
use self::model::Model;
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
        write(path.as_ref(), |out| Ok(serde_json::to_writer(out, &self.0)?))
    }

    /// Writes a page that needs no other file and no network.
    pub fn write_html(&self, path: impl AsRef<Path>) -> Result<()> {
        write(path.as_ref(), |out| out.write_all(page::render(&self.0).0.as_bytes()))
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

fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace_file(path, |out| contents(out).and_then(|()| writeln!(out)))
        .map_err(|cause| Error::caused_by(ErrorKind::Io, format!("cannot write {}", path.display()), cause))
}
