//! Functions and calls.

use ttnn_ir::builtin::{ArrayAttr, FlatSymbolRefAttr, FunctionTypeAttr, StringAttr, SymbolNameAttr};
use ttnn_ir::interfaces::{CallLike, Callee, FunctionLike};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperationState, SymbolTables, VerifySymbolUses};

use super::Tensor;

/// A function. Its parameters have no shapes, so one body serves them all.
#[derive(OpDef)]
#[ttnn_op(name = "toy.func", custom_format, traits(Symbol, IsolatedFromAbove), interfaces(FunctionLike))]
pub struct Func {
    pub sym_name: SymbolNameAttr,
    pub function_type: FunctionTypeAttr,
    pub sym_visibility: Option<StringAttr>,
    pub arg_attrs: Option<ArrayAttr>,
    pub res_attrs: Option<ArrayAttr>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

impl FunctionLike for FuncOp {}

impl OpSyntax for FuncOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        parser.function_op(state)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        printer.function_op(self.into());
    }
}

/// Ends a function.
#[derive(OpDef)]
#[ttnn_op(name = "toy.return", traits(Pure, Terminator, ReturnLike, HasParent<FuncOp>))]
#[ttnn_op(format = "attr-dict ($value^ `:` type($value))?")]
pub struct Return {
    pub value: Option<Operand<Tensor>>,
}

impl Verify for ReturnOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let function = self.operation().parent_op(ctx).and_then(|parent| parent.cast::<FuncOp>(ctx));
        let promised = function.map(|function| function.function_type(ctx).results(ctx));
        let given = self.value(ctx).map(|value| Type::from(value.ty(ctx)));
        ensure!(promised == Some(given.as_slice()), "must give what its function's signature says");
        Ok(())
    }
}

/// Calls a function that gives a tensor.
#[derive(OpDef)]
#[ttnn_op(name = "toy.call", interfaces(CallLike))]
#[ttnn_op(format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)")]
pub struct Call {
    pub callee: FlatSymbolRefAttr,
    pub arguments: Vec<Operand<Tensor>>,
    pub result: OpResult<Tensor>,
}

impl CallLike for CallOp {
    fn call_target(&self, ctx: &Context) -> Callee {
        Callee::Symbol(self.callee_attr(ctx).into())
    }
}

impl VerifySymbolUses for CallOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let name = self.callee(ctx);
        let Some(callee) = self.resolve_callee(ctx, symbols).and_then(|found| found.cast::<FuncOp>(ctx)) else {
            bail!("calls '{name}', which is not defined");
        };
        let ty = callee.function_type(ctx);
        let passed = self.arguments(ctx).len();
        let taken = ty.inputs(ctx).len();
        ensure!(passed == taken, "passes {passed} arguments to '{name}', which takes {taken}");
        ensure!(ty.results(ctx).len() == 1, "calls '{name}', which returns nothing");
        Ok(())
    }
}
