//! Being told of edits.

use super::{Block, Operation, Value};
use crate::Context;

/// Is told of each edit that is made through a [`Builder`](crate::Builder) or a
/// [`Rewriter`](crate::rewrite::Rewriter). Every method does nothing by default.
#[expect(unused_variables)]
pub trait Listener {
    /// `op` was put in its block. It is new, or was moved there. The ops inside it are not reported.
    fn inserted(&mut self, ctx: &Context, op: Operation) {}

    /// `block` was put in its region. It is new, or was moved there with its ops.
    fn inserted_block(&mut self, ctx: &Context, block: Block) {}

    /// The operands, successors, attributes or result types of `op` were changed.
    fn modified(&mut self, ctx: &Context, op: Operation) {}

    /// The users of `old` are about to use `new` instead. They are not reported as modified too.
    fn replacing(&mut self, ctx: &Context, old: Value, new: Value) {}

    /// `op` is about to be erased. The ops inside it were reported before it.
    fn erasing(&mut self, ctx: &Context, op: Operation) {}

    /// `block` is about to be erased. Its ops were reported before it.
    fn erasing_block(&mut self, ctx: &Context, block: Block) {}
}
