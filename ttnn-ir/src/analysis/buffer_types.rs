//! Which types are buffers.

use std::mem::{Discriminant, discriminant};

use foldhash::{HashMap, HashSet};

use super::BufferType;
use crate::builtin::storage::TypeData;
use crate::builtin::{RankedTensorType, TupleType};
use crate::{Context, Type, TypeHandle, Value};

/// Types that differ only in their parameters, so that a view of one may have another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Family {
    Tensors,
    Defined(&'static str),
    Other(Discriminant<TypeData>),
}

/// What a type says of itself.
enum Answer {
    Given(bool),
    /// It is a buffer if an op writes or frees a value of this family.
    Depends(Family),
    /// It is a buffer if one of its members is.
    Tuple(TupleType),
}

fn ask(ctx: &Context, ty: Type) -> Answer {
    let encoding = || ty.cast::<RankedTensorType>(ctx)?.encoding(ctx)?.interface::<dyn BufferType>(ctx);
    if let Some(declared) = ty.interface::<dyn BufferType>(ctx).or_else(encoding) {
        return Answer::Given(declared.is_buffer(ctx));
    }
    match ty.data(ctx) {
        TypeData::RankedTensor { .. } | TypeData::UnrankedTensor { .. } => Answer::Depends(Family::Tensors),
        TypeData::Dialect(value) => Answer::Depends(Family::Defined(value.info.name)),
        TypeData::Tuple(_) => Answer::Tuple(TupleType::wrap(ty)),
        opaque @ TypeData::Opaque { .. } => Answer::Depends(Family::Other(discriminant(opaque))),
        _ => Answer::Given(false),
    }
}

/// Whether `ty` is a buffer in any program at all.
pub(super) fn could_be_buffer(ctx: &Context, ty: Type) -> bool {
    !matches!(ask(ctx, ty), Answer::Given(false))
}

#[derive(Debug, Default)]
pub(super) struct BufferTypes {
    changed: HashSet<Family>,
    answers: HashMap<Type, bool>,
}

impl BufferTypes {
    /// Learns that the program writes or frees values of the types `changed`.
    pub(super) fn add_changed(&mut self, ctx: &Context, changed: HashSet<Type>) {
        self.answers.clear();
        for ty in changed {
            if let Answer::Depends(family) = ask(ctx, ty) {
                self.changed.insert(family);
            } else if ty.is::<RankedTensorType>(ctx) {
                // A view of this tensor may have no encoding.
                self.changed.insert(Family::Tensors);
            }
        }
    }

    pub(super) fn is_buffer(&mut self, ctx: &Context, ty: Type) -> bool {
        if let Some(&answer) = self.answers.get(&ty) {
            return answer;
        }
        let answer = match ask(ctx, ty) {
            Answer::Given(answer) => answer,
            Answer::Depends(family) => self.changed.contains(&family),
            Answer::Tuple(tuple) => tuple.types(ctx).iter().any(|&member| self.is_buffer(ctx, member)),
        };
        self.answers.insert(ty, answer);
        answer
    }

    pub(super) fn buffers_among(&mut self, ctx: &Context, values: &[Value]) -> Vec<Value> {
        values.iter().copied().filter(|value| self.is_buffer(ctx, value.ty(ctx))).collect()
    }
}
