//! Stack memory, loads and stores.

use ttnn_ir::builtin::{I64Attr, StringAttr, TypeAttr, UnitAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{Effect, EffectOn, MemoryEffects, OpSyntax, OperationState};

use super::atomic::verify_atomic_type;
use crate::llvm::syntax::{parse_flag, print_flag};
use crate::llvm::{
    AccessGroupsAttr, AliasScopesAttr, AnyInteger, AtomicOrdering, AtomicOrderingAttr, CompatibleType,
    DereferenceableAttr, Loadable, PointerType, TargetExtensionType, TbaaTagsAttr,
};

/// Reserves memory on the stack until its function returns: `llvm.alloca %n x f32 : (i64) -> !llvm.ptr`.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.alloca", custom_format)]
pub struct Alloca {
    /// How many values there is room for.
    #[ttnn_op(name = "arraySize")]
    pub array_size: Operand<AnyInteger>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// The type of each.
    pub elem_type: TypeAttr,
    /// Whether it holds the arguments of a call.
    pub inalloca: Option<UnitAttr>,
    /// Its address.
    #[ttnn_op(effect = Allocate)]
    pub res: OpResult<PointerType>,
}

impl OpSyntax for AllocaOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        parse_flag(parser, state, "inalloca", Self::INALLOCA_ATTR_NAME);
        let size = parser.operand()?;
        parser.expect("x")?;
        let element = parser.ty()?;
        let attributes = parser.attr_dict()?;
        parser.expect(":")?;
        let start = parser.position();
        let signature = parser.function_type()?;

        let ctx = parser.ctx();
        for entry in attributes {
            let is_zero = entry.value.cast::<I64Attr>(ctx).is_some_and(|number| number.value(ctx) == 0);
            // An alignment of 0 stands for none.
            if !is_zero || entry.name.value(ctx) != Self::ALIGNMENT_ATTR_NAME {
                state.attributes.push(entry);
            }
        }
        state.set_attr(ctx, Self::ELEM_TYPE_ATTR_NAME, TypeAttr::get(ctx, element));
        state.result_types = signature.results(ctx).to_vec();
        let inputs = signature.inputs(ctx).to_vec();
        state.operands = parser.resolve_all(&[size], &inputs, start)?;
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        print_flag(printer, self.inalloca(ctx), "inalloca");
        printer.write(" ");
        printer.operand(self.array_size(ctx));
        printer.write(" x ");
        printer.ty(self.elem_type(ctx));
        let mut shown = vec![Self::ELEM_TYPE_ATTR_NAME, Self::INALLOCA_ATTR_NAME];
        if self.alignment(ctx) == Some(0) {
            shown.push(Self::ALIGNMENT_ATTR_NAME);
        }
        printer.attr_dict(self.operation(), &shown);
        printer.write(" : ");
        printer.function_type([self.array_size(ctx).ty(ctx).into()], [self.res(ctx).ty(ctx).into()]);
    }
}

impl Verify for AllocaOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let extension = self.elem_type(ctx).cast::<TargetExtensionType>(ctx);
        ensure!(extension.is_none_or(|ty| ty.is_storable(ctx)), "has a target's type that cannot be in memory");
        Ok(())
    }
}

/// Reads a value from memory.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.load", interfaces(MemoryEffects))]
#[ttnn_op(format = "(`volatile` $volatile^)? $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
                    (`invariant` $invariant^)? (`invariant_group` $invariant_group^)? (`dereferenceable` `` \
                    $dereferenceable^)? attr-dict `:` qualified(type($addr)) `->` type($res)")]
pub struct Load {
    /// The address.
    #[ttnn_op(effect = Read)]
    pub addr: Operand<PointerType>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// Whether the access must happen exactly as written.
    #[ttnn_op(name = "volatile_")]
    pub volatile: Option<UnitAttr>,
    /// A hint that the data need not stay in a cache.
    pub nontemporal: Option<UnitAttr>,
    /// Whether the memory never changes.
    pub invariant: Option<UnitAttr>,
    /// Whether all accesses through this pointer see one value.
    #[ttnn_op(name = "invariantGroup")]
    pub invariant_group: Option<UnitAttr>,
    /// How it is ordered among other threads' accesses.
    #[ttnn_op(default = AtomicOrdering::NotAtomic)]
    pub ordering: AtomicOrderingAttr,
    /// The threads that it synchronizes with; by default, all.
    pub syncscope: Option<StringAttr>,
    /// How many bytes can be read through the result.
    pub dereferenceable: Option<DereferenceableAttr>,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
    /// The value.
    pub res: OpResult<Loadable>,
}

