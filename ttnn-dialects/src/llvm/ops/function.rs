//! Functions and their returns.

use std::collections::HashSet;

use ttnn_ir::builtin::{
    ArrayAttr, BoolAttr, DenseI32ArrayAttr, FlatSymbolRefAttr, I32Attr, I64Attr, StringAttr, SymbolRefAttr, UnitAttr,
};
use ttnn_ir::interfaces::{FunctionLike, Signature};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{FunctionSignature, OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperationState, SymbolTables, VerifyRegions, VerifySymbolUses};

use super::linking::verify_comdat;
use super::parameter_attrs::{Role, verify_parameter_attrs};
use crate::llvm::syntax::{keyword_or, parse_comdat, print_comdat, print_unless};
use crate::llvm::{
    BlockTagOp, CConv, CConvAttr, CompatibleType, DictionariesAttr, FramePointerKindAttr, Func, FuncType, FuncTypeAttr,
    LandingpadOp, Linkage, LinkageAttr, MemoryEffectsAttr, ResumeOp, TargetFeaturesAttr, UnnamedAddr, UnnamedAddrAttr,
    UnwindTableKindAttr, VecTypeHintAttr, Visibility, VisibilityAttr, VoidType, VscaleRange, VscaleRangeAttr,
    is_compatible,
};

