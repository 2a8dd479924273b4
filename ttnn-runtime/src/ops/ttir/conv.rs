//! Convolutions, with their weights as frameworks store them.

use ttnn_ops::ttir::{
    Conv1dOp, Conv1dOpAdaptor, Conv2dOp, Conv2dOpAdaptor, Conv3dOp, Conv3dOpAdaptor, ConvTranspose2dOp,
    ConvTranspose2dOpAdaptor, PerAxis,
};
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::conv::{Filter, Order};
use ttnn_tensor::compute::window::Fit;

use super::layout::{Images, Reordering, listed, narrowed};
use crate::error::Result;
use crate::model::{Kernels, OpTypes};
use crate::ops::ttnn::attributes::{count, counts};
use crate::ops::ttnn::conv::Conv;
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<Conv1dOp>()
        .decode(conv1d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()));
    kernels
        .op::<Conv2dOp>()
        .decode(conv2d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()));
    kernels
        .op::<Conv3dOp>()
        .decode(conv3d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()));
    kernels
        .op::<ConvTranspose2dOp>()
        .decode(conv_transpose2d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()));
}

/// A convolution whose images may have their dimensions in any order.
struct Reordered {
    conv: Conv,
    to_channels_last: Reordering,
}

impl Reordered {
    /// `weight` has the output channels, the input channels of a group, and the size of the kernel.
    fn new<const N: usize>(
        images: Images<N>,
        weight: &TensorSpec,
        groups: i32,
        [stride, dilation, padding]: [PerAxis<'_>; 3],
    ) -> Result<Self> {
        let kernel = &weight.shape()[2..];
        let axes = images.axes(narrowed(kernel)?, stride, dilation, padding)?;
        let filter = Filter::new(images.channels, weight.shape()[0], count("groups", groups)?, kernel, Order::ByTap)?;
        let conv = Conv::new(images.batch, axes, Fit::Inside, filter)?;
        Ok(Self { conv, to_channels_last: images.to_channels_last })
    }

    fn run(&self, input: &Tensor, weight: &Tensor, bias: Option<&Tensor>, result: &TensorSpec) -> Result<Tensor> {
        let shape = self.to_channels_last.shape(result.shape());
        self.to_channels_last
            .around(input, |input| self.conv.with_bias(bias).run(input, weight, &shape, result.dtype()))
    }
}

fn conv1d(op: Conv1dOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Reordered> {
    let images = Images::<1>::new(op.input(), &[op.batch_dim(), op.length_dim(), op.channel_dim()])?;
    Reordered::new(images, op.weight(), op.groups(), [op.stride(), op.dilation(), op.padding()])
}

fn conv2d(op: Conv2dOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Reordered> {
    let dims = [op.batch_dim(), op.height_dim(), op.width_dim(), op.channel_dim()];
    let images = Images::flat(op.input(), dims, op.flattened_compat_info())?;
    Reordered::new(images, op.weight(), op.groups(), [op.stride(), op.dilation(), op.padding()])
}

fn conv3d(op: Conv3dOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Reordered> {
    let dims = [op.batch_dim(), op.depth_dim(), op.height_dim(), op.width_dim(), op.channel_dim()];
    let images = Images::<3>::new(op.input(), &dims)?;
    let mut reordered =
        Reordered::new(images, op.weight(), op.groups(), [op.stride(), PerAxis::Uniform(1), op.padding()])?;
    reordered.conv.0.replicate = op.padding_mode() == "replicate";
    Ok(reordered)
}

/// Its weight has the input channels, the output channels of a group, and the size of the kernel.
fn conv_transpose2d(op: ConvTranspose2dOpAdaptor<'_, &TensorSpec>, _: &OpTypes<'_>) -> Result<Reordered> {
    let dims = [op.batch_dim(), op.height_dim(), op.width_dim(), op.channel_dim()];
    let images = Images::flat(op.input(), dims, op.flattened_compat_info())?;
    let kernel = &op.weight().shape()[2..];
    let axes = images.axes(narrowed(kernel)?, op.stride(), op.dilation(), op.padding())?;
    let groups = count("groups", op.groups())?;
    let outputs = op.weight().shape()[1].saturating_mul(groups);
    let filter = Filter::new(images.channels, outputs, groups, kernel, Order::ByTap)?.transposed();
    let extra = counts("output_padding", &listed(op.output_padding(), 2))?;
    let conv = Conv::new(images.batch, axes, Fit::Transposed([0, extra[0], extra[1]]), filter)?;
    Ok(Reordered { conv, to_channels_last: images.to_channels_last })
}
