//! The traits that come built in. An op's `traits(..)` finds these without an import.
//!
//! Some name fields, so they are not types: `AllTypesMatch(a, b, ..)`, and likewise `AllShapesMatch`,
//! `AllElementTypesMatch`, `AllRanksMatch` and `AllElementCountsMatch`; and `TypesMatchWith(from, to, function)`, whose
//! function is a `fn(&Context, Type) -> Type` that is given only types which fit the field `from`.

mod checks;
pub(super) mod definition;
mod nesting;
mod shapes;

use std::any::TypeId;

use definition::{Flags, OpTrait};
pub use nesting::{HasParent, OpSet, SingleBlockImplicitTerminator};

pub use crate::interfaces::ReturnLike;
use crate::{Context, Diagnostic, Operation};

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident $([$($implied:ty),+])? $(= $flags:expr)? $(, $hook:ident: $check:path)*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl OpTrait for $name {
            const NAME: &'static str = stringify!($name);
            $(const FLAGS: Flags = $flags;)?
            $(const IMPLIES: &'static [TypeId] = &[$(TypeId::of::<$implied>()),+];)?
            $(fn $hook(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
                $check(ctx, op)
            })*
        }
    )*};
}

traits! {
    /// Both [`NoMemoryEffect`] and [`AlwaysSpeculatable`]: the op can be merged, moved, and removed if unused.
    Pure [NoMemoryEffect, AlwaysSpeculatable] = Flags::KNOWN_EFFECTS.union(Flags::SPECULATABLE);
    /// The op does nothing to memory. It can be merged, and removed if unused.
    NoMemoryEffect = Flags::KNOWN_EFFECTS;
    /// The op has no undefined behaviour and always ends, so it may run where the program would not have run it.
    AlwaysSpeculatable = Flags::SPECULATABLE;
    /// The op is speculatable if all the ops inside it are.
    RecursivelySpeculatable = Flags::RECURSIVELY_SPECULATABLE;
    /// The op has the effects of the ops inside it.
    RecursiveMemoryEffects = Flags::KNOWN_EFFECTS.union(Flags::RECURSIVE_EFFECTS);
    /// Its results may share the memory of its operands, so a write to one may show in the others.
    ViewLike = Flags::VIEW;
    /// Two such ops may differ though their fields are equal, as with random numbers, so they are never merged.
    Unrepeatable = Flags::UNREPEATABLE;
    /// The order of its operands does not matter.
    Commutative = Flags::COMMUTATIVE;
    /// `f(f(x))` folds to `f(x)`, or with two operands, `f(x, x)` folds to `x`.
    Idempotent = Flags::IDEMPOTENT;
    /// `f(f(x))` folds to `x`.
    Involution = Flags::INVOLUTION;
    /// It has no operands and one result, and its `fold` gives that result's value.
    ConstantLike = Flags::CONSTANT, verify: checks::constant_like;
    /// It ends a block.
    Terminator = Flags::TERMINATOR, verify: checks::terminator;
    /// Its single-block regions need no terminator.
    NoTerminator = Flags::NO_TERMINATOR;
    /// Each of its regions has at most one block.
    SingleBlock, verify: checks::single_block;
    /// The entry blocks of its regions have no arguments.
    NoRegionArguments, verify: checks::no_region_arguments;
    /// Nothing inside it uses a value from outside.
    IsolatedFromAbove = Flags::ISOLATED;
    /// Inside its regions, a value may be used before its definition.
    GraphRegions = Flags::GRAPH_REGIONS, verify: checks::single_block;
    /// Its region may hold custom syntax of dialects that are not registered. Such a body is kept as text.
    ForeignBody = Flags::FOREIGN_BODY;
    /// Its `sym_name` attribute names it, and `sym_visibility` may hide it.
    Symbol, verify: checks::symbol;
    /// The symbols directly inside it have distinct names, and references within it find them.
    SymbolTable = Flags::SYMBOL_TABLE, verify_regions: checks::symbol_table;
    /// All its operands and results have one type.
    SameOperandsAndResultType, verify: checks::same_operand_and_result_type;
    /// All its operands and results have one shape, where their sizes are known.
    SameOperandsAndResultShape, verify: shapes::same_operand_and_result_shape;
    /// All its operands and results have one element type.
    SameOperandsAndResultElementType, verify: checks::same_element_type;
    /// All its operands have one type.
    SameTypeOperands, verify: checks::same_operand_type;
    /// All its operands have one shape, where their sizes are known.
    SameOperandsShape, verify: shapes::same_operand_shape;
    /// All its operands have one element type.
    SameOperandsElementType, verify: checks::same_operand_element_type;
    /// Each result has the shape that its operands broadcast to, as in NumPy.
    ResultsBroadcastableShape, verify: shapes::broadcastable;
    /// It works on each element alone. Its vectors or tensors have one shape, and if an operand is one, so is each result.
    Elementwise, verify: shapes::elementwise;
    /// An elementwise op that means the same on the scalars inside its vectors or tensors.
    Scalarizable;
    /// An elementwise op whose scalars may be replaced with vectors.
    Vectorizable;
    /// An elementwise op whose scalars may be replaced with tensors.
    Tensorizable;
    /// [`Elementwise`], [`Scalarizable`], [`Vectorizable`] and [`Tensorizable`] together.
    ElementwiseMappable [Elementwise, Scalarizable, Vectorizable, Tensorizable], verify: shapes::elementwise;
    /// What is allocated on the stack inside its regions is freed when control leaves them.
    AutomaticAllocationScope;
    /// The values that are defined directly in its regions are symbols to affine ops.
    AffineScope;
    /// It still works when the layouts of its memrefs are changed to the identity.
    MemRefsNormalizable;
    /// Its result types are exactly those that inference gives.
    InferredTypesMatch, verify: checks::inferred_types_match;
    /// Its variable groups of operands have equal sizes, so it needs no `operandSegmentSizes`.
    SameVariadicOperandSize;
    /// Its variable groups of results have equal sizes, so it needs no `resultSegmentSizes`.
    SameVariadicResultSize;
}
