//! What a module tells the linker and the loader.

use ttnn_ir::builtin::{ArrayAttr, FlatSymbolRefAttr, I32ArrayAttr, SymbolNameAttr, SymbolRefAttr, TypeAttr, UnitAttr};
use ttnn_ir::interfaces::FunctionLike;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::traits::{IsolatedFromAbove, SymbolTable};
use ttnn_ir::{SymbolTables, VerifyRegions, VerifySymbolUses};

use super::symbols::resolve;
use crate::llvm::syntax::keyword_or;
use crate::llvm::{
    AliasOp, ComdatKindAttr, FuncOp, Linkage, LinkageAttr, ModuleFlagsAttr, PointerType, SpaceNumberAttr, StringsAttr,
    SymbolsAttr, UnnamedAddr, UnnamedAddrAttr, Visibility, VisibilityAttr, ZeroAttr,
};

/// Whether `op` can stand for one of LLVM's modules.
pub(super) fn is_module(ctx: &Context, op: Operation) -> bool {
    op.has_trait::<SymbolTable>(ctx) && op.has_trait::<IsolatedFromAbove>(ctx)
}

pub(super) fn verify_at_module_level(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
    ensure!(op.parent_op(ctx).is_none_or(|parent| is_module(ctx, parent)), "must be directly inside a module");
    Ok(())
}

/// Holds selectors, each of which stands for a group of symbols that the linker keeps or drops together.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.comdat", traits(NoTerminator, NoRegionArguments, SymbolTable, Symbol))]
#[ttnn_op(format = "$sym_name $body attr-dict")]
pub struct Comdat {
    /// Its name.
    pub sym_name: SymbolNameAttr,
    /// The selectors.
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

/// A group of symbols, with the rule by which the linker picks one copy of it.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.comdat_selector", traits(Symbol), format = "$sym_name $comdat attr-dict")]
pub struct ComdatSelector {
    /// Its name.
    pub sym_name: SymbolNameAttr,
    /// The rule.
    pub comdat: ComdatKindAttr,
}

impl VerifyRegions for ComdatOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        match self.body(ctx).ops(ctx).find(|op| !op.is::<ComdatSelectorOp>(ctx)) {
            Some(op) => Err(op.error(ctx, "cannot be in an 'llvm.comdat', which holds only selectors")),
            None => Ok(()),
        }
    }
}

pub(super) fn verify_comdat(
    ctx: &Context,
    symbols: &mut SymbolTables,
    user: Operation,
    selector: Option<SymbolRefAttr>,
) -> Result<(), Diagnostic> {
    let Some(selector) = selector else { return Ok(()) };
    let is_selector = symbols.lookup(ctx, user, selector).is_some_and(|op| op.is::<ComdatSelectorOp>(ctx));
    ensure!(is_selector, "has the comdat {}, which is no selector", Attribute::from(selector).display(ctx));
    Ok(())
}

/// A function whose address the loader gets by calling another.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.ifunc", traits(IsolatedFromAbove, Symbol))]
#[ttnn_op(format = "custom<Linkage>($linkage) ($visibility^)? ($unnamed_addr^)? $sym_name `:` $i_func_type `,` \
                    $resolver_type $resolver attr-dict")]
pub struct IFunc {
    /// Its name.
    pub sym_name: SymbolNameAttr,
    /// Its type.
    pub i_func_type: TypeAttr,
    /// The function that returns its address.
    pub resolver: FlatSymbolRefAttr,
    /// The type of the resolver's own address.
    pub resolver_type: TypeAttr,
    /// How the linker treats it.
    pub linkage: LinkageAttr,
    /// Whether it resolves within the same shared object.
    pub dso_local: Option<UnitAttr>,
    /// The memory that it lies in.
    #[ttnn_op(default = 0)]
    pub address_space: SpaceNumberAttr,
    /// Whether its address matters.
    #[ttnn_op(default = UnnamedAddr::None)]
    pub unnamed_addr: UnnamedAddrAttr,
    /// Who can see it outside its shared object.
    #[ttnn_op(name = "visibility_", default = Visibility::Default)]
    pub visibility: VisibilityAttr,
}

fn parse_linkage(parser: &mut OpParser<'_>) -> Result<LinkageAttr, Diagnostic> {
    let linkage = keyword_or(parser, Linkage::External);
    Ok(LinkageAttr::get(parser.ctx(), linkage))
}

