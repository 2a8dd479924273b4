//! Ops that shrink or enlarge `[N, H, W, C]` images. The attributes of a window are those of [`Conv2d`](super::Conv2d).

use ttnn_ir::builtin::{BoolAttr, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, adapted, verifier};
use crate::rules::{Mesh, ShapeRule, Shapes, VerifyShapes, shape_rule};
use crate::ttir::images::Images;
use crate::ttir::{FlattenedCompatInfoAttr, PerAxisAttr};
use crate::ttnn::ScaleFactorAttr;
use crate::ttnn::ops::pool::{one_pixel_each, pooled, pooled_image, pooled_with_indices, upsampled};

ops![AvgPool2dOp, MaxPool2dOp, MaxPool2dWithIndicesOp, GlobalAvgPool2dOp, Upsample2dOp];

/// The average of each window.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.avg_pool2d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct AvgPool2d {
    pub input: Operand<RankedTensorType>,
    pub kernel: PerAxisAttr,
    pub stride: PerAxisAttr,
    pub dilation: PerAxisAttr,
    pub padding: PerAxisAttr,
    /// Whether a last window that overhangs the padded image counts.
    pub ceil_mode: BoolAttr,
    /// Whether padding counts towards the number that a window's sum is divided by.
    #[ttnn_op(default = true)]
    pub count_include_pad: BoolAttr,
    pub flattened_compat_info: Option<FlattenedCompatInfoAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// The largest element of each window.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.max_pool2d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct MaxPool2d {
    pub input: Operand<RankedTensorType>,
    pub kernel: PerAxisAttr,
    pub stride: PerAxisAttr,
    pub dilation: PerAxisAttr,
    pub padding: PerAxisAttr,
    /// Whether a last window that overhangs the padded image counts.
    pub ceil_mode: BoolAttr,
    pub flattened_compat_info: Option<FlattenedCompatInfoAttr>,
    pub result: OpResult<RankedTensorType>,
}

/// The largest element of each window, and where it is.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.max_pool2d_with_indices", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct MaxPool2dWithIndices {
    pub input: Operand<RankedTensorType>,
    /// Destinations, whose contents are not read.
    pub output: Vec<Operand<RankedTensorType>>,
    pub kernel: PerAxisAttr,
    pub stride: PerAxisAttr,
    pub dilation: PerAxisAttr,
    pub padding: PerAxisAttr,
    /// Whether a last window that overhangs the padded image counts.
    pub ceil_mode: BoolAttr,
    pub flattened_compat_info: Option<FlattenedCompatInfoAttr>,
    pub result: OpResult<RankedTensorType>,
    /// For each maximum, `row * width + column`.
    pub result_indices: OpResult<RankedTensorType>,
}

/// The shape rule of a pool. `$outputs` makes its results from the shape that its window gives.
macro_rules! pool_rule {
    ($op:ident, infers = $infers:expr, $outputs:expr) => {
        impl ShapeRule for $op {
            const INFERS: bool = $infers;

            fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
                adapted!(op, ctx => input, kernel, stride, dilation, padding);
                let images = Images::new(input, 0.into(), [1.into(), 2.into()], 3.into())?;
                let images = images.flattened(op.flattened_compat_info())?;
                let window = images.window(kernel.each()?, stride, dilation.each()?, padding)?;
                let shape = images.shape_with(pooled_image(window, op.ceil_mode())?, images.channels)?;
                $outputs(input, &shape, window)
            }
        }
    };
}

pool_rule!(AvgPool2dOp, infers = true, pooled);
pool_rule!(MaxPool2dOp, infers = true, pooled);
pool_rule!(MaxPool2dWithIndicesOp, infers = false, pooled_with_indices);
verifier!(MaxPool2dWithIndicesOp, |result_indices| result_indices.holds_integers());

/// Averages each channel over the whole image: `[N, H, W, C]` gives `[N, 1, 1, C]`.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.global_avg_pool2d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct GlobalAvgPool2d {
    pub input: Operand<RankedTensorType>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(GlobalAvgPool2dOp, |input| one_pixel_each(input)?);

/// Enlarges images by whole factors.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.upsample2d", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct Upsample2d {
    pub input: Operand<RankedTensorType>,
    pub scale_factor: ScaleFactorAttr,
    /// `"nearest"` or `"bilinear"`.
    #[ttnn_op(default = "nearest")]
    pub mode: StringAttr,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(Upsample2dOp, |input, scale_factor, mode| upsampled(input, scale_factor, mode)?);
