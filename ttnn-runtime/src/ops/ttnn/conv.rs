//! Convolutions, and the ops that lay out their weights and biases.

use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn::{
    Conv1dOp, Conv2dConfig, Conv2dOp, Conv3dOp, Conv3dOpAdaptor, ConvTranspose2dOp, PrepareConv2dBiasOp,
    PrepareConv2dWeightsOp, PrepareConv3dWeightsOp, PrepareConvTranspose2dBiasOp, PrepareConvTranspose2dWeightsOp,
};

use super::attributes::{count, counts};
use super::unary::fused;
use super::window::{Edges, Sliding};
use crate::error::{Error, Result, bail};
use crate::model::{Kernels, ShardRun};
use crate::target;
use ttnn_tensor::compute::conv::{Convolution, Filter, Order, prepare_bias};
use ttnn_tensor::compute::rows::extents;
use ttnn_tensor::compute::window::Fit;
use ttnn_tensor::tensor::{DType, Tensor};

macro_rules! filter {
    ($op:ident, $kernel:expr, $order:expr) => {{
        let (inputs, outputs) = (count("in_channels", $op.in_channels())?, count("out_channels", $op.out_channels())?);
        Filter::new(inputs, outputs, count("groups", $op.groups())?, &counts("kernel_size", $kernel)?, $order)?
    }};
    ($op:ident) => {
        filter!($op, $op.kernel_size(), Order::ByTap)
    };
}

pub(super) fn register(kernels: &mut Kernels) {
    macro_rules! convolve {
        ($op:ident, $run:ident, $axes:expr, $fit:expr, $filter:expr) => {{
            let plain = Convolution::new(count("batch_size", $op.batch_size())?, $axes, $fit, $filter, $op.bias())?;
            configured(plain, $op.conv2d_config(), $run)?.run($op.input(), $op.weight(), $run.shape(), $run.dtype())
        }};
    }
    macro_rules! image_axes {
        ($op:ident) => {
            Sliding { kernel: $op.kernel_size(), stride: $op.stride(), dilation: $op.dilation() }.axes(
                [$op.input_height(), $op.input_width()],
                $op.padding(),
                Edges::ByAxis,
            )?
        };
    }
    kernels.add_per_shard::<Conv1dOp>(|op, run| {
        let sliding = Sliding { kernel: &[op.kernel_size()], stride: &[op.stride()], dilation: &[op.dilation()] };
        let axes = sliding.axes([op.input_length()], op.padding(), Edges::ByAxis)?;
        convolve!(op, run, axes, Fit::Inside, filter!(op, sliding.kernel, Order::ByTap))
    });
    kernels.add_per_shard::<Conv2dOp>(|op, run| convolve!(op, run, image_axes!(op), Fit::Inside, filter!(op)));
    kernels.add_per_shard::<ConvTranspose2dOp>(|op, run| {
        let [down, across] = *counts("output_padding", op.output_padding())? else {
            bail!("has {} entries in 'output_padding', expected 2", op.output_padding().len());
        };
        convolve!(op, run, image_axes!(op), Fit::Transposed([0, down, across]), filter!(op).transposed())
    });
    kernels.add_per_shard::<Conv3dOp>(conv3d);

    // The library prepares weights on the host, so they are rounded as the host rounds.
    kernels.add_per_shard::<PrepareConv2dWeightsOp>(|op, run| {
        filter!(op).prepare(op.weight_tensor(), false, run.shape())?.cast(run.dtype())
    });
    kernels.add_per_shard::<PrepareConvTranspose2dWeightsOp>(|op, run| {
        filter!(op).transposed().prepare(op.weight_tensor(), !op.mirror_kernel(), run.shape())?.cast(run.dtype())
    });
    kernels.add_per_shard::<PrepareConv3dWeightsOp>(|op, run| {
        let [outputs, inputs, kernel @ ..] = extents::<5>("weight_tensor", op.weight_tensor())?;
        let (groups, block) = (count("groups", op.groups())?, count("c_in_block", op.c_in_block())?);
        let filter = Filter::new(inputs.saturating_mul(groups), outputs, groups, &kernel, Order::ChannelBlocks(block))?;
        filter.prepare(op.weight_tensor(), false, run.shape())?.cast(run.dtype())
    });
    kernels.add_per_shard::<PrepareConv2dBiasOp>(|op, run| bias(op.bias_tensor(), op.out_channels(), run));
    kernels.add_per_shard::<PrepareConvTranspose2dBiasOp>(|op, run| bias(op.bias_tensor(), op.out_channels(), run));
}

fn configured<'a>(
    plain: Convolution<'a>,
    config: Option<&Conv2dConfig>,
    run: &ShardRun<'_>,
) -> Result<Convolution<'a>> {
    let (ctx, Some(config)) = (run.ctx(), config) else { return Ok(plain) };
    let activation = config.activation.map(|activation| fused(ctx, activation)).transpose()?;
    Ok(Convolution { activation, weight_dtype: config.weights_dtype.map(weight_dtype).transpose()?, ..plain })
}

fn weight_dtype(asked: DataType) -> Result<DType> {
    target::dtype(asked).ok_or_else(|| Error::new(format!("has the 'weights_dtype' {asked}, which is not supported")))
}

fn conv3d(op: Conv3dOpAdaptor<'_, &Tensor>, run: &ShardRun<'_>) -> Result<Tensor> {
    let config = op.conv3d_config().copied().unwrap_or_default();
    let filter = filter!(op, op.kernel_size(), Order::ChannelBlocks(config.c_in_block.unwrap_or(0) as usize));
    let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: &[1; 3] };
    let axes = sliding.axes([op.input_depth(), op.input_height(), op.input_width()], op.padding(), Edges::ByAxis)?;
    let convolution = Convolution {
        replicate: op.padding_mode() == "replicate",
        weight_dtype: config.weights_dtype.map(weight_dtype).transpose()?,
        ..Convolution::new(count("batch_size", op.batch_size())?, axes, Fit::Inside, filter, op.bias())?
    };
    convolution.run(op.input(), op.weight(), run.shape(), run.dtype())
}

fn bias(bias: &Tensor, channels: i32, run: &ShardRun<'_>) -> Result<Tensor> {
    prepare_bias(bias, count("out_channels", channels)?, run.shape())?.cast(run.dtype())
}