fn print_linkage(printer: &mut OpPrinter<'_>, linkage: LinkageAttr) {
    let linkage = linkage.value(printer.ctx());
    write!(printer, "{linkage}");
}

impl Verify for IFuncOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        use Linkage::{Appending, AvailableExternally, Common, ExternWeak};
        let linkage = self.linkage(ctx);
        let defines = !matches!(linkage, Appending | AvailableExternally | Common | ExternWeak);
        ensure!(defines, "cannot have the linkage '{linkage}'");
        Ok(())
    }
}

impl VerifySymbolUses for IFuncOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let resolver = resolve(ctx, symbols, self.operation(), self.resolver_attr(ctx))?;
        if resolver.is::<AliasOp>(ctx) {
            return Ok(());
        }
        let Some(resolver) = resolver.cast::<FuncOp>(ctx) else { bail!("needs a function as its resolver") };
        let is_defined = !resolver.is_declaration(ctx) && resolver.linkage(ctx) != Linkage::AvailableExternally;
        ensure!(is_defined, "needs a resolver that is defined in this module");
        ensure!(resolver.ty(ctx).value(ctx).result.is::<PointerType>(ctx), "needs a resolver that returns a pointer");
        ensure!(self.resolver_type(ctx).is::<PointerType>(ctx), "needs a pointer as its resolver's type");
        Ok(())
    }
}

/// Lists the functions that run before the program starts.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.global_ctors")]
#[ttnn_op(format = "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict")]
pub struct GlobalCtors {
    /// The functions.
    pub ctors: SymbolsAttr,
    /// For each, its place in the order. The lowest runs first.
    pub priorities: I32ArrayAttr,
    /// For each, a global without which it is dropped, or `#llvm.zero`.
    pub data: ArrayAttr,
}

/// Lists the functions that run after the program ends.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.global_dtors")]
#[ttnn_op(format = "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict")]
pub struct GlobalDtors {
    /// The functions.
    pub dtors: SymbolsAttr,
    /// For each, its place in the order. The highest runs first.
    pub priorities: I32ArrayAttr,
    /// For each, a global without which it is dropped, or `#llvm.zero`.
    pub data: ArrayAttr,
}

/// The three lists of constructors or destructors.
struct Hooks<'c> {
    functions: &'c [Attribute],
    priorities: &'c [i32],
    data: &'c [Attribute],
}

impl Hooks<'_> {
    fn verify(&self, ctx: &Context, symbols: &mut SymbolTables, op: Operation) -> Result<(), Diagnostic> {
        let count = self.functions.len();
        let are_parallel = self.priorities.len() == count && self.data.len() == count;
        ensure!(are_parallel, "needs a priority and data for each of its {count} functions");
        let is_data = |data: &Attribute| data.is::<FlatSymbolRefAttr>(ctx) || data.is::<ZeroAttr>(ctx);
        ensure!(self.data.iter().all(is_data), "needs a symbol or #llvm.zero as each function's data");
        for &name in self.functions {
            let function = symbols.lookup(ctx, op, name).and_then(|symbol| symbol.cast::<FuncOp>(ctx));
            let is_defined = function.is_some_and(|function| !function.is_declaration(ctx));
            ensure!(is_defined, "lists {}, which is no 'llvm.func' with a body", name.display(ctx));
        }
        Ok(())
    }
}

impl VerifySymbolUses for GlobalCtorsOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let hooks = Hooks { functions: self.ctors(ctx), priorities: self.priorities(ctx), data: self.data(ctx) };
        hooks.verify(ctx, symbols, self.operation())
    }
}

impl VerifySymbolUses for GlobalDtorsOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let hooks = Hooks { functions: self.dtors(ctx), priorities: self.priorities(ctx), data: self.data(ctx) };
        hooks.verify(ctx, symbols, self.operation())
    }
}

/// Options that are passed to the linker with this module.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.linker_options", format = "$options attr-dict")]
pub struct LinkerOptions {
    /// The options.
    pub options: StringsAttr,
}

impl Verify for LinkerOptionsOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_at_module_level(ctx, self.operation())
    }
}

/// The settings of this module.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.module_flags", format = "$flags attr-dict")]
pub struct ModuleFlags {
    /// The settings.
    pub flags: ModuleFlagsAttr,
}

impl Verify for ModuleFlagsOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_at_module_level(ctx, self.operation())
    }
}
