//! Reading and writing elements.

use ttnn_ir::builtin::{DYNAMIC, MemRefType, ShapedType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::parts::{Descriptor, as_unranked, byte_size, product};
use crate::arith::AtomicRmwKind as Kind;
use crate::conversion::llvm::emit::Emit;
use crate::conversion::llvm::patterns::{Patterns, Site};
use crate::conversion::llvm::symbols::call_external;
use crate::conversion::llvm::types::lowered;
use crate::llvm::{self, AtomicBinOp, AtomicOrdering, PointerType, intr};
use crate::memref::{AtomicRmwOp, CopyOp, LoadOp, PrefetchOp, StoreOp};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(load);
    patterns.rewrite(store);
    patterns.rewrite(atomic);
    patterns.rewrite(prefetch);
    patterns.rewrite(copy);
}

/// The address of the element that the memref at `position` among the operands names, with the indices behind it.
fn element_address(site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>, position: usize) -> Option<Value> {
    Some(Descriptor::of_operand(rewriter, site, position)?.address(rewriter, &site.operands[position + 1..]))
}

fn load(op: LoadOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(address) = element_address(site, rewriter, 0) else { return false };
    let ctx = rewriter.ctx();
    let hinted = llvm::LoadOp::builder().maybe_alignment(op.alignment(ctx)).nontemporal(op.nontemporal(ctx));
    let new = hinted.addr(address).res(site.types[0]).build(rewriter);
    rewriter.replace(op, [new])
}

fn store(op: StoreOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(address) = element_address(site, rewriter, 1) else { return false };
    let ctx = rewriter.ctx();
    let hinted = llvm::StoreOp::builder().maybe_alignment(op.alignment(ctx)).nontemporal(op.nontemporal(ctx));
    let new = hinted.value(site.operands[0]).addr(address).build(rewriter);
    rewriter.replace_with_op(op, new)
}

fn atomic(op: AtomicRmwOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let operation = match op.kind(rewriter.ctx()) {
        Kind::Assign => AtomicBinOp::Xchg,
        Kind::Addf => AtomicBinOp::Fadd,
        Kind::Maximumf => AtomicBinOp::Fmaximum,
        Kind::Minimumf => AtomicBinOp::Fminimum,
        Kind::Maxnumf => AtomicBinOp::Fmax,
        Kind::Minnumf => AtomicBinOp::Fmin,
        Kind::Addi => AtomicBinOp::Add,
        Kind::Andi => AtomicBinOp::And,
        Kind::Ori => AtomicBinOp::Or,
        Kind::Xori => AtomicBinOp::Xor,
        Kind::Maxs => AtomicBinOp::Max,
        Kind::Mins => AtomicBinOp::Min,
        Kind::Maxu => AtomicBinOp::Umax,
        Kind::Minu => AtomicBinOp::Umin,
        Kind::Mulf | Kind::Muli => return false,
    };
    let Some(address) = element_address(site, rewriter, 1) else { return false };
    let described = llvm::AtomicRmwOp::builder().bin_op(operation).ordering(AtomicOrdering::AcqRel);
    let new = described.ptr(address).val(site.operands[0]).res(site.types[0]).build(rewriter);
    rewriter.replace(op, [new])
}

fn prefetch(op: PrefetchOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(address) = element_address(site, rewriter, 0) else { return false };
    let ctx = rewriter.ctx();
    let new = intr::PrefetchOp::builder()
        .addr(address)
        .rw(i32::from(op.is_write(ctx)))
        .hint(op.locality(ctx))
        .cache(i32::from(op.is_data_cache(ctx)))
        .build(rewriter);
    rewriter.replace_with_op(op, new)
}

fn copy(op: CopyOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let shaped = site.op.operands(ctx)[0].ty(ctx).cast::<ShapedType>(ctx);
    let Some(element) = shaped.and_then(|ty| lowered(ctx, rewriter.types(), ty.element_type(ctx))) else {
        return false;
    };
    match [0, 1].map(|index| contiguous_operand(site, rewriter, index)) {
        [Some(source), Some(target)] => copy_bytes(rewriter, &source, &target),
        _ => copy_strided(site, rewriter, element),
    }
    rewriter.erase(op);
    true
}

/// The operand at `index`, if its type tells that its elements follow each other in row-major order.
fn contiguous_operand(site: &Site<'_>, rewriter: &ConversionRewriter<'_>, index: usize) -> Option<Descriptor> {
    let ctx = rewriter.ctx();
    let descriptor = Descriptor::of_operand(rewriter, site, index)?;
    if site.op.operands(ctx)[index].ty(ctx).cast::<MemRefType>(ctx)?.layout(ctx).is_none() {
        return Some(descriptor);
    }
    let mut expected: i64 = 1;
    for (&size, &stride) in descriptor.shape.iter().zip(&descriptor.layout.strides).rev() {
        if size == DYNAMIC || (size != 1 && stride != expected) {
            return None;
        }
        expected = expected.checked_mul(size)?;
    }
    Some(descriptor)
}

fn copy_bytes(b: &mut Builder<'_>, source: &Descriptor, target: &Descriptor) {
    let sizes: Vec<Value> = (0..source.shape.len()).map(|dimension| source.size(b, dimension)).collect();
    let count = product(b, &sizes);
    let bytes = byte_size(b, source.element, count);
    let from = source.address(b, &[]);
    let to = target.address(b, &[]);
    intr::MemcpyOp::builder().dst(to).src(from).len(bytes).is_volatile(false).build(b);
}

/// As in MLIR, this is left to a function of its runtime library.
fn copy_strided(site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>, element: Type) {
    let pointer = PointerType::new(rewriter.ctx());
    let mark = rewriter.emit::<intr::StackSaveOp>(&[], pointer);
    let one = rewriter.index(1);
    let mut arguments = vec![byte_size(rewriter, element, one)];
    for index in [0, 1] {
        let unranked = as_unranked(rewriter, site, index);
        arguments.push(rewriter.spill(unranked));
    }
    call_external(rewriter, site.op, "memrefCopy", &arguments, None);
    intr::StackRestoreOp::build(rewriter, mark);
}
