//! The errors of one verification: at most one for each isolated op, and one for the rest.

use foldhash::HashSet;

use super::{Checked, is_unit};
use crate::{Context, Diagnostic, ErrorKind, Operation};

pub(super) struct Failures {
    root: Operation,
    errors: Vec<Diagnostic>,
    units: HashSet<Operation>,
}

impl Failures {
    pub(super) fn new(root: Operation) -> Self {
        Self { root, errors: Vec::new(), units: HashSet::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.errors.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    /// Whether `op` is the root or an isolated op, and has an error of its own.
    pub(super) fn has_failed(&self, op: Operation) -> bool {
        !self.is_empty() && self.units.contains(&op)
    }

    /// Keeps an error about `op`, unless the isolated op around it has one already.
    pub(super) fn add(&mut self, ctx: &Context, op: Operation, error: Diagnostic) {
        let mut outwards = std::iter::once(op).chain(op.ancestors(ctx));
        let unit = outwards.find(|&around| around == self.root || is_unit(ctx, around));
        self.add_for_unit(unit.unwrap_or(self.root), error);
    }

    pub(super) fn add_for_unit(&mut self, unit: Operation, error: Diagnostic) {
        if self.units.insert(unit) {
            self.errors.push(error.with_kind(ErrorKind::Invalid));
        }
    }

    pub(super) fn into_result(self) -> Checked {
        let mut errors = self.errors.into_iter();
        match errors.next() {
            Some(first) => Err(first.followed_by(errors)),
            None => Ok(()),
        }
    }
}
