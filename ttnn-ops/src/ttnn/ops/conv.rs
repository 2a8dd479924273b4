//! Convolutions. Channels come last, and a pair of numbers gives the height before the width.

use ttnn_ir::MemoryEffects;
use ttnn_ir::builtin::{DenseI32ArrayAttr, I32Attr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    Conv2dConfigAttr, Conv2dSliceConfigAttr, Conv3dConfigAttr, DeviceComputeKernelConfigAttr, DeviceType,
};

/// Slides filters along a sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv1d", traits(Pure, CheckTileType), interfaces(MemoryEffects), verify)]
pub struct Conv1d {
    /// `[batch_size, input_length, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// `[out_channels, in_channels / groups, kernel_size]`.
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, 1, out_channels]`.
    pub bias: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub in_channels: I32Attr,
    pub out_channels: I32Attr,
    pub batch_size: I32Attr,
    pub input_length: I32Attr,
    pub kernel_size: I32Attr,
    pub stride: I32Attr,
    /// Left and right.
    pub padding: DenseI32ArrayAttr,
    pub dilation: I32Attr,
    pub groups: I32Attr,
    pub conv2d_config: Option<Conv2dConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub conv2d_slice_config: Option<Conv2dSliceConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// Slides filters over an image.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv2d", traits(Pure, CheckTileType), interfaces(MemoryEffects), verify, infer)]
pub struct Conv2d {
    /// `[1, 1, batch_size * input_height * input_width, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// `[out_channels, in_channels / groups, height, width]`, or the result of `prepare_conv2d_weights`.
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, 1, out_channels]`.
    pub bias: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub in_channels: I32Attr,
    pub out_channels: I32Attr,
    pub batch_size: I32Attr,
    pub input_height: I32Attr,
    pub input_width: I32Attr,
    pub kernel_size: DenseI32ArrayAttr,
    pub stride: DenseI32ArrayAttr,
    /// Height and width, or else top, bottom, left and right.
    pub padding: DenseI32ArrayAttr,
    pub dilation: DenseI32ArrayAttr,
    pub groups: I32Attr,
    pub conv2d_config: Option<Conv2dConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub conv2d_slice_config: Option<Conv2dSliceConfigAttr>,
    /// Flattened like `input`, with `out_channels` channels.
    pub result: OpResult<RankedTensorType>,
}

/// Slides filters through a volume. A triple of numbers gives depth, height and width.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv3d", traits(Pure, CheckTileType), verify)]
pub struct Conv3d {
    /// `[batch_size, input_depth, input_height, input_width, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// One column for each output channel, as `prepare_conv3d_weights` gives it.
    pub weight: Operand<RankedTensorType>,
    /// `[1, out_channels]`.
    pub bias: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub in_channels: I32Attr,
    pub out_channels: I32Attr,
    pub batch_size: I32Attr,
    pub input_depth: I32Attr,
    pub input_height: I32Attr,
    pub input_width: I32Attr,
    pub kernel_size: DenseI32ArrayAttr,
    pub stride: DenseI32ArrayAttr,
    pub padding: DenseI32ArrayAttr,
    /// `"zeros"` or `"replicate"`.
    #[ttnn_op(default = "zeros")]
    pub padding_mode: StringAttr,
    pub groups: I32Attr,
    pub conv3d_config: Option<Conv3dConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// Spreads each pixel over a larger image through filters: the adjoint of `conv2d`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv_transpose2d", traits(Pure, CheckTileType), interfaces(MemoryEffects), verify)]
pub struct ConvTranspose2d {
    /// `[1, 1, batch_size * input_height * input_width, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// `[in_channels, out_channels / groups, height, width]`, or the result of `prepare_conv_transpose2d_weights`.
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, 1, out_channels]`.
    pub bias: Option<Operand<RankedTensorType>>,
    pub device: Operand<DeviceType>,
    pub in_channels: I32Attr,
    pub out_channels: I32Attr,
    pub batch_size: I32Attr,
    pub input_height: I32Attr,
    pub input_width: I32Attr,
    pub kernel_size: DenseI32ArrayAttr,
    pub stride: DenseI32ArrayAttr,
    /// How much is cut from the result's edges.
    pub padding: DenseI32ArrayAttr,
    /// How much is added at the result's bottom and right.
    pub output_padding: DenseI32ArrayAttr,
    pub dilation: DenseI32ArrayAttr,
    pub groups: I32Attr,
    pub conv2d_config: Option<Conv2dConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub conv2d_slice_config: Option<Conv2dSliceConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}
