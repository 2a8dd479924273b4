//! MLIR in pure Rust: op definitions, IR, text, bytecode, verification and rewriting.
