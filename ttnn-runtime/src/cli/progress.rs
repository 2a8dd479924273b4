//! A bar on the terminal, which appears once a run has taken a second.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::Result;
use crate::execute::{Event, Hook};

/// Shows the progress of a run, and passes each event on to another hook.
pub(super) struct Progress<'a> {
    inner: &'a mut dyn Hook,
    started: Instant,
    steps: usize,
    bar: Option<ProgressBar>,
}

impl<'a> Progress<'a> {
    pub(super) fn can_be_seen() -> bool {
        std::io::stderr().is_terminal()
    }

    pub(super) fn new(steps: usize, inner: &'a mut dyn Hook) -> Self {
        Self { inner, started: Instant::now(), steps, bar: None }
    }
}

impl Hook for Progress<'_> {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        if self.started.elapsed() >= Duration::from_secs(1) {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{bar:30} {pos}/{len} ops  {wide_msg}");
                ProgressBar::new(self.steps as u64).with_style(style.expect("the template is valid"))
            });
            bar.set_position(event.step() as u64);
            bar.set_message(event.operation().name(event.ctx()).to_owned());
        }
        self.inner.before(event)
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        self.inner.after(event)
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
