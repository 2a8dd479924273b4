//! What inlining asks of a dialect.

use std::sync::Arc;

use super::RegionPoint;
use crate::{Block, Builder, Context, Operation, Region, Type, Value};

/// A dialect's say in inlining. Its `on_register` attaches one:
/// `ctx.attach_to_dialect::<Toy, dyn Inliner>(Box::new(InlineAll))`.
///
/// Ops of a dialect that has none are never inlined, and neither are its calls. By default everything is allowed.
#[doc(alias = "DialectInlinerInterface")]
pub trait Inliner: Send + Sync {
    /// Whether `call`, an op of this dialect, may be replaced with the body of `callee`.
    fn allows_call(&self, _ctx: &Context, _call: Operation, _callee: Operation) -> bool {
        true
    }

    /// Whether `op`, of this dialect, may be copied into `destination`.
    fn allows_op(&self, _ctx: &Context, _op: Operation, _destination: Region) -> bool {
        true
    }

    /// Whether the blocks of `source` may go into `destination`, which belongs to an op of this dialect.
    fn allows_region(&self, _ctx: &Context, _source: Region, _destination: Region) -> bool {
        true
    }

    /// What the function returns, if `terminator` of this dialect leaves it. By default those are the operands of an op
    /// that is [`ReturnLike`](super::ReturnLike).
    #[doc(alias = "handleTerminator")]
    fn returned_values<'c>(&self, ctx: &'c Context, terminator: Operation) -> Option<&'c [Value]> {
        terminator.forwarded_operands(ctx, RegionPoint::Parent)
    }

    /// Whether [`build_branch`](Self::build_branch) gives an op. If not, only bodies of one block are inlined.
    fn can_branch(&self, _ctx: &Context) -> bool {
        false
    }

    /// Builds the branch that takes the place of a return of this dialect, in a body of several blocks.
    fn build_branch(&self, _builder: &mut Builder<'_>, _target: Block, _arguments: &[Value]) -> Option<Operation> {
        None
    }

    /// Casts an argument or a result of a call of this dialect, whose type differs from that in the function's
    /// signature. If it gives nothing, the call stays.
    #[doc(alias = "materializeCallConversion")]
    fn convert(&self, _builder: &mut Builder<'_>, _value: Value, _ty: Type) -> Option<Value> {
        None
    }
}

/// The [`Inliner`] of a dialect whose ops mean the same in any function.
#[derive(Clone, Copy, Debug)]
pub struct InlineAll;

impl Inliner for InlineAll {}

impl Operation {
    /// The [`Inliner`] of its dialect, if that has one.
    pub fn inliner(self, ctx: &Context) -> Option<Arc<dyn Inliner>> {
        ctx.dialect_interface::<dyn Inliner>(self.info(ctx)?.dialect())
    }
}