/// Writes a value to memory.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.store", interfaces(MemoryEffects))]
#[ttnn_op(format = "(`volatile` $volatile^)? $value `,` $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? \
                    $ordering^)? (`invariant_group` $invariant_group^)? attr-dict `:` type($value) `,` \
                    qualified(type($addr))")]
pub struct Store {
    /// The value.
    pub value: Operand<Loadable>,
    /// The address.
    #[ttnn_op(effect = Write)]
    pub addr: Operand<PointerType>,
    /// The alignment in bytes.
    pub alignment: Option<I64Attr>,
    /// Whether the access must happen exactly as written.
    #[ttnn_op(name = "volatile_")]
    pub volatile: Option<UnitAttr>,
    /// A hint that the data need not stay in a cache.
    pub nontemporal: Option<UnitAttr>,
    /// Whether all accesses through this pointer see one value.
    #[ttnn_op(name = "invariantGroup")]
    pub invariant_group: Option<UnitAttr>,
    /// How it is ordered among other threads' accesses.
    #[ttnn_op(default = AtomicOrdering::NotAtomic)]
    pub ordering: AtomicOrderingAttr,
    /// The threads that it synchronizes with; by default, all.
    pub syncscope: Option<StringAttr>,
    /// The groups of accesses that it is in.
    pub access_groups: Option<AccessGroupsAttr>,
    /// The scopes that it is in.
    pub alias_scopes: Option<AliasScopesAttr>,
    /// The scopes whose accesses it does not alias.
    pub noalias_scopes: Option<AliasScopesAttr>,
    /// The source-level types that it accesses.
    pub tbaa: Option<TbaaTagsAttr>,
}

/// What a load and a store have in common.
struct Access {
    ty: Type,
    is_volatile: bool,
    ordering: AtomicOrdering,
    has_alignment: bool,
    has_syncscope: bool,
}

impl Access {
    fn of_load(ctx: &Context, load: LoadOp) -> Self {
        Self {
            ty: load.res(ctx).ty(ctx).into(),
            is_volatile: load.volatile(ctx),
            ordering: load.ordering(ctx),
            has_alignment: load.alignment(ctx).is_some(),
            has_syncscope: load.syncscope(ctx).is_some(),
        }
    }

    fn of_store(ctx: &Context, store: StoreOp) -> Self {
        Self {
            ty: store.value(ctx).ty(ctx).into(),
            is_volatile: store.volatile(ctx),
            ordering: store.ordering(ctx),
            has_alignment: store.alignment(ctx).is_some(),
            has_syncscope: store.syncscope(ctx).is_some(),
        }
    }

    /// `opposite` is the ordering that only the other kind of access can have.
    fn verify(&self, ctx: &Context, opposite: AtomicOrdering) -> Result<(), Diagnostic> {
        if self.ordering == AtomicOrdering::NotAtomic {
            ensure!(!self.has_syncscope, "has a syncscope, but is not atomic");
            return Ok(());
        }
        verify_atomic_type(ctx, self.ty)?;
        let is_possible = self.ordering != opposite && self.ordering != AtomicOrdering::AcqRel;
        ensure!(is_possible, "cannot have the ordering '{}'", self.ordering);
        ensure!(self.has_alignment, "is atomic, so it needs an alignment");
        Ok(())
    }

    /// An access that others can observe or synchronize with must keep its place among all other accesses.
    fn effects_elsewhere(&self) -> Vec<EffectOn> {
        if !self.is_volatile && matches!(self.ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered) {
            return Vec::new();
        }
        vec![Effect::Read.anywhere(), Effect::Write.anywhere()]
    }
}

pub(super) fn verify_dereferenceable(
    ctx: &Context,
    promise: Option<DereferenceableAttr>,
    result: Value,
) -> Result<(), Diagnostic> {
    ensure!(promise.is_none() || result.ty(ctx).is::<PointerType>(ctx), "is dereferenceable, but gives no pointer");
    Ok(())
}

impl Verify for LoadOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        verify_dereferenceable(ctx, self.dereferenceable_attr(ctx), self.res(ctx).into())?;
        Access::of_load(ctx, self).verify(ctx, AtomicOrdering::Release)
    }
}

impl Verify for StoreOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        Access::of_store(ctx, self).verify(ctx, AtomicOrdering::Acquire)
    }
}

impl MemoryEffects for LoadOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        Access::of_load(ctx, *self).effects_elsewhere()
    }
}

impl MemoryEffects for StoreOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        Access::of_store(ctx, *self).effects_elsewhere()
    }
}

/// Takes the next variadic argument from a list of them.
#[derive(OpDef)]
#[ttnn_op(name = "llvm.va_arg", format = "$arg attr-dict `:` functional-type($arg, $res)")]
pub struct VaArg {
    /// The list, which is advanced.
    pub arg: Operand<PointerType>,
    /// The argument.
    pub res: OpResult<CompatibleType>,
}
