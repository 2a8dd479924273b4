//! Ops that shrink or enlarge images. Channels come last, and a pair of numbers gives the height before the width.

use ttnn_ir::builtin::{BoolAttr, DenseI32ArrayAttr, RankedTensorType, Si32Attr, StringAttr};
use ttnn_ir::prelude::*;

use crate::ttnn::TensorMemoryLayoutAttr;
use crate::ttnn::traits::CheckTileType;

/// Declares an op that slides a window over an image, with the given fields besides those of the window.
macro_rules! pool_op {
    ($(#[$doc:meta])* $op:ident = $name:literal { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(OpDef)]
        #[ttnn_op(name = $name, traits(Pure, CheckTileType), verify)]
        pub struct $op {
            /// `[1, 1, batch_size * input_height * input_width, channels]`. Results are flattened in the same way.
            pub input: Operand<RankedTensorType>,
            pub batch_size: Si32Attr,
            pub input_height: Si32Attr,
            pub input_width: Si32Attr,
            pub channels: Si32Attr,
            pub kernel_size: DenseI32ArrayAttr,
            pub stride: DenseI32ArrayAttr,
            /// Height and width, or else top, left, bottom and right.
            pub padding: DenseI32ArrayAttr,
            pub dilation: DenseI32ArrayAttr,
            /// How the device shards an input that is not sharded yet.
            pub applied_shard_scheme: Option<TensorMemoryLayoutAttr>,
            /// Whether a last window that overhangs the padded image counts.
            pub ceil_mode: BoolAttr,
            #[ttnn_op(default = true)]
            pub reallocate_halo_output: BoolAttr,
            $($fields)*
        }
    };
}

pool_op! {
    /// The average of each window.
    AvgPool2d = "ttnn.avg_pool2d" {
        /// Whether padding counts towards the number that a window's sum is divided by.
        #[ttnn_op(default = true)]
        pub count_include_pad: BoolAttr,
        pub config_tensors_in_dram: Option<BoolAttr>,
        pub result: OpResult<RankedTensorType>,
    }
}

pool_op! {
    /// The largest element of each window.
    MaxPool2d = "ttnn.max_pool2d" {
        pub config_tensors_in_dram: Option<BoolAttr>,
        pub result: OpResult<RankedTensorType>,
    }
}

pool_op! {
    /// The largest element of each window, and where it is.
    MaxPool2dWithIndices = "ttnn.max_pool2d_with_indices" {
        pub config_tensors_in_dram: Option<BoolAttr>,
        pub result: OpResult<RankedTensorType>,
        /// For each maximum, `row * input_width + column`.
        pub result_indices: OpResult<RankedTensorType>,
    }
}

/// Averages each channel over the whole image: `[N, H, W, C]` gives `[N, 1, 1, C]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.global_avg_pool2d", traits(Pure, CheckTileType), verify, infer)]
pub struct GlobalAvgPool2d {
    pub input: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

/// Enlarges `[N, H, W, C]` images by whole factors.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.upsample", traits(Pure, CheckTileType), verify, infer)]
pub struct Upsample {
    pub input: Operand<RankedTensorType>,
    pub scale_factor: ScaleFactorAttr,
    /// `"nearest"` or `"bilinear"`.
    #[ttnn_op(default = "nearest")]
    pub mode: StringAttr,
    pub result: OpResult<RankedTensorType>,
}

attr_one_of! {
    /// The factors by which `upsample` enlarges an image.
    pub struct ScaleFactorAttr;
    /// What a [`ScaleFactorAttr`] holds.
    pub enum ScaleFactor {
        /// One factor for both directions.
        Uniform(Si32Attr),
        /// One for the height and one for the width.
        PerAxis(DenseI32ArrayAttr),
    }
}
