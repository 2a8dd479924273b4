//! Reading and building the descriptor of a memref.

use ttnn_ir::builtin::{DYNAMIC, MemRefType, UnrankedMemRefType};
use ttnn_ir::interfaces::Bound;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use crate::conversion::llvm::descriptor::{
    ALIGNED, ALLOCATED, OFFSET, SIZES, STRIDES, field_positions, pointer_type, unranked_type,
};
use crate::conversion::llvm::emit::{Emit, index_type, members};
use crate::conversion::llvm::patterns::Site;
use crate::indexing::merge;
use crate::llvm::{AddOp, GepIndex, GepOp, MulOp, PointerType, PtrToIntOp, ZeroOp};
use crate::memref::Strides;

/// A lowered, ranked memref. What its type tells is not read from the struct.
pub(super) struct Descriptor {
    value: Value,
    pub(super) shape: Vec<i64>,
    pub(super) layout: Strides,
    /// The lowered type of an element.
    pub(super) element: Type,
}

impl Descriptor {
    /// That of the operand at `index`, unless it is unranked.
    pub(super) fn of_operand(rewriter: &ConversionRewriter<'_>, site: &Site<'_>, index: usize) -> Option<Self> {
        let ctx = rewriter.ctx();
        let ty = site.op.operands(ctx)[index].ty(ctx).cast::<MemRefType>(ctx)?;
        let element = rewriter.types().convert(ctx, ty.element_type(ctx))?;
        Some(Self {
            value: site.operands[index],
            shape: ty.shape(ctx).to_vec(),
            layout: Strides::of(ctx, ty)?,
            element,
        })
    }

    fn field(&self, b: &mut Builder<'_>, known: i64, position: &[i64]) -> Value {
        if known == DYNAMIC { b.extract(self.value, position) } else { b.index(known) }
    }

    pub(super) fn size(&self, b: &mut Builder<'_>, dimension: usize) -> Value {
        self.field(b, self.shape[dimension], &[SIZES, dimension as i64])
    }

    fn stride(&self, b: &mut Builder<'_>, dimension: usize) -> Value {
        self.field(b, self.layout.strides[dimension], &[STRIDES, dimension as i64])
    }

    pub(super) fn parts(&self, b: &mut Builder<'_>) -> Parts {
        let dimensions = 0..self.shape.len();
        Parts {
            allocated: b.extract(self.value, &[ALLOCATED]),
            aligned: b.extract(self.value, &[ALIGNED]),
            offset: self.field(b, self.layout.offset, &[OFFSET]),
            sizes: dimensions.clone().map(|dimension| self.size(b, dimension)).collect(),
            strides: dimensions.map(|dimension| self.stride(b, dimension)).collect(),
        }
    }

    /// The address of the element at `indices`. Those that are left out are zero.
    pub(super) fn address(&self, b: &mut Builder<'_>, indices: &[Value]) -> Value {
        let mut terms = Vec::new();
        if self.layout.offset != 0 {
            terms.push(self.field(b, self.layout.offset, &[OFFSET]));
        }
        for (dimension, &index) in indices.iter().enumerate() {
            if self.layout.strides[dimension] == 1 {
                terms.push(index);
            } else {
                let stride = self.stride(b, dimension);
                terms.push(b.binary::<MulOp>(index, stride));
            }
        }
        let base = b.extract(self.value, &[ALIGNED]);
        match terms.into_iter().reduce(|sum, term| b.binary::<AddOp>(sum, term)) {
            Some(distance) => advance(b, base, self.element, distance),
            None => base,
        }
    }
}

/// The fields of a descriptor.
pub(super) struct Parts {
    pub(super) allocated: Value,
    pub(super) aligned: Value,
    pub(super) offset: Value,
    pub(super) sizes: Vec<Value>,
    pub(super) strides: Vec<Value>,
}

impl Parts {
    /// For elements that follow each other from `aligned` on, in row-major order.
    pub(super) fn contiguous(b: &mut Builder<'_>, allocated: Value, aligned: Value, sizes: Vec<Value>) -> Self {
        let one = b.index(1);
        Self { allocated, aligned, offset: b.index(0), strides: row_major(b, &sizes, one), sizes }
    }

    /// Puts them together as the only result of the op.
    pub(super) fn replace(self, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
        let descriptor = self.pack(rewriter, site.types[0]);
        rewriter.replace(site.op, [descriptor])
    }

