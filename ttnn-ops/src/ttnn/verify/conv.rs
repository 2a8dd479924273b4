//! Convolutions, and the preparation of their weights.

use ttnn_ir::builtin::{DYNAMIC, StringAttr};
use ttnn_ir::{AttrHandle, Context, Op, Value, Verify, ensure};

use crate::check::{Checked, List, Number, Size, Tensor, each, each_given, fields, have_rank, verifier};
use crate::ttcore::LoadCachedOp;
use crate::ttnn::shapes::Window;
use crate::ttnn::*;

fn splits_into_groups(groups: Number, channels: [Number; 2]) -> Checked {
    groups.positive()?;
    each(&channels, |channels| channels.multiple_of(groups))
}

fn bias_fits(bias: Option<Tensor<'_>>, out_channels: Number) -> Checked {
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
    let func = argument.block(ctx).filter(|_| argument.defining_op(ctx).is_none())?.parent_op(ctx)?;
    let role = func.attr(ctx, "tt.function_type")?.cast::<StringAttr>(ctx)?.value(ctx);
    let name = func.symbol_name(ctx).filter(|_| role.starts_with("trace_"))?.value(ctx);
    let mut traces = func.parent_op(ctx)?.walk_ops::<CaptureOrExecuteTraceOp>(ctx);
    // The trace op may not have been verified yet.
    let captures = |trace: &CaptureOrExecuteTraceOp| {
        trace.verify_structure(ctx).is_ok() && trace.capture_callee(ctx).strip_prefix("run_and_capture_") == Some(name)
    };
    traces.find(captures)?.inputs(ctx).get(argument.index(ctx)).copied()
}

verifier!(Conv1dOp, |input, weight, bias, in_channels, out_channels, padding, groups, result| {
    have_rank(3, &[input, weight])?;
    each_given(&[bias, Some(result)], |tensor| tensor.rank().equals(4))?;
    padding.len().equals(2)?;
    splits_into_groups(groups, [in_channels, out_channels])
});

impl Verify for Conv2dOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => input, weight, bias, in_channels, out_channels, batch_size, input_height, input_width);
        fields!(self, ctx => kernel_size, stride, padding, dilation, groups, result);
        have_rank(4, &[input, weight, result])?;
        let places =
            Window { kernel_size, stride, padding, dilation }.places(batch_size, [input_height, input_width])?;
        input.dim(2).equals(super::image::pixels(batch_size, input_height, input_width)?)?;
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
        bias.map_or(Ok(()), |bias| bias.has_dims(&[1.into(), filters]))?;
        let places = |axis: usize, size: Number| {
            (size.value + 2 * padding[axis].value - kernel[axis].value) / stride[axis].value + 1
        };
        let (depth, height, width) = (places(0, input_depth), places(1, input_height), places(2, input_width));
        result.has_shape(&[batch_size.value, depth, height, width, filters.value])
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
            input.dim(2).equals(super::image::pixels(batch_size, input_height, input_width)?)?;
        }
        splits_into_groups(groups, [in_channels, out_channels])?;
        let per_group = out_channels.divided("out_channels / groups", groups)?;
        let is_raw = weight.shape[..2] == [in_channels.value, per_group.value];
        if !is_raw && !is_prepared::<PrepareConvTranspose2dWeightsOp>(ctx, *self.weight(ctx), weight.shape) {
            weight.has_dims(&[in_channels, per_group, weight.dim(2), weight.dim(3)])?;
        }
        bias_fits(bias, out_channels)?;

        let pair = |list: List<'_>, least| list.all_at_least(least)?.first::<2>().map(|pair| pair.map(wide));
        let (kernel, stride, dilation) = (pair(kernel_size, i64::MIN)?, pair(stride, 1)?, pair(dilation, 1)?);
        let (cut, added) = (pair(padding, 0)?, pair(output_padding, 0)?);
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

fn lists_fit_an_image(window: Window<'_>) -> Checked {
    each(&[window.kernel_size, window.stride, window.dilation], |list| list.len().equals(2))?;
    window.padding.len().either(2, 4)
}

impl Verify for PrepareConv2dWeightsOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => weight_tensor, weights_format, in_channels, out_channels, groups);
        fields!(self, ctx => kernel_size, stride, padding, dilation);
        weights_format.one_of(&["OIHW"])?;
        lists_fit_an_image(Window { kernel_size, stride, padding, dilation })?;
        let per_group = in_channels.divided("in_channels / groups", groups)?;
        weight_tensor.has_dims(&[out_channels, per_group, kernel_size.entry(0), kernel_size.entry(1)])
    }
}

impl Verify for PrepareConvTranspose2dWeightsOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => weight_tensor, weights_format, in_channels, out_channels, groups);
        fields!(self, ctx => kernel_size, stride, padding, dilation);
        weights_format.one_of(&["IOHW"])?;
        lists_fit_an_image(Window { kernel_size, stride, padding, dilation })?;
        let per_group = out_channels.divided("out_channels / groups", groups)?;
        weight_tensor.has_dims(&[in_channels, per_group, kernel_size.entry(0), kernel_size.entry(1)])
    }
}

verifier!(
    PrepareConv2dBiasOp | PrepareConvTranspose2dBiasOp,
    |bias_tensor, out_channels, kernel_size, stride, padding, dilation| {
        bias_fits(Some(bias_tensor), out_channels)?;
        lists_fit_an_image(Window { kernel_size, stride, padding, dilation })
    }
);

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
