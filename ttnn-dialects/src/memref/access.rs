//! Reading and writing elements.

use ttnn_ir::VerifyRegions;
use ttnn_ir::builtin::{BoolAttr, FloatType, I32Attr, IndexType, IntegerType, MemRefType};
use ttnn_ir::constraints::{AnyTypeOf, BaseMemRefType, MemRefOf, SignlessIntegerType, element_type};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};

use super::AlignmentAttr;
use super::casts::see_through_casts;
use crate::arith::{AtomicRmwKind, AtomicRmwKindAttr};
use crate::indexing::verify_indices;

/// What an atomic op can update.
pub type AtomicElement = AnyTypeOf<(SignlessIntegerType, FloatType)>;

/// Reads the element at `indices`, which must be in bounds.
#[derive(OpDef)]
#[ttnn_op(name = "memref.load", traits(MemRefsNormalizable, TypesMatchWith(memref, result, element_type)))]
#[ttnn_op(format = "$memref `[` $indices `]` attr-dict `:` type($memref)")]
pub struct Load {
    #[ttnn_op(effect = Read)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    /// Whether the element is not worth keeping in a cache.
    #[ttnn_op(default = false)]
    pub nontemporal: Option<BoolAttr>,
    pub alignment: Option<AlignmentAttr>,
    pub result: OpResult,
}

impl Verify for LoadOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.memref(ctx).ty(ctx).rank(ctx))
    }
}

impl Canonicalize for LoadOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        see_through_casts(rewriter, self.into(), &[0])
    }
}

/// Writes the element at `indices`, which must be in bounds.
#[derive(OpDef)]
#[ttnn_op(name = "memref.store", traits(MemRefsNormalizable, TypesMatchWith(memref, value, element_type)))]
#[ttnn_op(format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")]
pub struct Store {
    pub value: Operand,
    #[ttnn_op(effect = Write)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    /// Whether the element is not worth keeping in a cache.
    #[ttnn_op(default = false)]
    pub nontemporal: Option<BoolAttr>,
    pub alignment: Option<AlignmentAttr>,
}

impl Verify for StoreOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.memref(ctx).ty(ctx).rank(ctx))
    }
}

impl Canonicalize for StoreOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        see_through_casts(rewriter, self.into(), &[1])
    }
}

/// Copies each element of `source` to the same index of `target`. Their layouts may differ.
#[derive(OpDef)]
#[ttnn_op(name = "memref.copy", class = CopyOp, traits(SameOperandsElementType, SameOperandsShape))]
#[ttnn_op(format = "$source `,` $target attr-dict `:` type($source) `to` type($target)")]
pub struct CopyElements {
    #[ttnn_op(effect = Read)]
    pub source: Operand<BaseMemRefType>,
    #[ttnn_op(effect = Write)]
    pub target: Operand<BaseMemRefType>,
}

impl Canonicalize for CopyOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let is_idle = self.source(ctx) == self.target(ctx) || self.source(ctx).ty(ctx).element_count(ctx) == Some(0);
        if is_idle {
            rewriter.erase(self);
        }
        is_idle
    }
}

attr_constraint! {
    /// How long prefetched data should stay in a cache, from 0 for not at all to 3 for as long as it can.
    pub struct LocalityAttr(I32Attr): "an `i32` from 0 to 3" = |_ctx, locality| (0..=3).contains(&locality)
}

/// Asks for an element to be brought into a cache. It changes no value.
#[derive(OpDef)]
#[ttnn_op(name = "memref.prefetch")]
#[ttnn_op(
    format = "$memref `[` $indices `]` `,` custom<PrefetchHints>($is_write, $locality, $is_data_cache) attr-dict `:` type($memref)"
)]
pub struct Prefetch {
    /// It counts as written, so that the hint is not removed as dead code.
    #[ttnn_op(effect = Write)]
    pub memref: Operand<MemRefType>,
    pub indices: Vec<Operand<IndexType>>,
    #[ttnn_op(name = "isWrite")]
    pub is_write: BoolAttr,
    #[ttnn_op(name = "localityHint")]
    pub locality: LocalityAttr,
    /// Whether it is the cache for data, and not that for instructions.
    #[ttnn_op(name = "isDataCache")]
    pub is_data_cache: BoolAttr,
}

impl Verify for PrefetchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.memref(ctx).ty(ctx).rank(ctx))
    }
}

/// Reads one of two words, and gives whether it is the first.
fn parse_choice(parser: &mut OpParser<'_>, yes: &str, no: &str) -> Result<BoolAttr, Diagnostic> {
    let is_first = parser.eat(yes);
    if !is_first && !parser.eat(no) {
        return Err(parser.expected(format_args!("'{yes}' or '{no}'")));
    }
    Ok(BoolAttr::get(parser.ctx(), is_first))
}

