//! The IR, its text and its bytecode, through the public API.

mod bytecode;
mod differential;
mod formats;
