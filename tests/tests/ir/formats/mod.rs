//! Definitions with declarative formats: in Rust, and exported to C++.

mod defs;
mod export;
mod ops;
