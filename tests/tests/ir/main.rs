//! The IR, its text and its bytecode, through the public API.

mod formats;
