//! The IR, its text and its bytecode, through the public API.

mod defs;
mod op_formats;
