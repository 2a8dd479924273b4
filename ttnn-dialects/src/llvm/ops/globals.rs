//! Global variables, and other names for globals.

use ttnn_ir::builtin::{
    ArrayAttr, DenseElementsAttr, FloatAttr, I64Attr, IntegerAttr, StringAttr, SymbolRefAttr, TypeAttr, UnitAttr,
};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperationState, SymbolTables, VerifyRegions, VerifySymbolUses};

use super::constants::{string_type, verify_string};
use super::linking::{verify_at_module_level, verify_comdat};
use crate::llvm::syntax::{keyword_or, parse_comdat, parse_flag, print_comdat, print_flag, print_unless};
use crate::llvm::{
    ArrayType, CompatibleType, GlobalExpressionsAttr, LabelType, Linkage, LinkageAttr, MetadataType, PointerType,
    ReturnOp, SpaceNumberAttr, TokenType, UnnamedAddr, UnnamedAddrAttr, Visibility, VisibilityAttr, VoidType,
};

/// A global variable or constant. Its first value is an attribute, or what its region returns, or else unknown.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.global")]
#[ttnn_op(custom_format, traits(IsolatedFromAbove, Symbol, SingleBlockImplicitTerminator<ReturnOp>))]
pub struct Global {
    /// The type of its value.
    pub global_type: TypeAttr,
    /// Whether it is never written.
    pub constant: Option<UnitAttr>,
    /// Its name.
    pub sym_name: StringAttr,
    /// How the linker treats it.
    pub linkage: LinkageAttr,
    /// Whether it resolves within the same shared object.
    pub dso_local: Option<UnitAttr>,
    /// Whether each thread has its own.
    #[ttnn_op(name = "thread_local_")]
    pub thread_local: Option<UnitAttr>,
    /// Whether something may change it before the program starts.
    pub externally_initialized: Option<UnitAttr>,
    /// Its first value, as for `llvm.mlir.constant`.
    pub value: Option<Attribute>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// The memory that it lies in.
    #[ttnn_op(default = 0)]
    pub addr_space: SpaceNumberAttr,
    /// Whether its address matters.
    pub unnamed_addr: Option<UnnamedAddrAttr>,
    /// The section of the object file that holds it.
    pub section: Option<StringAttr>,
    /// The selector that decides which copy the linker keeps.
    pub comdat: Option<SymbolRefAttr>,
    /// Its debug information.
    pub dbg_exprs: Option<GlobalExpressionsAttr>,
    /// Who can see it outside its shared object.
    #[ttnn_op(name = "visibility_", default = Visibility::Default)]
    pub visibility: VisibilityAttr,
    /// Attributes that only the target knows.
    pub target_specific_attrs: Option<ArrayAttr>,
    /// Ops without effects that compute its first value, or nothing.
    pub initializer: Region,
}

/// A second name for a global or a function, or for a place within one.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.alias")]
#[ttnn_op(custom_format, traits(IsolatedFromAbove, Symbol, SingleBlockImplicitTerminator<ReturnOp>))]
pub struct Alias {
    /// The type of what it names.
    pub alias_type: TypeAttr,
    /// Its name.
    pub sym_name: StringAttr,
    /// How the linker treats it.
    pub linkage: LinkageAttr,
    /// Whether it resolves within the same shared object.
    pub dso_local: Option<UnitAttr>,
    /// Whether each thread has its own.
    #[ttnn_op(name = "thread_local_")]
    pub thread_local: Option<UnitAttr>,
    /// Whether its address matters.
    pub unnamed_addr: Option<UnnamedAddrAttr>,
    /// Who can see it outside its shared object.
    #[ttnn_op(name = "visibility_", default = Visibility::Default)]
    pub visibility: VisibilityAttr,
    /// Ops without effects that compute its address.
    #[ttnn_op(blocks = 1)]
    pub initializer: Region,
}

/// The attributes that both ops write before their name, and the name.
const PREFIX: [&str; 5] = [
    GlobalOp::LINKAGE_ATTR_NAME,
    GlobalOp::VISIBILITY_ATTR_NAME,
    GlobalOp::THREAD_LOCAL_ATTR_NAME,
    GlobalOp::UNNAMED_ADDR_ATTR_NAME,
    GlobalOp::SYM_NAME_ATTR_NAME,
];

