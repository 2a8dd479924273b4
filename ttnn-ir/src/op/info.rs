//! The static table of an op.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use super::rules::Rule;
use super::{Codec, Effect, Flags, Folded, RawAdaptor, TraitInfo};
use crate::def::AttrSyntax;
use crate::format::OpFormat;
use crate::rewrite::Rewriter;
use crate::text::{OpParser, OpPrinter};
use crate::{AttrHandle, Attribute, Context, Diagnostic, Operation, OperationState, SymbolTables, Type, TypeHandle};

/// The name of an interface, and its `Caster`.
pub(super) type Interface = (&'static str, &'static (dyn Any + Sync));
/// The name of a trait under `rules(..)`, and its hooks.
pub(super) type NamedRule = (&'static str, &'static dyn Rule);
/// An author's own constants, from `with = ..`.
pub(super) type Annotations = &'static [&'static (dyn Any + Sync)];
pub(super) type Check = fn(&Context, Operation) -> Result<(), Diagnostic>;
pub(super) type CheckSymbols = fn(&Context, Operation, &mut SymbolTables) -> Result<(), Diagnostic>;
pub(super) type FoldFn = fn(&Context, Operation, &[Option<Attribute>]) -> Option<Folded>;
pub(super) type FoldInPlaceFn = fn(&mut Context, Operation) -> bool;
pub(super) type CanonicalizeFn = fn(Operation, &mut Rewriter<'_>) -> bool;
pub(super) type InferFn = fn(RawAdaptor<'_>, &[Type]) -> Result<Vec<Type>, Diagnostic>;
pub(super) type ParseFn = fn(&mut OpParser<'_>, &mut OperationState) -> Result<(), Diagnostic>;
pub(super) type PrintFn = fn(Operation, &mut OpPrinter<'_>);
pub(super) type NameFn = fn(Operation, &Context, usize) -> Option<Cow<'static, str>>;

/// Declares a table. The fields before `hidden` get a getter.
macro_rules! table {
    (
        $(#[$meta:meta])*
        $name:ident { $($(#[$doc:meta])* $read:ident: $read_type:ty,)* } hidden { $($(#[$why:meta])* $field:ident: $ty:ty,)* }
    ) => {
        $(#[$meta])*
        pub struct $name {
            $(pub(crate) $read: $read_type,)*
            $($(#[$why])* pub(crate) $field: $ty,)*
            pub(crate) annotations: Annotations,
        }

        impl $name {
            $($(#[$doc])* pub fn $read(&self) -> $read_type { self.$read })*

            /// The first constant of type `T` that its definition gives with `with = ..`.
            pub fn annotation<T: Any>(&self) -> Option<&'static T> {
                self.annotations.iter().find_map(|&annotation| (annotation as &dyn Any).downcast_ref())
            }

            #[doc(hidden)]
            pub const fn with_annotations(mut self, annotations: Annotations) -> Self {
                self.annotations = annotations;
                self
            }
        }
    };
}

table! {
    /// The definition of an op. Two are equal only if they are the same definition.
    OpInfo {
        /// Its MLIR name, such as `ttnn.add`.
        name: &'static str,
        /// The name of its handle, such as `AddOp`.
        class: &'static str,
        /// Its doc comment.
        doc: &'static str,
        /// Every field, in the order of the struct.
        fields: &'static [Field],
        /// Its groups of operands.
        operands: &'static [ValueInfo],
        /// Its groups of results.
        results: &'static [ValueInfo],
        /// Its attributes and native properties, sorted by name, and then any segment sizes.
        attributes: &'static [AttrInfo],
        /// Its regions.
        regions: &'static [PartInfo],
        /// Its successors.
        successors: &'static [PartInfo],
        /// Its traits.
        traits: &'static [TraitInfo],
        /// The effects that it has on no value in particular.
        effects: &'static [Effect],
    } hidden {
        attribute_names: &'static [&'static str],
        format: Option<&'static OpFormat>,
        operand_layout: Layout,
        result_layout: Layout,
        /// Those of all its traits together.
        flags: Flags,
        type_rules: &'static [TypeRule],
        interfaces: &'static [Interface],
        rules: &'static [NamedRule],
        verify: Option<Check>,
        verify_regions: Option<Check>,
        verify_symbol_uses: Option<CheckSymbols>,
        fold: Option<FoldFn>,
        fold_in_place: Option<FoldInPlaceFn>,
        canonicalize: Option<CanonicalizeFn>,
        infer: Option<InferFn>,
        /// Reads what follows the op's name.
        parse: Option<ParseFn>,
        /// Prints what follows the op's name.
        print: Option<PrintFn>,
        /// The dialect whose prefix ops in its regions may leave out.
        default_dialect: &'static str,
        result_name: Option<NameFn>,
    }
}

impl OpInfo {
    /// What comes before the first dot of its name.
    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(dialect, _)| dialect)
    }

    /// Its declarative format, if it has one.
    pub fn format(&self) -> Option<&'static str> {
        self.format.map(|format| format.source)
    }

    /// Whether its author wrote a verifier of any kind.
    pub fn has_verifier(&self) -> bool {
        self.verify.is_some() || self.verify_regions.is_some() || self.verify_symbol_uses.is_some()
    }

    /// Whether it implements [`Fold`](crate::Fold) or [`Canonicalize`](crate::rewrite::Canonicalize).
    pub fn has_folder(&self) -> bool {
        self.fold.is_some() || self.canonicalize.is_some()
    }

    /// Whether it implements [`InferTypes`](crate::InferTypes), or one of its rules infers for it.
    pub fn infers_types(&self) -> bool {
        self.infer.is_some() || self.rules.iter().any(|(_, rule)| rule.infers())
    }

    /// The operands or results that `field` stands for, if it is one of those.
    pub(crate) fn values(&self, field: Field) -> Option<&'static ValueInfo> {
        match field {
            Field::Operand(index) => Some(&self.operands[index]),
            Field::Result(index) => Some(&self.results[index]),
            Field::Attribute(_) | Field::Region(_) | Field::Successor(_) => None,
        }
    }

    /// The MLIR name of one of its fields.
    pub fn field_name(&self, field: Field) -> &'static str {
        match field {
            Field::Operand(index) => self.operands[index].name,
            Field::Result(index) => self.results[index].name,
            Field::Attribute(index) => self.attributes[index].name,
            Field::Region(index) => self.regions[index].name,
            Field::Successor(index) => self.successors[index].name,
        }
    }
}

impl PartialEq for OpInfo {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpInfo {}

impl fmt::Debug for OpInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpInfo({})", self.name)
    }
}

/// A field of an op, as an index into one list of its [`OpInfo`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// Into [`OpInfo::operands`].
    Operand(usize),
    /// Into [`OpInfo::results`].
    Result(usize),
    /// Into [`OpInfo::attributes`].
    Attribute(usize),
    /// Into [`OpInfo::regions`].
    Region(usize),
    /// Into [`OpInfo::successors`].
    Successor(usize),
}

/// How many values, regions or successors a field stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arity {
    /// Exactly one.
    Single,
    /// None or one: `Option<..>`.
    Optional,
    /// Any number: `Vec<..>`.
    Variadic,
}

/// How a flat list of values divides into groups.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Every group is single.
    Fixed,
    /// The groups that are not single, of which there may be just one, share the rest equally.
    Shared,
    /// The attribute in this slot lists the sizes.
    Segments(usize),
}

table! {
    /// A group of operands or results.
    ValueInfo {
        /// Its name.
        name: &'static str,
        /// Its doc comment.
        doc: &'static str,
        /// How many values it has.
        arity: Arity,
        /// What the op does to the memory of these values.
        effects: &'static [Effect],
        /// Whether these operands are destinations, into which results are written.
        is_destination: bool,
    } hidden {
        constraint: &'static TypeConstraint,
        sizes_slot: Option<usize>,
    }
}

impl ValueInfo {
    /// What the type of each value must be, such as `a ranked tensor`.
    pub fn type_summary(&self) -> &'static str {
        self.constraint.summary
    }
}

table! {
    /// An attribute of an op.
    AttrInfo {
        /// Its MLIR name.
        name: &'static str,
        /// Its doc comment.
        doc: &'static str,
        /// Whether it may be absent from a valid op.
        is_optional: bool,
    } hidden {
        constraint: &'static AttrConstraint,
        default: Option<fn(&Context) -> Attribute>,
        codec: Option<&'static Codec>,
    }
}

impl AttrInfo {
    /// What it must be, such as `a 32-bit signed integer`.
    pub fn type_summary(&self) -> &'static str {
        self.constraint.summary
    }

    /// Its default, if it has one.
    pub fn default(&self, ctx: &Context) -> Option<Attribute> {
        self.default.map(|make| make(ctx))
    }
}