/// A function, or the declaration of one if it has no body.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.func")]
#[ttnn_op(class = FuncOp, custom_format, interfaces(FunctionLike))]
#[ttnn_op(traits(IsolatedFromAbove, Symbol, AutomaticAllocationScope, AffineScope))]
pub struct Function {
    /// Its name.
    pub sym_name: StringAttr,
    /// `public`, `private` or `nested`, for MLIR's passes.
    pub sym_visibility: Option<StringAttr>,
    /// Its type.
    pub function_type: FuncTypeAttr,
    /// How the linker treats it.
    #[ttnn_op(default = Linkage::External)]
    pub linkage: LinkageAttr,
    /// Whether it resolves within the same shared object.
    pub dso_local: Option<UnitAttr>,
    /// The calling convention.
    #[ttnn_op(name = "CConv", default = CConv::C)]
    pub c_conv: CConvAttr,
    /// The selector that decides which copy the linker keeps.
    pub comdat: Option<SymbolRefAttr>,
    /// It must not come to depend on more control flow.
    pub convergent: Option<UnitAttr>,
    /// The function that handles its exceptions.
    pub personality: Option<FlatSymbolRefAttr>,
    /// The collector that manages its pointers.
    #[ttnn_op(name = "garbageCollector")]
    pub garbage_collector: Option<StringAttr>,
    /// Attributes of LLVM's that have no field here.
    pub passthrough: Option<ArrayAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
    /// How often a profile saw it called.
    pub function_entry_count: Option<I64Attr>,
    /// What memory it may touch.
    pub memory_effects: Option<MemoryEffectsAttr>,
    /// Who can see it outside its shared object.
    #[ttnn_op(name = "visibility_", default = Visibility::Default)]
    pub visibility: VisibilityAttr,
    /// It runs in Arm's streaming mode.
    pub arm_streaming: Option<UnitAttr>,
    /// Its body does, but not its callers.
    pub arm_locally_streaming: Option<UnitAttr>,
    /// It runs in either mode.
    pub arm_streaming_compatible: Option<UnitAttr>,
    /// It has its own state of Arm's matrix register.
    pub arm_new_za: Option<UnitAttr>,
    /// It reads its caller's.
    pub arm_in_za: Option<UnitAttr>,
    /// It writes its caller's.
    pub arm_out_za: Option<UnitAttr>,
    /// It reads and writes its caller's.
    pub arm_inout_za: Option<UnitAttr>,
    /// It leaves its caller's as it is.
    pub arm_preserves_za: Option<UnitAttr>,
    /// The section of the object file that holds it.
    pub section: Option<StringAttr>,
    /// Whether its address matters.
    pub unnamed_addr: Option<UnnamedAddrAttr>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// The factors that its scalable vectors may have.
    pub vscale_range: Option<VscaleRangeAttr>,
    /// Whether it keeps a frame pointer.
    pub frame_pointer: Option<FramePointerKindAttr>,
    /// The processor whose instructions it may use.
    pub target_cpu: Option<StringAttr>,
    /// The processor that it is tuned for.
    pub tune_cpu: Option<StringAttr>,
    /// Which reciprocals may be estimated.
    pub reciprocal_estimates: Option<StringAttr>,
    /// The width of vectors to aim for, in bits.
    pub prefer_vector_width: Option<StringAttr>,
    /// How its target differs from `target_cpu`.
    pub target_features: Option<TargetFeaturesAttr>,
    /// Whether none of its floats is infinite.
    pub no_infs_fp_math: Option<BoolAttr>,
    /// Whether none is NaN.
    pub no_nans_fp_math: Option<BoolAttr>,
    /// Whether the sign of a zero does not matter.
    pub no_signed_zeros_fp_math: Option<BoolAttr>,
    /// How it treats subnormal floats.
    pub denormal_fp_math: Option<StringAttr>,
    /// The same for `f32` alone.
    pub denormal_fp_math_f32: Option<StringAttr>,
    /// When operations on floats may be fused.
    pub fp_contract: Option<StringAttr>,
    /// A function to call when it starts.
    pub instrument_function_entry: Option<StringAttr>,
    /// A function to call when it ends.
    pub instrument_function_exit: Option<StringAttr>,
    /// Forbids inlining.
    pub no_inline: Option<UnitAttr>,
    /// Demands inlining.
    pub always_inline: Option<UnitAttr>,
    /// Suggests inlining.
    pub inline_hint: Option<UnitAttr>,
    /// It raises no exception.
    pub no_unwind: Option<UnitAttr>,
    /// It always comes back.
    pub will_return: Option<UnitAttr>,
    /// Forbids optimizing it.
    pub optimize_none: Option<UnitAttr>,
    /// The type that an OpenCL kernel mostly computes with.
    pub vec_type_hint: Option<VecTypeHintAttr>,
    /// The likely size of such a kernel's work group.
    pub work_group_size_hint: Option<DenseI32ArrayAttr>,
    /// The size that its work group must have.
    pub reqd_work_group_size: Option<DenseI32ArrayAttr>,
    /// The size that its subgroups must have.
    pub intel_reqd_sub_group_size: Option<I32Attr>,
    /// Where its stack can be unwound.
    pub uwtable_kind: Option<UnwindTableKindAttr>,
    /// Its blocks. The arguments of the first are the function's.
    pub body: Region,
}

impl FuncOp {
    /// Its type.
    pub fn ty(self, ctx: &Context) -> FuncType {
        self.function_type(ctx).cast(ctx).expect("the attribute holds a function type")
    }
}

impl FunctionLike for FuncOp {
    fn signature(&self, ctx: &Context) -> Option<Signature> {
        let attr = self.operation().attr(ctx, Self::FUNCTION_TYPE_ATTR_NAME)?.cast::<FuncTypeAttr>(ctx)?;
        let ty = attr.value(ctx).cast::<FuncType>(ctx)?;
        Some(Signature { inputs: ty.value(ctx).params.clone(), results: Vec::from_iter(ty.result(ctx)) })
    }

    /// # Panics
    /// If `signature` has several results.
    fn set_signature(&self, ctx: &mut Context, signature: &Signature) {
        assert!(signature.results.len() <= 1, "an 'llvm.func' has at most one result");
        let result = signature.results.first().copied().unwrap_or_else(|| VoidType::new(ctx).into());
        let is_variadic = self.ty(ctx).value(ctx).is_variadic;
        let ty = FuncType::get(ctx, &Func { result, params: signature.inputs.clone(), is_variadic });
        self.set_function_type(ctx, ty.into());
    }
}

