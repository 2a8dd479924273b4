//! Facts about IR that take a look at more than one op: dominance, and which buffers are written or freed.

mod aliasing;
mod dominance;

pub use aliasing::{Aliasing, BufferType, Origin};
pub use dominance::Dominance;
pub(crate) use dominance::Visibility;
