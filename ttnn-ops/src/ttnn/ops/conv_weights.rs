//! Ops that lay out weights and biases ahead of a convolution. Their attributes repeat that convolution's.

use ttnn_ir::builtin::{BoolAttr, DYNAMIC, DenseI32ArrayAttr, I32Attr, RankedTensorType, StringAttr};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use super::conv::{bias_fits, splits_into_groups};
use crate::check::{Checked, Dims, List, Number, Size, Tensor, each, fields, verifier};
use crate::rules::{Fit, Output, Place, ShapeRule, shape_rule};
use crate::ttcore::DataTypeAttr;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    Conv2dConfigAttr, Conv2dSliceConfigAttr, DeviceComputeKernelConfigAttr, DeviceType, LayoutAttr, MemoryConfigAttr,
};

ops![
    PrepareConv2dWeightsOp,
    PrepareConvTranspose2dWeightsOp,
    PrepareConv3dWeightsOp,
    PrepareConv2dBiasOp,
    PrepareConvTranspose2dBiasOp
];

/// Lays out weights as the matrix that `conv2d` multiplies by.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_conv2d_weights", traits(Pure, CheckTileType), rules(ShapeRule), with = Place::Either)]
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

shape_rule!(
    PrepareConv2dWeightsOp,
    fit = Fit::Padded,
    infers = false,
    |in_channels, out_channels, groups, kernel_size| {
        Filters::new(in_channels, out_channels, groups, &kernel_size.entries::<2>()?)?.prepared()?
    }
);

impl Verify for PrepareConv2dWeightsOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => weight_tensor, weights_format, in_channels, out_channels, groups);
        fields!(self, ctx => kernel_size, stride, padding, dilation);
        weights_format.one_of(&["OIHW"])?;
        lists_fit_an_image([kernel_size, stride, dilation], padding)?;
        let per_group = in_channels.divided("in_channels / groups", groups)?;
        weight_tensor.has_dims(&[out_channels, per_group, kernel_size.entry(0), kernel_size.entry(1)])
    }
}

/// Lays out weights as the matrix that `conv_transpose2d` multiplies by.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_conv_transpose2d_weights", traits(Pure, CheckTileType), rules(ShapeRule), with = Place::Either)]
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

shape_rule!(
    PrepareConvTranspose2dWeightsOp,
    fit = Fit::Padded,
    infers = false,
    |in_channels, out_channels, groups, kernel_size| {
        Filters::new(in_channels, out_channels, groups, &kernel_size.entries::<2>()?)?.prepared()?
    }
);

impl Verify for PrepareConvTranspose2dWeightsOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => weight_tensor, weights_format, in_channels, out_channels, groups);
        fields!(self, ctx => kernel_size, stride, padding, dilation);
        weights_format.one_of(&["IOHW"])?;
        lists_fit_an_image([kernel_size, stride, dilation], padding)?;
        let per_group = out_channels.divided("out_channels / groups", groups)?;
        weight_tensor.has_dims(&[in_channels, per_group, kernel_size.entry(0), kernel_size.entry(1)])
    }
}

/// Lays out weights as the matrix that `conv3d` multiplies by.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.prepare_conv3d_weights", traits(Pure, CheckTileType), rules(ShapeRule), with = Place::Either)]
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

shape_rule!(PrepareConv3dWeightsOp, fit = Fit::Padded, infers = false, |weight_tensor, groups| {
    let [filters, per_group, kernel @ ..] = weight_tensor.dims::<5>()?;
    let in_channels = Number::product("in_channels", &[per_group, groups])?;
    Filters::new(in_channels, filters, groups, &kernel)?.prepared()?
});

verifier!(PrepareConv3dWeightsOp, |weight_tensor, groups, c_in_block, alignment, result| {
    let [filters, per_group, depth, height, width] = weight_tensor.dims()?.map(|dim| dim.value);
    result.rank().equals(2)?;
    groups.positive()?;
    c_in_block.at_least(0)?;
    alignment.positive()?;
    if weight_tensor.shape.contains(&DYNAMIC) || result.shape.contains(&DYNAMIC) {
        return Ok(());
    }
    let channels = Size::product(&[per_group, groups.value])?;
    let channels = Size::sum(&[channels, (-channels).rem_euclid(alignment.value)])?;
    // A block of 0 stands for all the channels.
    let divides = c_in_block.value == 0 || channels % c_in_block.value == 0;
    c_in_block.require(divides, format_args!("a divisor of {channels}, the input channels after alignment"))?;
    result.has_shape(&[Size::product(&[channels, depth, height, width])?, filters])
});

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule), with = Place::Either)]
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

