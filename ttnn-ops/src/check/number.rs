//! Rules about integers.

use std::fmt::{self, Display};

use ttnn_ir::builtin::DYNAMIC;
use ttnn_ir::{Context, Diagnostic, bail};

use super::{Checked, Dims, IntoField, Tensor};

/// An integer and where it came from.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub(crate) value: i64,
    source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Literal,
    /// An attribute, or a formula over attributes.
    Named(&'static str),
    /// Such as the "rank" of "input".
    Measure(&'static str, &'static str),
    /// Such as "dimension" 2 of "input".
    Part(&'static str, usize, &'static str),
}

impl Number {
    pub(super) fn new(source: Source, value: i64) -> Self {
        Self { value, source }
    }

    pub(crate) fn named(name: &'static str, value: impl Into<i64>) -> Self {
        Self::new(Source::Named(name), value.into())
    }

    /// The `measure` of `field`, such as its length.
    pub(crate) fn measure(measure: &'static str, field: &'static str, value: usize) -> Self {
        Self::new(Source::Measure(measure, field), i64::try_from(value).unwrap_or(i64::MAX))
    }

    /// The product of `factors`, which messages call `formula`.
    pub(crate) fn product(formula: &'static str, factors: &[Self]) -> Checked<Self> {
        Ok(Self::named(formula, Size::product(&factors.iter().map(|factor| factor.value).collect::<Dims>())?))
    }

    /// This divided by `divisor`, which must be positive, without the remainder.
    pub(crate) fn divided(self, formula: &'static str, divisor: Self) -> Checked<Self> {
        divisor.positive()?;
        Ok(Self::named(formula, if self.value == DYNAMIC { DYNAMIC } else { self.value / divisor.value }))
    }

    /// The size of each of `pieces` equal pieces of this. It is unknown if either number is.
    pub(crate) fn piece(self, pieces: i64) -> Checked<i64> {
        if self.value == DYNAMIC || pieces == DYNAMIC {
            return Ok(DYNAMIC);
        }
        let is_even = self.value.checked_rem(pieces) == Some(0);
        self.require(is_even, format_args!("a size that can be cut into {pieces} equal pieces"))?;
        Ok(self.value / pieces)
    }

    #[inline]
    pub(crate) fn require(self, holds: bool, expected: fmt::Arguments<'_>) -> Checked {
        if holds { Ok(()) } else { Err(self.unexpected(expected)) }
    }

    #[cold]
    fn unexpected(self, expected: fmt::Arguments<'_>) -> Diagnostic {
        Diagnostic::error(format!("{} is {}, expected {expected}", self.source, Size(self.value)))
    }

    pub(crate) fn equals(self, other: impl Into<Self>) -> Checked {
        let other = other.into();
        self.require(self.value == other.value, format_args!("{other}"))
    }

    pub(crate) fn either(self, first: i64, second: impl Into<Self>) -> Checked {
        let second = second.into();
        self.require(self.value == first || self.value == second.value, format_args!("{first} or {second}"))
    }

    pub(crate) fn at_least(self, bound: impl Into<Self>) -> Checked {
        let bound = bound.into();
        self.require(self.value >= bound.value, format_args!("at least {bound}"))
    }

    pub(crate) fn at_most(self, bound: impl Into<Self>) -> Checked {
        let bound = bound.into();
        self.require(self.value <= bound.value, format_args!("at most {bound}"))
    }

    pub(crate) fn positive(self) -> Checked {
        self.at_least(1)
    }

    pub(crate) fn non_zero(self) -> Checked {
        self.require(self.value != 0, format_args!("any other number"))
    }

    pub(crate) fn between(self, low: i64, high: impl Into<Self>) -> Checked {
        let high = high.into();
        self.require((low..=high.value).contains(&self.value), format_args!("a number from {low} to {high}"))
    }

    pub(crate) fn multiple_of(self, divisor: impl Into<Self>) -> Checked {
        let divisor = divisor.into();
        self.require(self.value.checked_rem(divisor.value) == Some(0), format_args!("a multiple of {divisor}"))
    }

    /// This as an index into `length` things, where a negative one counts from the end.
    pub(crate) fn position_in(self, length: i64) -> i64 {
        if self.value < 0 { self.value.saturating_add(length) } else { self.value }
    }

    /// The dimension of `tensor` that this names. A negative one counts from the last.
    pub(crate) fn axis_of(self, tensor: Tensor<'_>) -> Checked<usize> {
        let rank = tensor.rank().value;
        let axis = self.position_in(rank);
        let expected = format_args!("a dimension of `{}`, whose rank is {rank}", tensor.name);
        self.require((0..rank).contains(&axis), expected)?;
        Ok(axis as usize)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::new(Source::Literal, value)
    }
}

macro_rules! integer_fields {
    ($($integer:ty),*) => {$(
        impl IntoField<'_> for $integer {
            type Field = Number;

            fn into_field(self, _: &Context, name: &'static str) -> Number {
                Number::named(name, self)
            }
        }
    )*};
}

integer_fields!(i8, i32, i64, u32);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Source::Literal => Size(self.value).fmt(f),
            source => write!(f, "{} ({source})", Size(self.value)),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal => f.write_str("a size"),
            Self::Named(name) => write!(f, "`{name}`"),
            Self::Measure(measure, field) => write!(f, "the {measure} of `{field}`"),
            Self::Part(part, index, field) => write!(f, "{part} {index} of `{field}`"),
        }
    }
}

/// The size of a dimension, which may be unknown. Arithmetic on an unknown size gives an unknown one.
#[derive(Clone, Copy)]
pub(crate) struct Size(pub(crate) i64);

impl Size {
    /// A shape, for a message.
    pub(crate) fn list(shape: &[i64]) -> String {
        format!("[{}]", shape.iter().map(|&size| Self(size).to_string()).collect::<Vec<_>>().join(", "))
    }

    pub(crate) fn sum(terms: &[i64]) -> Checked<i64> {
        Self::combine(terms, "sum", 0, i64::checked_add)
    }

    pub(crate) fn product(factors: &[i64]) -> Checked<i64> {
        if factors.contains(&0) { Ok(0) } else { Self::combine(factors, "product", 1, i64::checked_mul) }
    }

    fn combine(sizes: &[i64], what: &str, start: i64, step: fn(i64, i64) -> Option<i64>) -> Checked<i64> {
        if sizes.contains(&DYNAMIC) {
            return Ok(DYNAMIC);
        }
        match sizes.iter().copied().try_fold(start, step) {
            Some(total) => Ok(total),
            None => bail!("the {what} of the sizes {sizes:?} does not fit in 64 bits"),
        }
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == DYNAMIC { f.write_str("?") } else { self.0.fmt(f) }
    }
}