/// The linkage and the visibility with which a global, an alias and a function start. Both may be left out.
pub(super) fn parse_linkage(parser: &mut OpParser<'_>, state: &mut OperationState) {
    let linkage = keyword_or(parser, Linkage::External);
    let visibility = keyword_or(parser, Visibility::Default);
    let ctx = parser.ctx();
    state.set_attr(ctx, GlobalOp::LINKAGE_ATTR_NAME, LinkageAttr::get(ctx, linkage));
    state.set_attr(ctx, GlobalOp::VISIBILITY_ATTR_NAME, VisibilityAttr::get(ctx, visibility));
}

/// `private hidden thread_local unnamed_addr`
struct Prefix {
    linkage: Linkage,
    visibility: Visibility,
    is_thread_local: bool,
    unnamed_addr: Option<UnnamedAddr>,
}

impl Prefix {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) {
        parse_linkage(parser, state);
        parse_flag(parser, state, "thread_local", GlobalOp::THREAD_LOCAL_ATTR_NAME);
        let unnamed_addr = keyword_or(parser, UnnamedAddr::None);
        let ctx = parser.ctx();
        state.set_attr(ctx, GlobalOp::UNNAMED_ADDR_ATTR_NAME, UnnamedAddrAttr::get(ctx, unnamed_addr));
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        write!(printer, " {}", self.linkage);
        print_unless(printer, self.visibility, Visibility::Default);
        print_flag(printer, self.is_thread_local, "thread_local");
        print_unless(printer, self.unnamed_addr.unwrap_or(UnnamedAddr::None), UnnamedAddr::None);
    }
}

impl OpSyntax for GlobalOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        Prefix::parse(parser, state);
        parse_flag(parser, state, "constant", Self::CONSTANT_ATTR_NAME);
        let name = parser.symbol_name()?;
        state.set_attr(parser.ctx(), Self::SYM_NAME_ATTR_NAME, name);
        parser.expect("(")?;
        let value = parser.optional_attribute(None)?;
        parser.expect(")")?;
        if let Some(value) = value {
            state.set_attr(parser.ctx(), Self::VALUE_ATTR_NAME, value);
        }
        parse_comdat(parser, state)?;
        state.attributes.extend(parser.attr_dict()?);

        let (ty, initializer) = match value.and_then(|value| value.cast::<StringAttr>(parser.ctx())) {
            Some(text) if !parser.at(":") => (string_type(parser.ctx(), text), None),
            _ => (parser.colon_type()?, parser.optional_region(&[])?),
        };
        state.set_attr(parser.ctx(), Self::GLOBAL_TYPE_ATTR_NAME, TypeAttr::get(parser.ctx(), ty));
        state.regions.push(initializer.unwrap_or_else(|| Region::new(parser.ctx_mut())));
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let prefix = Prefix {
            linkage: self.linkage(ctx),
            visibility: self.visibility(ctx),
            is_thread_local: self.thread_local(ctx),
            unnamed_addr: self.unnamed_addr(ctx),
        };
        prefix.print(printer);
        print_flag(printer, self.constant(ctx), "constant");
        printer.write(" ");
        printer.symbol_name(self.sym_name_attr(ctx).bytes(ctx));
        printer.write("(");
        let value = self.value(ctx);
        if let Some(value) = value {
            printer.attribute(value);
        }
        printer.write(")");
        print_comdat(printer, self.comdat_attr(ctx));
        let others =
            [Self::CONSTANT_ATTR_NAME, Self::VALUE_ATTR_NAME, Self::COMDAT_ATTR_NAME, Self::GLOBAL_TYPE_ATTR_NAME];
        printer.attr_dict(self.operation(), &[&PREFIX[..], &others].concat());
        // A string implies the type.
        if !value.is_some_and(|value| value.is::<StringAttr>(ctx)) {
            printer.write(" : ");
            printer.ty(self.global_type(ctx));
            printer.function_body(self.initializer(ctx));
        }
    }
}

