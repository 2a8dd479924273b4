//! Convolutions. The attributes that end in `_dim` say where `input` and the result keep each of their dimensions.

use ttnn_ir::builtin::{I32Attr, I64Attr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, Number, Tensor, Window, adapted, each_given};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, VerifyShapes};
use crate::ttir::images::Images;
use crate::ttir::{FlattenedCompatInfoAttr, PerAxisAttr};
use crate::ttnn::ops::conv::splits_into_groups;

ops![Conv1dOp, Conv2dOp, Conv3dOp, ConvTranspose2dOp];

/// Slides filters along a sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.conv1d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Conv1d {
    pub input: Operand<RankedTensorType>,
    /// `[out channels, in channels / groups, length]`.
    pub weight: Operand<RankedTensorType>,
    /// A number for each output channel.
    pub bias: Option<Operand<RankedTensorType>>,
    pub stride: PerAxisAttr,
    /// One number, or else left and right.
    pub padding: PerAxisAttr,
    pub dilation: PerAxisAttr,
    pub groups: I32Attr,
    #[ttnn_op(default = 0)]
    pub batch_dim: I64Attr,
    #[ttnn_op(default = 1)]
    pub length_dim: I64Attr,
    #[ttnn_op(default = 2)]
    pub channel_dim: I64Attr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for Conv1dOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, stride, padding, dilation, groups, batch_dim, length_dim, channel_dim);
        let images = Images::new(input, batch_dim, [length_dim], channel_dim)?;
        let window = images.window(weight.last_dims()?, stride, dilation.each()?, padding)?;
        Ok(convolved(images, window, weight, bias, groups)?.into())
    }
}

/// Slides filters over an image.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.conv2d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Conv2d {
    pub input: Operand<RankedTensorType>,
    /// `[out channels, in channels / groups, height, width]`.
    pub weight: Operand<RankedTensorType>,
    /// A number for each output channel.
    pub bias: Option<Operand<RankedTensorType>>,
    pub stride: PerAxisAttr,
    /// One number, height and width, or else top, left, bottom and right.
    pub padding: PerAxisAttr,
    pub dilation: PerAxisAttr,
    pub groups: I32Attr,
    #[ttnn_op(default = 0)]
    pub batch_dim: I64Attr,
    #[ttnn_op(default = 1)]
    pub height_dim: I64Attr,
    #[ttnn_op(default = 2)]
    pub width_dim: I64Attr,
    #[ttnn_op(default = 3)]
    pub channel_dim: I64Attr,
    /// With it, `input` and the result have a row for each pixel: `[1, 1, pixels, channels]`.
    pub flattened_compat_info: Option<FlattenedCompatInfoAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for Conv2dOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, stride, padding, dilation, groups);
        adapted!(op, ctx => batch_dim, height_dim, width_dim, channel_dim);
        let images = Images::new(input, batch_dim, [height_dim, width_dim], channel_dim)?
            .flattened(op.flattened_compat_info())?;
        let window = images.window(weight.last_dims()?, stride, dilation.each()?, padding)?;
        Ok(convolved(images, window, weight, bias, groups)?.into())
    }
}

/// Slides filters through a volume.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.conv3d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Conv3d {
    pub input: Operand<RankedTensorType>,
    /// `[out channels, in channels / groups, depth, height, width]`.
    pub weight: Operand<RankedTensorType>,
    /// A number for each output channel.
    pub bias: Option<Operand<RankedTensorType>>,
    pub stride: PerAxisAttr,
    pub padding: PerAxisAttr,
    pub groups: I32Attr,
    #[ttnn_op(default = 0)]
    pub batch_dim: I64Attr,
    #[ttnn_op(default = 1)]
    pub depth_dim: I64Attr,
    #[ttnn_op(default = 2)]
    pub height_dim: I64Attr,
    #[ttnn_op(default = 3)]
    pub width_dim: I64Attr,
    #[ttnn_op(default = 4)]
    pub channel_dim: I64Attr,
    /// `"zeros"` or `"replicate"`.
    #[ttnn_op(default = "zeros")]
    pub padding_mode: StringAttr,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for Conv3dOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, stride, padding, groups, padding_mode);
        adapted!(op, ctx => batch_dim, depth_dim, height_dim, width_dim, channel_dim);
        padding_mode.one_of(&["zeros", "replicate"])?;
        let images = Images::new(input, batch_dim, [depth_dim, height_dim, width_dim], channel_dim)?;
        let window = images.window(weight.last_dims()?, stride, [1.into(); 3], padding)?;
        Ok(convolved(images, window, weight, bias, groups)?.into())
    }
}

fn convolved<const N: usize>(
    images: Images<'_, N>,
    window: Window<N>,
    weight: Tensor<'_>,
    bias: Option<Tensor<'_>>,
    groups: Number,
) -> Checked<Output> {
    weight.rank().equals(images.tensor.rank())?;
    let filters = weight.dim(0);
    splits_into_groups(groups, [images.channels, filters])?;
    weight.not_empty()?;
    weight.dim(1).equals(images.channels.divided("in channels / groups", groups)?)?;
    each_given(&[bias], |bias| bias.element_count()?.equals(filters))?;
    Ok(Output::like(images.tensor).with_shape(&images.shape_with(window.places()?, filters)?))
}

/// Spreads each pixel over a larger image through filters: the adjoint of `conv2d`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.conv_transpose2d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct ConvTranspose2d {
    pub input: Operand<RankedTensorType>,
    /// `[in channels, out channels / groups, height, width]`.
    pub weight: Operand<RankedTensorType>,
    /// A number for each output channel.
    pub bias: Option<Operand<RankedTensorType>>,
    pub stride: PerAxisAttr,
    /// How much is cut from the result's edges, in the order of `conv2d`.
    pub padding: PerAxisAttr,
    /// How much is added at the result's bottom and right.
    pub output_padding: PerAxisAttr,
    pub dilation: PerAxisAttr,
    pub groups: I32Attr,
    #[ttnn_op(default = 0)]
    pub batch_dim: I64Attr,
    #[ttnn_op(default = 1)]
    pub height_dim: I64Attr,
    #[ttnn_op(default = 2)]
    pub width_dim: I64Attr,
    #[ttnn_op(default = 3)]
    pub channel_dim: I64Attr,
    /// With it, `input` and the result have a row for each pixel: `[1, 1, pixels, channels]`.
    pub flattened_compat_info: Option<FlattenedCompatInfoAttr>,
    pub result: OpResult<RankedTensorType>,
}

impl ShapeRule for ConvTranspose2dOp {
    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, stride, padding, output_padding, dilation, groups);
        adapted!(op, ctx => batch_dim, height_dim, width_dim, channel_dim);
        let images = Images::new(input, batch_dim, [height_dim, width_dim], channel_dim)?
            .flattened(op.flattened_compat_info())?;
        let [in_channels, per_group, kernel @ ..] = weight.dims::<4>()?;
        weight.not_empty()?;
        in_channels.equals(images.channels)?;
        let filters = Number::product("out channels", &[per_group, groups])?;
        splits_into_groups(groups, [in_channels, filters])?;
        each_given(&[bias], |bias| bias.element_count()?.equals(filters))?;
        let image = images.window(kernel, stride, dilation.each()?, padding)?.spread(output_padding.each()?)?;
        Ok(Output::like(input).with_shape(&images.shape_with(image, filters)?).into())
    }
}
