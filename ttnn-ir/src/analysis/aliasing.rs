//! What a dialect tells the buffer analysis.

use crate::{Context, Value};

/// The interface of types whose values are buffers: ops without effects read them and make new ones, yet other ops
/// may overwrite or free them. A tensor type has the answer of its encoding, if that attribute has this interface.
///
/// A `memref` is no buffer in this sense, since each op that reads it declares that as an effect.
pub trait BufferType {
    /// Whether the values of this type are buffers.
    fn is_buffer(&self, ctx: &Context) -> bool;
}

/// Where the buffer of a result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The op allocates it.
    Fresh,
    /// It is the buffer of this operand, under one more name. Releasing that name leaves the operand as it is.
    View(Value),
    /// It outlives the function, as that of a global or of a cache does.
    Global,
}

/// The interface of ops that know which buffer each result has. Without it, the results of a
/// [`ViewLike`](crate::traits::ViewLike) op may share that of any operand, and those of other ops are fresh.
pub trait Aliasing {
    /// Where the buffer of the result at `index` comes from.
    fn origin(&self, ctx: &Context, index: usize) -> Origin;
}