table! {
    /// A region or a successor of an op.
    PartInfo {
        /// Its name.
        name: &'static str,
        /// Its doc comment.
        doc: &'static str,
        /// How many there are. Only the last can be variadic.
        arity: Arity,
        /// The fewest blocks that a region may have.
        min_blocks: usize,
        /// The most blocks that a region may have, if there is a limit.
        max_blocks: Option<usize>,
    } hidden {}
}

/// A [`TypeHandle`] as data.
pub(crate) struct TypeConstraint {
    pub(crate) summary: &'static str,
    pub(crate) ods_record: fn(crate::types::RecordOf<'_>) -> String,
    pub(crate) matches: fn(&Context, Type) -> bool,
    pub(crate) build: Option<fn(&Context) -> Type>,
    pub(crate) def: Option<fn() -> &'static crate::DefInfo>,
}

impl TypeConstraint {
    pub(crate) const fn of<T: TypeHandle>() -> &'static Self {
        const { &Self { summary: T::SUMMARY, ods_record: T::ods_record, matches: T::matches, build: T::BUILD, def: T::DEF } }
    }
}

/// An [`AttrHandle`] as data.
pub(crate) struct AttrConstraint {
    pub(crate) summary: &'static str,
    pub(crate) matches: fn(&Context, Attribute) -> bool,
    pub(crate) syntax: AttrSyntax,
}

