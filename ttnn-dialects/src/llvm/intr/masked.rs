//! Loads and stores of some lanes of a vector.

use ttnn_ir::builtin::{I32Attr, UnitAttr};
use ttnn_ir::prelude::*;

use crate::llvm::constraints::lanes;
use crate::llvm::{AnyVector, CompatibleType, DictionariesAttr, Mask, PointerType, PointerVector};

/// Reads some lanes of a vector from memory.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.masked.load", format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedLoad {
    /// The address of lane 0.
    pub data: Operand<PointerType>,
    /// Which lanes take part.
    pub mask: Operand<Mask>,
    /// The values of the other lanes.
    pub pass_thru: Option<Operand<AnyVector>>,
    /// The alignment in bytes.
    pub alignment: I32Attr,
    /// A hint that the data need not stay in a cache.
    pub nontemporal: Option<UnitAttr>,
    /// The result.
    pub res: OpResult<AnyVector>,
}

/// Writes some lanes of a vector to memory.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.masked.store")]
#[ttnn_op(format = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` \
                    qualified(type($data))")]
pub struct MaskedStore {
    /// The vector.
    pub value: Operand<AnyVector>,
    /// The address of lane 0.
    pub data: Operand<PointerType>,
    /// Which lanes take part.
    pub mask: Operand<Mask>,
    /// The alignment in bytes.
    pub alignment: I32Attr,
}

/// Reads some lanes of a vector, each from its own address.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.masked.gather", format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedGather {
    /// The address of each lane.
    pub ptrs: Operand<PointerVector>,
    /// Which lanes take part.
    pub mask: Operand<Mask>,
    /// The values of the other lanes, if they are given.
    pub pass_thru: Vec<Operand<AnyVector>>,
    /// The alignment in bytes.
    pub alignment: I32Attr,
    /// The result.
    pub res: OpResult<AnyVector>,
}

/// Writes some lanes of a vector, each to its own address.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.masked.scatter")]
#[ttnn_op(format = "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)")]
pub struct MaskedScatter {
    /// The vector.
    pub value: Operand<AnyVector>,
    /// The address of each lane.
    pub ptrs: Operand<PointerVector>,
    /// Which lanes take part.
    pub mask: Operand<Mask>,
    /// The alignment in bytes.
    pub alignment: I32Attr,
}

/// Reads values that lie side by side into some lanes of a vector.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.masked.expandload")]
pub struct MaskedExpandLoad {
    /// The address of the first value.
    pub ptr: Operand<PointerType>,
    /// Which lanes take part.
    pub mask: Operand<Mask>,
    /// The values of the other lanes.
    pub passthru: Operand<AnyVector>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
    /// The result.
    pub res: OpResult<CompatibleType>,
}

/// Writes some lanes of a vector side by side.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.intr.masked.compressstore")]
pub struct MaskedCompressStore {
    /// The vector.
    pub value: Operand<AnyVector>,
    /// The address for the first of them.
    pub ptr: Operand<PointerType>,
    /// Which lanes take part.
    pub mask: Operand<Mask>,
    /// One dictionary for each argument.
    pub arg_attrs: Option<DictionariesAttr>,
    /// One dictionary for each result.
    pub res_attrs: Option<DictionariesAttr>,
}

fn verify_addresses(ctx: &Context, addresses: Value, vector: Value) -> Result<(), Diagnostic> {
    let ty = vector.ty(ctx);
    ensure!(lanes(ctx, addresses.ty(ctx)) == lanes(ctx, ty), "needs an address for each lane of '{}'", ty.display(ctx));
    Ok(())
}

impl Verify for MaskedGatherOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_addresses(ctx, self.ptrs(ctx).into(), self.res(ctx).into())
    }
}

impl Verify for MaskedScatterOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_addresses(ctx, self.ptrs(ctx).into(), self.value(ctx).into())
    }
}
