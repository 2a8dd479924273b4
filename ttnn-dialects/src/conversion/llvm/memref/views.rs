//! Other descriptors for the same memory.

use ttnn_ir::builtin::{DYNAMIC, IntegerType, MemRefType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::parts::{
    Descriptor, Parts, advance, as_unranked, base_pointer, product, result_sizes, row_major, values_of,
};
use crate::conversion::llvm::descriptor::{ALIGNED, ALLOCATED, pointer_type};
use crate::conversion::llvm::emit::{Emit, index_type};
use crate::conversion::llvm::patterns::{Patterns, Site};
use crate::indexing::merge;
use crate::llvm::{AddOp, AddrSpaceCastOp, ICmpPredicate, MulOp, SExtOp};
use crate::memref::{
    AssumeAlignmentOp, CastOp, CollapseShapeOp, DistinctObjectsOp, ExpandShapeOp, MemorySpaceCastOp, ReinterpretCastOp,
    ReshapeOp, SubViewOp, TransposeOp, ViewOp,
};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(cast);
    patterns.rewrite(|op: AssumeAlignmentOp, site, rewriter| rewriter.replace(op, site.operands));
    patterns.rewrite(|op: DistinctObjectsOp, site, rewriter| rewriter.replace(op, site.operands));
    patterns.rewrite(|op, site, rewriter| replace(subview(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(reinterpret(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(view_bytes(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(transpose(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(expand(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(collapse(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(reshape(op, site, rewriter), site, rewriter));
    patterns.rewrite(|op, site, rewriter| replace(change_space(op, site, rewriter), site, rewriter));
}

fn replace(parts: Option<Parts>, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    parts.is_some_and(|parts| parts.replace(site, rewriter))
}

fn source_parts(site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    Some(Descriptor::of_operand(rewriter, site, 0)?.parts(rewriter))
}

fn ranked_result(ctx: &Context, site: &Site<'_>) -> Option<MemRefType> {
    site.op.results(ctx)[0].ty(ctx).cast(ctx)
}

fn cast(op: CastOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let source = site.operands[0];
    let value = if ranked_result(rewriter.ctx(), site).is_none() {
        as_unranked(rewriter, site, 0)
    } else if Descriptor::of_operand(rewriter, site, 0).is_none() {
        let address = rewriter.extract(source, &[1]);
        rewriter.load(address, site.types[0])
    } else {
        source
    };
    rewriter.replace(op, [value])
}

fn change_space(_: MemorySpaceCastOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let ctx = rewriter.ctx();
    let pointer = pointer_type(ctx, ranked_result(ctx, site)?.memory_space(ctx))?;
    let mut parts = source_parts(site, rewriter)?;
    if parts.aligned.ty(rewriter.ctx()) != pointer {
        parts.allocated = rewriter.emit::<AddrSpaceCastOp>(&[parts.allocated], pointer);
        parts.aligned = rewriter.emit::<AddrSpaceCastOp>(&[parts.aligned], pointer);
    }
    Some(parts)
}

fn subview(op: SubViewOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let slice = op.slice(rewriter.ctx());
    let kept = op.kept_dimensions(rewriter.ctx())?;
    let source = source_parts(site, rewriter)?;
    let mut offset = source.offset;
    for (start, &stride) in values_of(rewriter, &slice.offsets).into_iter().zip(&source.strides) {
        let skipped = rewriter.binary::<MulOp>(start, stride);
        offset = rewriter.binary::<AddOp>(offset, skipped);
    }
    let sizes = values_of(rewriter, &slice.sizes);
    let steps = values_of(rewriter, &slice.strides);
    let strides = kept.iter().map(|&dimension| rewriter.binary::<MulOp>(steps[dimension], source.strides[dimension]));
    let strides = strides.collect();
    Some(Parts { offset, sizes: kept.iter().map(|&dimension| sizes[dimension]).collect(), strides, ..source })
}

fn reinterpret(op: ReinterpretCastOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let slice = op.slice(rewriter.ctx());
    Some(Parts {
        allocated: base_pointer(rewriter, site, ALLOCATED)?,
        aligned: base_pointer(rewriter, site, ALIGNED)?,
        offset: *values_of(rewriter, &slice.offsets).first()?,
        sizes: values_of(rewriter, &slice.sizes),
        strides: values_of(rewriter, &slice.strides),
    })
}

fn view_bytes(_: ViewOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let allocated = base_pointer(rewriter, site, ALLOCATED)?;
    let base = base_pointer(rewriter, site, ALIGNED)?;
    let byte = IntegerType::signless(rewriter.ctx(), 8).into();
    let aligned = advance(rewriter, base, byte, site.operands[1]);
    let sizes = result_sizes(rewriter, site, &site.operands[2..]);
    Some(Parts::contiguous(rewriter, allocated, aligned, sizes))
}

fn transpose(op: TransposeOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let order = op.order(rewriter.ctx())?;
    let source = source_parts(site, rewriter)?;
    let permuted = |values: &[Value]| order.iter().map(|&dimension| values[dimension]).collect();
    Some(Parts { sizes: permuted(&source.sizes), strides: permuted(&source.strides), ..source })
}

fn expand(op: ExpandShapeOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let ctx = rewriter.ctx();
    let groups = op.reassociation_attr(ctx).groups(ctx)?;
    let shape = merge(&site.operands[1..], op.static_output_shape(ctx));
    let source = source_parts(site, rewriter)?;
    let sizes = values_of(rewriter, &shape);
    let mut strides = Vec::new();
    for (group, &innermost) in groups.into_iter().zip(&source.strides) {
        strides.extend(row_major(rewriter, &sizes[group], innermost));
    }
    // A scalar has no groups.
    strides.resize_with(sizes.len(), || rewriter.index(1));
    Some(Parts { sizes, strides, ..source })
}

fn collapse(op: CollapseShapeOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let groups = op.reassociation_attr(rewriter.ctx()).groups(rewriter.ctx())?;
    let descriptor = Descriptor::of_operand(rewriter, site, 0)?;
    let source = descriptor.parts(rewriter);
    let mut sizes = Vec::new();
    let mut strides = Vec::new();
    for group in groups {
        sizes.push(product(rewriter, &source.sizes[group.clone()]));
        // That of the innermost dimension with more than one element, since the stride of any other means nothing.
        let mut stride = source.strides[group.start];
        for dimension in group.skip(1) {
            match descriptor.shape[dimension] {
                1 => {}
                DYNAMIC => {
                    let one = rewriter.index(1);
                    let is_unit = rewriter.compare(ICmpPredicate::Eq, source.sizes[dimension], one);
                    stride = rewriter.select(is_unit, stride, source.strides[dimension]);
                }
                _ => stride = source.strides[dimension],
            }
        }
        strides.push(stride);
    }
    Some(Parts { sizes, strides, ..source })
}

fn reshape(_: ReshapeOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Option<Parts> {
    let ctx = rewriter.ctx();
    let rank = ranked_result(ctx, site)?.rank(ctx);
    let index = index_type(ctx);
    let shape = Descriptor::of_operand(rewriter, site, 1)?;
    if shape.element.bit_width(ctx)? > 64 {
        return None;
    }
    let mut sizes = Vec::new();
    for dimension in 0..rank {
        let position = rewriter.index(dimension as i64);
        let address = shape.address(rewriter, &[position]);
        let size = rewriter.load(address, shape.element);
        sizes.push(if shape.element == index { size } else { rewriter.emit::<SExtOp>(&[size], index) });
    }
    let allocated = base_pointer(rewriter, site, ALLOCATED)?;
    let aligned = base_pointer(rewriter, site, ALIGNED)?;
    Some(Parts::contiguous(rewriter, allocated, aligned, sizes))
}
