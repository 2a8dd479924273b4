//! The types that values are computed in, and how two of them are combined.

use bytemuck::Pod;
use half::bf16;

use crate::formats::{bf16_to_f32, f32_to_bf16};
use crate::simd::math;
use crate::tensor::{DType, Tensor, ValuesMut};

/// A type in which a run of elements is worked on.
pub(super) trait Lane: Pod + Send + Sync {
    /// The type of the tensors that store such values, and so need no conversion.
    const NATIVE: Option<DType>;

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]);

    fn store(out: &mut ValuesMut<'_>, values: &[Self]);

    /// The elements from `start` on: in the tensor itself if possible, else in `scratch`.
    fn view<'a>(tensor: &'a Tensor, start: usize, scratch: &'a mut [Self]) -> &'a [Self] {
        if Some(tensor.dtype()) == Self::NATIVE {
            return &tensor.words()[start..][..scratch.len()];
        }
        Self::read(tensor, start, scratch);
        scratch
    }
}

impl Lane for f32 {
    const NATIVE: Option<DType> = Some(DType::F32);

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        tensor.read_f32(start, out);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.store_f32(0, values);
    }
}

/// Holds every value of every integer type.
impl Lane for i64 {
    const NATIVE: Option<DType> = None;

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        tensor.read_i64(start, out);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.store_i64(0, values);
    }
}

/// For when all tensors are bf16: one loop then widens, computes and rounds.
impl Lane for bf16 {
    const NATIVE: Option<DType> = Some(DType::Bf16);

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        out.copy_from_slice(&tensor.words()[start..][..out.len()]);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.words().copy_from_slice(values);
    }
}

/// A lane whose arithmetic is that of f32.
pub(super) trait Float: Lane {
    fn widen(self) -> f32;
    fn narrow(value: f32) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn widen(self) -> f32 {
        self
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        value
    }
}

impl Float for bf16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        bf16_to_f32(self.to_bits())
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        Self::from_bits(f32_to_bf16(value))
    }
}

/// An associative way to join two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Sum,
    Product,
    Max,
    Min,
}

impl Combine {
    /// The value that leaves any other unchanged.
    pub(super) fn identity<T: Number>(self) -> T {
        match self {
            Self::Sum => T::ZERO,
            Self::Product => T::ONE,
            Self::Max => T::LOWEST,
            Self::Min => T::HIGHEST,
        }
    }
}

/// Evaluates `$body` with `$join` bound to the function of a [`Combine`], so that loops in it are compiled for each.
macro_rules! with_combine {
    ($combine:expr, |$join:ident| $body:expr) => {
        $crate::compute::lanes::with_combine!($combine, $join, $body, Sum sum, Product product, Max larger, Min smaller)
    };
    ($combine:expr, $join:ident, $body:expr, $($case:ident $function:ident),*) => {
        match $combine {
            $($crate::compute::lanes::Combine::$case => {
                let $join = $crate::compute::lanes::Number::$function;
                $body
            })*
        }
    };
}

pub(super) use with_combine;

/// A type that values are accumulated in. Integers wrap around, and a NaN wins over every number.
pub(super) trait Number: Pod + PartialOrd + Send + Sync {
    const ZERO: Self;
    const ONE: Self;
    const LOWEST: Self;
    const HIGHEST: Self;

    fn sum(self, other: Self) -> Self;
    fn product(self, other: Self) -> Self;
    fn larger(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
}

macro_rules! number {
    ($type:ty, $lowest:ident..$highest:ident, $($method:ident = $function:path),*) => {
        impl Number for $type {
            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
            const LOWEST: Self = Self::$lowest;
            const HIGHEST: Self = Self::$highest;

            $(#[inline(always)]
            fn $method(self, other: Self) -> Self {
                $function(self, other)
            })*
        }
    };
    ($($integer:ty),*) => {$(
        number!($integer, MIN..MAX, sum = Self::wrapping_add, product = Self::wrapping_mul, larger = Ord::max, smaller = Ord::min);
    )*};
}

number!(
    f32,
    NEG_INFINITY..INFINITY,
    sum = std::ops::Add::add,
    product = std::ops::Mul::mul,
    larger = math::max,
    smaller = math::min
);
number!(i32, u32, i64);

/// The type of a tensor in which elements of `dtype` can be accumulated: f32, si32 or ui32.
pub(super) fn accumulator(dtype: DType) -> DType {
    match dtype {
        DType::I32 => DType::I32,
        _ if dtype.is_float() => DType::F32,
        _ => DType::U32,
    }
}

/// A number from an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Float(f32),
    Integer(i64),
}

impl Scalar {
    pub(super) fn to_f32(self) -> f32 {
        match self {
            Self::Float(value) => value,
            Self::Integer(value) => value as f32,
        }
    }

    /// Floats are truncated, and saturate.
    pub(super) fn to_i64(self) -> i64 {
        match self {
            Self::Float(value) => value as i64,
            Self::Integer(value) => value,
        }
    }
}
