//! Arithmetic that is written once for floats and integers.

use bytemuck::Pod;
use num_traits::{AsPrimitive, PrimInt, Signed, WrappingNeg, WrappingSub};

use super::lanes::Lane;
use crate::simd::math;

/// A lane of integers.
pub(super) trait Integer:
    Lane + Number + PrimInt + Signed + WrappingNeg + WrappingSub + From<i64> + AsPrimitive<u64>
{
    /// 1 for true and 0 for false.
    #[inline(always)]
    fn truth(holds: bool) -> Self {
        i64::from(holds).into()
    }

    /// Wraps around. With a negative exponent it is the true power, truncated.
    fn power(self, exponent: Self) -> Self {
        let mut bits: u64 = exponent.as_();
        if exponent.is_negative() && self != Self::ONE && self != -Self::ONE {
            return Self::ZERO;
        }
        let mut power = Self::ONE;
        let mut square = self;
        while bits != 0 {
            if bits & 1 == 1 {
                power = power.product(square);
            }
            square = square.product(square);
            bits >>= 1;
        }
        power
    }
}

impl Integer for i64 {}
impl Integer for i128 {}

/// An associative way to join two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// Addition.
    Sum,
    /// Multiplication.
    Product,
    /// The larger one. NaN wins.
    Max,
    /// The smaller one. NaN wins.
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
        $crate::compute::numbers::with_combine!($combine, $join, $body, Sum sum, Product product, Max larger, Min smaller)
    };
    ($combine:expr, $join:ident, $body:expr, $($case:ident $function:ident),*) => {
        match $combine {
            $($crate::compute::numbers::Combine::$case => {
                let $join = $crate::compute::numbers::Number::$function;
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
    /// The mean of `count` values with this sum. That of integers is truncated, and 0 if there are none.
    fn divided_by(self, count: usize) -> Self;

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// Whether it is larger than `other`, with NaN as the largest of all.
    fn beats(self, other: Self) -> bool {
        self > other || (self.is_nan() && !other.is_nan())
    }
}

macro_rules! float_numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;

            #[inline(always)]
            fn sum(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn product(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn larger(self, other: Self) -> Self {
                math::max(self, other)
            }

            #[inline(always)]
            fn smaller(self, other: Self) -> Self {
                math::min(self, other)
            }

            #[inline(always)]
            fn divided_by(self, count: usize) -> Self {
                self / count as Self
            }
        }
    )*};
}

macro_rules! integer_numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;

            #[inline(always)]
            fn sum(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn product(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn larger(self, other: Self) -> Self {
                self.max(other)
            }

            #[inline(always)]
            fn smaller(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn divided_by(self, count: usize) -> Self {
                self.checked_div(count as Self).unwrap_or(0)
            }
        }
    )*};
}

float_numbers!(f32, f64);
integer_numbers!(i64, u64, i128);
