//! Ops that are kept as their text.

use super::{ArrayAttr, DenseResourceElementsAttr, IndexType, Resource, StringAttr, TypeAttr, UnrankedTensorType};
use crate::{AttrHandle, Attribute, Context, Location, OpDef, Type};

/// The contents of a module that could not be read, mostly because it has an op that is not registered.
///
/// The text reader makes one inside an op with the trait [`ForeignBody`](crate::traits::ForeignBody), and the printer
/// gives the text back. Nothing in it is verified, and it cannot be written as bytecode.
#[derive(OpDef)]
#[ttnn_op(name = "builtin.verbatim")]
pub struct Verbatim {
    /// The text, cut where it names an alias or a location, since those are renamed or left out in print.
    pub pieces: ArrayAttr,
    /// The message of the error that reading it gave.
    pub reason: StringAttr,
}

#[derive(Clone, Copy)]
pub(crate) enum Piece {
    /// Lines after the first are indented relative to the op.
    Text(StringAttr),
    Attribute(Attribute),
    Type(Type),
    /// `loc(#alias)`, as after an op.
    Location(Location),
    /// `loc("name")`, as after an argument.
    InlineLocation(Location),
    /// `dense_resource<name>`, whose data must be printed with the file.
    Resource(Resource),
}

impl Piece {
    /// What could be mistaken for another kind of piece is put in an array of one.
    pub(crate) fn store(self, ctx: &Context) -> Attribute {
        match self {
            Self::Text(text) => text.into(),
            Self::Type(ty) => TypeAttr::get(ctx, ty).into(),
            Self::Location(location) => location.into(),
            Self::Attribute(attr) => ArrayAttr::get(ctx, &[attr]).into(),
            Self::InlineLocation(location) => ArrayAttr::get(ctx, &[location.into()]).into(),
            Self::Resource(resource) => {
                // The text after the piece has the real type.
                let ty = UnrankedTensorType::new(ctx, IndexType::new(ctx));
                DenseResourceElementsAttr::new(ctx, ty, resource).into()
            }
        }
    }

    pub(crate) fn load(ctx: &Context, stored: Attribute) -> Self {
        if let Some(&[inner]) = stored.cast::<ArrayAttr>(ctx).map(|array| array.value(ctx)) {
            return inner.cast(ctx).map_or(Self::Attribute(inner), Self::InlineLocation);
        }
        if let Some(text) = stored.cast(ctx) {
            Self::Text(text)
        } else if let Some(location) = stored.cast(ctx) {
            Self::Location(location)
        } else if let Some(ty) = stored.cast::<TypeAttr>(ctx) {
            Self::Type(ty.value(ctx))
        } else if let Some(elements) = stored.cast::<DenseResourceElementsAttr>(ctx) {
            Self::Resource(elements.resource(ctx))
        } else {
            Self::Attribute(stored)
        }
    }
}
