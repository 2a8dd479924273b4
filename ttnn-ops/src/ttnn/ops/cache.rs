//! Ops that write keys or values into a cache, in place.
//!
//! A plain cache is `[users, heads, positions, head size]`. A paged one is `[blocks, heads, block size, head size]`,
//! and each row of its `page_table` lists the blocks of one user.

use ttnn_ir::builtin::{BoolAttr, I32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

/// Writes a prompt at the start of one user's cache.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.fill_cache", effects(Write), verify)]
pub struct FillCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    /// `[1, heads, length, head size]`.
    pub input: Operand<RankedTensorType>,
    /// The user.
    pub batch_offset: I32Attr,
}

/// Writes one position of a cache.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.update_cache", effects(Write), verify)]
pub struct UpdateCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    pub input: Operand<RankedTensorType>,
    /// The position.
    pub update_index: Operand<RankedTensorType>,
    /// The row of `input` that belongs to the first user.
    pub batch_offset: I32Attr,
}

/// Writes a prompt at the start of a user's blocks.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_fill_cache", effects(Write), verify)]
pub struct PagedFillCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    pub input: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    /// The user. Without it, the first.
    pub batch_idx_tensor: Option<Operand<RankedTensorType>>,
}

/// Writes one position for each user.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.paged_update_cache", effects(Write), verify)]
pub struct PagedUpdateCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    /// `[1, users, heads, head size]`.
    pub input: Operand<RankedTensorType>,
    /// The position of each user.
    pub update_index: Operand<RankedTensorType>,
    /// Whether all users write to one cache.
    #[ttnn_op(default = false)]
    pub share_cache: BoolAttr,
    /// Without it, the cache is a plain one.
    pub page_table: Option<Operand<RankedTensorType>>,
}
