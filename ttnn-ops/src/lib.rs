//! Tenstorrent's ttnn and ttcore MLIR dialects, defined in Rust.

mod syntax;
pub mod ttcore;
pub mod ttnn;
