//! Convolutions. Channels come last, and a pair of numbers gives the height before the width.

use ttnn_ir::builtin::{DenseI32ArrayAttr, I32Attr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use super::conv_weights::Filters;
use crate::check::{
    Checked, Edges, List, Number, Size, Tensor, Window, adapted, each, each_given, fields, have_rank, verifier,
};
use crate::rules::{BufferRule, Buffers, Fit, Mesh, Output, Place, ShapeRule, Shapes};
use crate::ttcore::LoadCachedOp;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    CaptureOrExecuteTraceOp, Conv2dConfig, Conv2dConfigAttr, Conv2dSliceConfigAttr, Conv3dConfigAttr,
    DeviceComputeKernelConfigAttr, DeviceType, PrepareConv2dWeightsOp, PrepareConvTranspose2dWeightsOp,
};

ops![Conv1dOp, Conv2dOp, Conv3dOp, ConvTranspose2dOp];

/// Slides filters along a sequence.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv1d", traits(CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Conv1d {
    /// `[batch_size, input_length, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// `[out_channels, in_channels / groups, kernel_size]`.
    #[ttnn_op(with = Place::Either)]
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, 1, out_channels]`.
    #[ttnn_op(with = Place::Either)]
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

impl ShapeRule for Conv1dOp {
    const FIT: Fit = Fit::Flattened;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_length);
        adapted!(op, ctx => kernel_size, stride, padding, dilation, groups);
        let padding = Edges::ByAxis.of(padding)?;
        let window =
            Window { image: [input_length], kernel: [kernel_size], stride: [stride], dilation: [dilation], padding };
        holds_images(input, batch_size, &window.image, in_channels)?;
        Filters::new(in_channels, out_channels, groups, &window.kernel)?.fit(weight, bias)?;
        Ok(flattened_images(input, batch_size, &window.not_empty()?.places()?, out_channels)?.into())
    }
}

impl BufferRule for Conv1dOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input);
        frees_activation(input, self.conv2d_config(ctx))
    }
}

verifier!(Conv1dOp, |input, weight, bias, in_channels, out_channels, padding, groups, result| {
    have_rank(3, &[input, weight])?;
    each_given(&[bias, Some(result)], |tensor| tensor.rank().equals(4))?;
    padding.len().equals(2)?;
    splits_into_groups(groups, [in_channels, out_channels])
});

/// Slides filters over an image.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv2d", traits(CheckTileType), rules(ShapeRule, BufferRule))]
pub struct Conv2d {
    /// `[1, 1, batch_size * input_height * input_width, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// `[out_channels, in_channels / groups, height, width]`, or the result of `prepare_conv2d_weights`.
    #[ttnn_op(with = Place::Either)]
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, 1, out_channels]`.
    #[ttnn_op(with = Place::Either)]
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

impl ShapeRule for Conv2dOp {
    const FIT: Fit = Fit::Flattened;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_height, input_width);
        adapted!(op, ctx => kernel_size, stride, padding, dilation, groups);
        let window =
            image_window([input_height, input_width], [kernel_size, stride, dilation], Edges::ByAxis.of(padding)?)?;
        holds_images(input, batch_size, &window.image, in_channels)?;
        Filters::new(in_channels, out_channels, groups, &window.kernel)?.fit(weight, bias)?;
        Ok(flattened_images(input, batch_size, &window.not_empty()?.places()?, out_channels)?.into())
    }
}

impl BufferRule for Conv2dOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input);
        frees_activation(input, self.conv2d_config(ctx))
    }
}

impl Verify for Conv2dOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_height, input_width);
        fields!(self, ctx => kernel_size, stride, padding, dilation, groups, result);
        have_rank(4, &[input, weight, result])?;
        let window =
            image_window([input_height, input_width], [kernel_size, stride, dilation], Edges::ByAxis.of(padding)?)?;
        let [height, width] = window.places()?;
        let places = Size::product(&[batch_size.value, height, width])?;
        input.dim(2).equals(pixels(batch_size, input_height, input_width)?)?;
        splits_into_groups(groups, [input.dim(3), out_channels])?;
        let per_group = in_channels.divided("in_channels / groups", groups)?;
        input.dim(3).equals(Number::product("in_channels", &[per_group, groups])?)?;
        let filters = [out_channels, per_group, kernel_size.entry(0), kernel_size.entry(1)];
        // Comparing comes first, as it is quicker than following the weight back.
        let is_raw = filters.map(|size| size.value) == weight.shape;
        if !is_raw && !is_prepared::<PrepareConv2dWeightsOp>(ctx, *self.weight(ctx), weight.shape) {
            weight.has_dims(&filters)?;
        }
        bias_fits(bias, out_channels)?;
        result.dim(2).equals(Number::named("batch_size * output height * output width", places))?;
        result.dim(3).equals(out_channels)
    }
}

/// Slides filters through a volume. A triple of numbers gives depth, height and width.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv3d", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Conv3d {
    /// `[batch_size, input_depth, input_height, input_width, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// One column for each output channel, as `prepare_conv3d_weights` gives it.
    #[ttnn_op(with = Place::Either)]
    pub weight: Operand<RankedTensorType>,
    /// `[1, out_channels]`.
    #[ttnn_op(with = Place::Either)]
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

impl ShapeRule for Conv3dOp {
    const FIT: Fit = Fit::Flattened;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_depth, input_height);
        adapted!(op, ctx => input_width, kernel_size, stride, padding, groups);
        let window = Window {
            image: [input_depth, input_height, input_width],
            kernel: kernel_size.entries()?,
            stride: stride.entries()?,
            dilation: [1.into(); 3],
            padding: Edges::ByAxis.of(padding)?,
        };
        holds_images(input, batch_size, &window.image, in_channels)?;
        let block = op.conv3d_config().and_then(|config| config.c_in_block).unwrap_or(0);
        Filters::new(in_channels, out_channels, groups, &window.kernel)?.in_blocks(block.into()).fit(weight, bias)?;
        let [depth, height, width] = window.not_empty()?.places()?;
        Ok(Output::like(input).with_shape(&[batch_size.value, depth, height, width, out_channels.value]).into())
    }
}