/// The attributes that have a place of their own in the syntax.
const SPELLED_OUT: [&str; 10] = [
    FuncOp::SYM_NAME_ATTR_NAME,
    FuncOp::FUNCTION_TYPE_ATTR_NAME,
    FuncOp::ARG_ATTRS_ATTR_NAME,
    FuncOp::RES_ATTRS_ATTR_NAME,
    FuncOp::LINKAGE_ATTR_NAME,
    FuncOp::VISIBILITY_ATTR_NAME,
    FuncOp::UNNAMED_ADDR_ATTR_NAME,
    FuncOp::C_CONV_ATTR_NAME,
    FuncOp::VSCALE_RANGE_ATTR_NAME,
    FuncOp::COMDAT_ATTR_NAME,
];

impl OpSyntax for FuncOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        super::globals::parse_linkage(parser, state);
        let unnamed_addr = keyword_or(parser, UnnamedAddr::None);
        let convention = keyword_or(parser, CConv::C);
        let name = parser.symbol_name()?;
        let start = parser.position();
        let (signature, arguments) = parser.function_signature(true)?;

        let ctx = parser.ctx();
        let ty = function_type(ctx, &signature).map_err(|error| parser.place(start, error))?;
        state.set_attr(ctx, Self::UNNAMED_ADDR_ATTR_NAME, UnnamedAddrAttr::get(ctx, unnamed_addr));
        state.set_attr(ctx, Self::C_CONV_ATTR_NAME, CConvAttr::get(ctx, convention));
        state.set_attr(ctx, Self::SYM_NAME_ATTR_NAME, name);
        state.set_attr(ctx, Self::FUNCTION_TYPE_ATTR_NAME, FuncTypeAttr::get(ctx, ty.into()));
        signature.add_attrs_to(ctx, state);
        if parser.eat("vscale_range") {
            let range = parse_vscale_range(parser)?;
            state.set_attr(parser.ctx(), Self::VSCALE_RANGE_ATTR_NAME, range);
        }
        parse_comdat(parser, state)?;
        state.attributes.extend(parser.attr_dict_with_keyword()?);
        let body = parser.optional_region(&arguments)?;
        state.regions.push(body.unwrap_or_else(|| Region::new(parser.ctx_mut())));
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        print_unless(printer, self.linkage(ctx), Linkage::External);
        print_unless(printer, self.visibility(ctx), Visibility::Default);
        print_unless(printer, self.unnamed_addr(ctx).unwrap_or(UnnamedAddr::None), UnnamedAddr::None);
        print_unless(printer, self.c_conv(ctx), CConv::C);
        printer.write(" ");
        printer.symbol_name(self.sym_name_attr(ctx).bytes(ctx));
        let ty = self.ty(ctx);
        let signature = FunctionSignature {
            inputs: ty.value(ctx).params.clone(),
            results: Vec::from_iter(ty.result(ctx)),
            arg_attrs: self.arg_attrs(ctx).map(|all| ArrayAttr::get(ctx, all)),
            res_attrs: self.res_attrs(ctx).map(|all| ArrayAttr::get(ctx, all)),
            is_variadic: ty.value(ctx).is_variadic,
        };
        printer.function_signature(&signature, Some(self.body(ctx)));
        if let Some(range) = self.vscale_range(ctx) {
            write!(printer, " vscale_range({}, {})", range.min_range.to_i64(ctx), range.max_range.to_i64(ctx));
        }
        print_comdat(printer, self.comdat_attr(ctx));
        printer.attr_dict_with_keyword(self.operation(), &SPELLED_OUT);
        printer.function_body(self.body(ctx));
    }
}

