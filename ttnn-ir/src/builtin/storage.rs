//! What an interned attribute or type holds.

use crate::def::DialectValue;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum AttrData {
    Dialect(DialectValue),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeData {
    Dialect(DialectValue),
}
