//! What an op means for shapes, buffers and places, without its data.
//!
//! An op states this beside its struct, and lists the traits under `rules(..)`:
//!
//! | It states | And gets |
//! |---|---|
//! | A [`ShapeRule`] | Inferred result types, and the planner's [`check`] |
//! | A [`BufferRule`] | Its effects and views, for passes, and the planner's [`buffers`] |
//! | `with = Place::..` on a field | The planner's [`check`] that the tensor is on that side |
//!
//! ```
//! use ttnn_ir::builtin::RankedTensorType;
//! use ttnn_ir::prelude::*;
//! use ttnn_ops::rules::{Mesh, Output, Place, ShapeRule, Shapes, shape_of};
//!
//! /// The sum of each row.
//! #[derive(OpDef)]
//! #[ttnn_op(name = "mine.row_sums", traits(Pure), rules(ShapeRule))]
//! pub struct RowSums {
//!     #[ttnn_op(with = Place::Device)]
//!     pub input: Operand<RankedTensorType>,
//!     pub result: OpResult<RankedTensorType>,
//! }
//!
//! impl ShapeRule for RowSumsOp {
//!     fn shapes(ctx: &Context, op: RowSumsOpAdaptor<'_, Type>, _: Mesh) -> Result<Shapes, Diagnostic> {
//!         let &[rows, _] = shape_of(ctx, op.input()) else { bail!("`input` must be a matrix") };
//!         Ok(Output::like(op.input()).with_shape(&[rows]).into())
//!     }
//! }
//! ```

mod buffers;
mod fit;
mod mesh;
mod output;
mod places;
mod shapes;

pub use buffers::{BufferRule, Buffers, Home, buffers};
pub use fit::Fit;
pub use mesh::Mesh;
pub use output::{Output, Shapes};
pub use places::{Place, operand_place, result_place};
pub use shapes::{ShapeRule, VerifyShapes, fit, shape_of};
pub(crate) use shapes::{shape_rule, verify_shapes};
use ttnn_ir::{Context, Diagnostic, Operation};

/// Refuses an op that could not run on a mesh of these rows and columns, whatever its data. It must have been verified.
///
/// This is stricter than the verifier, which accepts all that tt-mlir's does.
///
/// # Errors
/// The first tensor that is on the wrong side, or has a shape, an element type or a tiling that the op rules out. The
/// message has neither the op's name nor its place.
pub fn check(ctx: &Context, op: Operation, mesh: [usize; 2]) -> Result<(), Diagnostic> {
    places::check(ctx, op)?;
    shapes::check(ctx, op, Mesh::new(mesh))
}
