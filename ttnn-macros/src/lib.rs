//! Derives that turn plain Rust structs into MLIR ops, attributes and types.
