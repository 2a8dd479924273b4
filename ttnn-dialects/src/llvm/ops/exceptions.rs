//! Exceptions.

use ttnn_ir::builtin::{ArrayAttr, DenseI32ArrayAttr, FlatSymbolRefAttr, UnitAttr};
use ttnn_ir::interfaces::{CallLike, Callee, SuccessorOperands};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperandsMut, OperationState};

use super::branches::verify_weights;
use super::call_site::{Arguments, CallSite};
use crate::llvm::syntax::{keyword_or, parse_flag, print_flag, print_unless, verify_bundles};
use crate::llvm::{
    AddressOfOp, ArrayType, BitcastOp, CConv, CConvAttr, CompatibleType, DictionariesAttr, FuncOp, FuncTypeAttr, ZeroOp,
};

/// Calls a function, and goes to one block if it returns and to another if it raises an exception.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.invoke", custom_format, traits(Terminator), interfaces(CallLike, SuccessorOperands))]
pub struct Invoke {
    /// The type of the function, if it is variadic.
    pub var_callee_type: Option<FuncTypeAttr>,
    /// The function, unless the call is indirect.
    pub callee: Option<FlatSymbolRefAttr>,
    /// The arguments, after the function's address if the call is indirect.
    pub callee_operands: Vec<Operand<CompatibleType>>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
    /// The arguments of the block after a return.
    #[ttnn_op(name = "normalDestOperands")]
    pub normal_dest_operands: Vec<Operand<CompatibleType>>,
    /// The arguments of the block after an exception.
    #[ttnn_op(name = "unwindDestOperands")]
    pub unwind_dest_operands: Vec<Operand<CompatibleType>>,
    /// How likely each successor is, relative to the others.
    pub branch_weights: Option<DenseI32ArrayAttr>,
    /// The calling convention.
    #[ttnn_op(name = "CConv", default = CConv::C)]
    pub c_conv: CConvAttr,
    /// The operands of each bundle.
    #[ttnn_op(sizes = "op_bundle_sizes")]
    pub op_bundle_operands: Vec<Vec<Operand<CompatibleType>>>,
    /// The name of each bundle.
    pub op_bundle_tags: Option<ArrayAttr>,
    /// What the function returns, unless that is `void`.
    pub result: Option<OpResult<CompatibleType>>,
    /// The block after a return.
    #[ttnn_op(name = "normalDest")]
    pub normal_dest: Successor,
    /// The block after an exception, which starts with a landing pad.
    #[ttnn_op(name = "unwindDest")]
    pub unwind_dest: Successor,
}

impl InvokeOp {
    fn site(self, ctx: &Context) -> CallSite<'_> {
        CallSite::new(ctx, self.operation(), self.operand_group(ctx, 0))
    }
}

impl OpSyntax for InvokeOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let convention = keyword_or(parser, CConv::C);
        state.set_attr(parser.ctx(), Self::C_CONV_ATTR_NAME, CConvAttr::get(parser.ctx(), convention));
        let arguments = Arguments::parse_with_callee(parser, state)?;
        parser.expect("to")?;
        let (normal, normal_operands) = parser.successor_with_arguments()?;
        parser.expect("unwind")?;
        let (unwind, unwind_operands) = parser.successor_with_arguments()?;
        state.successors = vec![normal, unwind];
        arguments.finish(parser, state, &[normal_operands, unwind_operands])
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        print_unless(printer, self.c_conv(ctx), CConv::C);
        let site = self.site(ctx);
        site.print_callee(printer);
        printer.write(" to ");
        printer.successor_with_arguments(self.normal_dest(ctx), self.successor_operands(ctx, 0));
        printer.write(" unwind ");
        printer.successor_with_arguments(self.unwind_dest(ctx), self.successor_operands(ctx, 1));
        site.print_rest(printer, &self.op_bundle_operands(ctx));
    }
}

