//! Calls.

use super::AsOperation;
use crate::builtin::SymbolRefAttr;
use crate::{Context, Operation, SymbolTables, Value};

/// What a call names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "CallInterfaceCallable")]
pub enum Callee {
    /// A function, by its symbol.
    Symbol(SymbolRefAttr),
    /// A function that is a value.
    Value(Value),
}

/// An op that calls a [`FunctionLike`](super::FunctionLike). Its results are those of the function.
#[doc(alias = "CallOpInterface")]
pub trait CallLike: AsOperation {
    /// What it calls.
    #[doc(alias = "getCallableForCallee")]
    fn call_target(&self, ctx: &Context) -> Callee;

    /// The values that become the function's arguments. By default they are all operands, less a callee that is the
    /// first of them.
    #[doc(alias = "getArgOperands")]
    fn call_arguments<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        let operands = self.as_operation().operands(ctx);
        match (self.call_target(ctx), operands) {
            (Callee::Value(callee), [first, rest @ ..]) if *first == callee => rest,
            _ => operands,
        }
    }

    /// The op that it calls: the one that its symbol names, or the one that defines its value.
    #[doc(alias = "resolveCallable")]
    fn resolve_callee(&self, ctx: &Context, symbols: &mut SymbolTables) -> Option<Operation> {
        match self.call_target(ctx) {
            Callee::Symbol(symbol) => symbols.lookup(ctx, self.as_operation(), symbol),
            Callee::Value(value) => value.defining_op(ctx),
        }
    }
}
