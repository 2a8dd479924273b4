//! MLIR text.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::{Attribute, Context, Type};

/// Reads an op.
pub struct OpParser<'p, 'a>(PhantomData<(&'p (), &'a ())>);

/// Prints an op.
pub struct OpPrinter<'p, 'a>(PhantomData<(&'p (), &'a ())>);

impl Attribute {
    /// Its text.
    pub fn display(self, ctx: &Context) -> impl Display + '_ {
        format!("{:?}", self.data(ctx))
    }
}

impl Type {
    /// Its text.
    pub fn display(self, ctx: &Context) -> impl Display + '_ {
        format!("{:?}", self.data(ctx))
    }
}
