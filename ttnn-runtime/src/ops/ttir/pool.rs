//! Ops that shrink or enlarge images, whose channels come last.

use ttnn_ops::ttir::{
    AvgPool2dOp, FlattenedCompatInfo, GlobalAvgPool2dOp, MaxPool2dOp, MaxPool2dWithIndicesOp, PerAxis, Upsample2dOp,
};
use ttnn_tensor::compute::pool::max_pool;
use ttnn_tensor::compute::reduce::{Over, mean};
use ttnn_tensor::compute::window::{Fit, Window};

use super::layout::{Images, listed};
use crate::error::{Result, bail};
use crate::model::Kernels;
use crate::ops::ttnn::pool::{Average, Upsampling, max_pool_with_indices};
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<AvgPool2dOp>()
        .decode(|op, _| {
            let sizes = [op.kernel(), op.stride(), op.dilation(), op.padding()];
            let window = window(op.input(), op.flattened_compat_info(), sizes, op.ceil_mode())?;
            Ok(Average { window, counts_padding: op.count_include_pad() })
        })
        .per_shard(|average, op, run| average.run(op.input(), run));
    kernels
        .op::<MaxPool2dOp>()
        .decode(|op, _| {
            let sizes = [op.kernel(), op.stride(), op.dilation(), op.padding()];
            window(op.input(), op.flattened_compat_info(), sizes, op.ceil_mode())
        })
        .per_shard(|window, op, run| max_pool(window, op.input(), run.shape(), run.dtype()));
    kernels
        .op::<MaxPool2dWithIndicesOp>()
        .decode(|op, _| {
            let sizes = [op.kernel(), op.stride(), op.dilation(), op.padding()];
            window(op.input(), op.flattened_compat_info(), sizes, op.ceil_mode())
        })
        .per_shard(|window, op, run| max_pool_with_indices(window, op.input(), run));
    kernels
        .op::<GlobalAvgPool2dOp>()
        .decode(|op, _| Over::new([1, 2], op.input().rank(), true))
        .per_shard(|over, op, run| mean(op.input(), over, run.dtype()));
    kernels
        .op::<Upsample2dOp>()
        .decode(|op, _| Upsampling::new(op.scale_factor(), op.mode()))
        .per_shard(|upsampling, op, run| upsampling.run(op.input(), run.dtype()));
}

fn window(
    input: &TensorSpec,
    flattened: Option<&FlattenedCompatInfo>,
    [kernel, stride, dilation, padding]: [PerAxis<'_>; 4],
    ceil_mode: bool,
) -> Result<Window> {
    let images = Images::flat(input, [0, 1, 2, 3], flattened)?;
    let [height, width] = listed(kernel, 2)[..] else { bail!("has a 'kernel' that is neither one number nor two") };
    let axes = images.axes([height, width], stride, dilation, padding)?;
    Window::new(images.batch, images.channels, axes, if ceil_mode { Fit::Overhanging } else { Fit::Inside })
}
