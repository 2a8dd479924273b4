//! Where the numbers of a type lie in memory, on a 64-bit little-endian machine.

use ttnn_dialects::llvm::{ArrayType, PointerType, StructType};
use ttnn_ir::builtin::{FloatKind, FloatType, IntegerType};
use ttnn_ir::{Context, Type};

use crate::error::{Result, bail, ensure};

/// A struct may name itself, so nesting is not bounded by the reader.
const MAX_DEPTH: usize = 64;
/// The most numbers in a struct or an array that is a value, and not only in memory.
const MAX_NUMBERS: usize = 4096;

/// What a register can hold. A pointer is an integer of 64 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Integer(u32),
    F32,
    F64,
}

impl Number {
    pub(super) fn of(ctx: &Context, ty: Type) -> Result<Self> {
        if ty.is::<PointerType>(ctx) {
            return Ok(Self::Integer(64));
        }
        let width = ty.cast::<IntegerType>(ctx).map(|integer| integer.width(ctx));
        match (width, ty.cast::<FloatType>(ctx).map(|float| float.kind(ctx))) {
            (Some(width @ 1..=64), _) => Ok(Self::Integer(width)),
            (_, Some(FloatKind::F32)) => Ok(Self::F32),
            (_, Some(FloatKind::F64)) => Ok(Self::F64),
            _ => bail!(Unsupported: "uses the type {}, which CPU code cannot hold here", ty.display(ctx)),
        }
    }

    pub(super) fn width(self) -> u32 {
        match self {
            Self::Integer(width) => width,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub(super) fn size(self) -> usize {
        self.width().div_ceil(8).next_power_of_two() as usize
    }
}

pub(super) struct Layout {
    pub size: u64,
    alignment: u64,
    pub parts: Parts,
}

pub(super) enum Parts {
    Number(Number),
    /// The element, and how many there are.
    Array(Box<Layout>, u64),
    /// Each member, after its offset.
    Struct(Vec<(u64, Layout)>),
}

impl Layout {
    pub(super) fn of(ctx: &Context, ty: Type) -> Result<Self> {
        Self::at_depth(ctx, ty, 0)
    }

    fn at_depth(ctx: &Context, ty: Type, depth: usize) -> Result<Self> {
        ensure!(depth < MAX_DEPTH, "has a type that nests more than the limit of {MAX_DEPTH} deep");
        let layout = if let Some(array) = ty.cast::<ArrayType>(ctx) {
            let len = array.value(ctx).len;
            let element = Self::at_depth(ctx, array.value(ctx).element, depth + 1)?;
            let size = element.size.saturating_mul(len);
            Self { size, alignment: element.alignment, parts: Parts::Array(Box::new(element), len) }
        } else if let Some(body) = ty.cast::<StructType>(ctx).and_then(|members| members.body(ctx)) {
            let members = body.members.iter().map(|&member| Self::at_depth(ctx, member, depth + 1));
            Self::of_struct(members.collect::<Result<_>>()?, body.is_packed)
        } else {
            let number = Number::of(ctx, ty)?;
            let size = number.size() as u64;
            Self { size, alignment: size, parts: Parts::Number(number) }
        };
        ensure!(layout.size <= super::memory::MAX_ALLOCATION, "has a type that is larger than any allocation");
        Ok(layout)
    }

    fn of_struct(members: Vec<Self>, is_packed: bool) -> Self {
        let mut size = 0u64;
        let mut alignment = 1;
        let mut placed = Vec::new();
        for member in members {
            if !is_packed {
                alignment = alignment.max(member.alignment);
                size = size.next_multiple_of(member.alignment);
            }
            let offset = size;
            size += member.size;
            placed.push((offset, member));
        }
        Self { size: size.next_multiple_of(alignment), alignment, parts: Parts::Struct(placed) }
    }

    /// How many numbers it holds.
    pub(super) fn count(&self) -> u64 {
        match &self.parts {
            Parts::Number(_) => 1,
            Parts::Array(element, len) => element.count().saturating_mul(*len),
            Parts::Struct(members) => members.iter().map(|(_, member)| member.count()).sum(),
        }
    }

    /// Each number of a value of this type, after its offset.
    pub(super) fn numbers(&self) -> Result<Vec<(u64, Number)>> {
        let count = self.count();
        ensure!(count <= MAX_NUMBERS as u64, "has a value of {count} numbers, above the limit of {MAX_NUMBERS}");
        let mut numbers = Vec::new();
        self.list(0, &mut numbers);
        Ok(numbers)
    }

    fn list(&self, start: u64, numbers: &mut Vec<(u64, Number)>) {
        match &self.parts {
            Parts::Number(number) => numbers.push((start, *number)),
            Parts::Array(element, _) if element.count() == 0 => {}
            Parts::Array(element, len) => {
                for index in 0..*len {
                    element.list(start + index * element.size, numbers);
                }
            }
            Parts::Struct(members) => {
                for (offset, member) in members {
                    member.list(start + offset, numbers);
                }
            }
        }
    }

    /// How many numbers come before the part at `position`. The verifier has checked that it exists.
    pub(super) fn numbers_before(&self, position: &[i64]) -> usize {
        let Some((&index, rest)) = position.split_first() else { return 0 };
        let index = index as usize;
        match &self.parts {
            Parts::Number(_) => 0,
            Parts::Array(element, _) => index * element.count() as usize + element.numbers_before(rest),
            Parts::Struct(members) => {
                let earlier: u64 = members[..index].iter().map(|(_, member)| member.count()).sum();
                earlier as usize + members[index].1.numbers_before(rest)
            }
        }
    }
}
