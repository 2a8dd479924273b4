//! The runtime, through its public API.

mod calls;
mod card;
mod collectives;
mod cpu_code;
mod draws;
mod every_op;
mod faults;
mod formats;
mod kernels;
mod limits;
mod memory;
mod mutation;
mod own_kernels;
mod planning;
mod session;
mod tensor_files;
mod tensors;
mod ttir;
