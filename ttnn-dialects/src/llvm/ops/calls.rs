//! Calls of functions, intrinsics and assembly.

use ttnn_ir::builtin::{ArrayAttr, FlatSymbolRefAttr, StringAttr, UnitAttr};
use ttnn_ir::interfaces::{CallLike, Callee};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{Effect, EffectOn, Flags, MemoryEffects, OpSyntax, OperationState, SymbolTables, VerifySymbolUses};

use super::call_site::{Arguments, CallSite};
use crate::llvm::syntax::{keyword_or, print_unless, verify_bundles};
use crate::llvm::{
    AccessGroupsAttr, AliasScopesAttr, AsmDialectAttr, CConv, CConvAttr, CompatibleType, DictionariesAttr,
    FastmathAttr, FuncTypeAttr, MemoryEffectsAttr, TailCallKind, TailCallKindAttr, TbaaTagsAttr,
};

/// Calls a function by its name or its address: `llvm.call @malloc(%size) : (i64) -> !llvm.ptr`.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.call", custom_format, interfaces(CallLike))]
pub struct Call {
    /// The type of the function, if it is variadic.
    pub var_callee_type: Option<FuncTypeAttr>,
    /// The function, unless the call is indirect.
    pub callee: Option<FlatSymbolRefAttr>,
    /// The arguments, after the function's address if the call is indirect.
    pub callee_operands: Vec<Operand<CompatibleType>>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The calling convention.
    #[ttnn_op(name = "CConv", default = CConv::C)]
    pub c_conv: CConvAttr,
    /// Whether it reuses the caller's frame.
    #[ttnn_op(name = "TailCallKind", default = TailCallKind::None)]
    pub tail_call_kind: TailCallKindAttr,
    /// What memory it may touch.
    pub memory_effects: Option<MemoryEffectsAttr>,
    /// It must not come to depend on more control flow.
    pub convergent: Option<UnitAttr>,
    /// It raises no exception.
    pub no_unwind: Option<UnitAttr>,
    /// It always comes back.
    pub will_return: Option<UnitAttr>,
    /// The operands of each bundle.
    #[ttnn_op(sizes = "op_bundle_sizes")]
    pub op_bundle_operands: Vec<Vec<Operand<CompatibleType>>>,
    /// The name of each bundle.
    pub op_bundle_tags: Option<ArrayAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
    /// Forbids inlining.
    pub no_inline: Option<UnitAttr>,
    /// Demands inlining.
    pub always_inline: Option<UnitAttr>,
    /// Suggests inlining.
    pub inline_hint: Option<UnitAttr>,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// What the function returns, unless that is `void`.
    pub result: Option<OpResult<CompatibleType>>,
}

impl CallOp {
    fn site(self, ctx: &Context) -> CallSite<'_> {
        CallSite::new(ctx, self.operation(), self.operand_group(ctx, 0))
    }
}

impl OpSyntax for CallOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let convention = keyword_or(parser, CConv::C);
        let tail = keyword_or(parser, TailCallKind::None);
        let ctx = parser.ctx();
        state.set_attr(ctx, Self::C_CONV_ATTR_NAME, CConvAttr::get(ctx, convention));
        state.set_attr(ctx, Self::TAIL_CALL_KIND_ATTR_NAME, TailCallKindAttr::get(ctx, tail));
        Arguments::parse_with_callee(parser, state)?.finish(parser, state, &[])
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        print_unless(printer, self.c_conv(ctx), CConv::C);
        print_unless(printer, self.tail_call_kind(ctx), TailCallKind::None);
        let site = self.site(ctx);
        site.print_callee(printer);
        site.print_rest(printer, &self.op_bundle_operands(ctx));
    }
}

impl Verify for CallOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_bundles(ctx, self.op_bundle_operands(ctx).len(), self.op_bundle_tags(ctx))?;
        self.site(ctx).verify(ctx)
    }
}

impl VerifySymbolUses for CallOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        self.site(ctx).verify_callee(ctx, symbols)
    }
}

impl CallLike for CallOp {
    fn call_target(&self, ctx: &Context) -> Callee {
        self.site(ctx).target(ctx)
    }

    fn call_arguments<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.site(ctx).arguments()
    }
}

/// Calls any of LLVM's intrinsics by its name.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.call_intrinsic", custom_format)]
pub struct CallIntrinsic {
    /// The name, which starts with `llvm.`.
    pub intrin: StringAttr,
    /// The arguments.
    pub args: Vec<Operand<CompatibleType>>,
    /// The liberties that an optimizer may take.
    #[ttnn_op(name = "fastmathFlags", default = Flags::EMPTY)]
    pub fastmath_flags: FastmathAttr,
    /// The operands of each bundle.
    #[ttnn_op(sizes = "op_bundle_sizes")]
    pub op_bundle_operands: Vec<Vec<Operand<CompatibleType>>>,
    /// The name of each bundle.
    pub op_bundle_tags: Option<ArrayAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
    /// What it returns, if anything.
    #[ttnn_op(name = "results")]
    pub result: Option<OpResult<CompatibleType>>,
}

impl OpSyntax for CallIntrinsicOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let name = parser.string()?;
        state.set_attr(parser.ctx(), Self::INTRIN_ATTR_NAME, StringAttr::get(parser.ctx(), &name));
        Arguments::parse(parser)?.finish(parser, state, &[])
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        printer.write(" ");
        printer.string(self.intrin(ctx));
        let site = CallSite::direct(self.operation(), self.operand_group(ctx, 0));
        site.print_callee(printer);
        site.print_rest(printer, &self.op_bundle_operands(ctx));
    }
}

impl Verify for CallIntrinsicOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.intrin(ctx).starts_with("llvm."), "needs the name of an intrinsic, which starts with 'llvm.'");
        verify_bundles(ctx, self.op_bundle_operands(ctx).len(), self.op_bundle_tags(ctx))
    }
}

/// Runs a piece of assembly.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.inline_asm", interfaces(MemoryEffects))]
#[ttnn_op(format = "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
                    (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? (`operand_attrs` \
                    `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints $inputs `:` \
                    functional-type($inputs, results)")]
pub struct InlineAsm {
    /// The values that it reads.
    #[ttnn_op(name = "operands")]
    pub inputs: Vec<Operand<CompatibleType>>,
    /// The assembly.
    pub asm_string: StringAttr,
    /// Where its results and operands go, and what else it changes.
    pub constraints: StringAttr,
    /// Whether it does more than its constraints show.
    pub has_side_effects: Option<UnitAttr>,
    /// Whether it needs an aligned stack.
    pub is_align_stack: Option<UnitAttr>,
    /// Whether it may reuse the caller's frame.
    #[ttnn_op(default = TailCallKind::None)]
    pub tail_call_kind: TailCallKindAttr,
    /// Its syntax, which by default is AT&T's.
    pub asm_dialect: Option<AsmDialectAttr>,
    /// One dictionary for each operand.
    pub operand_attrs: Option<ArrayAttr>,
    /// What it gives, as a struct if that is several values.
    pub res: Option<OpResult<CompatibleType>>,
}

impl Verify for InlineAsmOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.tail_call_kind(ctx) != TailCallKind::MustTail, "cannot be 'musttail'");
        Ok(())
    }
}

impl MemoryEffects for InlineAsmOp {
    /// A constraint with `*` goes through a pointer, and `~{memory}` may touch anything.
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        let constraints = self.constraints(ctx);
        if self.has_side_effects(ctx) || constraints.contains('*') || constraints.contains("~{memory}") {
            vec![Effect::Read.anywhere(), Effect::Write.anywhere()]
        } else {
            Vec::new()
        }
    }
}
