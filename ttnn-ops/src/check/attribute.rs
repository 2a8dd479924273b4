//! Rules about lists, floats and strings.

use ttnn_ir::{Context, ensure};

use super::number::Source;
use super::{Checked, IntoField, Number};
use crate::ttnn::Shape;

/// An attribute that holds integers.
#[derive(Clone, Copy)]
pub(crate) struct List<'c, T = i32> {
    pub(crate) name: &'static str,
    pub(crate) values: &'c [T],
}

impl<'c, T: Copy + Into<i64>> List<'c, T> {
    pub(crate) fn len(self) -> Number {
        Number::measure("length", self.name, self.values.len())
    }

    /// The entry at `index`, which must exist.
    pub(crate) fn entry(self, index: usize) -> Number {
        Number::new(Source::Part("entry", index, self.name), self.values[index].into())
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Number> {
        (0..self.values.len()).map(move |index| self.entry(index))
    }

    /// Its entries, of which there must be `N`.
    pub(crate) fn entries<const N: usize>(self) -> Checked<[Number; N]> {
        self.len().equals(N as i64)?;
        self.first()
    }

    /// Its first `N` entries. More may follow.
    pub(crate) fn first<const N: usize>(self) -> Checked<[Number; N]> {
        self.len().at_least(N as i64)?;
        Ok(std::array::from_fn(|index| self.entry(index)))
    }

    pub(crate) fn all_at_least(self, bound: i64) -> Checked<Self> {
        for entry in self.iter() {
            entry.at_least(bound)?;
        }
        Ok(self)
    }
}

impl<'c, T: Copy + Into<i64>> IntoField<'c> for &'c [T] {
    type Field = List<'c, T>;

    fn into_field(self, _: &Context, name: &'static str) -> Self::Field {
        List { name, values: self }
    }
}

impl<'c> IntoField<'c> for &'c Shape {
    type Field = List<'c, i64>;

    fn into_field(self, _: &Context, name: &'static str) -> Self::Field {
        List { name, values: &self.shape }
    }
}

/// An attribute that holds a float.
#[derive(Clone, Copy)]
pub(crate) struct Real {
    name: &'static str,
    pub(crate) value: f32,
}

impl Real {
    /// NaN passes, as it does every range check of tt-mlir.
    pub(crate) fn require(self, holds: bool, expected: impl std::fmt::Display) -> Checked {
        ensure!(holds || self.value.is_nan(), "`{}` is {}, expected {expected}", self.name, self.value);
        Ok(())
    }

    pub(crate) fn positive(self) -> Checked {
        self.require(self.value > 0.0, "a positive number")
    }
}

impl IntoField<'_> for f32 {
    type Field = Real;

    fn into_field(self, _: &Context, name: &'static str) -> Real {
        Real { name, value: self }
    }
}

/// An attribute that holds a string.
#[derive(Clone, Copy)]
pub(crate) struct Text<'c> {
    name: &'static str,
    pub(crate) value: &'c str,
}

impl Text<'_> {
    pub(crate) fn require(self, holds: bool, expected: &str) -> Checked {
        ensure!(holds, "`{}` is {:?}, expected {expected}", self.name, self.value);
        Ok(())
    }

    pub(crate) fn one_of(self, choices: &[&str]) -> Checked {
        let Self { name, value } = self;
        ensure!(choices.contains(&value), "`{name}` is {value:?}, expected \"{}\"", choices.join("\" or \""));
        Ok(())
    }
}

impl<'c> IntoField<'c> for &'c str {
    type Field = Text<'c>;

    fn into_field(self, _: &Context, name: &'static str) -> Text<'c> {
        Text { name, value: self }
    }
}
