//! The vocabulary of verifiers and rules: tensors, numbers and lists that know which field they came from, so that a rule
//! is one short call and its message still names the field, what was found and what was expected.
//!
//! Nothing here formats until a rule fails.

mod attribute;
mod callee;
mod number;
mod storage;
mod tensor;
mod window;

pub(crate) use attribute::{List, Real, Text};
pub(crate) use callee::{Callee, Types, types_of};
pub(crate) use number::{Number, Size};
pub(crate) use tensor::{Dims, Tensor, broadcast, have_rank};
use ttnn_ir::{Context, Diagnostic};
pub(crate) use window::{Edges, Window};

use crate::ttcore::{AttentionMaskType, DataType, ReduceType};
use crate::ttnn::{BufferType, Scalar, ScaleFactor};

pub(crate) type Checked<T = ()> = Result<T, Diagnostic>;

/// Each of `items` obeys `rule`.
pub(crate) fn each<T: Copy>(items: &[T], rule: impl Fn(T) -> Checked) -> Checked {
    for &item in items {
        rule(item)?;
    }
    Ok(())
}

/// Each of `items` that is present obeys `rule`.
pub(crate) fn each_given<T: Copy>(items: &[Option<T>], rule: impl Fn(T) -> Checked) -> Checked {
    for &item in items.iter().flatten() {
        rule(item)?;
    }
    Ok(())
}

/// What a getter returns, as the verifiers use it.
pub(crate) trait IntoField<'c> {
    type Field;

    fn into_field(self, ctx: &'c Context, name: &'static str) -> Self::Field;
}

impl<'c, T: IntoField<'c>> IntoField<'c> for Option<T> {
    type Field = Option<T::Field>;

    fn into_field(self, ctx: &'c Context, name: &'static str) -> Self::Field {
        Some(self?.into_field(ctx, name))
    }
}

macro_rules! used_as_they_are {
    ($($plain:ty),*) => {$(
        impl<'c> IntoField<'c> for $plain {
            type Field = Self;

            fn into_field(self, _: &Context, _: &'static str) -> Self {
                self
            }
        }
    )*};
}

used_as_they_are!(bool, AttentionMaskType, BufferType, DataType, ReduceType, Scalar<'c>, ScaleFactor<'c>);

/// Binds each of the named fields of an op to a variable of that name.
macro_rules! fields {
    ($op:expr, $ctx:expr => $($field:ident),+ $(,)?) => {
        $(let $field = $crate::check::IntoField::into_field($op.$field($ctx), $ctx, stringify!($field));)+
    };
}

/// The same for an adaptor over types.
macro_rules! adapted {
    ($op:expr, $ctx:expr => $($field:ident),+ $(,)?) => {
        $(let $field = $crate::check::IntoField::into_field($op.$field(), $ctx, stringify!($field));)+
    };
}

/// Implements `Verify` for one op or several, with a closure whose parameters name the fields that it needs, or with a
/// function of the op and the context.
macro_rules! verifier {
    ($op:ident, $function:ident) => {
        impl ttnn_ir::Verify for $op {
            fn verify(self, ctx: &ttnn_ir::Context) -> $crate::check::Checked {
                $function(self, ctx)
            }
        }
    };
    ($op:ident, |$($field:ident),+ $(,)?| $rules:expr $(,)?) => {
        impl ttnn_ir::Verify for $op {
            fn verify(self, ctx: &ttnn_ir::Context) -> $crate::check::Checked {
                $crate::check::fields!(self, ctx => $($field),+);
                $rules
            }
        }
    };
    ($op:ident | $($others:ident)|+, $($rules:tt)+) => {
        $crate::check::verifier!($op, $($rules)+);
        $crate::check::verifier!($($others)|+, $($rules)+);
    };
}

pub(crate) use {adapted, fields, verifier};
