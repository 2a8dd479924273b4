//! Ops that write keys or values into a cache, in place.
//!
//! A plain cache is `[users, heads, positions, head size]`. A paged one is `[blocks, heads, block size, head size]`,
//! and each row of its `page_table` lists the blocks of one user.

use ttnn_ir::builtin::{BoolAttr, I32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use crate::check::{Number, Size};
use crate::rules::{ShapeRule, VerifyShapes, shape_rule};
use crate::ttnn::ops::cache::{capacity, fills_cache, fills_pages, same_heads, updates_pages};

ops![FillCacheOp, UpdateCacheOp, PagedFillCacheOp, PagedUpdateCacheOp];

/// Writes prompts at the start of their users' caches.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.fill_cache", traits(VerifyShapes), effects(Write), rules(ShapeRule))]
pub struct FillCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    /// `[users, heads, length, head size]`.
    pub input: Operand<RankedTensorType>,
    /// The first user.
    pub batch_offset: I32Attr,
}

shape_rule!(FillCacheOp, |cache, input, batch_offset| {
    input.same_data_type(cache)?;
    fills_cache(cache, input, batch_offset)?;
});

/// Writes one position of a cache.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.update_cache", traits(VerifyShapes), effects(Write), rules(ShapeRule))]
pub struct UpdateCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    /// `[1, heads, users, head size]`.
    pub input: Operand<RankedTensorType>,
    /// The position: one for all users, or one for each.
    pub update_index: Operand<RankedTensorType>,
    /// The user of the cache that the first one of `input` is.
    pub batch_offset: I32Attr,
}

shape_rule!(UpdateCacheOp, |cache, input, update_index, batch_offset| {
    same_heads(cache, input)?;
    input.same_data_type(cache)?;
    input.dim(0).equals(1)?;
    update_index.element_count()?.either(1, input.dim(2))?;
    batch_offset.at_least(0)?;
    let end = Size::sum(&[batch_offset.value, input.shape[2]])?;
    Number::named("batch_offset + the users of input", end).at_most(cache.dim(0))?;
});

/// Writes prompts at the start of their users' blocks.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.paged_fill_cache", traits(VerifyShapes), effects(Write), rules(ShapeRule))]
pub struct PagedFillCache {
    #[ttnn_op(effect = Write)]
    pub cache: Operand<RankedTensorType>,
    pub input: Operand<RankedTensorType>,
    pub page_table: Operand<RankedTensorType>,
    /// The user of each prompt. Without it, the first.
    pub batch_idx_tensor: Option<Operand<RankedTensorType>>,
}

shape_rule!(PagedFillCacheOp, |cache, input, page_table, batch_idx_tensor| {
    fills_pages(cache, input, page_table, batch_idx_tensor)?;
    input.dim(2).at_most(capacity(cache, Some(page_table))?)?;
});

/// Writes one position for each user.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.paged_update_cache", traits(VerifyShapes), effects(Write), rules(ShapeRule))]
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

shape_rule!(PagedUpdateCacheOp, |cache, input, update_index, page_table| {
    updates_pages(cache, input, update_index, page_table)?;
});
