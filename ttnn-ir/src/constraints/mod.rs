//! Constraints on the types of operands and results, made from other constraints.
//!
//! ```
//! use ttnn_ir::constraints::{F64Type, OfRank, RankedTensorOf};
//! use ttnn_ir::prelude::*;
//!
//! type Matrix = OfRank<RankedTensorOf<F64Type>, 2>;
//!
//! let ctx = Context::new();
//! let ty = ttnn_ir::text::parse_type(&ctx, "tensor<2x3xf64>")?;
//! assert_eq!(ty.cast::<Matrix>(&ctx).unwrap().shape(&ctx), [2, 3]);
//! assert_eq!(Matrix::SUMMARY, "a ranked tensor whose element is `f64`, of rank 2");
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! Each has the methods of the type that it narrows, through `Deref`. For any other condition, use
//! [`type_constraint!`](crate::type_constraint).

mod derived;
mod generic;
mod named;

pub use derived::{bool_of_same_shape, element_type};
pub use generic::{
    AnyTypeOf, ComplexOf, Like, MemRefOf, OfRank, RankedTensorOf, ShapedOf, StaticShapeMemRefOf, StaticShapeTensorOf,
    TensorOf, TypeSet, UnrankedMemRefOf, VectorOf,
};
pub use named::{
    BaseMemRefType, Bf16Type, F16Type, F32Type, F64Type, I8Type, I16Type, I32Type, I64Type, SignlessIntegerType,
    TensorType,
};
