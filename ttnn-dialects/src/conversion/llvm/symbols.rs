//! Calls, and the functions of the C library that lowered code needs.

use ttnn_ir::InsertionPoint;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Rewriter;

use crate::llvm::{CallOp, FuncOp, FuncType};

/// Calls the function `name`, or if there is none, the one that the first of `operands` points to.
pub(super) fn call(b: &mut Builder<'_>, name: Option<&str>, operands: &[Value], result: Option<Type>) -> Option<Value> {
    let call = CallOp::builder().maybe_callee(name).callee_operands(operands).maybe_result(result).build(b);
    call.operation().results(b.ctx()).first().copied()
}

/// The start of the module around `op`.
pub(super) fn top_of_module(ctx: &Context, op: Operation) -> InsertionPoint {
    let block = op.nearest_symbol_table(ctx).and_then(|module| module.regions(ctx).first()?.entry_block(ctx));
    block.map_or(InsertionPoint::Nowhere, |block| InsertionPoint::start(ctx, block))
}

/// A function with no blocks yet.
pub(super) fn declare(b: &mut Builder<'_>, name: &str, parameters: &[Type], result: Option<Type>) -> FuncOp {
    let ty = FuncType::new(b.ctx(), parameters, result);
    let body = Region::new(b.ctx_mut());
    FuncOp::builder().sym_name(name).function_type(Type::from(ty)).body(body).build(b)
}

/// Declares the function `name` in the module around `op`, unless something has that name.
pub(super) fn require(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    name: &str,
    parameters: &[Type],
    result: Option<Type>,
) {
    if rewriter.lookup_symbol(op, name).is_none() {
        let top = top_of_module(rewriter.ctx(), op);
        declare(&mut rewriter.at(top), name, parameters, result);
    }
}

/// Calls the function `name`, and [`require`]s it.
pub(super) fn call_external(
    rewriter: &mut Rewriter<'_>,
    op: Operation,
    name: &str,
    arguments: &[Value],
    result: Option<Type>,
) -> Option<Value> {
    let parameters: Vec<Type> = arguments.iter().map(|argument| argument.ty(rewriter.ctx())).collect();
    require(rewriter, op, name, &parameters, result);
    call(rewriter, Some(name), arguments, result)
}