impl Verify for InvokeOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let lands = self.unwind_dest(ctx).first_op(ctx).is_some_and(|first| first.is::<LandingpadOp>(ctx));
        ensure!(lands, "must unwind to a block that starts with 'llvm.landingpad'");
        verify_weights(ctx, self.operation(), self.branch_weights(ctx))?;
        verify_bundles(ctx, self.op_bundle_operands(ctx).len(), self.op_bundle_tags(ctx))?;
        self.site(ctx).verify(ctx)
    }
}

impl CallLike for InvokeOp {
    fn call_target(&self, ctx: &Context) -> Callee {
        self.site(ctx).target(ctx)
    }

    fn call_arguments<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.site(ctx).arguments()
    }
}

impl SuccessorOperands for InvokeOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        self.operand_group(ctx, index + 1)
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(if index == 0 { self.normal_dest_operands_mut(ctx) } else { self.unwind_dest_operands_mut(ctx) })
    }
}

/// Receives an exception: `llvm.landingpad cleanup (catch %type : !llvm.ptr) : i32`.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.landingpad", custom_format)]
pub struct Landingpad {
    /// Whether it is entered for every exception.
    pub cleanup: Option<UnitAttr>,
    /// An array is a filter of the exceptions that may pass, and anything else is one to catch.
    pub clauses: Vec<Operand<CompatibleType>>,
    /// The exception.
    pub res: OpResult<CompatibleType>,
}

impl OpSyntax for LandingpadOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        parse_flag(parser, state, "cleanup", Self::CLEANUP_ATTR_NAME);
        while parser.eat("(") {
            if !parser.eat("catch") && !parser.eat("filter") {
                return Err(parser.expected("'catch' or 'filter'"));
            }
            let name = parser.operand()?;
            let ty = parser.colon_type()?;
            parser.expect(")")?;
            state.operands.push(parser.resolve(name, ty)?);
        }
        state.attributes.extend(parser.attr_dict()?);
        state.result_types.push(parser.colon_type()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        print_flag(printer, self.cleanup(ctx), "cleanup");
        for &clause in self.operation().operands(ctx) {
            printer.write(if clause.ty(ctx).is::<ArrayType>(ctx) { " (filter " } else { " (catch " });
            printer.operand(clause);
            printer.write(" : ");
            printer.ty(clause.ty(ctx));
            printer.write(")");
        }
        printer.attr_dict(self.operation(), &[Self::CLEANUP_ATTR_NAME]);
        printer.write(" : ");
        printer.ty(self.res(ctx).ty(ctx));
    }
}

impl Verify for LandingpadOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let op = self.operation();
        if let Some(function) = op.ancestors(ctx).find_map(|parent| parent.cast::<FuncOp>(ctx)) {
            let has_personality = function.operation().attr(ctx, FuncOp::PERSONALITY_ATTR_NAME).is_some();
            ensure!(has_personality, "must be in a function that has a personality");
        }
        ensure!(self.cleanup(ctx) || !op.operands(ctx).is_empty(), "needs 'cleanup' or at least one clause");
        for (index, &clause) in op.operands(ctx).iter().enumerate() {
            let is_filter = clause.ty(ctx).is::<ArrayType>(ctx);
            ensure!(
                is_filter || is_constant_address(ctx, clause),
                "needs null or a global's address in clause {index}"
            );
        }
        Ok(())
    }
}

fn is_constant_address(ctx: &Context, value: Value) -> bool {
    let Some(op) = value.defining_op(ctx) else { return false };
    if op.is::<BitcastOp>(ctx) {
        let source = op.operands(ctx).first().and_then(|source| source.defining_op(ctx));
        return source.is_some_and(|source| source.is::<AddressOfOp>(ctx));
    }
    op.is::<ZeroOp>(ctx) || op.is::<AddressOfOp>(ctx)
}

/// Lets an exception go on to the caller.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.resume", traits(Terminator), format = "$value attr-dict `:` type($value)")]
pub struct Resume {
    /// The exception, as a landing pad gave it.
    pub value: Operand<CompatibleType>,
}
