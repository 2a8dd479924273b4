//! Copying and filling memory, and what is known of its lifetime.

use ttnn_ir::builtin::{BoolAttr, I32Attr, I64Attr, IntegerAttr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::llvm::constraints::default_pointer;
use crate::llvm::{
    AccessGroupsAttr, AliasScopeAttr, AliasScopesAttr, AnyInteger, Byte, CompatibleType, DefaultPointer,
    DictionariesAttr, IntegerLike, PointerLike, PointerType, TbaaTagsAttr,
};

op_family! {
    struct _ {
        /// Where to write.
        #[ttnn_op(effect = Write)]
        pub dst: Operand<PointerType>,
        /// Where to read.
        #[ttnn_op(effect = Read)]
        pub src: Operand<PointerType>,
        /// How many bytes.
        pub len: Operand<AnyInteger>,
        /// Whether the accesses must happen exactly as written.
        #[ttnn_op(name = "isVolatile")]
        pub is_volatile: BoolAttr,
        /// The groups of accesses that it is in.
        pub access_groups: Option<AccessGroupsAttr>,
        /// The scopes that it is in.
        pub alias_scopes: Option<AliasScopesAttr>,
        /// The scopes whose accesses it does not alias.
        pub noalias_scopes: Option<AliasScopesAttr>,
        /// The source-level types that it accesses.
        pub tbaa: Option<TbaaTagsAttr>,
        /// One dictionary for each argument.
        pub arg_attrs: Option<DictionariesAttr>,
        /// One dictionary for each result.
        pub res_attrs: Option<DictionariesAttr>,
    }

    /// Copies bytes between places that are the same or do not overlap.
    Memcpy(name = "llvm.intr.memcpy");
    /// Copies bytes between places that may overlap.
    Memmove(name = "llvm.intr.memmove");
}

/// A `memcpy` of a constant length that never becomes a call.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.memcpy.inline")]
pub struct MemcpyInline {
    /// Where to write.
    #[ttnn_op(effect = Write)]
    pub dst: Operand<PointerType>,
    /// Where to read.
    #[ttnn_op(effect = Read)]
    pub src: Operand<PointerType>,
    /// How many bytes.
    pub len: IntegerAttr,
    /// Whether the accesses must happen exactly as written.
    #[ttnn_op(name = "isVolatile")]
    pub is_volatile: BoolAttr,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
}

/// Fills memory with one byte.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.memset")]
pub struct Memset {
    /// Where to write.
    #[ttnn_op(effect = Write)]
    pub dst: Operand<PointerType>,
    /// The byte.
    pub val: Operand<Byte>,
    /// How many bytes.
    pub len: Operand<AnyInteger>,
    /// Whether the accesses must happen exactly as written.
    #[ttnn_op(name = "isVolatile")]
    pub is_volatile: BoolAttr,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
}

/// A `memset` of a constant length that never becomes a call.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.memset.inline")]
pub struct MemsetInline {
    /// Where to write.
    #[ttnn_op(effect = Write)]
    pub dst: Operand<PointerType>,
    /// The byte.
    pub val: Operand<Byte>,
    /// How many bytes.
    pub len: IntegerAttr,
    /// Whether the accesses must happen exactly as written.
    #[ttnn_op(name = "isVolatile")]
    pub is_volatile: BoolAttr,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
}

op_family! {
    #[ttnn_op(format = "$ptr attr-dict `:` qualified(type($ptr))")]
    struct _ {
        /// The address.
        pub ptr: Operand<PointerType>,
    }

    /// Marks where stack memory comes into use. Its contents are undefined until then.
    LifetimeStart(name = "llvm.intr.lifetime.start");
    /// Marks where stack memory goes out of use.
    LifetimeEnd(name = "llvm.intr.lifetime.end");
    /// Releases the stack memory that was reserved since an `llvm.intr.stacksave`.
    StackRestore(name = "llvm.intr.stackrestore");
}

op_family! {
    #[ttnn_op(traits(SameOperandsAndResultType), format = "$ptr attr-dict `:` qualified(type($ptr))")]
    struct _ {
        /// The address.
        pub ptr: Operand<PointerType>,
        /// The result.
        pub res: OpResult<PointerType>,
    }

    /// The same address, in a new group of invariant accesses.
    LaunderInvariantGroup(name = "llvm.intr.launder.invariant.group");
    /// The same address, in no group of invariant accesses.
    StripInvariantGroup(name = "llvm.intr.strip.invariant.group");
}

/// The present top of the stack.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.stacksave", format = "attr-dict `:` qualified(type($res))")]
pub struct StackSave {
    /// A pointer, for `llvm.intr.stackrestore`.
    pub res: OpResult<CompatibleType>,
}

/// Marks from where on some memory does not change.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.invariant.start", traits(TypesMatchWith(ptr, res, default_pointer)))]
#[ttnn_op(format = "$size `,` $ptr attr-dict `:` qualified(type($ptr))")]
pub struct InvariantStart {
    /// How many bytes, or -1 if that varies.
    pub size: I64Attr,
    /// The address.
    pub ptr: Operand<PointerType>,
    /// What identifies this mark.
    pub res: OpResult<DefaultPointer>,
}

/// Marks from where on that memory may change again.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.invariant.end", traits(TypesMatchWith(ptr, start, default_pointer)))]
#[ttnn_op(format = "$start `,` $size `,` $ptr attr-dict `:` qualified(type($ptr))")]
pub struct InvariantEnd {
    /// The result of the `llvm.intr.invariant.start`.
    pub start: Operand<DefaultPointer>,
    /// How many bytes, or -1 if that varies.
    pub size: I64Attr,
    /// The address.
    pub ptr: Operand<PointerType>,
}

/// A hint to bring memory into a cache.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.prefetch")]
pub struct Prefetch {
    /// The address.
    pub addr: Operand<PointerType>,
    /// 0 for a read, and 1 for a write.
    pub rw: I32Attr,
    /// How long to keep it, from 0 to 3.
    pub hint: I32Attr,
    /// 0 for instructions, and 1 for data.
    pub cache: I32Attr,
}

/// A pointer into the same allocation, with some bits of its address cleared.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.ptrmask", traits(Pure, AllTypesMatch(ptr, res)))]
#[ttnn_op(format = "$ptr `,` $mask attr-dict `:` functional-type(operands, results)")]
pub struct PtrMask {
    /// The address.
    pub ptr: Operand<PointerLike>,
    /// The bits to keep.
    pub mask: Operand<IntegerLike>,
    /// The result.
    pub res: OpResult<PointerLike>,
}

/// The address of this thread's copy of a global.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.threadlocal.address", traits(Pure))]
pub struct ThreadLocalAddress {
    /// The global.
    pub global: Operand<PointerType>,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// Marks where a scope starts, so that each copy of a loop's body gets its own.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.experimental.noalias.scope.decl", format = "$scope attr-dict")]
pub struct NoAliasScopeDecl {
    /// The scope.
    pub scope: AliasScopeAttr,
}

op_family! {
    #[ttnn_op(format = "$arg_list attr-dict `:` qualified(type($arg_list))")]
    struct _ {
        /// The list.
        pub arg_list: Operand<PointerType>,
    }

    /// Starts a list of the function's variadic arguments.
    VaStart(name = "llvm.intr.vastart");
    /// Ends the use of a list of variadic arguments.
    VaEnd(name = "llvm.intr.vaend");
}

/// Copies a list of variadic arguments, at the point that it has reached.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.vacopy", format = "$src_list `to` $dest_list attr-dict `:` type(operands)")]
pub struct VaCopy {
    /// The copy.
    pub dest_list: Operand<PointerType>,
    /// The list.
    pub src_list: Operand<PointerType>,
}
