//! The life of a buffer.

use ttnn_ir::builtin::{DYNAMIC, IndexType, MemRefType};
use ttnn_ir::constraints::{BaseMemRefType, OfRank};
use ttnn_ir::interfaces::{RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter, RegionStyle};
use ttnn_ir::traits::AutomaticAllocationScope;
use ttnn_ir::{OpSyntax, OperationState};

use super::casts::{cast_users_back, see_through_casts};
use super::layout::{symbol_count, verify_row_major, verify_same_space};
use super::{AlignmentAttr, StoreOp};
use crate::indexing::{merge, result_names, split, verify_dynamic, verify_same_element, with_constants};

/// A new buffer on the heap, which lives until a `memref.dealloc`. Its contents are undefined.
#[derive(OpDef)]
#[ttnn_op(name = "memref.alloc", format = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)")]
pub struct Alloc {
    /// One for each size that is `?`.
    pub dynamic_sizes: Vec<Operand<IndexType>>,
    /// One for each symbol of the layout.
    pub symbols: Vec<Operand<IndexType>>,
    pub alignment: Option<AlignmentAttr>,
    #[ttnn_op(effect = Allocate)]
    pub memref: OpResult<MemRefType>,
}

/// A new buffer on the stack, which lives until control leaves the closest op around it that is an
/// `AutomaticAllocationScope`, such as a function. Its contents are undefined.
#[derive(OpDef)]
#[ttnn_op(
    name = "memref.alloca",
    format = "`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)"
)]
pub struct Alloca {
    /// One for each size that is `?`.
    pub dynamic_sizes: Vec<Operand<IndexType>>,
    /// One for each symbol of the layout.
    pub symbols: Vec<Operand<IndexType>>,
    pub alignment: Option<AlignmentAttr>,
    #[ttnn_op(effect = Allocate)]
    pub memref: OpResult<MemRefType>,
}

result_names!(AllocOp => "alloc", AllocaOp => "alloca");

fn verify_allocation(ctx: &Context, ty: MemRefType, sizes: &[Value], symbols: &[Value]) -> Result<(), Diagnostic> {
    verify_dynamic("sizes", sizes, ty.shape(ctx))?;
    let expected = symbol_count(ctx, ty);
    ensure!(symbols.len() == expected, "has a layout with {expected} symbols, but {} operands for them", symbols.len());
    Ok(())
}

impl Verify for AllocOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_allocation(ctx, self.memref(ctx).ty(ctx), self.dynamic_sizes(ctx), self.symbols(ctx))
    }
}

impl Verify for AllocaOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let has_scope = self.operation().ancestors(ctx).any(|op| op.has_trait::<AutomaticAllocationScope>(ctx));
        ensure!(has_scope, "must be inside a function, or another op that frees it");
        verify_allocation(ctx, self.memref(ctx).ty(ctx), self.dynamic_sizes(ctx), self.symbols(ctx))
    }
}

/// Erases a buffer that is only ever written or freed.
fn erase_if_unread(rewriter: &mut Rewriter<'_>, op: Operation) -> bool {
    let ctx = rewriter.ctx();
    let memref = op.results(ctx)[0];
    let is_idle = |user: Operation| {
        user.is::<DeallocOp>(ctx) || user.cast::<StoreOp>(ctx).is_some_and(|store| store.value(ctx) != memref)
    };
    if !memref.users(ctx).all(is_idle) {
        return false;
    }
    let users: Vec<_> = memref.users(ctx).collect();
    for user in users {
        rewriter.erase(user);
    }
    rewriter.erase(op);
    true
}

/// The type of a buffer with those of its dynamic `sizes` that are constants, and the others. `None` if there is none.
fn with_constant_sizes(ctx: &Context, ty: MemRefType, sizes: &[Value]) -> Option<(MemRefType, Vec<Value>)> {
    let (left, shape) = split(&with_constants(ctx, &merge(sizes, ty.shape(ctx))));
    let known = MemRefType::new(ctx, &shape, ty.element_type(ctx), ty.layout(ctx), ty.memory_space(ctx));
    (left.len() < sizes.len()).then_some((known, left))
}