impl AttrConstraint {
    pub(crate) const fn of<A: AttrHandle>() -> &'static Self {
        const { &Self { summary: A::SUMMARY, matches: A::matches, syntax: A::SYNTAX } }
    }
}

/// A relation between the types of fields. An attribute takes part with the type of its value.
#[doc(hidden)]
pub enum TypeRule {
    AllTypesMatch(&'static [Field]),
    AllShapesMatch(&'static [Field]),
    AllElementTypesMatch(&'static [Field]),
    AllRanksMatch(&'static [Field]),
    AllElementCountsMatch(&'static [Field]),
    TypesMatchWith { from: Field, to: Field, derive: fn(&Context, Type) -> Type },
}

impl TypeRule {
    /// How an op's `traits(..)` writes it.
    pub(crate) fn name_and_fields(&self) -> (&'static str, Vec<Field>) {
        match *self {
            Self::AllTypesMatch(fields) => ("AllTypesMatch", fields.to_vec()),
            Self::AllShapesMatch(fields) => ("AllShapesMatch", fields.to_vec()),
            Self::AllElementTypesMatch(fields) => ("AllElementTypesMatch", fields.to_vec()),
            Self::AllRanksMatch(fields) => ("AllRanksMatch", fields.to_vec()),
            Self::AllElementCountsMatch(fields) => ("AllElementCountsMatch", fields.to_vec()),
            Self::TypesMatchWith { from, to, .. } => ("TypesMatchWith", vec![from, to]),
        }
    }
}
