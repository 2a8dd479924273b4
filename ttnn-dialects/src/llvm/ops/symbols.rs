//! The addresses of globals, functions and blocks.

use ttnn_ir::builtin::FlatSymbolRefAttr;
use ttnn_ir::prelude::*;
use ttnn_ir::{SymbolTables, VerifySymbolUses};

use crate::llvm::{
    AliasOp, BlockAddressAttr, BlockTagAttr, DsoLocalEquivalentAttr, FuncOp, GlobalOp, IFuncOp, Linkage, LocalFunction,
    PointerType,
};

/// The address of a global or a function.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.mlir.addressof", traits(Pure, ConstantLike), fold)]
#[ttnn_op(format = "$global_name attr-dict `:` qualified(type($res))")]
pub struct AddressOf {
    /// Its name.
    pub global_name: FlatSymbolRefAttr,
    /// The address.
    pub res: OpResult<PointerType>,
}

/// The address of a function that does what another does, and lies in this shared object.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.dso_local_equivalent", traits(Pure, ConstantLike), fold)]
#[ttnn_op(format = "$function_name attr-dict `:` qualified(type($res))")]
pub struct DsoLocalEquivalent {
    /// The other function.
    pub function_name: FlatSymbolRefAttr,
    /// The address.
    pub res: OpResult<PointerType>,
}

/// The address of a block, for `llvm.indirectbr`.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.blockaddress", traits(Pure, ConstantLike), fold)]
#[ttnn_op(format = "$block_addr attr-dict `:` qualified(type($res))")]
pub struct BlockAddress {
    /// The function, and the tag that the block holds.
    pub block_addr: BlockAddressAttr,
    /// The address.
    pub res: OpResult<PointerType>,
}

/// Gives its block a name by which `llvm.blockaddress` can find it.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.blocktag", format = "$tag attr-dict")]
pub struct BlockTag {
    /// The name.
    pub tag: BlockTagAttr,
}

impl Fold for AddressOfOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.global_name_attr(ctx).into()))
    }
}

impl Fold for DsoLocalEquivalentOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let function = LocalFunction { function: self.function_name_attr(ctx) };
        Some(Folded::Constant(DsoLocalEquivalentAttr::get(ctx, &function).into()))
    }
}

impl Fold for BlockAddressOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(self.block_addr_attr(ctx).into()))
    }
}

/// The op that `user` means by `name`. It lies in the closest module, even if there is another symbol table between.
pub(super) fn resolve(
    ctx: &Context,
    symbols: &mut SymbolTables,
    user: Operation,
    name: FlatSymbolRefAttr,
) -> Result<Operation, Diagnostic> {
    let module = user.ancestors(ctx).find(|&parent| super::linking::is_module(ctx, parent));
    match module.and_then(|module| symbols.lookup(ctx, module, name)) {
        Some(symbol) => Ok(symbol),
        None => bail!("refers to {}, which is not defined", Attribute::from(name).display(ctx)),
    }
}

impl VerifySymbolUses for AddressOfOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let symbol = resolve(ctx, symbols, self.operation(), self.global_name_attr(ctx))?;
        let address_space = if let Some(global) = symbol.cast::<GlobalOp>(ctx) {
            Some(global.addr_space(ctx).cast_unsigned())
        } else if let Some(alias) = symbol.cast::<AliasOp>(ctx) {
            let returned = alias.initializer(ctx).ops(ctx).last().and_then(|last| last.operands(ctx).first());
            returned.and_then(|value| value.ty(ctx).cast::<PointerType>(ctx)).map(|pointer| pointer.address_space(ctx))
        } else {
            let is_function = symbol.is::<FuncOp>(ctx) || symbol.is::<IFuncOp>(ctx);
            ensure!(is_function, "must name a global or a function of the LLVM dialect, not a '{}'", symbol.name(ctx));
            None
        };
        if let Some(expected) = address_space {
            let found = self.res(ctx).ty(ctx).address_space(ctx);
            ensure!(found == expected, "gives a pointer to address space {found}, but the global is in {expected}");
        }
        Ok(())
    }
}

impl VerifySymbolUses for DsoLocalEquivalentOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let symbol = resolve(ctx, symbols, self.operation(), self.function_name_attr(ctx))?;
        let linkage = match (symbol.cast::<FuncOp>(ctx), symbol.cast::<AliasOp>(ctx)) {
            (Some(function), _) => function.linkage(ctx),
            (_, Some(alias)) => alias.linkage(ctx),
            _ => bail!("must name an 'llvm.func' or an 'llvm.mlir.alias', not a '{}'", symbol.name(ctx)),
        };
        ensure!(linkage != Linkage::ExternWeak, "cannot name a function with the linkage 'extern_weak'");
        Ok(())
    }
}

impl VerifySymbolUses for BlockAddressOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Result<(), Diagnostic> {
        let block = self.block_addr(ctx);
        let function = resolve(ctx, symbols, self.operation(), block.function)?;
        ensure!(function.is::<FuncOp>(ctx), "must name an 'llvm.func', not a '{}'", function.name(ctx));
        let is_tagged = function.walk_ops::<BlockTagOp>(ctx).any(|tag| tag.tag_attr(ctx) == block.tag);
        ensure!(is_tagged, "names the tag {}, which no block of that function has", block.tag.value(ctx).id);
        Ok(())
    }
}