    pub(super) fn pack(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let positions = field_positions(self.sizes.len());
        let fields = [vec![self.allocated, self.aligned, self.offset], self.sizes, self.strides].concat();
        b.aggregate(ty, positions.into_iter().zip(fields))
    }
}

/// The strides of `sizes` in row-major order, of which the last is `innermost`.
pub(super) fn row_major(b: &mut Builder<'_>, sizes: &[Value], innermost: Value) -> Vec<Value> {
    let mut strides = vec![innermost; sizes.len()];
    for dimension in (1..sizes.len()).rev() {
        strides[dimension - 1] = b.binary::<MulOp>(strides[dimension], sizes[dimension]);
    }
    strides
}

pub(super) fn product(b: &mut Builder<'_>, factors: &[Value]) -> Value {
    let product = factors.iter().copied().reduce(|product, factor| b.binary::<MulOp>(product, factor));
    product.unwrap_or_else(|| b.index(1))
}

/// The address that is `count` values of the type `element` behind `base`.
pub(super) fn advance(b: &mut Builder<'_>, base: Value, element: Type, count: Value) -> Value {
    GepOp::build_with_indices(b, base, element, &[GepIndex::Value(count)]).into_value(b.ctx())
}

/// The bytes of `count` values of the type `element`, in whatever layout the machine gives them.
pub(super) fn byte_size(b: &mut Builder<'_>, element: Type, count: Value) -> Value {
    let null = b.emit::<ZeroOp>(&[], PointerType::new(b.ctx()));
    let end = advance(b, null, element, count);
    b.emit::<PtrToIntOp>(&[end], index_type(b.ctx()))
}

/// Each of `bounds`, which are those of an op that is being lowered.
pub(super) fn values_of(rewriter: &mut ConversionRewriter<'_>, bounds: &[Bound]) -> Vec<Value> {
    let lower = |bound: &Bound| match *bound {
        Bound::Constant(number) => rewriter.index(number),
        Bound::Value(value) => rewriter.converted(value)[0],
    };
    bounds.iter().map(lower).collect()
}

/// The sizes of the only result of the op, given `dynamic` for those that its type leaves open.
pub(super) fn result_sizes(rewriter: &mut ConversionRewriter<'_>, site: &Site<'_>, dynamic: &[Value]) -> Vec<Value> {
    let ctx = rewriter.ctx();
    let ty = site.op.results(ctx)[0].ty(ctx).cast::<MemRefType>(ctx);
    let bounds = merge(dynamic, ty.map_or(&[], |ty| ty.shape(ctx)));
    values_of(rewriter, &bounds)
}

/// The field of an unranked memref's descriptor that is `words` pointers or indices from its start.
pub(super) fn unranked_field(b: &mut Builder<'_>, unranked: Value, words: Value, ty: Type) -> Value {
    let descriptor = b.extract(unranked, &[1]);
    let address = advance(b, descriptor, index_type(b.ctx()), words);
    b.load(address, ty)
}

/// The pointer [`ALLOCATED`] or [`ALIGNED`] of the first operand, whether or not that is ranked.
pub(super) fn base_pointer(b: &mut Builder<'_>, site: &Site<'_>, field: i64) -> Option<Value> {
    let ctx = b.ctx();
    let ty = site.op.operands(ctx)[0].ty(ctx);
    let Some(unranked) = ty.cast::<UnrankedMemRefType>(ctx) else {
        return Some(b.extract(site.operands[0], &[field]));
    };
    let pointer = pointer_type(ctx, unranked.memory_space(ctx))?;
    let words = b.index(field);
    Some(unranked_field(b, site.operands[0], words, pointer))
}

/// The operand at `index` as an unranked memref. A ranked one is put on the stack for that.
pub(super) fn as_unranked(b: &mut Builder<'_>, site: &Site<'_>, index: usize) -> Value {
    let ctx = b.ctx();
    let Some(ty) = site.op.operands(ctx)[index].ty(ctx).cast::<MemRefType>(ctx) else { return site.operands[index] };
    let rank = ty.rank(ctx) as i64;
    let rank = b.index(rank);
    let address = b.spill(site.operands[index]);
    b.aggregate(unranked_type(b.ctx()).into(), members(&[rank, address]))
}
