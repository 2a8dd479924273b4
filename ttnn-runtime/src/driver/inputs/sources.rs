//! Deciding where each argument of one run comes from.

use ttnn_ir::Diagnostic;
use ttnn_tensor::{Tensor, TensorFile};

use super::names::{self, Keys};
use crate::driver::{Port, abridged};
use crate::error::{Error, Result, bail};

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Named(&'a TensorFile, &'a str),
    Positional(&'a Tensor),
    /// An earlier call left it.
    Kept,
    Missing,
}

pub(super) struct Sources<'a> {
    ports: &'a [Port],
    /// One for each port.
    pub all: Vec<Source<'a>>,
    unused: Vec<&'a str>,
}

impl<'a> Sources<'a> {
    /// What `files` name, or else what is kept.
    pub(super) fn by_name(ports: &'a [Port], files: &[&'a TensorFile], is_kept: &[bool]) -> Result<Self> {
        let keys = Keys::of(files);
        let matches = keys.match_all(ports)?;
        let source = |(key, &is_kept): (&Option<_>, &bool)| match *key {
            Some(key) => Source::Named(keys.file(key), keys.name(key)),
            None if is_kept => Source::Kept,
            None => Source::Missing,
        };
        Ok(Self { ports, all: matches.iter().zip(is_kept).map(source).collect(), unused: keys.unused(&matches) })
    }

    /// Gives `tensors` to the arguments that have no source. If there are as many, they replace the kept ones too.
    pub(super) fn add_by_position(&mut self, tensors: &'a [Tensor], seed_rest: bool) -> Result<()> {
        if tensors.is_empty() {
            return Ok(());
        }
        let missing = self.indices(|source| matches!(source, Source::Missing));
        let mut choices = vec![self.indices(|source| !matches!(source, Source::Named(..))), missing.clone()];
        if seed_rest {
            choices.push(missing.iter().copied().filter(|&index| !self.ports[index].is_weight()).collect());
        }
        let Some(open) = choices.into_iter().find(|choice| choice.len() == tensors.len()) else {
            let given = tensors.len();
            if missing.is_empty() {
                bail!(Input: "was given {given} of its arguments by position, but each has a value already");
            }
            let names = self.names(&missing);
            bail!(Input: "was given {given} of its arguments by position, but needs {}: {names}", missing.len());
        };
        for (index, tensor) in self.in_call_order(open)?.into_iter().zip(tensors) {
            self.all[index] = Source::Positional(tensor);
        }
        Ok(())
    }

    /// tt-xla orders a function's arguments by their first use, and calls those of the model's own call `args_N`.
    fn in_call_order(&self, open: Vec<usize>) -> Result<Vec<usize>> {
        let number = |index: usize| self.ports[index].label()?.strip_prefix("args_")?.parse::<u64>().ok();
        if open.iter().any(|&index| number(index).is_none()) {
            return Ok(open);
        }
        let mut sorted = open.clone();
        sorted.sort_by_key(|&index| number(index));
        if sorted != open && open.len() == self.ports.len() {
            let names = self.names(&open);
            bail!(Input: "takes {names} in another order than the model did, so give them by name, not by position");
        }
        Ok(sorted)
    }

    fn indices(&self, is_wanted: impl Fn(&Source<'_>) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|&index| is_wanted(&self.all[index])).collect()
    }

    fn names(&self, indices: &[usize]) -> String {
        abridged(&indices.iter().map(|&index| names::both_names(&self.ports[index])).collect::<Vec<_>>())
    }

    pub(super) fn missing_error(&self) -> Option<Error> {
        let missing = self.indices(|source| matches!(source, Source::Missing));
        let ports: Vec<_> = missing.into_iter().map(|index| &self.ports[index]).collect();
        (!ports.is_empty()).then(|| names::missing_error(&ports, &self.unused))
    }

    pub(super) fn unused_warning(&self) -> Option<Diagnostic> {
        let quoted: Vec<_> = self.unused.iter().map(|name| format!("`{name}`")).collect();
        (!quoted.is_empty()).then(|| Diagnostic::warning(format!("no argument uses the inputs {}", abridged(&quoted))))
    }

    pub(super) fn seeded_note(&self) -> Option<Diagnostic> {
        let missing = self.indices(|source| matches!(source, Source::Missing));
        (!missing.is_empty()).then(|| Diagnostic::note(format!("seeded values stand for {}", self.names(&missing))))
    }
}
