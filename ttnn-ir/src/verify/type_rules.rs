//! Rules that relate the types of several fields.

use super::Checked;
use crate::builtin::{RankedTensorType, ShapedType};
use crate::constraints::element_type;
use crate::op::{Access, TypeRule};
use crate::{Context, Field, OpInfo, Operation, Type, bail};

/// What types must have in common. The compatible forms let an unknown size or rank match any.
#[derive(Clone, Copy)]
pub(crate) enum Aspect {
    Type,
    CompatibleType,
    Shape,
    CompatibleShape,
    ElementType,
    Rank,
    ElementCount,
}

impl Aspect {
    fn agree(self, ctx: &Context, a: Type, b: Type) -> bool {
        let shape = |ty: Type| ty.cast::<ShapedType>(ctx).map(|shaped| shaped.shape(ctx));
        let encoding = |ty: Type| ty.cast::<RankedTensorType>(ctx).map(|tensor| tensor.encoding(ctx));
        match self {
            _ if a == b => true,
            Self::Type => false,
            Self::CompatibleType => {
                Self::ElementType.agree(ctx, a, b)
                    && Self::CompatibleShape.agree(ctx, a, b)
                    && encoding(a).zip(encoding(b)).is_none_or(|(a, b)| a == b)
            }
            Self::Shape => shape(a) == shape(b),
            Self::CompatibleShape => match (shape(a), shape(b)) {
                (Some(Some(a)), Some(Some(b))) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a < 0 || b < 0)
                }
                (a, b) => a.is_some() == b.is_some(),
            },
            Self::Rank => shape(a).flatten().map(<[i64]>::len) == shape(b).flatten().map(<[i64]>::len),
            Self::ElementCount => {
                let count = |ty: Type| ty.cast::<ShapedType>(ctx)?.element_count(ctx);
                count(a) == count(b)
            }
            Self::ElementType => element_type(ctx, a) == element_type(ctx, b),
        }
    }

    pub(crate) fn require_same(
        self,
        ctx: &Context,
        mut types: impl Iterator<Item = Type>,
        subject: impl FnOnce() -> String,
    ) -> Checked {
        let Some(first) = types.next() else { return Ok(()) };
        let Some(other) = types.find(|&ty| !self.agree(ctx, first, ty)) else { return Ok(()) };
        let aspect = match self {
            Self::Type | Self::CompatibleType => "type",
            Self::Shape | Self::CompatibleShape => "shape",
            Self::ElementType => "element type",
            Self::Rank => "rank",
            Self::ElementCount => "number of elements",
        };
        bail!("requires the same {aspect} for {}, but has {} and {}", subject(), first.display(ctx), other.display(ctx))
    }
}

/// `(i32, f32)`.
pub(crate) fn type_list(ctx: &Context, types: &[Type]) -> String {
    let types: Vec<_> = types.iter().map(|ty| ty.display(ctx).to_string()).collect();
    format!("({})", types.join(", "))
}

fn types_of(ctx: &Context, op: Operation, field: Field) -> impl Iterator<Item = Type> + '_ {
    let of_attribute = match field {
        Field::Attribute(slot) => op.slots(ctx)[slot].and_then(|attr| attr.ty(ctx)),
        _ => None,
    };
    Access(op).values(ctx, field).iter().map(|value| value.ty(ctx)).chain(of_attribute)
}

pub(super) fn check(ctx: &Context, op: Operation, info: &OpInfo, rule: &TypeRule) -> Checked {
    let (aspect, fields) = match *rule {
        TypeRule::AllTypesMatch(fields) => (Aspect::Type, fields),
        TypeRule::AllShapesMatch(fields) => (Aspect::Shape, fields),
        TypeRule::AllElementTypesMatch(fields) => (Aspect::ElementType, fields),
        TypeRule::AllRanksMatch(fields) => (Aspect::Rank, fields),
        TypeRule::AllElementCountsMatch(fields) => (Aspect::ElementCount, fields),
        TypeRule::TypesMatchWith { from, to, derive } => {
            let Some(expected) = types_of(ctx, op, from).next().map(|ty| derive(ctx, ty)) else { return Ok(()) };
            if let Some(found) = types_of(ctx, op, to).find(|&found| found != expected) {
                bail!(
                    "'{}' must be {} to go with '{}', but is {}",
                    info.field_name(to),
                    expected.display(ctx),
                    info.field_name(from),
                    found.display(ctx)
                );
            }
            return Ok(());
        }
    };
    let names = || fields.iter().map(|&field| format!("'{}'", info.field_name(field))).collect::<Vec<_>>().join(", ");
    aspect.require_same(ctx, fields.iter().flat_map(|&field| types_of(ctx, op, field)), names)
}