impl OpSyntax for AliasOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        Prefix::parse(parser, state);
        let name = parser.symbol_name()?;
        state.attributes.extend(parser.attr_dict()?);
        let ty = parser.colon_type()?;
        state.set_attr(parser.ctx(), Self::SYM_NAME_ATTR_NAME, name);
        state.set_attr(parser.ctx(), Self::ALIAS_TYPE_ATTR_NAME, TypeAttr::get(parser.ctx(), ty));
        state.regions.push(parser.region(&[])?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let prefix = Prefix {
            linkage: self.linkage(ctx),
            visibility: self.visibility(ctx),
            is_thread_local: self.thread_local(ctx),
            unnamed_addr: self.unnamed_addr(ctx),
        };
        prefix.print(printer);
        printer.write(" ");
        printer.symbol_name(self.sym_name_attr(ctx).bytes(ctx));
        printer.attr_dict(self.operation(), &[&PREFIX[..], &[Self::ALIAS_TYPE_ATTR_NAME]].concat());
        printer.write(" : ");
        printer.ty(self.alias_type(ctx));
        printer.function_body(self.initializer(ctx));
    }
}

fn verify_global_type(ctx: &Context, ty: Type) -> Result<(), Diagnostic> {
    let is_abstract = ty.is::<TokenType>(ctx) || ty.is::<MetadataType>(ctx) || ty.is::<LabelType>(ctx);
    let can_be_pointed_at = ty.is::<CompatibleType>(ctx) && !is_abstract && !ty.is::<VoidType>(ctx);
    ensure!(can_be_pointed_at, "cannot have the type '{}'", ty.display(ctx));
    Ok(())
}

fn is_zero(ctx: &Context, value: Attribute) -> bool {
    if let Some(integer) = value.cast::<IntegerAttr>(ctx) {
        integer.words(ctx) == [0]
    } else if let Some(float) = value.cast::<FloatAttr>(ctx) {
        float.to_f64(ctx) == 0.0
    } else if let Some(dense) = value.cast::<DenseElementsAttr>(ctx) {
        dense.raw(ctx).iter().all(|&byte| byte == 0)
    } else if let Some(array) = value.cast::<ArrayAttr>(ctx) {
        array.value(ctx).iter().all(|&element| is_zero(ctx, element))
    } else {
        false
    }
}

/// Checks that an initializer has no effects, and returns the type of its value. `None` if it is empty.
fn initializer_type(ctx: &Context, initializer: Region) -> Result<Option<Type>, Diagnostic> {
    let Some(last) = initializer.entry_block(ctx).and_then(|block| block.last_op(ctx)) else { return Ok(None) };
    if let Some(op) = initializer.ops(ctx).find(|op| !op.is_memory_effect_free(ctx)) {
        return Err(op.error(ctx, "may have effects, so it cannot be in the initializer of a global"));
    }
    let [value] = last.operands(ctx) else { bail!("has an initializer that returns nothing") };
    Ok(Some(value.ty(ctx)))
}

impl Verify for GlobalOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = self.global_type(ctx);
        verify_global_type(ctx, ty)?;
        verify_at_module_level(ctx, self.operation())?;
        let value = self.value(ctx);
        if let Some(text) = value.and_then(|value| value.cast::<StringAttr>(ctx)) {
            verify_string(ctx, text, ty)?;
        }
        match self.linkage(ctx) {
            Linkage::Common => {
                ensure!(value.is_none_or(|value| is_zero(ctx, value)), "is 'common', so it must be zero")
            }
            Linkage::Appending => ensure!(ty.is::<ArrayType>(ctx), "is 'appending', so it must be an array"),
            _ => {}
        }
        Ok(())
    }
}

impl VerifyRegions for GlobalOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Some(returned) = initializer_type(ctx, self.initializer(ctx))? else { return Ok(()) };
        let ty = self.global_type(ctx);
        ensure!(
            returned == ty,
            "has the type '{}', but its initializer returns '{}'",
            ty.display(ctx),
            returned.display(ctx)
        );
        ensure!(self.value(ctx).is_none(), "has both a value and an initializer");
        Ok(())
    }
}

impl VerifySymbolUses for GlobalOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        verify_comdat(ctx, symbols, self.operation(), self.comdat_attr(ctx))
    }
}

impl Verify for AliasOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_global_type(ctx, self.alias_type(ctx))?;
        let linkage = self.linkage(ctx);
        let defines = !matches!(linkage, Linkage::Appending | Linkage::ExternWeak | Linkage::Common);
        ensure!(defines, "cannot have the linkage '{linkage}'");
        Ok(())
    }
}

impl VerifyRegions for AliasOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let returned = initializer_type(ctx, self.initializer(ctx))?;
        ensure!(returned.is_some_and(|ty| ty.is::<PointerType>(ctx)), "needs an initializer that returns a pointer");
        Ok(())
    }
}
