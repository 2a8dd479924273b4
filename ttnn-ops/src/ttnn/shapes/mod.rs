//! The shapes of results, worked out from operands and attributes. Verifiers compare with them, and inference builds
//! types from them. Each function refuses the operands that determine no shape.

mod arithmetic;
mod heads;
mod image;
mod movement;

pub(crate) use arithmetic::*;
pub(crate) use heads::*;
pub(crate) use image::*;
pub(crate) use movement::*;
