//! The runtime, through its public API.

mod formats;
mod tensor_files;
mod tensors;
