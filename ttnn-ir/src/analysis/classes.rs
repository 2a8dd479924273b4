//! Sets of values that may be one buffer, as a union-find forest.

use foldhash::HashMap;

use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Member {
    Value(Value),
    /// Stands for every buffer that outlives a function.
    Globals,
}

impl From<Value> for Member {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Class {
    /// How many members it has besides its root.
    others: usize,
    is_written: bool,
}

/// A member that was never mentioned is in a class of its own, which is not written.
#[derive(Debug, Default)]
pub(super) struct Classes {
    parents: HashMap<Member, Member>,
    roots: HashMap<Member, Class>,
}

impl Classes {
    fn root(&self, mut member: Member) -> Member {
        while let Some(&parent) = self.parents.get(&member) {
            member = parent;
        }
        member
    }

    pub(super) fn are_joined(&self, a: Value, b: Value) -> bool {
        self.root(a.into()) == self.root(b.into())
    }

    pub(super) fn is_written(&self, value: Value) -> bool {
        self.roots.get(&self.root(value.into())).is_some_and(|class| class.is_written)
    }

    pub(super) fn mark_written(&mut self, member: impl Into<Member>) {
        let root = self.root(member.into());
        self.roots.entry(root).or_default().is_written = true;
    }

    pub(super) fn join(&mut self, a: impl Into<Member>, b: impl Into<Member>) {
        let a = self.root(a.into());
        let b = self.root(b.into());
        if a == b {
            return;
        }
        let of_a = self.roots.remove(&a).unwrap_or_default();
        let of_b = self.roots.remove(&b).unwrap_or_default();
        // The smaller goes under the larger, which keeps every path logarithmic.
        let (root, child) = if of_a.others >= of_b.others { (a, b) } else { (b, a) };
        self.parents.insert(child, root);
        let is_written = of_a.is_written || of_b.is_written;
        self.roots.insert(root, Class { others: of_a.others + of_b.others + 1, is_written });
    }

    pub(super) fn join_all(&mut self, values: &[Value]) {
        for pair in values.windows(2) {
            self.join(pair[0], pair[1]);
        }
    }
}
