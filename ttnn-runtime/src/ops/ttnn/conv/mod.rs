//! Convolutions, and the ops that lay out their weights and biases.

mod card;

use ttnn_ir::Op;
use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn::{
    Conv1dOp, Conv1dOpAdaptor, Conv2dConfig, Conv2dOp, Conv2dOpAdaptor, Conv3dOp, Conv3dOpAdaptor, ConvTranspose2dOp,
    ConvTranspose2dOpAdaptor, MathFidelity, PrepareConv2dBiasOp, PrepareConv2dWeightsOp, PrepareConv3dWeightsOp,
    PrepareConvTranspose2dBiasOp, PrepareConvTranspose2dWeightsOp,
};
use ttnn_tensor::compute::conv::{Convolution, Filter, Order, prepare_bias};
use ttnn_tensor::compute::window::{Axis, Fit};
use ttnn_tensor::tensor::{DType, Tensor};

use super::activation::fused;
use super::attributes::{count, counts, extents};
use super::matmul::precision::Precision;
use super::window::{Edges, Sliding};
use crate::error::{Result, bail, ensure};
use crate::model::{Arithmetic, Flow, Kernels, OpTypes, ShardRun};
use crate::target::{self, TILE, TensorSpec};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.flow(Flow::Multiplies, &[Conv1dOp::INFO, Conv2dOp::INFO, Conv3dOp::INFO, ConvTranspose2dOp::INFO]);
    kernels
        .op::<Conv1dOp>()
        .decode(conv1d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()))
        .card(card::conv1d);
    kernels
        .op::<Conv2dOp>()
        .decode(conv2d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()))
        .card(card::conv2d);
    kernels
        .op::<Conv3dOp>()
        .decode(conv3d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()))
        .card(card::conv3d);
    kernels
        .op::<ConvTranspose2dOp>()
        .decode(conv_transpose2d)
        .per_shard(|conv, op, run| conv.run(op.input(), op.weight(), op.bias(), run.result()))
        .card(card::conv_transpose2d);

    kernels
        .op::<PrepareConv2dWeightsOp>()
        .decode(|op, _| {
            let filter = filter(op.in_channels(), op.out_channels(), op.groups(), op.kernel_size(), Order::ByTap)?;
            Ok(WeightLayout { filter, is_mirrored: false })
        })
        .per_shard(|layout, op, run| layout.prepare(op.weight_tensor(), run));
    kernels
        .op::<PrepareConvTranspose2dWeightsOp>()
        .decode(|op, _| {
            let filter = filter(op.in_channels(), op.out_channels(), op.groups(), op.kernel_size(), Order::ByTap)?;
            Ok(WeightLayout { filter: filter.transposed(), is_mirrored: !op.mirror_kernel() })
        })
        .per_shard(|layout, op, run| layout.prepare(op.weight_tensor(), run));
    kernels
        .op::<PrepareConv3dWeightsOp>()
        .decode(|op, _| {
            let [outputs, group_inputs, kernel @ ..] = extents::<5>("weight_tensor", op.weight_tensor())?;
            let groups = count("groups", op.groups())?;
            let order = Order::ChannelBlocks(count("c_in_block", op.c_in_block())?);
            let filter = Filter::new(group_inputs.saturating_mul(groups), outputs, groups, &kernel, order)?;
            Ok(WeightLayout { filter, is_mirrored: false })
        })
        .per_shard(|layout, op, run| layout.prepare(op.weight_tensor(), run));
    kernels
        .op::<PrepareConv2dBiasOp>()
        .decode(|op, _| bias_channels(op.bias_tensor(), op.out_channels()))
        .per_shard(|&channels, op, run| prepare_bias(op.bias_tensor(), channels, run.shape())?.cast(run.dtype()));
    kernels
        .op::<PrepareConvTranspose2dBiasOp>()
        .decode(|op, _| bias_channels(op.bias_tensor(), op.out_channels()))
        .per_shard(|&channels, op, run| prepare_bias(op.bias_tensor(), channels, run.shape())?.cast(run.dtype()));
}

/// All of a convolution but its tensors.
pub(in crate::ops) struct Conv(pub Convolution<'static>);

impl Conv {
    pub(in crate::ops) fn new(batch: usize, axes: [Axis; 3], fit: Fit, filter: Filter) -> Result<Self> {
        Convolution::new(batch, axes, fit, filter, None).map(Self)
    }

    fn configured(mut self, types: &OpTypes<'_>, config: Option<&Conv2dConfig>) -> Result<Self> {
        if let Some(config) = config {
            self.0.activation = config.activation.map(|activation| fused(types.ctx(), activation)).transpose()?;
            self.0.weight_dtype = weight_dtype(config.weights_dtype)?;
        }
        let precision = self.precision(types);
        Ok(self.multiplying(types, precision))
    }

    /// The type of the weights when they are multiplied. In each op they are the second operand.
    fn weight_dtype(&self, types: &OpTypes<'_>) -> DType {
        self.0.weight_dtype.unwrap_or(types.operands()[1].dtype())
    }

    /// For one or two axes.
    fn precision(&self, types: &OpTypes<'_>) -> Precision {
        precision(types, types.operands()[0].dtype() == DType::F32 && self.weight_dtype(types) == DType::F32)
    }

    /// Multiplies as a card does, if the run asks for that.
    fn multiplying(mut self, types: &OpTypes<'_>, precision: Precision) -> Self {
        if types.arithmetic() == Arithmetic::Card {
            // A block's depth depends on the sharding, so the channels of one tap stand for it.
            let channels = types.operands()[0].dim(-1);
            self.0.unit = Some(precision.unit(channels.next_multiple_of(TILE).max(TILE)));
        }
        self
    }

    pub(in crate::ops) fn run(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: Option<&Tensor>,
        result: &TensorSpec,
    ) -> Result<Tensor> {
        self.with_bias(bias).run(input, weight, result.shape(), result.dtype())
    }

    pub(in crate::ops) fn with_bias<'a>(&self, bias: Option<&'a Tensor>) -> Convolution<'a> {
        Convolution { bias, ..self.0.clone() }
    }
}

