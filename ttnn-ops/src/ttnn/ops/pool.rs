//! Ops that shrink or enlarge images. Channels come last, and a pair of numbers gives the height before the width.

use ttnn_ir::builtin::{BoolAttr, DenseI32ArrayAttr, RankedTensorType, Si32Attr, StringAttr};
use ttnn_ir::prelude::*;

use super::conv::{image_window, pixels};
use crate::check::{Checked, Edges, List, Number, Size, Tensor, Text, Window, adapted, each, verifier};
use crate::rules::{Fit, Mesh, Output, ShapeRule, Shapes, shape_rule, verify_shapes};
use crate::ttnn::TensorMemoryLayoutAttr;
use crate::ttnn::traits::CheckTileType;

ops![AvgPool2dOp, MaxPool2dOp, MaxPool2dWithIndicesOp, GlobalAvgPool2dOp, UpsampleOp];

/// Declares an op that slides a window over an image, with the given fields besides those of the window.
macro_rules! pool_op {
    ($(#[$doc:meta])* $op:ident = $name:literal { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(OpDef)]
        #[ttnn_op(name = $name, traits(Pure, CheckTileType), rules(ShapeRule))]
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

/// The shape rule of ops that `pool_op!` declares. `$outputs` makes their results from that of the window.
macro_rules! pool_rule {
    ($op:ident, infers = $infers:expr, $outputs:expr) => {
        impl ShapeRule for $op {
            const FIT: Fit = Fit::Flattened;
            const INFERS: bool = $infers;

            fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
                adapted!(op, ctx => input, batch_size, input_height, input_width, channels);
                adapted!(op, ctx => kernel_size, stride, padding, dilation);
                let padding = Edges::StartsFirst.of(padding)?;
                let window = image_window([input_height, input_width], [kernel_size, stride, dilation], padding)?;
                let [height, width] = pooled_image(window, op.ceil_mode())?;
                each(&[batch_size, channels], |size| size.at_least(0))?;
                let shape = [1, 1, Size::product(&[batch_size.value, height, width])?, channels.value];
                $outputs(input, &shape, window)
            }
        }
    };
}

pool_rule!(AvgPool2dOp, infers = true, pooled);
pool_rule!(MaxPool2dOp, infers = true, pooled);
pool_rule!(MaxPool2dWithIndicesOp, infers = false, pooled_with_indices);

/// The height and the width that a pool gives.
pub(crate) fn pooled_image(window: Window<2>, ceil_mode: bool) -> Checked<[i64; 2]> {
    let window = window.not_empty()?;
    if ceil_mode { window.overhanging_places() } else { window.places() }
}

pub(crate) fn pooled(input: Tensor<'_>, shape: &[i64], _: Window<2>) -> Checked<Shapes> {
    Ok(Output::like(input).with_shape(shape).into())
}

pub(crate) fn pooled_with_indices(input: Tensor<'_>, shape: &[i64], window: Window<2>) -> Checked<Shapes> {
    let pixels = Size::product(&window.image.map(|size| size.value))?;
    Ok([Output::like(input).with_shape(shape), Output::indices(shape, pixels)].into())
}

verifier!(
    AvgPool2dOp | MaxPool2dOp | MaxPool2dWithIndicesOp,
    |input, batch_size, input_height, input_width, channels, kernel_size, padding| {
        window_fits(kernel_size, padding, [input_height, input_width])?;
        input.has_dims(&[1.into(), 1.into(), pixels(batch_size, input_height, input_width)?, channels])
    }
);

fn window_fits(kernel_size: List<'_>, padding: List<'_>, image: [Number; 2]) -> Checked {
    padding.len().either(2, 4)?;
    let kernel = kernel_size.first::<2>()?;
    for (axis, name) in ["input_height + padding", "input_width + padding"].into_iter().enumerate() {
        let before = padding.entry(axis);
        let after = padding.entry(padding.values.len() - 2 + axis);
        kernel[axis].at_most(Number::named(name, before.value + image[axis].value + after.value))?;
    }
    Ok(())
}

/// Averages each channel over the whole image: `[N, H, W, C]` gives `[N, 1, 1, C]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.global_avg_pool2d", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct GlobalAvgPool2d {
    pub input: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GlobalAvgPool2dOp, fit = Fit::IgnoringOnes, |input| one_pixel_each(input)?);

verifier!(GlobalAvgPool2dOp, |input| input.rank().equals(4));

pub(crate) fn one_pixel_each(images: Tensor<'_>) -> Checked<Output> {
    let [batch, _, _, channels] = images.dims()?;
    Ok(Output::like(images).with_shape(&[batch.value, 1, 1, channels.value]))
}

/// Enlarges `[N, H, W, C]` images by whole factors.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.upsample", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Upsample {
    pub input: Operand<RankedTensorType>,
    pub scale_factor: ScaleFactorAttr,
    /// `"nearest"` or `"bilinear"`.
    #[ttnn_op(default = "nearest")]
    pub mode: StringAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(UpsampleOp, |input, scale_factor, mode| upsampled(input, scale_factor, mode)?);
verifier!(UpsampleOp, verify_shapes);

pub(crate) fn upsampled(input: Tensor<'_>, scale_factor: ScaleFactor<'_>, mode: Text<'_>) -> Checked<Output> {
    const NAME: &str = "scale_factor";
    mode.one_of(&["nearest", "bilinear"])?;
    let [batch, height, width, channels] = input.dims()?.map(|dim| dim.value);
    let [down, across] = match scale_factor {
        ScaleFactor::Uniform(factor) => [Number::named(NAME, factor); 2],
        ScaleFactor::PerAxis(values) => List { name: NAME, values }.entries()?,
    };
    each(&[down, across], Number::positive)?;
    let shape = [batch, Size::product(&[height, down.value])?, Size::product(&[width, across.value])?, channels];
    Ok(Output::like(input).with_shape(&shape))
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