/// Reads `read, locality<3>, data`.
pub(crate) fn parse_prefetch_hints(
    parser: &mut OpParser<'_>,
) -> Result<(BoolAttr, LocalityAttr, BoolAttr), Diagnostic> {
    let is_write = parse_choice(parser, "write", "read")?;
    for token in [",", "locality", "<"] {
        parser.expect(token)?;
    }
    let locality = parser.integer()?;
    parser.expect(">")?;
    parser.expect(",")?;
    let is_data_cache = parse_choice(parser, "data", "instr")?;
    Ok((is_write, LocalityAttr::get(parser.ctx(), locality), is_data_cache))
}

pub(crate) fn print_prefetch_hints(
    printer: &mut OpPrinter<'_>,
    is_write: BoolAttr,
    locality: LocalityAttr,
    is_data_cache: BoolAttr,
) {
    let ctx = printer.ctx();
    let access = if is_write.value(ctx) { "write" } else { "read" };
    let cache = if is_data_cache.value(ctx) { "data" } else { "instr" };
    write!(printer, "{access}, locality<{}>, {cache}", locality.value(ctx));
}

/// Combines an element with `value` in one indivisible step, and gives the element as it was.
#[derive(OpDef)]
#[ttnn_op(
    name = "memref.atomic_rmw",
    traits(AllTypesMatch(value, result), TypesMatchWith(memref, value, element_type))
)]
#[ttnn_op(
    format = "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($result)"
)]
pub struct AtomicRmw {
    pub kind: AtomicRmwKindAttr,
    pub value: Operand<AtomicElement>,
    #[ttnn_op(effect = Read, effect = Write)]
    pub memref: Operand<MemRefOf<AtomicElement>>,
    pub indices: Vec<Operand<IndexType>>,
    pub result: OpResult<AtomicElement>,
}

/// Whether `kind` can combine values of the type `ty`.
pub(crate) fn can_combine(ctx: &Context, kind: AtomicRmwKind, ty: Type) -> bool {
    use AtomicRmwKind::*;
    match kind {
        Assign => true,
        Addf | Mulf | Maximumf | Minimumf | Maxnumf | Minnumf => ty.is::<FloatType>(ctx),
        Addi | Muli | Andi | Ori | Xori | Maxs | Maxu | Mins | Minu => ty.is::<IntegerType>(ctx),
    }
}

impl Verify for AtomicRmwOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_indices(self.indices(ctx), self.memref(ctx).ty(ctx).rank(ctx))?;
        let ty = Type::from(self.value(ctx).ty(ctx));
        ensure!(can_combine(ctx, self.kind(ctx), ty), "cannot apply '{}' to {}", self.kind(ctx), ty.display(ctx));
        Ok(())
    }
}

/// Replaces an element with what its body makes of it, in one indivisible step, and gives the element as it was.
#[derive(OpDef)]
#[ttnn_op(name = "memref.generic_atomic_rmw", format = "$memref `[` $indices `]` `:` type($memref) $body attr-dict")]
#[ttnn_op(traits(SingleBlockImplicitTerminator<AtomicYieldOp>, TypesMatchWith(memref, result, element_type)))]
pub struct GenericAtomicRmw {
    #[ttnn_op(effect = Read, effect = Write)]
    pub memref: Operand<MemRefOf<AtomicElement>>,
    pub indices: Vec<Operand<IndexType>>,
    pub result: OpResult<AtomicElement>,
    /// It takes the element, and has no effects.
    pub body: Region,
}

impl VerifyRegions for GenericAtomicRmwOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let element = Type::from(self.result(ctx).ty(ctx));
        let arguments = self.body(ctx).entry_block(ctx).map(|entry| entry.arguments(ctx));
        let takes_element = matches!(arguments, Some([only]) if only.ty(ctx) == element);
        ensure!(takes_element, "needs a body with one argument of type {}", element.display(ctx));
        match self.body(ctx).ops(ctx).find(|op| !op.is_memory_effect_free(ctx)) {
            Some(op) => Err(op.error(ctx, "may have effects, so it cannot be in the body of an atomic update")),
            None => Ok(()),
        }
    }
}

/// Ends the body of a `memref.generic_atomic_rmw` with the new element.
#[derive(OpDef)]
#[ttnn_op(name = "memref.atomic_yield", format = "$value attr-dict `:` type($value)")]
#[ttnn_op(traits(Pure, ReturnLike, Terminator, HasParent<GenericAtomicRmwOp>))]
pub struct AtomicYield {
    pub value: Operand,
}

impl Verify for AtomicYieldOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Some(result) = self.operation().parent_op(ctx).and_then(|parent| parent.results(ctx).first()) else {
            return Ok(());
        };
        let expected = result.ty(ctx);
        ensure!(self.value(ctx).ty(ctx) == expected, "must yield an element, of type {}", expected.display(ctx));
        Ok(())
    }
}