impl Canonicalize for AllocOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        if erase_if_unread(rewriter, self.into()) {
            return true;
        }
        let ctx = rewriter.ctx();
        let Some((ty, sizes)) = with_constant_sizes(ctx, self.memref(ctx).ty(ctx), self.dynamic_sizes(ctx)) else {
            return false;
        };
        cast_users_back(rewriter, self.into(), ty, |ctx| self.dynamic_sizes_mut(ctx).assign(sizes))
    }
}

impl Canonicalize for AllocaOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        if erase_if_unread(rewriter, self.into()) {
            return true;
        }
        let ctx = rewriter.ctx();
        let Some((ty, sizes)) = with_constant_sizes(ctx, self.memref(ctx).ty(ctx), self.dynamic_sizes(ctx)) else {
            return false;
        };
        cast_users_back(rewriter, self.into(), ty, |ctx| self.dynamic_sizes_mut(ctx).assign(sizes))
    }
}

/// Changes the size of a buffer from `memref.alloc`, and keeps the elements that both sizes have. `source` must not be
/// used afterwards.
#[derive(OpDef)]
#[ttnn_op(
    name = "memref.realloc",
    format = "$source (`(` $dynamic_size^ `)`)? attr-dict `:` type($source) `to` type($result)"
)]
pub struct Realloc {
    #[ttnn_op(effect = Read, effect = Free)]
    pub source: Operand<OfRank<MemRefType, 1>>,
    /// The new size, if the result's is `?`.
    pub dynamic_size: Option<Operand<IndexType>>,
    pub alignment: Option<AlignmentAttr>,
    #[ttnn_op(effect = Allocate)]
    pub result: OpResult<OfRank<MemRefType, 1>>,
}

impl Verify for ReallocOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = self.source(ctx).ty(ctx);
        let result = self.result(ctx).ty(ctx);
        verify_row_major(ctx, "source", source.into())?;
        verify_row_major(ctx, "result", result.into())?;
        verify_same_space(ctx, source.into(), result.into())?;
        verify_same_element(ctx, source.into(), result.into())?;
        let is_dynamic = result.shape(ctx) == [DYNAMIC];
        ensure!(
            self.dynamic_size(ctx).is_some() == is_dynamic,
            "takes a size exactly if that of its result is dynamic"
        );
        Ok(())
    }
}

/// Frees a buffer from `memref.alloc`.
#[derive(OpDef)]
#[ttnn_op(name = "memref.dealloc", traits(MemRefsNormalizable), format = "$memref attr-dict `:` type($memref)")]
pub struct Dealloc {
    #[ttnn_op(effect = Free)]
    pub memref: Operand<BaseMemRefType>,
}

impl Canonicalize for DeallocOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        see_through_casts(rewriter, self.into(), &[0])
    }
}

/// Runs its body, and then frees what `memref.alloca` reserved in it.
#[derive(OpDef)]
#[ttnn_op(name = "memref.alloca_scope", custom_format, interfaces(RegionBranch))]
#[ttnn_op(traits(AutomaticAllocationScope, NoRegionArguments, RecursiveMemoryEffects))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<AllocaScopeReturnOp>))]
pub struct AllocaScope {
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

impl OpSyntax for AllocaScopeOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        state.result_types = parser.optional_arrow_types()?;
        let body = parser.region(&[])?;
        body.ensure_terminator::<AllocaScopeReturnOp>(parser.ctx_mut(), state.location);
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let results = self.results(ctx);
        printer.write(" ");
        if !results.is_empty() {
            printer.write(" -> (");
            printer.types_of(results);
            printer.write(")");
        }
        printer.write(" ");
        printer.region_with(self.body(ctx), RegionStyle::new().terminator(!results.is_empty()));
        printer.attr_dict(self.into(), &[]);
    }
}

impl RegionBranch for AllocaScopeOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        vec![if from == RegionPoint::Parent { RegionPoint::Region(self.body(ctx)) } else { RegionPoint::Parent }]
    }
}

/// Ends a `memref.alloca_scope`, and gives it its results.
#[derive(OpDef)]
#[ttnn_op(name = "memref.alloca_scope.return", format = "attr-dict ($values^ `:` type($values))?")]
#[ttnn_op(traits(Pure, ReturnLike, Terminator, HasParent<AllocaScopeOp>))]
pub struct AllocaScopeReturn {
    pub values: Vec<Operand>,
}
