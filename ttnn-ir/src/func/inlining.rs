//! The `func` dialect's say in inlining.

use super::{CallOp, FuncOp};
use crate::interfaces::Inliner;
use crate::{Block, Builder, Context, Operation, OperationName, OperationState, Value};

/// As in MLIR, a return from the middle of a body becomes this op, where its dialect is registered.
const BRANCH: &str = "cf.br";

pub(super) struct FuncInliner;

impl Inliner for FuncInliner {
    fn allows_call(&self, ctx: &Context, call: Operation, callee: Operation) -> bool {
        let call_forbids = call.cast::<CallOp>(ctx).is_some_and(|call| call.no_inline(ctx));
        let callee_forbids = callee.cast::<FuncOp>(ctx).is_some_and(|callee| callee.no_inline(ctx));
        !call_forbids && !callee_forbids
    }

    fn can_branch(&self, ctx: &Context) -> bool {
        ctx.op_info(BRANCH).is_some()
    }

    fn build_branch(&self, builder: &mut Builder<'_>, target: Block, arguments: &[Value]) -> Option<Operation> {
        if !self.can_branch(builder.ctx()) {
            return None;
        }
        let mut state = OperationState::new(OperationName::get(builder.ctx(), BRANCH), builder.location());
        state.operands.extend(arguments);
        state.successors.push(target);
        let branch = state.create(builder.ctx_mut());
        Some(builder.insert(branch))
    }
}
