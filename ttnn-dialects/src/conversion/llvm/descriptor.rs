//! The struct that a memref becomes, and how functions take one.

use ttnn_ir::builtin::{IntegerAttr, MemRefType, UnrankedMemRefType};
use ttnn_ir::prelude::*;

use super::emit::{Emit, index_type};
use crate::llvm::{ArrayType, Pointer, PointerType, StructType, part_type};
use crate::memref::Strides;

pub(super) const ALLOCATED: i64 = 0;
pub(super) const ALIGNED: i64 = 1;
pub(super) const OFFSET: i64 = 2;
pub(super) const SIZES: i64 = 3;
pub(super) const STRIDES: i64 = 4;

/// A pointer into `memory_space`, if that is absent or a number.
pub(super) fn pointer_type(ctx: &Context, memory_space: Option<Attribute>) -> Option<Type> {
    let address_space = match memory_space {
        Some(space) => u32::try_from(space.cast::<IntegerAttr>(ctx)?.to_i64(ctx)).ok()?,
        None => 0,
    };
    Some(PointerType::get(ctx, &Pointer { address_space }).into())
}

pub(super) fn descriptor_type(ctx: &Context, ty: MemRefType) -> Option<StructType> {
    Strides::of(ctx, ty)?;
    let pointer = pointer_type(ctx, ty.memory_space(ctx))?;
    let mut members = vec![pointer, pointer, index_type(ctx)];
    if ty.rank(ctx) > 0 {
        let per_dimension = Type::from(ArrayType::new(ctx, index_type(ctx), ty.rank(ctx) as u64));
        members.extend([per_dimension, per_dimension]);
    }
    Some(StructType::literal(ctx, &members))
}

pub(super) fn unranked_type(ctx: &Context) -> StructType {
    StructType::literal(ctx, &[index_type(ctx), PointerType::new(ctx).into()])
}

/// The position of each number and pointer in the descriptor of a memref of `rank`.
pub(super) fn field_positions(rank: usize) -> Vec<Vec<i64>> {
    let mut positions = vec![vec![ALLOCATED], vec![ALIGNED], vec![OFFSET]];
    for member in [SIZES, STRIDES] {
        positions.extend((0..rank as i64).map(|dimension| vec![member, dimension]));
    }
    positions
}

/// How a value is passed to a function: a memref as one argument for each of its fields, and all else whole.
pub(super) struct Passing {
    /// The type of the lowered value.
    pub(super) ty: Type,
    fields: Option<Vec<Vec<i64>>>,
}

impl Passing {
    /// For a value of the type `original`, which becomes `ty`.
    pub(super) fn new(ctx: &Context, original: Type, ty: Type) -> Self {
        let fields = match original.cast::<MemRefType>(ctx) {
            Some(memref) => Some(field_positions(memref.rank(ctx))),
            None => original.is::<UnrankedMemRefType>(ctx).then(|| vec![vec![0], vec![1]]),
        };
        Self { ty, fields }
    }

    pub(super) fn is_memref(&self) -> bool {
        self.fields.is_some()
    }

    pub(super) fn parameter_types(&self, ctx: &Context) -> Vec<Type> {
        let Some(fields) = &self.fields else { return vec![self.ty] };
        fields.iter().filter_map(|position| part_type(ctx, self.ty, position).ok()).collect()
    }

    /// The arguments for `value`.
    pub(super) fn split(&self, b: &mut Builder<'_>, value: Value) -> Vec<Value> {
        let Some(fields) = &self.fields else { return vec![value] };
        fields.iter().map(|position| b.extract(value, position)).collect()
    }

    /// The value that the next few of `parameters` stand for.
    pub(super) fn join(&self, b: &mut Builder<'_>, parameters: &mut &[Value]) -> Value {
        let (own, rest) = parameters.split_at(self.fields.as_ref().map_or(1, Vec::len));
        *parameters = rest;
        match &self.fields {
            Some(fields) => b.aggregate(self.ty, fields.iter().cloned().zip(own.iter().copied())),
            None => own[0],
        }
    }
}
