//! `--report`, `--trace` and `--json`.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use super::paths::Named;
use crate::error::Result;
use crate::report::Report;

#[derive(clap::Args)]
pub(super) struct Reports {
    /// Write where memory, traffic and time went to this .html or .json file, even if the run fails; may be repeated
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(report_path))]
    report: Vec<PathBuf>,

    /// Write Chrome trace events for Perfetto to this file, even if the run fails
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print the JSON report on stdout, and the summary on stderr
    #[arg(long)]
    json: bool,
}

fn report_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    if ends_in(&path, "html") || ends_in(&path, "json") { Ok(path) } else { Err("it must end in .html or .json") }
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Reports {
    pub(super) fn paths(&self) -> Vec<Named<'_>> {
        let mut paths: Vec<_> = self.report.iter().map(|path| ("--report", path.as_path())).collect();
        paths.extend(self.trace.as_deref().map(|path| ("--trace", path)));
        if self.json {
            paths.push(("--json", Path::new("-")));
        }
        paths
    }

    /// Tries each file, and gives how that went.
    pub(super) fn write(&self, report: &Report<'_>) -> Vec<Result<()>> {
        let mut outcomes = Vec::new();
        for path in &self.report {
            outcomes.push(if ends_in(path, "html") { report.write_html(path) } else { report.write_json(path) });
        }
        if let Some(path) = &self.trace {
            outcomes.push(report.write_trace(path));
        }
        if self.json {
            outcomes.push(report.write_json("-"));
        }
        outcomes
    }
}
