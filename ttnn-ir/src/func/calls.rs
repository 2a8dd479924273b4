//! Calls, and functions as values.

use std::borrow::Cow;

use super::{FuncOp, match_signature};
use crate::builtin::{ArrayAttr, FlatSymbolRefAttr, FunctionType, UnitAttr};
use crate::interfaces::{CallLike, Callee};
use crate::rewrite::{Canonicalize, Rewriter};
use crate::text::{OpParser, OpPrinter};
use crate::{
    AttrHandle, Context, Diagnostic, Fold, FoldAdaptor, Folded, OpDef, OpResult, OpSyntax, Operand, Operation,
    OperationState, ResultNames, SymbolTables, Type, Value, Verify, VerifySymbolUses, ensure,
};

/// The type of the function that `op` means by `symbol`.
fn signature_of(
    ctx: &Context,
    symbols: &mut SymbolTables,
    op: Operation,
    symbol: FlatSymbolRefAttr,
) -> Result<FunctionType, Diagnostic> {
    let function = symbols.lookup(ctx, op, symbol).and_then(|found| found.cast::<FuncOp>(ctx));
    let missing = || Diagnostic::error(format!("'{}' does not reference a valid function", symbol.value(ctx)));
    Ok(function.ok_or_else(missing)?.function_type(ctx))
}

fn match_call(ctx: &Context, op: Operation, arguments: &[Value], callee: FunctionType) -> Result<(), Diagnostic> {
    match_signature(ctx, "operand", arguments, callee.inputs(ctx), "the callee")?;
    match_signature(ctx, "result", op.results(ctx), callee.results(ctx), "the callee")
}

/// Calls a function by its name.
#[derive(OpDef)]
#[ttnn_op(name = "func.call", interfaces(CallLike), verify_symbol_uses)]
#[ttnn_op(format = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)")]
pub struct Call {
    /// A function of the nearest symbol table.
    pub callee: FlatSymbolRefAttr,
    /// Its arguments.
    pub operands: Vec<Operand<Type>>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<ArrayAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<ArrayAttr>,
    /// Forbids inlining this call.
    pub no_inline: Option<UnitAttr>,
    /// What the function returns.
    pub results: Vec<OpResult<Type>>,
}

impl CallLike for CallOp {
    fn call_target(&self, ctx: &Context) -> Callee {
        Callee::Symbol(self.callee_attr(ctx).into())
    }
}

impl VerifySymbolUses for CallOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let op = self.operation();
        match_call(ctx, op, op.operands(ctx), signature_of(ctx, symbols, op, self.callee_attr(ctx))?)
    }
}

/// Calls a function that is a value.
#[derive(OpDef)]
#[ttnn_op(name = "func.call_indirect", interfaces(CallLike), verify, canonicalize, custom_format)]
pub struct CallIndirect {
    /// The function.
    pub callee: Operand<FunctionType>,
    /// Its arguments.
    pub callee_operands: Vec<Operand<Type>>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<ArrayAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<ArrayAttr>,
    /// What the function returns.
    pub results: Vec<OpResult<Type>>,
}

impl CallLike for CallIndirectOp {
    fn call_target(&self, ctx: &Context) -> Callee {
        Callee::Value(*self.callee(ctx))
    }
}

impl Canonicalize for CallIndirectOp {
    /// A call of a constant function is a direct one.
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(constant) = self.callee(ctx).defining_op(ctx).and_then(|op| op.cast::<ConstantOp>(ctx)) else {
            return false;
        };
        let indirect = self.to_def(ctx);
        let direct = Call {
            callee: constant.value_attr(ctx),
            operands: indirect.callee_operands,
            arg_attrs: indirect.arg_attrs,
            res_attrs: indirect.res_attrs,
            no_inline: None,
            results: indirect.results,
        };
        let results = direct.build(rewriter).results(rewriter.ctx()).to_vec();
        rewriter.replace(self, results)
    }
}

impl Verify for CallIndirectOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        match_call(ctx, self.operation(), &self.operation().operands(ctx)[1..], self.callee(ctx).ty(ctx))
    }
}

/// `%f(%a, %b) : (i32, i32) -> i1`
impl OpSyntax for CallIndirectOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let callee = parser.operand()?;
        let start = parser.position();
        let arguments = parser.delimited("(", ")", OpParser::operand)?;
        state.attributes = parser.attr_dict()?;
        parser.expect(":")?;
        let ty = parser.function_type()?;
        let inputs = ty.inputs(parser.ctx()).to_vec();
        state.operands.push(parser.resolve(callee, ty)?);
        state.operands.extend(parser.resolve_all(&arguments, &inputs, start)?);
        state.result_types.extend(ty.results(parser.ctx()));
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let op = self.operation();
        printer.write(" ");
        printer.operand(self.callee(ctx));
        printer.write("(");
        printer.operands(op.operands(ctx)[1..].iter().copied());
        printer.write(")");
        printer.attr_dict(op, &[]);
        printer.write(" : ");
        printer.ty(self.callee(ctx).ty(ctx));
    }
}

/// A function as a value.
#[derive(OpDef)]
#[ttnn_op(name = "func.constant", traits(ConstantLike, Pure), verify_symbol_uses, fold, result_names)]
#[ttnn_op(format = "attr-dict $value `:` type(results)")]
pub struct Constant {
    /// A function of the nearest symbol table.
    pub value: FlatSymbolRefAttr,
    /// The value, of the function's type.
    pub result: OpResult<FunctionType>,
}

impl VerifySymbolUses for ConstantOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let ty = signature_of(ctx, symbols, self.operation(), self.value_attr(ctx))?;
        let expected = Type::from(ty).display(ctx);
        ensure!(
            self.result(ctx).ty(ctx) == ty,
            "reference to function with mismatched type: it has the type '{expected}'"
        );
        Ok(())
    }
}

impl Fold for ConstantOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.value_attr(ctx).into()))
    }
}

impl ResultNames for ConstantOp {
    fn result_name(self, _: &Context, _: usize) -> Option<Cow<'static, str>> {
        Some("f".into())
    }
}
