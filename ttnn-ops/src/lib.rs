//! Tenstorrent's ttnn and ttcore MLIR dialects, defined in Rust.
