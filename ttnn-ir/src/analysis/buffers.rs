//! Which buffers are written in place or released, so that rewriting keeps their meaning.

use foldhash::{HashMap, HashSet};

use super::buffer_types::{BufferTypes, could_be_buffer};
use super::classes::Classes;
use super::sharing::{Source, source_of};
use crate::{Context, Operation, Value};

/// Finds the values that are buffers, which of them may be the same one, and which are written or freed.
///
/// It follows views, branches, globals and calls through the whole program, without regard to the order of ops. A type
/// is a buffer if it [says so](super::BufferType). A tensor or a dialect's type that says nothing is one if some op
/// declares that it writes or frees such a value.
///
/// An op whose only effect is to free its one operand is a *release*. It gives up that name of the buffer, and leaves
/// the views of it alive.
#[derive(Debug, Default)]
pub struct BufferAnalysis {
    pub(super) types: BufferTypes,
    pub(super) classes: Classes,
    pub(super) releases: HashMap<Value, Operation>,
    /// Names whose end is not one release in their own block, so that nothing may extend their life.
    pub(super) pinned: HashSet<Value>,
}

impl BufferAnalysis {
    /// Answers for the values inside `roots`. It looks at the whole program around them, since a caller may write to
    /// what a function returns.
    pub fn new(ctx: &Context, roots: &[Operation]) -> Self {
        let mut analysis = Self::default();
        let mut analysed = HashSet::default();
        for &root in roots {
            let program = root.ancestors(ctx).last().unwrap_or(root);
            if !analysed.contains(&program) && could_hold_buffers(ctx, root) {
                analysed.insert(program);
                analysis.analyse(ctx, program);
            }
        }
        analysis
    }

    /// Whether `value` is a buffer.
    pub fn is_buffer(&mut self, ctx: &Context, value: Value) -> bool {
        self.types.is_buffer(ctx, value.ty(ctx))
    }

    /// Whether `value` is a buffer that may be overwritten, or freed other than by its [release](Self::release_of).
    pub fn is_mutable(&self, value: Value) -> bool {
        self.classes.is_written(value) || self.pinned.contains(&value)
    }

    /// Whether the two may be names of one buffer.
    pub fn may_alias(&self, a: Value, b: Value) -> bool {
        self.classes.are_joined(a, b)
    }

    /// The op that releases `value`.
    pub fn release_of(&self, ctx: &Context, value: Value) -> Option<Operation> {
        self.releases.get(&value).copied().filter(|release| !release.is_erased(ctx))
    }

    /// Whether the users of `old` may use `new` instead, given that both were computed to be equal.
    pub fn can_merge(&self, ctx: &Context, old: Value, new: Value) -> bool {
        if self.is_mutable(old) || self.is_mutable(new) {
            return false;
        }
        match (self.release_of(ctx, old), self.release_of(ctx, new)) {
            (Some(a), Some(b)) => a.block(ctx) == b.block(ctx),
            (Some(_), None) => self.owns_buffer(ctx, old),
            (None, Some(_)) => source_of(ctx, new) != Source::Global,
            (None, None) => true,
        }
    }

    /// Whether nothing reads `value`, and its release, if it has one, only undoes the op that made it.
    pub fn is_unread(&self, ctx: &Context, value: Value) -> bool {
        match self.release_of(ctx, value) {
            Some(release) => value.users(ctx).all(|user| user == release) && self.owns_buffer(ctx, value),
            None => !value.is_used(ctx),
        }
    }

    /// Whether the same buffers are freed without `value` and its release as with them.
    fn owns_buffer(&self, ctx: &Context, value: Value) -> bool {
        match source_of(ctx, value) {
            Source::Fresh | Source::View(_) => true,
            Source::AnyOperand(op) => op.operands(ctx).iter().all(|&source| self.release_of(ctx, source).is_some()),
            Source::Destination(_) | Source::Global | Source::Unknown => false,
        }
    }

    /// Learns that `new`, which has just been made, took the place of `old`, and so has its release.
    pub(crate) fn record_successor(&mut self, old: Value, new: Value) {
        if let Some(release) = self.releases.remove(&old) {
            self.releases.insert(new, release);
        }
        if self.pinned.contains(&old) {
            self.pinned.insert(new);
        }
        self.classes.join(old, new);
    }

    /// Learns that `new` took the place of `old`. Returns the release that has to go, so that at most one is left,
    /// behind every use of both.
    pub(crate) fn record_merge(&mut self, ctx: &Context, old: Value, new: Value) -> Option<Operation> {
        let releases = (self.release_of(ctx, old), self.release_of(ctx, new));
        let is_same_name = self.pinned.contains(&old) || self.pinned.contains(&new);
        self.classes.join(old, new);
        if is_same_name {
            // A value was passed to a block, which has now been merged into its predecessor.
            self.pinned.insert(new);
            return None;
        }
        match releases {
            (Some(a), Some(b)) => {
                let (earlier, later) = if a.is_before(ctx, b) { (a, b) } else { (b, a) };
                self.releases.insert(new, later);
                Some(earlier)
            }
            // One of the two was never freed, so the merged value must not be.
            (Some(only), None) | (None, Some(only)) => Some(only),
            (None, None) => None,
        }
    }
}

fn could_hold_buffers(ctx: &Context, root: Operation) -> bool {
    let mut seen = HashSet::default();
    let mut values = root.walk(ctx).flat_map(|op| op.operands(ctx).iter().chain(op.results(ctx)));
    values.any(|value| seen.insert(value.ty(ctx)) && could_be_buffer(ctx, value.ty(ctx)))
}
