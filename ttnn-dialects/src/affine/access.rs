//! Reading and writing at the position that `map` gives for `indices`, which are its dimensions and then its symbols.

use ttnn_ir::builtin::{AffineMap, AffineMapAttr, BoolAttr, IndexType, MemRefType, VectorType};
use ttnn_ir::constraints::element_type;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::directives::{parse_affine_subscripts, print_affine_subscripts};

use super::apply::compose_map;
use super::validity::{verify_count, verify_roles};
use crate::indexing::verify_same_element;
use crate::memref::{LocalityAttr, parse_prefetch_hints, print_prefetch_hints, see_through_casts};

/// Reads the element that `map` names.
#[derive(OpDef)]
#[ttnn_op(name = "affine.load", traits(MemRefsNormalizable, TypesMatchWith(memref, result, element_type)))]
#[ttnn_op(format = "$memref `` custom<AffineSubscripts>($map, $indices) attr-dict `:` type($memref)")]
pub struct Load {
    #[ttnn_op(effect = Read)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    pub map: AffineMapAttr,
    pub result: OpResult,
}

/// Writes the element that `map` names.
#[derive(OpDef)]
#[ttnn_op(name = "affine.store", traits(MemRefsNormalizable, TypesMatchWith(memref, value, element_type)))]
#[ttnn_op(format = "$value `,` $memref `` custom<AffineSubscripts>($map, $indices) attr-dict `:` type($memref)")]
pub struct Store {
    pub value: Operand,
    #[ttnn_op(effect = Write)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    pub map: AffineMapAttr,
}

/// Reads a vector of elements, starting at the one that `map` names.
#[derive(OpDef)]
#[ttnn_op(name = "affine.vector_load", traits(MemRefsNormalizable))]
#[ttnn_op(format = "$memref `` custom<AffineSubscripts>($map, $indices) attr-dict `:` type($memref) `,` type($result)")]
pub struct VectorLoad {
    #[ttnn_op(effect = Read)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    pub map: AffineMapAttr,
    pub result: OpResult<VectorType>,
}

/// Writes a vector of elements, starting at the one that `map` names.
#[derive(OpDef)]
#[ttnn_op(name = "affine.vector_store", traits(MemRefsNormalizable))]
#[ttnn_op(
    format = "$value `,` $memref `` custom<AffineSubscripts>($map, $indices) attr-dict `:` type($memref) `,` type($value)"
)]
pub struct VectorStore {
    pub value: Operand<VectorType>,
    #[ttnn_op(effect = Write)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    pub map: AffineMapAttr,
}

/// Asks for the element that `map` names to be brought into a cache. It changes no value.
#[derive(OpDef)]
#[ttnn_op(name = "affine.prefetch", traits(MemRefsNormalizable))]
#[ttnn_op(format = "$memref `` custom<AffineSubscripts>($map, $indices) `` `,` \
                    custom<PrefetchHints>($is_write, $locality, $is_data_cache) attr-dict `:` type($memref)")]
pub struct Prefetch {
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    #[ttnn_op(name = "isWrite")]
    pub is_write: BoolAttr,
    #[ttnn_op(name = "localityHint")]
    pub locality: LocalityAttr,
    /// Whether it is the cache for data, and not that for instructions.
    #[ttnn_op(name = "isDataCache")]
    pub is_data_cache: BoolAttr,
    pub map: AffineMapAttr,
}

fn verify_access(
    ctx: &Context,
    op: Operation,
    memref: MemRefType,
    map: &AffineMap,
    indices: &[Value],
) -> Result<(), Diagnostic> {
    let rank = memref.rank(ctx);
    ensure!(
        map.results().len() == rank,
        "needs one subscript for each of {rank} dimensions, but has {}",
        map.results().len()
    );
    verify_count(map.num_dims(), map.num_symbols(), indices)?;
    verify_roles(ctx, op, map.num_dims() as usize, indices)
}

impl Verify for LoadOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_access(ctx, self.into(), self.memref(ctx).ty(ctx), self.map(ctx), self.indices(ctx))
    }
}

impl Verify for StoreOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_access(ctx, self.into(), self.memref(ctx).ty(ctx), self.map(ctx), self.indices(ctx))
    }
}

impl Verify for VectorLoadOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let memref = self.memref(ctx).ty(ctx);
        verify_access(ctx, self.into(), memref, self.map(ctx), self.indices(ctx))?;
        verify_same_element(ctx, memref.into(), self.result(ctx).ty(ctx).into())
    }
}

impl Verify for VectorStoreOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let memref = self.memref(ctx).ty(ctx);
        verify_access(ctx, self.into(), memref, self.map(ctx), self.indices(ctx))?;
        verify_same_element(ctx, self.value(ctx).ty(ctx).into(), memref.into())
    }
}

impl Verify for PrefetchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_access(ctx, self.into(), self.memref(ctx).ty(ctx), self.map(ctx), self.indices(ctx))
    }
}

/// Simplifies an access whose memref is its operand number `memref`, and is followed by the indices.
fn simplify_access(rewriter: &mut Rewriter<'_>, op: Operation, memref: usize) -> bool {
    see_through_casts(rewriter, op, &[memref]) || compose_map(rewriter, op, memref + 1)
}

impl Canonicalize for LoadOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        simplify_access(rewriter, self.into(), 0)
    }
}

impl Canonicalize for StoreOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        simplify_access(rewriter, self.into(), 1)
    }
}

impl Canonicalize for VectorLoadOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        simplify_access(rewriter, self.into(), 0)
    }
}

impl Canonicalize for VectorStoreOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        simplify_access(rewriter, self.into(), 1)
    }
}

impl Canonicalize for PrefetchOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        simplify_access(rewriter, self.into(), 0)
    }
}
