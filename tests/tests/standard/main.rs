//! The standard dialects, on their own and against MLIR 22.

mod folds;
mod llvm;
mod lowering;
mod memory;
mod mutation;
mod random_programs;
mod round_trips;
mod spoiled;