fn function_type(ctx: &Context, signature: &FunctionSignature) -> Result<FuncType, Diagnostic> {
    let result = match signature.results[..] {
        [] => VoidType::new(ctx).into(),
        [result] => result,
        _ => bail!("an LLVM function has at most one result; return a struct of several"),
    };
    for &ty in signature.inputs.iter().chain([&result]) {
        ensure!(is_compatible(ctx, ty), "LLVM has no type '{}'", ty.display(ctx));
    }
    let ty = FuncType::get(ctx, &Func { result, params: signature.inputs.clone(), is_variadic: signature.is_variadic });
    ty.verify(ctx)?;
    Ok(ty)
}

/// `(1, 16)`
fn parse_vscale_range(parser: &mut OpParser<'_>) -> Result<VscaleRangeAttr, Diagnostic> {
    parser.expect("(")?;
    let least = parser.integer()?;
    parser.expect(",")?;
    let greatest = parser.integer()?;
    parser.expect(")")?;
    let ctx = parser.ctx();
    let range =
        VscaleRange { min_range: I32Attr::get(ctx, least).into(), max_range: I32Attr::get(ctx, greatest).into() };
    Ok(VscaleRangeAttr::get(ctx, &range))
}

impl Verify for FuncOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let linkage = self.linkage(ctx);
        ensure!(linkage != Linkage::Common, "cannot have the linkage 'common'");
        let ty = self.ty(ctx);
        for (index, &param) in ty.value(ctx).params.iter().enumerate() {
            verify_parameter_attrs(ctx, Role::Argument, param, self.argument_attrs(ctx, index))?;
        }
        verify_parameter_attrs(ctx, Role::Result, ty.value(ctx).result, self.result_attrs(ctx, 0))?;
        if self.is_declaration(ctx) {
            let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
            ensure!(is_external, "has no body, so it needs the linkage 'external' or 'extern_weak'");
            return Ok(());
        }
        ensure!(!self.no_inline(ctx) || !self.always_inline(ctx), "cannot have both 'no_inline' and 'always_inline'");
        ensure!(!self.optimize_none(ctx) || self.no_inline(ctx), "has 'optimize_none', so it needs 'no_inline'");
        for &param in &ty.value(ctx).params {
            ensure!(is_compatible(ctx, param), "takes '{}', which LLVM has not", param.display(ctx));
        }
        Ok(())
    }
}

impl VerifyRegions for FuncOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let mut exception_type = None;
        let mut tags = HashSet::new();
        for op in self.operation().walk(ctx) {
            let exception = if let Some(pad) = op.cast::<LandingpadOp>(ctx) {
                pad.res(ctx).ty(ctx)
            } else if let Some(resume) = op.cast::<ResumeOp>(ctx) {
                resume.value(ctx).ty(ctx)
            } else {
                if let Some(tag) = op.cast::<BlockTagOp>(ctx) {
                    let id = tag.tag(ctx).id;
                    ensure!(tags.insert(id), "has the block tag {id} twice");
                }
                continue;
            };
            let first = *exception_type.get_or_insert(exception);
            ensure!(first == exception, "must have one type of exception in all its landing pads and resumes");
        }
        Ok(())
    }
}

impl VerifySymbolUses for FuncOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        verify_comdat(ctx, symbols, self.operation(), self.comdat_attr(ctx))
    }
}

/// Leaves a function, or gives the value of a global.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.return", traits(Pure, Terminator, ReturnLike), format = "attr-dict ($arg^ `:` type($arg))?")]
pub struct Return {
    /// The result, unless the function returns `void`.
    pub arg: Option<Operand<CompatibleType>>,
}

impl Verify for ReturnOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let function = self.operation().ancestors(ctx).find_map(|parent| parent.cast::<FuncOp>(ctx));
        let Some(signature) = function.and_then(|function| function.signature(ctx)) else { return Ok(()) };
        let returned = self.arg(ctx).map(|value| Type::from(value.ty(ctx)));
        match signature.results.first() {
            Some(&ty) => ensure!(returned == Some(ty), "must return a value of type '{}'", ty.display(ctx)),
            None => ensure!(returned.is_none(), "returns a value from a function that has no result"),
        }
        Ok(())
    }
}
