//! Facts about IR that take a look at more than one op: dominance, and which buffers are written or freed.

mod aliasing;
mod buffer_types;
mod buffers;
mod classes;
mod dominance;
mod dominator_tree;
mod sharing;

pub use aliasing::{Aliasing, BufferType, Origin};
pub use buffers::BufferAnalysis;
pub use dominance::Dominance;
pub(crate) use dominance::{Visibility, is_graph};
