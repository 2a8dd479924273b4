//! New tensors.

use ttnn_ir::VerifyRegions;
use ttnn_ir::builtin::{DYNAMIC, DenseElementsAttr, DenseI64ArrayAttr, I64Attr, IndexType, RankedTensorType, UnitAttr};
use ttnn_ir::constraints::{StaticShapeTensorOf, element_type};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::directives::{parse_dynamic_index_list, print_dynamic_index_list};

use super::metadata::cast_users_back;
use super::with_shape;
use crate::indexing::{
    are_indices, may_be_equal, merge, plus, result_names, spelled, split, verify_dynamic, verify_list,
    verify_same_element, with_constants,
};

/// A tensor that has a shape, and whose elements are undefined.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.empty", traits(Pure), format = "`(` $dynamic_sizes `)` attr-dict `:` type($result)")]
pub struct Empty {
    /// One for each size that is `?`.
    pub dynamic_sizes: Vec<Operand<IndexType>>,
    pub result: OpResult<RankedTensorType>,
}

result_names!(FromElementsOp => "from_elements", SplatOp => "splat", GenerateOp => "generated", PadOp => "padded", ConcatOp => "concat");

impl Verify for EmptyOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_dynamic("sizes", self.dynamic_sizes(ctx), self.result(ctx).ty(ctx).shape(ctx))
    }
}

/// Moves the operands of `op` that are constants, all of which are sizes, into the type of its result.
fn absorb_constant_sizes(rewriter: &mut Rewriter<'_>, op: Operation, ty: RankedTensorType) -> bool {
    let ctx = rewriter.ctx();
    let (sizes, shape) = split(&with_constants(ctx, &merge(op.operands(ctx), ty.shape(ctx))));
    if sizes.len() == op.operands(ctx).len() {
        return false;
    }
    let known = with_shape(ctx, ty, &shape);
    cast_users_back(rewriter, op, known, |ctx| op.set_operands(ctx, &sizes))
}

impl Canonicalize for EmptyOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ty = self.result(rewriter.ctx()).ty(rewriter.ctx());
        absorb_constant_sizes(rewriter, self.into(), ty)
    }
}

/// The tensor of these elements, in row-major order.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.from_elements", traits(Pure, TypesMatchWith(result, elements, element_type)))]
#[ttnn_op(format = "$elements attr-dict `:` type($result)")]
pub struct FromElements {
    pub elements: Vec<Operand>,
    pub result: OpResult<StaticShapeTensorOf<Type>>,
}

impl Verify for FromElementsOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = self.result(ctx).ty(ctx);
        let count = self.elements(ctx).len();
        ensure!(
            ty.element_count(ctx) == Some(count as u64),
            "has {count} elements, which do not make a {}",
            Type::from(ty).display(ctx)
        );
        Ok(())
    }
}

impl Fold for FromElementsOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let elements: Vec<_> = constants.elements().iter().copied().collect::<Option<_>>()?;
        Some(Folded::Constant(DenseElementsAttr::from_attrs(ctx, *self.result(ctx).ty(ctx), &elements)?.into()))
    }
}

/// The tensor whose every element is `input`.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.splat", traits(Pure, TypesMatchWith(result, input, element_type)))]
#[ttnn_op(format = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)")]
pub struct Splat {
    pub input: Operand,
    /// One for each size that is `?`.
    pub dynamic_sizes: Vec<Operand<IndexType>>,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for SplatOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_dynamic("sizes", self.dynamic_sizes(ctx), self.result(ctx).ty(ctx).shape(ctx))
    }
}

impl Fold for SplatOp {
    fn fold(self, ctx: &Context, constants: FoldAdaptor<'_, Self>) -> Option<Folded> {
        Some(Folded::Constant(DenseElementsAttr::splat(ctx, self.result(ctx).ty(ctx), constants.input()?)?.into()))
    }
}

/// The tensor whose element at each index is what the body yields for that index.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.generate", traits(RecursiveMemoryEffects, SingleBlockImplicitTerminator<YieldOp>))]
#[ttnn_op(format = "$dynamic_sizes $body attr-dict `:` type($result)")]
pub struct Generate {
    /// One for each size that is `?`.
    pub dynamic_sizes: Vec<Operand<IndexType>>,
    pub result: OpResult<RankedTensorType>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

/// Checks a body that maps an index of `ty` to an element of it.
fn verify_element_body(ctx: &Context, body: Region, ty: RankedTensorType) -> Result<(), Diagnostic> {
    let Some(block) = body.entry_block(ctx) else { return Ok(()) };
    let indices = block.arguments(ctx);
    let rank = ty.rank(ctx);
    ensure!(indices.len() == rank && are_indices(ctx, indices), "needs a body with {rank} arguments of type index");
    let element = ty.element_type(ctx);
    let yielded = block.last_op(ctx).and_then(|last| last.operands(ctx).first());
    ensure!(
        yielded.is_some_and(|value| value.ty(ctx) == element),
        "must yield an element, of type {}",
        element.display(ctx)
    );
    Ok(())
}

impl VerifyRegions for GenerateOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = self.result(ctx).ty(ctx);
        verify_dynamic("sizes", self.dynamic_sizes(ctx), ty.shape(ctx))?;
        verify_element_body(ctx, self.body(ctx), ty)
    }
}

