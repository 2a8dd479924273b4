//! The ops of the `ttcore` dialect, by family.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

pub(super) mod module;
pub(super) mod values;

pub use module::*;
pub use values::*;
