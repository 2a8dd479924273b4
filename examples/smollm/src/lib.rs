//! SmolLM2 as a TTNN program: a Llama-style decoder with a KV cache, tensor-parallel over a row of chips.
//!
//! A [`Program`] is built from a [`Config`] with the typed builders, and a [`Session`] runs it token by token.

mod config;
mod program;
mod session;
mod weights;

pub use config::Config;
pub use program::{Program, Sizes};
pub use session::{Session, likeliest};
