//! The owner of everything.

use crate::builtin::storage::{AttrData, TypeData};
use crate::intern::Interner;

/// Owns the IR, its interned types and attributes, and the dialects that it knows.
#[derive(Default)]
pub struct Context {
    pub(crate) attributes: Interner<AttrData>,
    pub(crate) types: Interner<TypeData>,
}
