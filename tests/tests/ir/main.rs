//! The IR, its text and its bytecode, through the public API.

mod bytecode;
mod differential;
mod editing;
mod formats;
mod hygiene;
mod interfaces;
mod ods;
mod rewriting;
mod text;
mod toy;
mod verifier;
