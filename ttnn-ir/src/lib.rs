//! MLIR in pure Rust: op definitions, IR, text, bytecode, verification and rewriting.

#![forbid(unsafe_code)]

// The builtin and func dialects use the derives, whose output names this crate.
extern crate self as ttnn_ir;

mod attribute;
pub mod builtin;
mod context;
mod def;
mod id;
mod intern;
mod output;
mod types;

pub use attribute::{AttrHandle, Attribute, Plain};
pub use builtin::location::Location;
pub use context::Context;
pub use def::DefInfo;
#[doc(hidden)]
pub use output::replace_file;
pub use types::{Type, TypeHandle};

/// What generated code uses. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::attribute::Deferred;
}