impl Verify for Conv3dOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_depth, input_height);
        fields!(self, ctx => input_width, kernel_size, stride, padding, padding_mode, groups, result);
        input.rank().equals(5)?;
        weight.rank().either(2, 5)?;
        let kernel = kernel_size.all_at_least(1)?.entries::<3>()?;
        let stride = stride.all_at_least(1)?.entries::<3>()?;
        let padding = padding.all_at_least(0)?.entries::<3>()?;
        padding_mode.one_of(&["zeros", "replicate"])?;
        let is_matrix = weight.shape.len() == 2;
        let filters = if is_matrix { out_channels } else { weight.dim(0) };
        splits_into_groups(groups, [in_channels, filters])?;
        if is_matrix {
            let patch = [in_channels.divided("in_channels / groups", groups)?, kernel[0], kernel[1], kernel[2]];
            weight.dim(0).equals(Number::product("in_channels / groups * kernel volume", &patch)?)?;
        } else {
            weight.has_dims(&[filters, weight.dim(1), kernel[0], kernel[1], kernel[2]])?;
        }
        each_given(&[bias], |bias| bias.has_dims(&[1.into(), filters]))?;
        let places = |axis: usize, size: Number| {
            (size.value + 2 * padding[axis].value - kernel[axis].value) / stride[axis].value + 1
        };
        result.has_shape(&[
            batch_size.value,
            places(0, input_depth),
            places(1, input_height),
            places(2, input_width),
            filters.value,
        ])
    }
}

/// Spreads each pixel over a larger image through filters: the adjoint of `conv2d`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.conv_transpose2d", traits(CheckTileType), rules(ShapeRule, BufferRule))]
pub struct ConvTranspose2d {
    /// `[1, 1, batch_size * input_height * input_width, in_channels]`.
    pub input: Operand<RankedTensorType>,
    /// `[in_channels, out_channels / groups, height, width]`, or the result of `prepare_conv_transpose2d_weights`.
    #[ttnn_op(with = Place::Either)]
    pub weight: Operand<RankedTensorType>,
    /// `[1, 1, 1, out_channels]`.
    #[ttnn_op(with = Place::Either)]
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

impl ShapeRule for ConvTranspose2dOp {
    const FIT: Fit = Fit::Flattened;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        adapted!(op, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_height, input_width);
        adapted!(op, ctx => kernel_size, stride, padding, output_padding, dilation, groups);
        let window =
            image_window([input_height, input_width], [kernel_size, stride, dilation], Edges::ByAxis.of(padding)?)?;
        holds_images(input, batch_size, &window.image, in_channels)?;
        Filters::new(in_channels, out_channels, groups, &window.kernel)?.transposed().fit(weight, bias)?;
        let image = window.not_empty()?.spread(output_padding.entries()?)?;
        Ok(flattened_images(input, batch_size, &image, out_channels)?.into())
    }
}

impl BufferRule for ConvTranspose2dOp {
    fn buffers(self, ctx: &Context) -> Buffers {
        fields!(self, ctx => input);
        frees_activation(input, self.conv2d_config(ctx))
    }
}

