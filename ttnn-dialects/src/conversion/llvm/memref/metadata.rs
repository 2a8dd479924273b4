//! Asking a memref about itself.

use ttnn_ir::builtin::IntegerAttr;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::parts::{Descriptor, Parts, base_pointer, unranked_field};
use crate::conversion::llvm::descriptor::{ALIGNED, SIZES};
use crate::conversion::llvm::emit::Emit;
use crate::conversion::llvm::patterns::{Patterns, Site};
use crate::llvm::{AddOp, ICmpPredicate, PoisonOp, PtrToIntOp};
use crate::memref::{DimOp, ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp, RankOp};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(dim);
    patterns.rewrite(rank);
    patterns.rewrite(aligned_pointer);
    patterns.rewrite(strided_metadata);
}

fn dim(op: DimOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let [source, dimension] = site.pair();
    let size = match Descriptor::of_operand(rewriter, site, 0) {
        Some(descriptor) => ranked_size(rewriter, &descriptor, dimension),
        None => {
            let first = rewriter.index(SIZES);
            let words = rewriter.binary::<AddOp>(first, dimension);
            unranked_field(rewriter, source, words, site.types[0])
        }
    };
    rewriter.replace(op, [size])
}

fn ranked_size(b: &mut Builder<'_>, descriptor: &Descriptor, dimension: Value) -> Value {
    let ctx = b.ctx();
    let known =
        dimension.constant(ctx).and_then(|attr| usize::try_from(attr.cast::<IntegerAttr>(ctx)?.to_i64(ctx)).ok());
    if let Some(known) = known.filter(|&known| known < descriptor.shape.len()) {
        return descriptor.size(b, known);
    }
    let mut size = b.emit::<PoisonOp>(&[], dimension.ty(b.ctx()));
    for candidate in 0..descriptor.shape.len() {
        let number = b.index(candidate as i64);
        let is_meant = b.compare(ICmpPredicate::Eq, dimension, number);
        let own = descriptor.size(b, candidate);
        size = b.select(is_meant, own, size);
    }
    size
}

fn rank(op: RankOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let rank = match Descriptor::of_operand(rewriter, site, 0) {
        Some(descriptor) => rewriter.index(descriptor.shape.len() as i64),
        None => rewriter.extract(site.operands[0], &[0]),
    };
    rewriter.replace(op, [rank])
}

fn aligned_pointer(op: ExtractAlignedPointerAsIndexOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(pointer) = base_pointer(rewriter, site, ALIGNED) else { return false };
    let address = rewriter.emit::<PtrToIntOp>(&[pointer], site.types[0]);
    rewriter.replace(op, [address])
}

fn strided_metadata(op: ExtractStridedMetadataOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(source) = Descriptor::of_operand(rewriter, site, 0) else { return false };
    let Parts { allocated, aligned, offset, sizes, strides } = source.parts(rewriter);
    let base = Parts::contiguous(rewriter, allocated, aligned, Vec::new()).pack(rewriter, site.types[0]);
    rewriter.replace(op, [vec![base, offset], sizes, strides].concat())
}