shape_rule!(PrepareConv2dBiasOp | PrepareConvTranspose2dBiasOp, fit = Fit::Padded, infers = false, |out_channels| {
    out_channels.positive()?;
    Output::new(&[1, 1, 1, out_channels.value])
});

verifier!(
    PrepareConv2dBiasOp | PrepareConvTranspose2dBiasOp,
    |bias_tensor, out_channels, kernel_size, stride, padding, dilation| {
        bias_fits(Some(bias_tensor), out_channels)?;
        lists_fit_an_image([kernel_size, stride, dilation], padding)
    }
);

fn lists_fit_an_image(one_for_each_axis: [List<'_>; 3], padding: List<'_>) -> Checked {
    each(&one_for_each_axis, |list| list.len().equals(2))?;
    padding.len().either(2, 4)
}

/// The sizes of a convolution's weights.
pub(super) struct Filters {
    inputs: i64,
    outputs: i64,
    groups: i64,
    kernel: Dims,
    is_transposed: bool,
    /// Prepared weights have their input channels in blocks of this many.
    block: i64,
}

impl Filters {
    pub(super) fn new(in_channels: Number, out_channels: Number, groups: Number, kernel: &[Number]) -> Checked<Self> {
        each(&[in_channels, out_channels], Number::positive)?;
        each(kernel, Number::positive)?;
        splits_into_groups(groups, [in_channels, out_channels])?;
        Ok(Self {
            inputs: in_channels.value,
            outputs: out_channels.value,
            groups: groups.value,
            kernel: kernel.iter().map(|size| size.value).collect(),
            is_transposed: false,
            block: 1,
        })
    }

    pub(super) fn transposed(self) -> Self {
        Self { is_transposed: true, ..self }
    }

    /// A block of 0 stands for all the channels.
    pub(super) fn in_blocks(self, block: i64) -> Self {
        Self { block: block.max(1), ..self }
    }

    /// The smallest matrix that holds them: a row for each input of a filter, and a column for each filter.
    fn prepared(&self) -> Checked<Output> {
        let rows = Size::product(&[Size::product(&self.kernel)?, self.inputs / self.groups])?;
        Ok(Output::new(&[1, 1, rows, self.outputs]))
    }

    /// The shape that frameworks store them in.
    fn plain_shape(&self) -> Dims {
        let channels = if self.is_transposed {
            [self.inputs, self.outputs / self.groups]
        } else {
            [self.outputs, self.inputs / self.groups]
        };
        channels.iter().chain(&self.kernel).copied().collect()
    }

    /// Whether a matrix of this shape has room for them. Given more rows, each group has rows of its own.
    fn are_prepared_as(&self, shape: &[i64]) -> Checked<bool> {
        let [ref outer @ .., rows, columns] = *shape else { return Ok(false) };
        let room = rows / Size::product(&self.kernel)?;
        let channels = if room >= self.inputs { self.inputs } else { self.inputs / self.groups };
        let needed = channels + (-channels).rem_euclid(self.block);
        Ok(outer.iter().all(|&size| size == 1) && columns >= self.outputs && room >= needed)
    }

    /// `weight` holds them, plain or prepared, and `bias` has a number for each.
    pub(super) fn fit(&self, weight: Tensor<'_>, bias: Option<Tensor<'_>>) -> Checked {
        let plain = self.plain_shape();
        ensure!(
            weight.shape == &plain[..] || self.are_prepared_as(weight.shape)?,
            "`weight` has shape {}, expected {} or a matrix prepared from that",
            Size::list(weight.shape),
            Size::list(&plain)
        );
        let Some(bias) = bias else { return Ok(()) };
        bias.not_empty()?;
        let is_padded = bias.shape.last().is_some_and(|&width| width >= self.outputs);
        if is_padded { Ok(()) } else { bias.element_count()?.equals(Number::named("out_channels", self.outputs)) }
    }
}
