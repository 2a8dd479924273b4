//! Memory on the heap, on the stack and in globals.

use ttnn_ir::builtin::{DenseElementsAttr, IntegerType, MemRefType, UnitAttr, VectorType};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::parts::{Parts, advance, base_pointer, byte_size, product, result_sizes};
use crate::conversion::llvm::descriptor::{ALLOCATED, pointer_type};
use crate::conversion::llvm::emit::{Emit, index_type};
use crate::conversion::llvm::patterns::{Patterns, Site};
use crate::conversion::llvm::symbols::call_external;
use crate::conversion::llvm::types::lowered;
use crate::llvm::{self, ArrayType, Linkage, PointerType, intr};
use crate::memref::{AllocOp, AllocaOp, AllocaScopeOp, DeallocOp, GetGlobalOp, GlobalOp};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(on_heap);
    patterns.rewrite(on_stack);
    patterns.rewrite(free);
    patterns.rewrite(stack_scope);
    patterns.rewrite(global);
    patterns.rewrite(get_global);
}

/// What is needed to allocate a memref.
struct Storage {
    element: Type,
    pointer: Type,
}

impl Storage {
    /// `None` unless its elements follow each other in row-major order.
    fn of(rewriter: &ConversionRewriter<'_>, ty: MemRefType) -> Option<Self> {
        let ctx = rewriter.ctx();
        if ty.layout(ctx).is_some() {
            return None;
        }
        let element = lowered(ctx, rewriter.types(), ty.element_type(ctx))?;
        Some(Self { element, pointer: pointer_type(ctx, ty.memory_space(ctx))? })
    }

    /// A vector may need more alignment than `malloc` gives.
    fn natural_alignment(&self, ctx: &Context) -> Option<i64> {
        let vector = self.element.cast::<VectorType>(ctx)?;
        let bits = vector.element_count(ctx)?.checked_mul(vector.element_type(ctx).bit_width(ctx)?.into())?;
        i64::try_from(bits.div_ceil(8).next_power_of_two()).ok()
    }
}

fn in_space_of(b: &mut Builder<'_>, pointer: Value, ty: Type) -> Value {
    if pointer.ty(b.ctx()) == ty { pointer } else { b.emit::<llvm::AddrSpaceCastOp>(&[pointer], ty) }
}

/// The first address from `pointer` on that is a multiple of `alignment`, which is a power of two.
fn align(b: &mut Builder<'_>, pointer: Value, alignment: i64) -> Value {
    let address = b.emit::<llvm::PtrToIntOp>(&[pointer], index_type(b.ctx()));
    let zero = b.index(0);
    let negated = b.binary::<llvm::SubOp>(zero, address);
    let mask = b.index(alignment - 1);
    let padding = b.binary::<llvm::AndOp>(negated, mask);
    advance(b, pointer, IntegerType::signless(b.ctx(), 8).into(), padding)
}

fn on_heap(op: AllocOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(storage) = Storage::of(rewriter, op.memref(ctx).ty(ctx)) else { return false };
    let alignment = op.alignment(ctx).max(storage.natural_alignment(ctx));
    let any_pointer = PointerType::new(ctx).into();

    let sizes = result_sizes(rewriter, site, site.operands);
    let count = product(rewriter, &sizes);
    let mut bytes = byte_size(rewriter, storage.element, count);
    if let Some(alignment) = alignment {
        let slack = rewriter.index(alignment);
        bytes = rewriter.binary::<llvm::AddOp>(bytes, slack);
    }
    let Some(memory) = call_external(rewriter, site.op, "malloc", &[bytes], Some(any_pointer)) else { return false };
    let allocated = in_space_of(rewriter, memory, storage.pointer);
    let aligned = alignment.map_or(allocated, |alignment| align(rewriter, allocated, alignment));
    Parts::contiguous(rewriter, allocated, aligned, sizes).replace(site, rewriter)
}

