//! The runtime, through its public API.

mod calls;
mod collectives;
mod faults;
mod formats;
mod kernels;
mod limits;
mod memory;
mod mutation;
mod own_kernels;
mod tensor_files;
mod tensors;
