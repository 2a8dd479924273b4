//! Ops that shrink or enlarge images.

use ttnn_ops::ttnn::{
    AvgPool2dOp, GlobalAvgPool2dOp, MaxPool2dOp, MaxPool2dWithIndicesOp, ScaleFactor, UpsampleOp, UpsampleOpAdaptor,
};

use super::attributes::{count, with_declared_ones};
use super::window::{Edges, Sliding};
use crate::error::{Result, bail};
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::pool::{Interpolation, average_pool, max_pool, max_pool_indices, upsample};
use ttnn_tensor::compute::reduce::{Over, mean};
use ttnn_tensor::compute::window::{Fit, Window};
use ttnn_tensor::tensor::Tensor;

pub(super) fn register(kernels: &mut Kernels) {
    macro_rules! window {
        ($op:ident) => {{
            let sliding = Sliding { kernel: $op.kernel_size(), stride: $op.stride(), dilation: $op.dilation() };
            let axes = sliding.axes([$op.input_height(), $op.input_width()], $op.padding(), Edges::StartsFirst)?;
            let fit = if $op.ceil_mode() { Fit::Overhanging } else { Fit::Inside };
            Window::new(count("batch_size", $op.batch_size())?, count("channels", $op.channels())?, axes, fit)?
        }};
    }
    kernels.add_per_shard::<AvgPool2dOp>(|op, run| {
        average_pool(&window!(op), op.count_include_pad(), op.input(), run.shape(), run.dtype())
    });
    kernels.add_per_shard::<MaxPool2dOp>(|op, run| max_pool(&window!(op), op.input(), run.shape(), run.dtype()));
    kernels.add_per_shard::<MaxPool2dWithIndicesOp>(|op, run| {
        let (window, indices) = (window!(op), &run.results()[1]);
        Ok([
            max_pool(&window, op.input(), run.shape(), run.dtype())?,
            max_pool_indices(&window, op.input(), indices.shape(), indices.dtype())?,
        ])
    });
    kernels.add_per_shard::<GlobalAvgPool2dOp>(|op, run| {
        with_declared_ones(mean(op.input(), &Over::new([1, 2], op.input().rank(), true)?, run.dtype())?, run)
    });
    kernels.add_per_shard::<UpsampleOp>(enlarge);
}

fn enlarge(op: UpsampleOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    let [down, across] = match op.scale_factor() {
        ScaleFactor::Uniform(factor) => [factor; 2],
        ScaleFactor::PerAxis(&[down, across]) => [down, across],
        _ => bail!("has a 'scale_factor' that is neither one number nor two"),
    };
    let mode = match op.mode() {
        "nearest" => Interpolation::Nearest,
        "bilinear" => Interpolation::Bilinear,
        other => bail!("has the mode {other:?}, which is neither \"nearest\" nor \"bilinear\""),
    };
    upsample(op.input(), [count("scale_factor", down)?, count("scale_factor", across)?], mode, run.dtype())
}