impl Verify for ConvTranspose2dOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_height, input_width);
        fields!(self, ctx => kernel_size, stride, padding, output_padding, dilation, groups, result);
        have_rank(4, &[input, weight, result])?;
        input.dim(3).equals(in_channels)?;
        result.dim(3).equals(out_channels)?;
        // The images may be flattened or not.
        if input.shape[..3] != [batch_size.value, input_height.value, input_width.value] {
            input.dim(2).equals(pixels(batch_size, input_height, input_width)?)?;
        }
        splits_into_groups(groups, [in_channels, out_channels])?;
        let per_group = out_channels.divided("out_channels / groups", groups)?;
        let is_raw = weight.shape[..2] == [in_channels.value, per_group.value];
        if !is_raw && !is_prepared::<PrepareConvTranspose2dWeightsOp>(ctx, *self.weight(ctx), weight.shape) {
            weight.has_dims(&[in_channels, per_group, weight.dim(2), weight.dim(3)])?;
        }
        bias_fits(bias, out_channels)?;

        let pair = |list: List<'_>, least| list.all_at_least(least)?.first::<2>().map(|pair| pair.map(wide));
        let kernel = pair(kernel_size, i64::MIN)?;
        let stride = pair(stride, 1)?;
        let dilation = pair(dilation, 1)?;
        let cut = pair(padding, 0)?;
        let added = pair(output_padding, 0)?;
        for (axis, (name, size)) in [("height", input_height), ("width", input_width)].into_iter().enumerate() {
            let spread = (wide(size) - 1) * stride[axis] + dilation[axis] * (kernel[axis] - 1) + 1;
            let size = spread - 2 * cut[axis] + added[axis];
            ensure!(size >= 0, "`padding` leaves a result whose {name} is {size}, expected at least 0");
        }
        Ok(())
    }
}

fn wide(number: Number) -> i128 {
    number.value.into()
}

/// A convolution that is told to deallocate its activation does so if that is in L1.
fn frees_activation(input: Tensor<'_>, config: Option<&Conv2dConfig>) -> Buffers {
    let is_told = config.is_some_and(|config| config.deallocate_activation == Some(true));
    if is_told && input.memory().is_l1() { Buffers::freeing(0) } else { Buffers::default() }
}

/// A window over the height and the width of `image`.
pub(super) fn image_window(
    image: [Number; 2],
    [kernel_size, stride, dilation]: [List<'_>; 3],
    padding: [[Number; 2]; 2],
) -> Checked<Window<2>> {
    Ok(Window {
        image,
        kernel: kernel_size.entries()?,
        stride: stride.entries()?,
        dilation: dilation.entries()?,
        padding,
    })
}

/// `input` has a row of `channels` for each pixel of `batch_size` images of these sizes, however it groups the rows.
fn holds_images(input: Tensor<'_>, batch_size: Number, image: &[Number], channels: Number) -> Checked {
    batch_size.at_least(0)?;
    let [width] = input.last_dims()?;
    width.equals(channels)?;
    let factors = [&[batch_size, channels], image].concat();
    input.element_count()?.equals(Number::product("batch_size * pixels * in_channels", &factors)?)
}

/// A result like `input` with a row for each pixel: `[1, 1, batch_size * pixels, channels]`.
pub(crate) fn flattened_images(
    input: Tensor<'_>,
    batch_size: Number,
    image: &[i64],
    channels: Number,
) -> Checked<Output> {
    let pixels = Size::product(&[batch_size.value, Size::product(image)?])?;
    Ok(Output::like(input).with_shape(&[1, 1, pixels, channels.value]))
}

/// The rows of a batch of images once it is flattened.
pub(super) fn pixels(batch_size: Number, height: Number, width: Number) -> Checked<Number> {
    Number::product("batch_size * input_height * input_width", &[batch_size, height, width])
}

pub(crate) fn splits_into_groups(groups: Number, channels: [Number; 2]) -> Checked {
    groups.positive()?;
    each(&channels, |channels| channels.multiple_of(groups))
}

pub(super) fn bias_fits(bias: Option<Tensor<'_>>, out_channels: Number) -> Checked {
    let Some(bias) = bias else { return Ok(()) };
    let [_, _, _, channels] = bias.dims()?;
    channels.equals(out_channels)
}

/// Whether `weight` has been laid out by a `P`, so that its shape no longer shows the filters.
fn is_prepared<P: Op>(ctx: &Context, weight: Value, shape: &[i64]) -> bool {
    let comes_prepared =
        |value: Value| value.defining_op(ctx).is_some_and(|op| op.is::<P>(ctx) || op.is::<LoadCachedOp>(ctx));
    shape.starts_with(&[1, 1]) || comes_prepared(weight) || passed_to_trace(ctx, weight).is_some_and(comes_prepared)
}

/// The operand of `capture_or_execute_trace` that `argument` stands for, if it belongs to a traced function.
fn passed_to_trace(ctx: &Context, argument: Value) -> Option<Value> {
    if argument.defining_op(ctx).is_some() {
        return None;
    }
    let func = argument.block(ctx)?.parent_op(ctx)?;
    let role = func.attr(ctx, "tt.function_type")?.cast::<StringAttr>(ctx)?.value(ctx);
    if !role.starts_with("trace_") {
        return None;
    }
    let name = func.symbol_name(ctx)?.value(ctx);
    let mut traces = func.parent_op(ctx)?.walk_ops::<CaptureOrExecuteTraceOp>(ctx);
    // The trace op may not have been verified yet.
    let captures = |trace: &CaptureOrExecuteTraceOp| {
        trace.verify_structure(ctx).is_ok() && trace.capture_callee(ctx).strip_prefix("run_and_capture_") == Some(name)
    };
    traces.find(captures)?.inputs(ctx).get(argument.index(ctx)).copied()
}
