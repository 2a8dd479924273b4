//! The owner of everything.

use std::sync::atomic::AtomicU64;

use crate::builtin::resource::Resources;
use crate::builtin::storage::{AttrData, TypeData};
use crate::intern::Interner;

/// Owns the IR, its interned types and attributes, and the dialects that it knows.
#[derive(Default)]
pub struct Context {
    pub(crate) attributes: Interner<AttrData>,
    pub(crate) types: Interner<TypeData>,
    pub(crate) resources: Resources,
    pub(crate) distinct_count: AtomicU64,
}
