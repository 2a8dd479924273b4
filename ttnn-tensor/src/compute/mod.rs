//! What the ops compute, as pure functions on one chip's tensors.
//!
//! A function that takes a `dtype` computes in f32, or exactly for integers, and rounds once to that type. Block
//! floats are then encoded as a chip encodes them. Operands that do not fit together give an error.
//!
//! f64 stays f64 in elementwise ops, reductions, movement, indexing, sorting, matmuls, convolutions and pools.
//!
//! ```
//! use ttnn_tensor::compute::binary::{Binary, binary};
//! use ttnn_tensor::compute::matmul::Matmul;
//! use ttnn_tensor::{DType, Tensor};
//!
//! let x = Tensor::from_slice(&[2, 2], &[1, 2, 3, 4097])?;
//! let square = Matmul::default().run(&x, &x, DType::I32)?;
//! let row = Tensor::from_slice(&[2], &[7, 4])?;
//! let difference = binary(Binary::Subtract, &square, &row, DType::I32)?;
//! assert_eq!(difference.as_slice::<i32>()?, [0, 8192, 12287, 16_785_411]);
//! # Ok::<(), ttnn_tensor::Error>(())
//! ```

pub mod adamw;
pub mod attention;
pub mod binary;
pub mod channel_norm;
pub mod conv;
pub mod creation;
mod double;
mod elementwise;
pub mod experts;
mod gemm;
pub mod heads;
pub mod indexing;
pub mod kv_cache;
pub mod lanes;
pub mod matmul;
pub mod matrix_unit;
mod moments;
pub mod movement;
pub mod norm;
mod numbers;
pub mod pool;
pub mod quantize;
pub mod random;
pub mod reduce;
pub mod rotary;
pub mod router;
pub mod rows;
#[cfg(test)]
mod samples;
pub mod sampling;
pub mod softmax;
pub mod sort;
mod strided;
pub mod ternary;
pub mod typecast;
pub mod unary;
pub mod window;

#[cfg(test)]
mod against_loops;
#[cfg(test)]
mod exactness;
