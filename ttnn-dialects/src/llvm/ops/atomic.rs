//! Atomic updates and fences.

use ttnn_ir::builtin::{I1Type, I64Attr, StringAttr, UnitAttr};
use ttnn_ir::prelude::*;

use crate::llvm::constraints::{integer_width, is_float, lane_type, lanes};
use crate::llvm::{
    AccessGroupsAttr, AliasScopesAttr, AtomicBinOp, AtomicBinOpAttr, AtomicOrdering, AtomicOrderingAttr,
    CompatibleType, PointerType, StructType, TbaaTagsAttr,
};

/// Reads a value, combines it with an operand and writes it back, all as one step.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.atomicrmw", traits(AllTypesMatch(val, res)))]
#[ttnn_op(format = "(`volatile` $volatile^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)? $ordering \
                    attr-dict `:` qualified(type($ptr)) `,` type($val)")]
pub struct AtomicRmw {
    /// How they are combined.
    pub bin_op: AtomicBinOpAttr,
    /// The address.
    pub ptr: Operand<PointerType>,
    /// The operand.
    pub val: Operand<CompatibleType>,
    /// How it is ordered among other threads' accesses.
    pub ordering: AtomicOrderingAttr,
    /// The threads that it synchronizes with; by default, all.
    pub syncscope: Option<StringAttr>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// Whether the access must happen exactly as written.
    #[ttnn_op(name = "volatile_")]
    pub volatile: Option<UnitAttr>,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// The value that was there before.
    pub res: OpResult<CompatibleType>,
}

/// Writes a value if memory holds the one that is expected, as one step.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.cmpxchg", traits(AllTypesMatch(val, cmp), TypesMatchWith(val, res, with_flag)))]
#[ttnn_op(format = "(`weak` $weak^)? (`volatile` $volatile^)? $ptr `,` $cmp `,` $val (`syncscope` `(` \
                    $syncscope^ `)`)? $success_ordering $failure_ordering attr-dict `:` qualified(type($ptr)) \
                    `,` type($val)")]
pub struct CmpXchg {
    /// The address.
    pub ptr: Operand<PointerType>,
    /// The value that is expected.
    pub cmp: Operand<CompatibleType>,
    /// The new value.
    pub val: Operand<CompatibleType>,
    /// Its ordering if it writes.
    pub success_ordering: AtomicOrderingAttr,
    /// Its ordering if it does not.
    pub failure_ordering: AtomicOrderingAttr,
    /// The threads that it synchronizes with; by default, all.
    pub syncscope: Option<StringAttr>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// Whether it may fail though the values are equal.
    pub weak: Option<UnitAttr>,
    /// Whether the access must happen exactly as written.
    #[ttnn_op(name = "volatile_")]
    pub volatile: Option<UnitAttr>,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// The value that was there before, and whether it was replaced.
    pub res: OpResult<StructType>,
}

/// Orders the accesses before it against those after it, for other threads.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.fence", format = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict")]
pub struct Fence {
    /// How strongly.
    pub ordering: AtomicOrderingAttr,
    /// The threads that it synchronizes with; by default, all.
    pub syncscope: Option<StringAttr>,
}

fn with_flag(ctx: &Context, ty: Type) -> Type {
    StructType::literal(ctx, &[ty, I1Type::new(ctx).into()]).into()
}

/// Processors access pointers atomically, and numbers whose size in bytes is a power of two.
pub(super) fn verify_atomic_type(ctx: &Context, ty: Type) -> Result<(), Diagnostic> {
    let is_number = integer_width(ctx, ty).is_some() || is_float(ctx, ty);
    let has_whole_size = ty.bit_width(ctx).is_none_or(|width| width >= 8 && width.is_power_of_two());
    let is_atomic = ty.is::<PointerType>(ctx) || (is_number && has_whole_size);
    ensure!(is_atomic, "cannot access '{}' atomically", ty.display(ctx));
    Ok(())
}

fn verify_at_least_monotonic(ordering: AtomicOrdering) -> Result<(), Diagnostic> {
    let is_too_weak = matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered);
    ensure!(!is_too_weak, "needs at least the ordering 'monotonic', not '{ordering}'");
    Ok(())
}

impl Verify for AtomicRmwOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        use AtomicBinOp::{Fadd, Fmax, Fmaximum, Fmin, Fminimum, Fsub, Xchg};
        let ty = Type::from(self.val(ctx).ty(ctx));
        let operation = self.bin_op(ctx);
        let fits = match operation {
            Xchg => verify_atomic_type(ctx, ty).is_ok(),
            Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum => {
                is_float(ctx, lane_type(ctx, ty)) && lanes(ctx, ty).is_none_or(|(_, scalable)| scalable == [false])
            }
            _ => matches!(integer_width(ctx, ty), Some(8 | 16 | 32 | 64)),
        };
        ensure!(fits, "cannot apply '{operation}' to '{}'", ty.display(ctx));
        verify_at_least_monotonic(self.ordering(ctx))
    }
}

impl Verify for CmpXchgOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let ty = Type::from(self.val(ctx).ty(ctx));
        ensure!(!is_float(ctx, ty), "compares only integers and pointers, not '{}'", ty.display(ctx));
        verify_atomic_type(ctx, ty)?;
        verify_at_least_monotonic(self.success_ordering(ctx))?;
        let failure = self.failure_ordering(ctx);
        let releases = matches!(failure, AtomicOrdering::Release | AtomicOrdering::AcqRel);
        ensure!(!releases, "writes nothing when it fails, so that cannot have the ordering '{failure}'");
        verify_at_least_monotonic(failure)
    }
}

impl Verify for FenceOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        use AtomicOrdering::{AcqRel, Acquire, Release, SeqCst};
        let orders = matches!(self.ordering(ctx), Acquire | Release | AcqRel | SeqCst);
        ensure!(orders, "needs the ordering 'acquire', 'release', 'acq_rel' or 'seq_cst'");
        Ok(())
    }
}
