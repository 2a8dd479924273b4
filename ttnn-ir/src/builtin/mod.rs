//! MLIR's builtin dialect.

pub(crate) mod storage;
