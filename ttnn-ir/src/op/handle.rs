//! What every typed op can do.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;

use super::flat::FlatParts;
use super::{Access, Destinations, EffectOn, OpInfo, Properties, RawAdaptor};
use crate::builtin::NamedAttribute;
use crate::{Block, Builder, Context, Diagnostic, Operation, Type, TypedValue, Value};

/// An operand field of an op's struct: a value whose type must be a `T`.
pub type Operand<T = Type> = TypedValue<T>;

/// Sees through an alias of [`Operand`].
#[diagnostic::on_unimplemented(message = "`{Self}` is marked `operand`, but is not an `Operand<T>`")]
pub trait IsOperand {
    /// The `T`.
    type Type;
}

impl<T> IsOperand for Operand<T> {
    type Type = T;
}

/// A result field of an op's struct. It holds the result's type, since the value does not exist yet.
pub type OpResult<T = Type> = T;

/// A field of an op's struct that names a block to branch to.
pub type Successor = Block;

/// The typed handle of an op. `#[derive(OpDef)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the handle of an op",
    note = "`#[derive(OpDef)]` on `struct Add` makes the handle `AddOp`"
)]
pub trait Op: Copy + Eq + Hash + Debug + Into<Operation> + Send + Sync + 'static {
    /// Its MLIR name.
    #[doc(alias = "getOperationName")]
    const NAME: &'static str = Self::INFO.name;

    /// The MLIR names of its attributes, sorted, and then those of any segment sizes.
    #[doc(alias = "getAttributeNames", alias = "getAttributeNameForIndex")]
    const ATTRIBUTE_NAMES: &'static [&'static str] = Self::INFO.attribute_names;

    /// Its definition, as data.
    const INFO: &'static OpInfo;

    /// A snapshot of its attributes.
    type Properties: Properties<Op = Self>;

    /// Its fields by name, with a `V` in the place of each operand.
    #[doc(alias = "GenericAdaptor")]
    type Adaptor<'a, V: Copy + 'a>: Copy;

    /// Wraps without checking.
    #[doc(hidden)]
    fn wrap(op: Operation) -> Self;

    #[doc(hidden)]
    fn adapt<'a, V: Copy>(raw: RawAdaptor<'a>, operands: &'a [V]) -> Self::Adaptor<'a, V>;

    /// Builds the op from flat lists, and checks its structure. An attribute that the op does not define must have a
    /// dialect prefix, and becomes discardable. Segment sizes are needed only where the counts leave a choice.
    ///
    /// # Errors
    /// If the lists do not fit the op's definition. Nothing is left in the IR then.
    #[doc(alias = "build")]
    fn build_generic(
        b: &mut Builder<'_>,
        result_types: &[Type],
        operands: &[Value],
        attributes: &[NamedAttribute],
    ) -> Result<Self, Diagnostic> {
        let parts = FlatParts { result_types: Some(result_types), operands, slots: &[], attributes };
        parts.build(b, Self::INFO).map(Self::wrap)
    }

    /// As [`build_generic`](Self::build_generic), with the result types that follow from the rest.
    ///
    /// # Errors
    /// If the lists do not fit the op's definition, or no result types follow.
    fn infer_generic(
        b: &mut Builder<'_>,
        operands: &[Value],
        attributes: &[NamedAttribute],
    ) -> Result<Self, Diagnostic> {
        let parts = FlatParts { result_types: None, operands, slots: &[], attributes };
        parts.build(b, Self::INFO).map(Self::wrap)
    }

    /// As [`build_generic`](Self::build_generic), from a snapshot that may hold native properties too.
    ///
    /// # Errors
    /// If the parts do not fit the op's definition.
    fn build_with_properties(
        b: &mut Builder<'_>,
        result_types: &[Type],
        operands: &[Value],
        properties: &Self::Properties,
        discardable: &[NamedAttribute],
    ) -> Result<Self, Diagnostic> {
        let parts = FlatParts {
            result_types: Some(result_types),
            operands,
            slots: properties.slots(),
            attributes: discardable,
        };
        parts.build(b, Self::INFO).map(Self::wrap)
    }

    /// The values of its operand field number `group`.
    #[doc(alias = "getODSOperands")]
    fn operand_group(self, ctx: &Context, group: usize) -> &[Value] {
        Access(self.into()).operands(ctx, group)
    }

    /// The values of its result field number `group`.
    #[doc(alias = "getODSResults")]
    fn result_group(self, ctx: &Context, group: usize) -> &[Value] {
        Access(self.into()).results(ctx, group)
    }

    /// Where its operand field number `group` lies among all its operands.
    #[doc(alias = "getODSOperandIndexAndLength")]
    fn operand_span(self, ctx: &Context, group: usize) -> Range<usize> {
        Access(self.into()).operand_span(ctx, group)
    }

    /// Where its result field number `group` lies among all its results.
    #[doc(alias = "getODSResultIndexAndLength")]
    fn result_span(self, ctx: &Context, group: usize) -> Range<usize> {
        Access(self.into()).result_span(ctx, group)
    }

    /// A snapshot of its attributes.
    #[doc(alias = "getProperties")]
    fn properties(self, ctx: &Context) -> Self::Properties {
        super::properties::snapshot(self.into().slots(ctx))
    }

    /// Replaces all its attributes, segment sizes included, and fills in defaults.
    fn set_properties(self, ctx: &mut Context, mut properties: Self::Properties) {
        properties.populate_defaults(ctx);
        self.into().slots_mut(ctx).copy_from_slice(properties.slots());
    }

    /// The adaptor over its own operands.
    fn adaptor(self, ctx: &Context) -> Self::Adaptor<'_, Value> {
        self.adaptor_over(ctx, self.into().operands(ctx))
    }

    /// The adaptor with `operands` in the place of its own, one for one.
    fn adaptor_over<'a, V: Copy>(self, ctx: &'a Context, operands: &'a [V]) -> Self::Adaptor<'a, V> {
        Self::adapt(RawAdaptor::of(ctx, self.into(), Self::INFO), operands)
    }

    /// Checks it against its table alone: counts, types and attributes.
    ///
    /// # Errors
    /// The first thing that is wrong.
    #[doc(alias = "verifyInvariantsImpl")]
    fn verify_structure(self, ctx: &Context) -> Result<(), Diagnostic> {
        crate::verify::structure(ctx, self.into(), Self::INFO).map_err(|error| error.for_op(ctx, self.into()))
    }

    /// Checks its table, then its traits, then its author's [`Verify`](crate::Verify). It does not look into regions;
    /// [`Operation::verify`] does.
    ///
    /// # Errors
    /// The first thing that is wrong.
    #[doc(alias = "verifyInvariants")]
    fn verify_invariants(self, ctx: &Context) -> Result<(), Diagnostic> {
        crate::verify::invariants(ctx, self.into(), Self::INFO).map_err(|error| error.for_op(ctx, self.into()))
    }

    /// See [`Operation::erase`].
    fn erase(self, ctx: &mut Context) {
        self.into().erase(ctx);
    }

    /// See [`Operation::display`].
    fn display(self, ctx: &Context) -> impl Display {
        self.into().display(ctx)
    }

    /// See [`Operation::effects`].
    #[doc(alias = "getEffects")]
    fn effects(self, ctx: &Context) -> Option<Vec<EffectOn>> {
        self.into().effects(ctx)
    }

    /// See [`Operation::dps_inits_mut`].
    #[doc(alias = "getDpsInitsMutable")]
    fn dps_inits_mut(self, ctx: &mut Context) -> Destinations<'_> {
        self.into().dps_inits_mut(ctx)
    }
}
