//! Ops that shrink or enlarge images.

mod card;

use ttnn_ops::ttnn::{AvgPool2dOp, GlobalAvgPool2dOp, MaxPool2dOp, MaxPool2dWithIndicesOp, ScaleFactor, UpsampleOp};
use ttnn_tensor::compute::pool::{Interpolation, average_pool, max_pool, max_pool_indices, upsample};
use ttnn_tensor::compute::reduce::{Over, mean};
use ttnn_tensor::compute::window::{Axis, Fit, Window};
use ttnn_tensor::{DType, Tensor};

use super::attributes::count;
use super::window::{Edges, Sliding};
use crate::error::{Result, bail};
use crate::model::{Kernels, ShardRun};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<AvgPool2dOp>()
        .decode(|op, _| {
            let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
            let axes = sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::StartsFirst)?;
            let window = window(op.batch_size(), op.channels(), axes, op.ceil_mode())?;
            Ok(Average { window, counts_padding: op.count_include_pad() })
        })
        .per_shard(|average, op, run| average.run(op.input(), run))
        .card(|_, op, card| card::average_pool(&op, card));
    kernels
        .op::<MaxPool2dOp>()
        .decode(|op, _| {
            let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
            let axes = sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::StartsFirst)?;
            window(op.batch_size(), op.channels(), axes, op.ceil_mode())
        })
        .per_shard(|window, op, run| max_pool(window, op.input(), run.shape(), run.dtype()))
        .card(|_, op, card| card::max_pool(&op, card));
    kernels
        .op::<MaxPool2dWithIndicesOp>()
        .decode(|op, _| {
            let sliding = Sliding { kernel: op.kernel_size(), stride: op.stride(), dilation: op.dilation() };
            let axes = sliding.axes([op.input_height(), op.input_width()], op.padding(), Edges::StartsFirst)?;
            window(op.batch_size(), op.channels(), axes, op.ceil_mode())
        })
        .per_shard(|window, op, run| max_pool_with_indices(window, op.input(), run))
        .card(|_, op, card| {
            card::count_taps(op.kernel_size(), card);
            card.unchecked();
            Ok(())
        });
    kernels
        .op::<GlobalAvgPool2dOp>()
        .decode(|op, _| Over::new([1, 2], op.input().rank(), true))
        .per_shard(|over, op, run| mean(op.input(), over, run.dtype()))
        .card(|_, op, card| {
            card.vector_flops(op.input().element_count() as u64);
            card.unchecked();
            Ok(())
        });
    kernels
        .op::<UpsampleOp>()
        .decode(|op, _| Upsampling::new(op.scale_factor(), op.mode()))
        .per_shard(|upsampling, op, run| upsampling.run(op.input(), run.dtype()));
}

fn window(batch: i32, channels: i32, axes: [Axis; 3], ceil_mode: bool) -> Result<Window> {
    let fit = if ceil_mode { Fit::Overhanging } else { Fit::Inside };
    Window::new(count("batch_size", batch)?, count("channels", channels)?, axes, fit)
}

pub(in crate::ops) struct Average {
    pub window: Window,
    pub counts_padding: bool,
}

impl Average {
    pub(in crate::ops) fn run(&self, input: &Tensor, run: &ShardRun<'_>) -> Result<Tensor> {
        average_pool(&self.window, self.counts_padding, input, run.shape(), run.dtype())
    }
}

pub(in crate::ops) fn max_pool_with_indices(
    window: &Window,
    input: &Tensor,
    run: &ShardRun<'_>,
) -> Result<[Tensor; 2]> {
    let largest = max_pool(window, input, run.shape(), run.dtype())?;
    let indices = &run.results()[1];
    Ok([largest, max_pool_indices(window, input, indices.shape(), indices.dtype())?])
}

pub(in crate::ops) struct Upsampling {
    /// Down and across.
    factors: [usize; 2],
    interpolation: Interpolation,
}

impl Upsampling {
    pub(in crate::ops) fn new(factor: ScaleFactor<'_>, mode: &str) -> Result<Self> {
        let [down, across] = match factor {
            ScaleFactor::Uniform(factor) => [factor; 2],
            ScaleFactor::PerAxis(&[down, across]) => [down, across],
            _ => bail!("has a 'scale_factor' that is neither one number nor two"),
        };
        let interpolation = match mode {
            "nearest" => Interpolation::Nearest,
            "bilinear" => Interpolation::Bilinear,
            other => bail!("has the mode {other:?}, which is neither \"nearest\" nor \"bilinear\""),
        };
        Ok(Self { factors: [count("scale_factor", down)?, count("scale_factor", across)?], interpolation })
    }

    pub(in crate::ops) fn run(&self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        upsample(input, self.factors, self.interpolation, dtype)
    }
}
