//! The traits that come built in. An op's `traits(..)` finds these without an import.
//!
//! Four more name fields, so they are not types: `AllTypesMatch(a, b, ..)`, `AllShapesMatch(a, b, ..)`,
//! `AllElementTypesMatch(a, b, ..)`, and `TypesMatchWith(from, to, function)`, whose function is a
//! `fn(&Context, Type) -> Type`.

mod checks;
pub(super) mod definition;

use std::any::TypeId;
use std::marker::PhantomData;

use definition::{Flags, OpTrait};

use crate::{Context, Diagnostic, Op, Operation, ensure};

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident $([$($implied:ty),+])? $(= $flags:expr)? $(, $hook:ident: $check:ident)*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl OpTrait for $name {
            const NAME: &'static str = stringify!($name);
            $(const FLAGS: Flags = $flags;)?
            $(const IMPLIES: &'static [TypeId] = &[$(TypeId::of::<$implied>()),+];)?
            $(fn $hook(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
                checks::$check(ctx, op)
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
    ConstantLike = Flags::CONSTANT, verify: constant_like;
    /// It ends a block.
    Terminator = Flags::TERMINATOR, verify: terminator;
    /// Its single-block regions need no terminator.
    NoTerminator = Flags::NO_TERMINATOR;
    /// Each of its regions has at most one block.
    SingleBlock, verify: single_block;
    /// The entry blocks of its regions have no arguments.
    NoRegionArguments, verify: no_region_arguments;
    /// Nothing inside it uses a value from outside.
    IsolatedFromAbove = Flags::ISOLATED;
    /// Inside its regions, a value may be used before its definition.
    GraphRegions = Flags::GRAPH_REGIONS, verify: single_block;
    /// Its region may hold custom syntax of dialects that are not registered. Such a body is kept as text.
    ForeignBody = Flags::FOREIGN_BODY;
    /// Its `sym_name` attribute names it, and `sym_visibility` may hide it.
    Symbol, verify: symbol;
    /// The symbols directly inside it have distinct names, and references within it find them.
    SymbolTable = Flags::SYMBOL_TABLE, verify_regions: symbol_table;
    /// All its operands and results have one type.
    SameOperandsAndResultType, verify: same_operand_and_result_type;
    /// All its operands and results have one shape, where their sizes are known.
    SameOperandsAndResultShape, verify: same_shape;
    /// All its operands and results have one element type.
    SameOperandsAndResultElementType, verify: same_element_type;
    /// All its operands have one type.
    SameTypeOperands, verify: same_operand_type;
    /// Its result types are exactly those that its `infer` hook gives.
    InferredTypesMatch, verify: inferred_types_match;
    /// Its variable groups of operands have equal sizes, so it needs no `operandSegmentSizes`.
    SameVariadicOperandSize;
    /// Its variable groups of results have equal sizes, so it needs no `resultSegmentSizes`.
    SameVariadicResultSize;
}

/// The op sits directly inside a `P`.
#[derive(Clone, Copy, Debug)]
pub struct HasParent<P>(PhantomData<P>);

impl<P: Op> OpTrait for HasParent<P> {
    const NAME: &'static str = "HasParent";

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        ensure!(op.parent_op(ctx).is_some_and(|parent| parent.is::<P>(ctx)), "must be directly inside '{}'", P::NAME);
        Ok(())
    }
}
