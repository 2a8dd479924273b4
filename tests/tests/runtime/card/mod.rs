//! What a card would do: refusals, circular buffers, and the memory that ops take for themselves.

mod conv;
mod eltwise;
mod framework;
mod matmul;
mod movement;
mod tensors;