impl Canonicalize for GenerateOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ty = self.result(rewriter.ctx()).ty(rewriter.ctx());
        absorb_constant_sizes(rewriter, self.into(), ty)
    }
}

/// Ends the body of a `tensor.generate` or a `tensor.pad` with an element.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.yield", traits(Pure, ReturnLike, Terminator, HasParent<(GenerateOp, PadOp)>))]
#[ttnn_op(format = "$value attr-dict `:` type($value)")]
pub struct Yield {
    pub value: Operand,
}

/// `source` with elements added before and after it in each dimension. The body gives the one at each new index.
#[derive(OpDef)]
#[ttnn_op(name = "tensor.pad", traits(Pure, SingleBlockImplicitTerminator<YieldOp>))]
#[ttnn_op(format = "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) \
                    `high` `` custom<DynamicIndexList>($high, $static_high) $body attr-dict `:` type($source) `to` type($result)")]
pub struct Pad {
    pub source: Operand<RankedTensorType>,
    pub low: Vec<Operand<IndexType>>,
    pub high: Vec<Operand<IndexType>>,
    pub static_low: DenseI64ArrayAttr,
    pub static_high: DenseI64ArrayAttr,
    /// Keeps the op even where it adds nothing.
    pub nofold: Option<UnitAttr>,
    pub result: OpResult<RankedTensorType>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

impl Verify for PadOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let source = self.source(ctx).ty(ctx).shape(ctx);
        verify_list("low paddings", source.len(), self.low(ctx), self.static_low(ctx))?;
        verify_list("high paddings", source.len(), self.high(ctx), self.static_high(ctx))?;
        let padded = |dimension: usize| {
            plus(plus(source[dimension], self.static_low(ctx)[dimension]), self.static_high(ctx)[dimension])
        };
        let expected: Vec<_> = (0..source.len()).map(padded).collect();
        let found = self.result(ctx).ty(ctx).shape(ctx);
        let fits = found.len() == expected.len()
            && found.iter().zip(&expected).all(|(found, expected)| *expected == DYNAMIC || found == expected);
        ensure!(fits, "must give the shape {}, but gives {}", spelled(&expected), spelled(found));
        Ok(())
    }
}

impl VerifyRegions for PadOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_element_body(ctx, self.body(ctx), self.result(ctx).ty(ctx))
    }
}

impl Fold for PadOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let source = self.source(ctx);
        let adds_nothing = self.static_low(ctx).iter().chain(self.static_high(ctx)).all(|&padding| padding == 0);
        (adds_nothing && !self.nofold(ctx) && source.ty(ctx) == self.result(ctx).ty(ctx))
            .then_some(Folded::Value(*source))
    }
}

/// Its inputs one after another along the dimension `dim`. Their other sizes must be equal.
#[derive(OpDef)]
#[ttnn_op(
    name = "tensor.concat",
    traits(Pure),
    format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
)]
pub struct Concat {
    pub dim: I64Attr,
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for ConcatOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let result = self.result(ctx).ty(ctx);
        let rank = result.rank(ctx);
        ensure!(!self.inputs(ctx).is_empty(), "needs at least one input");
        let Some(along) = usize::try_from(self.dim(ctx)).ok().filter(|&along| along < rank) else {
            bail!("joins along dimension {}, but the rank is {rank}", self.dim(ctx));
        };
        let mut expected = vec![DYNAMIC; rank];
        expected[along] = 0;
        for input in self.inputs(ctx).iter().filter_map(|input| input.ty(ctx).cast::<RankedTensorType>(ctx)) {
            verify_same_element(ctx, input.into(), result.into())?;
            ensure!(input.rank(ctx) == rank, "needs inputs of rank {rank}, but has {}", Type::from(input).display(ctx));
            for (dimension, &size) in input.shape(ctx).iter().enumerate() {
                if dimension == along {
                    expected[along] = plus(expected[along], size);
                } else if size != DYNAMIC {
                    ensure!(
                        may_be_equal(expected[dimension], size),
                        "has inputs whose sizes differ in dimension {dimension}"
                    );
                    expected[dimension] = size;
                }
            }
        }
        let found = result.shape(ctx);
        let fits = found.iter().zip(&expected).all(|(&found, &expected)| may_be_equal(found, expected));
        ensure!(fits, "must give the shape {}, but gives {}", spelled(&expected), spelled(found));
        Ok(())
    }
}

impl Fold for ConcatOp {
    fn fold(self, ctx: &Context, _: FoldAdaptor<'_, Self>) -> Option<Folded> {
        let &[only] = self.inputs(ctx) else { return None };
        (only.ty(ctx) == self.result(ctx).ty(ctx).into()).then_some(Folded::Value(only))
    }
}