fn conv1d(op: Conv1dOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Conv> {
    let sliding = Sliding { kernel: &[op.kernel_size()], stride: &[op.stride()], dilation: &[op.dilation()] };
    let axes = sliding.axes([op.input_length()], op.padding(), Edges::ByAxis)?;
    let filter = filter(op.in_channels(), op.out_channels(), op.groups(), sliding.kernel, Order::ByTap)?;
    let conv = Conv::new(count("batch_size", op.batch_size())?, axes, Fit::Inside, filter)?;
    conv.configured(types, op.conv2d_config())
}

fn conv2d(op: Conv2dOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Conv> {
    let axes = conv2d_axes(&op)?;
    let filter = filter(op.in_channels(), op.out_channels(), op.groups(), op.kernel_size(), Order::ByTap)?;
    let conv = Conv::new(count("batch_size", op.batch_size())?, axes, Fit::Inside, filter)?;
    conv.configured(types, op.conv2d_config())
}

fn conv2d_axes(op: &Conv2dOpAdaptor<'_, &TensorSpec>) -> Result<[Axis; 3]> {
    let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
    sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::ByAxis)
}

fn conv_transpose2d(op: ConvTranspose2dOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Conv> {
    let [down, across] = *counts("output_padding", op.output_padding())? else {
        bail!("has {} entries in 'output_padding', expected 2", op.output_padding().len());
    };
    let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
    let axes = sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::ByAxis)?;
    let filter = filter(op.in_channels(), op.out_channels(), op.groups(), sliding.kernel, Order::ByTap)?;
    let fit = Fit::Transposed([0, down, across]);
    let conv = Conv::new(count("batch_size", op.batch_size())?, axes, fit, filter.transposed())?;
    conv.configured(types, op.conv2d_config())
}

fn conv3d(op: Conv3dOpAdaptor<'_, &TensorSpec>, types: &OpTypes<'_>) -> Result<Conv> {
    let config = op.conv3d_config().copied().unwrap_or_default();
    let order = Order::ChannelBlocks(config.c_in_block.unwrap_or(0) as usize);
    let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: &[1; 3] };
    let axes = sliding.axes([op.input_depth(), op.input_height(), op.input_width()], op.padding(), Edges::ByAxis)?;
    let filter = filter(op.in_channels(), op.out_channels(), op.groups(), sliding.kernel, order)?;
    let mut conv = Conv::new(count("batch_size", op.batch_size())?, axes, Fit::Inside, filter)?;
    conv.0.replicate = op.padding_mode() == "replicate";
    conv.0.weight_dtype = weight_dtype(config.weights_dtype)?;
    Ok(conv.multiplying(types, precision(types, true)))
}

/// The op's `compute_config`, or else HiFi4 with sums in f32 or bf16.
fn precision(types: &OpTypes<'_>, sums_in_f32: bool) -> Precision {
    match types.compute_config() {
        Some(config) => Precision::given(&config),
        None => Precision { fidelity: MathFidelity::Hifi4, sums_in_f32, adds_in_l1: false, has_all_registers: false },
    }
}

fn filter(inputs: i32, outputs: i32, groups: i32, kernel: &[i32], order: Order) -> Result<Filter> {
    let inputs = count("in_channels", inputs)?;
    let outputs = count("out_channels", outputs)?;
    Filter::new(inputs, outputs, count("groups", groups)?, &counts("kernel_size", kernel)?, order)
}

fn bias_channels(bias: &TensorSpec, channels: i32) -> Result<usize> {
    ensure!(bias.element_count() > 0, "has an empty bias");
    count("out_channels", channels)
}

fn weight_dtype(asked: Option<DataType>) -> Result<Option<DType>> {
    let Some(asked) = asked else { return Ok(None) };
    match target::dtype(asked) {
        Some(dtype) => Ok(Some(dtype)),
        None => bail!(Unsupported: "has the 'weights_dtype' {asked}, which is not supported"),
    }
}

/// How a `prepare` op lays out weights.
struct WeightLayout {
    filter: Filter,
    /// Whether the weights come with their taps in reverse already.
    is_mirrored: bool,
}

impl WeightLayout {
    /// The library prepares weights on the host, so they are rounded as the host rounds.
    fn prepare(&self, weight: &Tensor, run: &ShardRun<'_>) -> Result<Tensor> {
        self.filter.prepare(weight, self.is_mirrored, run.shape())?.cast(run.dtype())
    }
}
