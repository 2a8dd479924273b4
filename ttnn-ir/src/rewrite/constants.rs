//! Merging equal constants, and gathering them at the start of their function.

use foldhash::{HashMap, HashSet};

use super::journal::Editor;
use crate::op::Flags;
use crate::{Attribute, Block, Context, Diagnostic, InsertionPoint, Operation, Type, Value};

#[derive(PartialEq, Eq, Hash)]
struct Key {
    home: Block,
    dialect: &'static str,
    value: Attribute,
    ty: Type,
}

/// The constants that one walk in program order has met.
#[derive(Default)]
pub(super) struct Constants {
    known: HashMap<Key, Value>,
    gathered: HashSet<Operation>,
}

impl Constants {
    /// If `op` is a constant, replaces it with an equal one or hoists it. Returns whether it was replaced.
    pub(super) fn gather(
        &mut self,
        ctx: &mut Context,
        editor: &mut Editor,
        op: Operation,
        root: Operation,
    ) -> Result<bool, Diagnostic> {
        let Some(key) = key(ctx, op, root) else { return Ok(false) };
        let result = op.results(ctx)[0];
        // Each execution of such an op must make a buffer of its own.
        if editor.buffers.is_mutable(result) || editor.buffers.release_of(ctx, result).is_some() {
            return Ok(false);
        }
        if let Some(&equal) = self.known.get(&key) {
            editor.attempt(ctx, op, |rewriter| Ok(rewriter.replace(op, [equal])))?;
            return Ok(true);
        }
        let follows_constants = op.previous(ctx).is_none_or(|previous| self.gathered.contains(&previous));
        if (op.block(ctx) != Some(key.home) || !follows_constants)
            && let InsertionPoint::Before(first) = InsertionPoint::start(ctx, key.home)
        {
            op.move_before(ctx, first);
        }
        self.gathered.insert(op);
        self.known.insert(key, result);
        Ok(false)
    }
}

fn key(ctx: &Context, op: Operation, root: Operation) -> Option<Key> {
    let &[result] = op.results(ctx) else { return None };
    let value = result.constant(ctx)?;
    Some(Key { home: home(ctx, op, root)?, dialect: op.info(ctx)?.dialect(), value, ty: result.ty(ctx) })
}

/// The entry of the outermost region inside `root` from which a value could reach `op`.
fn home(ctx: &Context, op: Operation, root: Operation) -> Option<Block> {
    let mut inner = op;
    loop {
        let parent = inner.parent_op(ctx)?;
        if parent == root || may_be_isolated(ctx, parent) {
            return inner.block(ctx)?.region(ctx)?.entry_block(ctx);
        }
        inner = parent;
    }
}

/// Nothing is known of an unregistered op, so no value is made to cross into its regions.
pub(super) fn may_be_isolated(ctx: &Context, op: Operation) -> bool {
    op.info(ctx).is_none() || op.has_flag(ctx, Flags::ISOLATED)
}
