//! Ops that lay out weights and biases ahead of a convolution. Their attributes repeat that convolution's.

use ttnn_ir::builtin::{BoolAttr, DenseI32ArrayAttr, I32Attr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::ttcore::DataTypeAttr;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    Conv2dConfigAttr, Conv2dSliceConfigAttr, DeviceComputeKernelConfigAttr, DeviceType, LayoutAttr, MemoryConfigAttr,
};

/// Lays out weights as the matrix that `conv2d` multiplies by.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_conv2d_weights", traits(Pure, CheckTileType), verify)]
pub struct PrepareConv2dWeights {
    pub weight_tensor: Operand<RankedTensorType>,
    /// Where the convolution's input will be.
    pub input_memory_config: MemoryConfigAttr,
    pub input_tensor_layout: LayoutAttr,
    /// The order of the dimensions of `weight_tensor`: `"OIHW"`.
    pub weights_format: StringAttr,
    pub in_channels: I32Attr,
    pub out_channels: I32Attr,
    pub batch_size: I32Attr,
    pub input_height: I32Attr,
    pub input_width: I32Attr,
    pub kernel_size: DenseI32ArrayAttr,
    pub stride: DenseI32ArrayAttr,
    pub padding: DenseI32ArrayAttr,
    pub dilation: DenseI32ArrayAttr,
    pub has_bias: BoolAttr,
    pub groups: I32Attr,
    pub device: Operand<DeviceType>,
    pub input_dtype: DataTypeAttr,
    pub output_dtype: Option<DataTypeAttr>,
    pub conv2d_config: Option<Conv2dConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub conv2d_slice_config: Option<Conv2dSliceConfigAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// Lays out weights as the matrix that `conv_transpose2d` multiplies by.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_conv_transpose2d_weights", traits(Pure, CheckTileType), verify)]
pub struct PrepareConvTranspose2dWeights {
    pub weight_tensor: Operand<RankedTensorType>,
    /// Where the convolution's input will be.
    pub input_memory_config: MemoryConfigAttr,
    pub input_tensor_layout: LayoutAttr,
    /// The order of the dimensions of `weight_tensor`: `"IOHW"`.
    pub weights_format: StringAttr,
    pub in_channels: I32Attr,
    pub out_channels: I32Attr,
    pub batch_size: I32Attr,
    pub input_height: I32Attr,
    pub input_width: I32Attr,
    pub kernel_size: DenseI32ArrayAttr,
    pub stride: DenseI32ArrayAttr,
    pub padding: DenseI32ArrayAttr,
    #[ttnn_op(default = [0, 0])]
    pub output_padding: DenseI32ArrayAttr,
    pub dilation: DenseI32ArrayAttr,
    pub has_bias: BoolAttr,
    pub groups: I32Attr,
    pub device: Operand<DeviceType>,
    pub input_dtype: DataTypeAttr,
    pub output_dtype: Option<DataTypeAttr>,
    pub conv2d_config: Option<Conv2dConfigAttr>,
    pub compute_config: Option<DeviceComputeKernelConfigAttr>,
    pub conv2d_slice_config: Option<Conv2dSliceConfigAttr>,
    /// Whether each filter is flipped in both directions, as a transposed convolution needs.
    #[ttnn_op(default = true)]
    pub mirror_kernel: BoolAttr,
    pub result: OpResult<RankedTensorType>,
}

/// Lays out weights as the matrix that `conv3d` multiplies by.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_conv3d_weights", traits(Pure, CheckTileType), verify)]
pub struct PrepareConv3dWeights {
    /// `[out_channels, in_channels / groups, depth, height, width]`.
    pub weight_tensor: Operand<RankedTensorType>,
    pub groups: I32Attr,
    /// How many input channels the convolution takes at a time.
    pub c_in_block: I32Attr,
    /// The input channels are padded to a multiple of this.
    pub alignment: I32Attr,
    pub device: Operand<DeviceType>,
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), verify)]
    struct _ {
        /// `[1, 1, 1, out_channels]`.
        pub bias_tensor: Operand<RankedTensorType>,
        /// Where the convolution's input will be.
        pub input_memory_config: MemoryConfigAttr,
        pub input_tensor_layout: LayoutAttr,
        pub in_channels: I32Attr,
        pub out_channels: I32Attr,
        pub batch_size: I32Attr,
        pub input_height: I32Attr,
        pub input_width: I32Attr,
        pub kernel_size: DenseI32ArrayAttr,
        pub stride: DenseI32ArrayAttr,
        pub padding: DenseI32ArrayAttr,
        pub dilation: DenseI32ArrayAttr,
        pub groups: I32Attr,
        pub device: Operand<DeviceType>,
        pub input_dtype: DataTypeAttr,
        pub output_dtype: Option<DataTypeAttr>,
        pub conv2d_config: Option<Conv2dConfigAttr>,
        pub compute_config: Option<DeviceComputeKernelConfigAttr>,
        pub conv2d_slice_config: Option<Conv2dSliceConfigAttr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Lays out a bias for `conv2d`.
    PrepareConv2dBias(name = "ttnn.prepare_conv2d_bias");
    /// Lays out a bias for `conv_transpose2d`.
    PrepareConvTranspose2dBias(name = "ttnn.prepare_conv_transpose2d_bias");
}