fn on_stack(op: AllocaOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(storage) = Storage::of(rewriter, op.memref(ctx).ty(ctx)) else { return false };
    let alignment = op.alignment(ctx);
    let sizes = result_sizes(rewriter, site, site.operands);
    let count = product(rewriter, &sizes);
    let sized = llvm::AllocaOp::builder().array_size(count).elem_type(storage.element);
    let memory = sized.maybe_alignment(alignment).res(storage.pointer).build(rewriter).into_value(rewriter.ctx());
    Parts::contiguous(rewriter, memory, memory, sizes).replace(site, rewriter)
}

fn free(op: DeallocOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(allocated) = base_pointer(rewriter, site, ALLOCATED) else { return false };
    let any_pointer = PointerType::new(rewriter.ctx()).into();
    let memory = in_space_of(rewriter, allocated, any_pointer);
    call_external(rewriter, site.op, "free", &[memory], None);
    rewriter.erase(op);
    true
}

fn stack_scope(op: AllocaScopeOp, _: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(body) = op.body(ctx).only_block(ctx) else { return false };
    let Some(exit) = body.last_op(ctx) else { return false };
    let results = exit.operands(ctx).to_vec();
    let pointer = PointerType::new(ctx);
    let mark = rewriter.emit::<intr::StackSaveOp>(&[], pointer);
    rewriter.erase(exit);
    rewriter.inline_block_before(body, op, &[]);
    intr::StackRestoreOp::build(rewriter, mark);
    rewriter.replace(op, results)
}

fn global(op: GlobalOp, _: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(ty) = op.ty(ctx).cast::<MemRefType>(ctx) else { return false };
    let Some(storage) = Storage::of(rewriter, ty) else { return false };
    let Some(pointer) = storage.pointer.cast::<PointerType>(ctx) else { return false };
    let nest = |inner: Type, &size: &i64| ArrayType::new(ctx, inner, size as u64).into();
    let array = ty.shape(ctx).iter().rev().fold(storage.element, nest);

    let initial = op.initial_value(ctx);
    let is_uninitialized = initial.is_some_and(|value| value.is::<UnitAttr>(ctx));
    let value = match initial.and_then(|value| value.cast::<DenseElementsAttr>(ctx)) {
        _ if is_uninitialized => None,
        Some(dense) if ty.rank(ctx) == 0 => dense.element(ctx, 0),
        _ => initial,
    };
    let is_own = initial.is_some() && op.operation().is_discardable_symbol(ctx);
    let described = llvm::GlobalOp::builder()
        .global_type(array)
        .constant(op.constant(ctx))
        .sym_name(op.sym_name(ctx))
        .linkage(if is_own { Linkage::Private } else { Linkage::External })
        .maybe_value(value)
        .maybe_alignment(op.alignment(ctx))
        .addr_space(pointer.address_space(ctx) as i32);

    let initializer = Region::new(rewriter.ctx_mut());
    if is_uninitialized {
        let block = rewriter.create_block(initializer, &[]);
        let mut inside = rewriter.inside(block);
        let undefined = inside.emit::<llvm::UndefOp>(&[], array);
        llvm::ReturnOp::builder().arg(undefined).build(&mut inside);
    }
    let new = described.initializer(initializer).build(rewriter);
    rewriter.replace_with_op(op, new)
}

fn get_global(op: GetGlobalOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let ty = site.op.results(ctx)[0].ty(ctx).cast::<MemRefType>(ctx);
    let Some(storage) = ty.and_then(|ty| Storage::of(rewriter, ty)) else { return false };
    let name = op.name(ctx).to_owned();
    let memory = llvm::AddressOfOp::build(rewriter, storage.pointer, &name).into_value(rewriter.ctx());
    let sizes = result_sizes(rewriter, site, &[]);
    Parts::contiguous(rewriter, memory, memory, sizes).replace(site, rewriter)
}
