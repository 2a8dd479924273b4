//! The public API, as an outside crate uses it. Nothing here runs: a change that would break users fails to compile.
//!
//! Add a line for each new public item, and never edit an old one to make it pass.

#![allow(dead_code, clippy::type_complexity, clippy::extra_unused_lifetimes, clippy::redundant_closure)]

mod builtin;
mod files;
mod ir;
mod names;
mod ops;
mod runtime;
mod traits;
