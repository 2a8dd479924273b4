//! Runs TTNN programs on an emulated mesh of chips.

mod error;

pub use error::{Error, Result};
