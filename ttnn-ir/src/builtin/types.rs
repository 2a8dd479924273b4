//! The builtin types that have no shape.

use super::handle::{type_handle, unpack, upcast};
use super::storage::TypeData;
use super::{FloatKind, StringAttr};
use crate::{AttrHandle, Context, Type};

/// How the bits of an integer type are read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

type_handle! {
    /// An integer of any width: `i1`, `si32`, `ui8`.
    IntegerType("an integer type", "AnyInteger") is TypeData::Integer { .. }
}

impl IntegerType {
    /// The greatest width that MLIR allows.
    pub const MAX_WIDTH: u32 = (1 << 24) - 1;

    /// The integer type of `width` bits.
    pub fn new(ctx: &Context, width: u32, signedness: Signedness) -> Self {
        Self(Type::intern(ctx, TypeData::Integer { width, signedness }))
    }

    /// `iN`, the usual kind of integer.
    pub fn signless(ctx: &Context, width: u32) -> Self {
        Self::new(ctx, width, Signedness::Signless)
    }

    /// The number of bits.
    pub fn width(self, ctx: &Context) -> u32 {
        unpack!(self.0.data(ctx), TypeData::Integer { width, .. } => *width)
    }

    /// How the bits are read.
    pub fn signedness(self, ctx: &Context) -> Signedness {
        unpack!(self.0.data(ctx), TypeData::Integer { signedness, .. } => *signedness)
    }
}

type_handle! {
    /// `i1`, the type of a condition.
    I1Type("`i1`", "I1") is TypeData::Integer { width: 1, signedness: Signedness::Signless }, only Self::new
}
upcast!(I1Type => IntegerType);

impl I1Type {
    /// The type.
    pub fn new(ctx: &Context) -> Self {
        Self(IntegerType::signless(ctx, 1).0)
    }
}

type_handle! {
    /// `index`, an integer as wide as the target's addresses. Its constants have 64 bits.
    IndexType("`index`", "Index") is TypeData::Index, only Self::new
}

impl IndexType {
    /// The type.
    pub fn new(ctx: &Context) -> Self {
        Self(Type::intern(ctx, TypeData::Index))
    }
}

type_handle! {
    /// A floating-point type: `f32`, `bf16`, `f8E4M3FN`.
    FloatType("a floating-point type", "AnyFloat") is TypeData::Float(_)
}

impl FloatType {
    /// The type of numbers in the format `kind`.
    pub fn new(ctx: &Context, kind: FloatKind) -> Self {
        Self(Type::intern(ctx, TypeData::Float(kind)))
    }

    /// The format.
    pub fn kind(self, ctx: &Context) -> FloatKind {
        unpack!(self.0.data(ctx), TypeData::Float(kind) => *kind)
    }

    /// The number of bits.
    pub fn width(self, ctx: &Context) -> u32 {
        self.kind(ctx).width()
    }
}

type_handle! {
    /// `none`, the type with no value.
    NoneType("`none`", "NoneType") is TypeData::None, only Self::new
}

impl NoneType {
    /// The type.
    pub fn new(ctx: &Context) -> Self {
        Self(Type::intern(ctx, TypeData::None))
    }
}

type_handle! {
    /// `complex<f32>`
    ComplexType("a complex type", "AnyComplex") is TypeData::Complex(_)
}

impl ComplexType {
    /// The complex numbers whose parts have the integer or floating-point type `element`.
    pub fn new(ctx: &Context, element: impl Into<Type>) -> Self {
        Self(Type::intern(ctx, TypeData::Complex(element.into())))
    }

    /// The type of each part.
    pub fn element_type(self, ctx: &Context) -> Type {
        unpack!(self.0.data(ctx), TypeData::Complex(element) => *element)
    }
}

type_handle! {
    /// `tuple<i32, f32>`
    TupleType("a tuple", "AnyTuple") is TypeData::Tuple(_)
}

impl TupleType {
    /// The tuple of `types`.
    pub fn new(ctx: &Context, types: &[Type]) -> Self {
        Self(Type::intern(ctx, TypeData::Tuple(types.into())))
    }

    /// The types of its members.
    pub fn types(self, ctx: &Context) -> &[Type] {
        unpack!(self.0.data(ctx), TypeData::Tuple(types) => types)
    }
}

type_handle! {
    /// `(i32, f32) -> i1`
    FunctionType("a function type", "FunctionType") is TypeData::Function { .. }
}

impl FunctionType {
    /// The type of functions from `inputs` to `results`.
    pub fn new(ctx: &Context, inputs: &[Type], results: &[Type]) -> Self {
        Self(Type::from_index(ctx.types.intern_by(
            (inputs, results),
            |&key, stored| matches!(stored, TypeData::Function { inputs, results } if (&**inputs, &**results) == key),
            |_| TypeData::Function { inputs: inputs.into(), results: results.into() },
        )))
    }

    /// The types of the arguments.
    pub fn inputs(self, ctx: &Context) -> &[Type] {
        unpack!(self.0.data(ctx), TypeData::Function { inputs, .. } => inputs)
    }

    /// The types of the results.
    pub fn results(self, ctx: &Context) -> &[Type] {
        unpack!(self.0.data(ctx), TypeData::Function { results, .. } => results)
    }
}

type_handle! {
    /// A type of a dialect that is not registered, kept as its text.
    OpaqueType("a type of an unregistered dialect", "") is TypeData::Opaque { .. }
}

impl OpaqueType {
    /// The type `!dialect<body>`.
    pub fn new(ctx: &Context, dialect: &str, body: &str) -> Self {
        Self(Type::intern(ctx, TypeData::Opaque { dialect: StringAttr::get(ctx, dialect), body: body.into() }))
    }

    /// The name of the dialect.
    pub fn dialect(self, ctx: &Context) -> &str {
        unpack!(self.0.data(ctx), TypeData::Opaque { dialect, .. } => dialect.value(ctx))
    }

    /// The text after the dialect's name.
    pub fn body(self, ctx: &Context) -> &str {
        unpack!(self.0.data(ctx), TypeData::Opaque { body, .. } => body)
    }
}

impl Type {
    /// The number of bits in a constant of an integer, index or floating-point type.
    pub fn bit_width(self, ctx: &Context) -> Option<u32> {
        match self.data(ctx) {
            TypeData::Integer { width, .. } => Some(*width),
            TypeData::Index => Some(64),
            TypeData::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }
}
