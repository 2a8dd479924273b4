//! How matmul, attention and layer norm divide their work between cores. Sizes count tiles unless stated.

use ttnn_ir::AttrDef;

use crate::ttnn::{CoreCoordAttr, CoreRangeSetAttr, UnaryWithParamAttr};

/// A matmul in which each core reads its own operands.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.matmul_multi_core_reuse_program_config",
    format = "`<` struct(qualified($compute_with_storage_grid_size), $in0_block_w, $out_subblock_h,
              $out_subblock_w, $per_core_m, $per_core_n) `>`"
)]
pub struct MatmulMultiCoreReuseProgramConfig {
    /// The columns and rows of cores to run on.
    pub compute_with_storage_grid_size: CoreCoordAttr,
    /// The step along the inner dimension.
    pub in0_block_w: u64,
    /// The height of what the registers hold at once.
    pub out_subblock_h: u64,
    /// The width of what the registers hold at once.
    pub out_subblock_w: u64,
    /// The rows of output that each core makes.
    pub per_core_m: u64,
    /// The columns of output that each core makes.
    pub per_core_n: u64,
}

/// A matmul that broadcasts one operand along rows of cores and the other down columns.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.matmul_multi_core_reuse_multi_cast_program_config",
    format = "`<` struct(qualified($compute_with_storage_grid_size), $in0_block_w, $out_subblock_h,
              $out_subblock_w, $out_block_h, $out_block_w, $per_core_m, $per_core_n, $transpose_mcast,
              qualified($fused_activation), $fuse_batch) `>`"
)]
pub struct MatmulMultiCoreReuseMultiCastProgramConfig {
    /// The columns and rows of cores to run on.
    pub compute_with_storage_grid_size: CoreCoordAttr,
    /// The step along the inner dimension.
    pub in0_block_w: u64,
    /// The height of what the registers hold at once.
    pub out_subblock_h: u64,
    /// The width of what the registers hold at once.
    pub out_subblock_w: u64,
    /// The height of a block of output.
    pub out_block_h: u64,
    /// The width of a block of output.
    pub out_block_w: u64,
    /// The rows of output that each core makes.
    pub per_core_m: u64,
    /// The columns of output that each core makes.
    pub per_core_n: u64,
    /// Whether the two directions are swapped.
    pub transpose_mcast: bool,
    /// A function applied to the result.
    pub fused_activation: Option<UnaryWithParamAttr>,
    /// Whether the batch dimensions count as more rows.
    pub fuse_batch: bool,
}

/// A matmul that broadcasts one operand to every core.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.matmul_multi_core_reuse_multi_cast_1d_program_config",
    format = "`<` struct(qualified($compute_with_storage_grid_size), $in0_block_w, $out_subblock_h,
              $out_subblock_w, $out_block_h, $out_block_w, $per_core_m, $per_core_n, $fuse_batch,
              qualified($fused_activation), $mcast_in0, $gather_in0, qualified($hop_cores),
              $num_global_cb_receivers, $untilize_out) `>`"
)]
pub struct MatmulMultiCoreReuseMultiCast1dProgramConfig {
    /// The columns and rows of cores to run on.
    pub compute_with_storage_grid_size: CoreCoordAttr,
    /// The step along the inner dimension.
    pub in0_block_w: u64,
    /// The height of what the registers hold at once.
    pub out_subblock_h: u64,
    /// The width of what the registers hold at once.
    pub out_subblock_w: u64,
    /// The height of a block of output.
    pub out_block_h: u64,
    /// The width of a block of output.
    pub out_block_w: u64,
    /// The rows of output that each core makes.
    pub per_core_m: u64,
    /// The columns of output that each core makes.
    pub per_core_n: u64,
    /// Whether the batch dimensions count as more rows.
    pub fuse_batch: bool,
    /// A function applied to the result.
    pub fused_activation: Option<UnaryWithParamAttr>,
    /// Whether that is the left operand.
    pub mcast_in0: bool,
    /// Whether the left operand is passed around a ring instead.
    pub gather_in0: bool,
    /// Cores that only pass it on.
    pub hop_cores: CoreRangeSetAttr,
    /// The cores that each prefetcher of weights feeds.
    pub num_global_cb_receivers: u64,
    /// Whether the result is written row-major.
    pub untilize_out: bool,
}

/// A matmul whose right operand is sharded over the DRAM banks.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.matmul_multi_core_reuse_multi_cast_dram_sharded_program_config",
    format = "`<` struct($in0_block_w, $per_core_m, $per_core_n, qualified($fused_activation)) `>`"
)]
pub struct MatmulMultiCoreReuseMultiCastDramShardedProgramConfig {
    /// The step along the inner dimension.
    pub in0_block_w: u64,
    /// The rows of output that each core makes.
    pub per_core_m: u64,
    /// The columns of output that each core makes.
    pub per_core_n: u64,
    /// A function applied to the result.
    pub fused_activation: Option<UnaryWithParamAttr>,
}

/// The blocking of scaled dot-product attention.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.sdpa_program_config", format = "`<` struct(params) `>`")]
pub struct SdpaProgramConfig {
    /// The columns and rows of cores to run on.
    pub compute_with_storage_grid_size: CoreCoordAttr,
    /// The only cores that it may use.
    pub sub_core_grids: Option<CoreRangeSetAttr>,
    /// The queries handled at a time, in elements.
    pub q_chunk_size: u64,
    /// The keys handled at a time, in elements.
    pub k_chunk_size: u64,
    /// Whether softmax uses the fast `exp`.
    pub exp_approx_mode: Option<bool>,
    /// The most cores that share one head of one sequence.
    pub max_cores_per_head_batch: Option<u32>,
}

/// The blocking of a norm whose input is sharded.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.layernorm_sharded_multicore_program_config", format = "`<` struct(params) `>`")]
pub struct LayerNormShardedMultiCoreProgramConfig {
    /// The columns and rows of cores to run on.
    pub compute_with_storage_grid_size: CoreCoordAttr,
    /// The width of what the registers hold at once.
    pub subblock_w: u64,
    /// The height of a core's shard.
    pub block_h: u64,
    /// The width of a core's shard.
    pub block_w: u64,
    /// Whether the result replaces the input.
    pub inplace: bool,
}
