//! How convolutions are scheduled.

use ttnn_ir::AttrDef;

use crate::ttcore::{DataType, GridAttr};
use crate::ttnn::{CoreRangeSetAttr, Layout, TensorMemoryLayout, UnaryWithParamAttr};

/// How a convolution too large for L1 is cut up.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i32)]
pub enum Conv2dSliceType {
    /// Into bands of rows, kept in DRAM.
    DramHeight,
    /// Into bands of columns, kept in DRAM.
    DramWidth,
    /// Not at all.
    L1Full,
}

/// The options of a 2D convolution. What is absent is left for the op to choose.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[ttnn_attr(name = "ttnn.conv2d_config", format = "`<` struct(params) `>`")]
pub struct Conv2dConfig {
    /// The number format that the weights are prepared in.
    pub weights_dtype: Option<DataType>,
    /// A function applied to the result.
    pub activation: Option<UnaryWithParamAttr>,
    /// Whether the input is freed once it has been read.
    pub deallocate_activation: Option<bool>,
    /// Whether the padded input is moved, to leave L1 less fragmented.
    pub reallocate_halo_output: Option<bool>,
    /// The rows of input handled at a time.
    pub act_block_h_override: Option<u32>,
    /// What the width of an input block is divided by.
    pub act_block_w_div: Option<u32>,
    /// Whether an input that is sharded badly is sharded again.
    pub reshard_if_not_optimal: Option<bool>,
    /// Whether `core_grid` and `shard_layout` replace the op's own choice.
    pub override_sharding_config: Option<bool>,
    /// How the input is sharded.
    pub shard_layout: Option<TensorMemoryLayout>,
    /// The cores to run on.
    pub core_grid: Option<CoreRangeSetAttr>,
    /// Whether shards go down the columns of cores.
    pub transpose_shards: Option<bool>,
    /// The order of the result's elements.
    pub output_layout: Option<Layout>,
    /// Whether the next block of input loads during compute.
    pub enable_act_double_buffer: Option<bool>,
    /// Whether the next block of weights loads during compute.
    pub enable_weights_double_buffer: Option<bool>,
    /// Whether the stride is folded into the channels.
    pub enable_kernel_stride_folding: Option<bool>,
    /// Whether the op's index tables go in DRAM, not in L1.
    pub config_tensors_in_dram: Option<bool>,
}

/// How a 2D convolution is cut up to fit in L1.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.conv2d_slice_config", format = "`<` $slice_type `,` $num_slices `>`")]
pub struct Conv2dSliceConfig {
    /// The direction of the cuts.
    pub slice_type: Conv2dSliceType,
    /// The number of pieces.
    pub num_slices: u32,
}

/// The blocking of a 3D convolution. What is absent is left for the op to choose.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[ttnn_attr(
    name = "ttnn.conv3d_config",
    format = "`<` struct($weights_dtype, $t_out_block, $w_out_block, $h_out_block, $c_out_block, $c_in_block,
              qualified($compute_with_storage_grid_size)) `>`"
)]
pub struct Conv3dConfig {
    /// The number format that the weights are prepared in.
    pub weights_dtype: Option<DataType>,
    /// The depth of a block of output.
    pub t_out_block: Option<u32>,
    /// Its width.
    pub w_out_block: Option<u32>,
    /// Its height.
    pub h_out_block: Option<u32>,
    /// Its channels.
    pub c_out_block: Option<u32>,
    /// The input channels read at a time.
    pub c_in_block: Option<u32>,
    /// The cores to run on.
    pub compute_with_storage_grid_size: Option<GridAttr>,
}
