//! The record of an upgrade.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use ttnn_ir::Diagnostic;

/// How often each rule changed something. It prints as a table with a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes(BTreeMap<&'static str, usize>);

impl Changes {
    /// Whether the text was current already.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What each rule that applied did, in words for people, and how often.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, usize)> + '_ {
        self.0.iter().map(|(&rule, &count)| (rule, count))
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(|(rule, count)| format!("{count:>7}  {rule}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub(super) changes: Changes,
    pub(super) warnings: Vec<Diagnostic>,
    warned: HashSet<String>,
}

impl Report {
    pub(super) fn count(&mut self, rule: &'static str) {
        *self.changes.0.entry(rule).or_default() += 1;
    }

    /// A model repeats its layers, so only the first warning on each `topic` is kept.
    pub(super) fn warn(&mut self, topic: String, warning: impl FnOnce() -> Diagnostic) {
        if self.warned.insert(topic) {
            self.warnings.push(warning());
        }
    }
}
