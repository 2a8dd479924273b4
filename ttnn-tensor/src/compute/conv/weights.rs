//! The layouts of convolution weights: as frameworks store them, as the `prepare` ops leave them, and packed.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::compute::gemm::{Packed, Source, Values};
use crate::error::{bail, ensure};
use crate::tensor::{DType, Dims, Shape, Tensor, element_count, rows_and_columns, with_word};

/// The order of the rows of prepared weights, whose columns are the output channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Tap by tap, each with its input channels.
    ByTap,
    /// The same for one block of this many input channels after another. 0 stands for all of them, padding included.
    ChannelBlocks(usize),
}

/// The sizes of a convolution's weights.
#[derive(Clone, Debug)]
pub struct Filter {
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) groups: usize,
    kernel: Shape,
    taps: usize,
    pub(super) transposed: bool,
    order: Order,
}

/// Where a tensor keeps each weight.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// Output channel, input channel of its group, tap. A transposed convolution swaps the first two.
    Plain,
    /// A matrix of `width` columns, whose rows have `block` input channels for each tap.
    ///
    /// If `dense`, every input channel has its row, which is zero outside its group. Else the groups share rows.
    Prepared { width: usize, block: usize, dense: bool },
}

impl Filter {
    /// Weights from `inputs` to `outputs` channels in equal `groups`, with the extents of `kernel`.
    pub fn new(inputs: usize, outputs: usize, groups: usize, kernel: &[usize], order: Order) -> Result<Self> {
        ensure!(
            inputs > 0 && outputs > 0 && inputs.is_multiple_of(groups) && outputs.is_multiple_of(groups),
            "{inputs} input and {outputs} output channels do not make {groups} equal groups"
        );
        let taps = element_count(kernel)?;
        ensure!(taps > 0, "the kernel size must be positive");
        element_count(&[taps, inputs, outputs])?;
        Ok(Self { inputs, outputs, groups, kernel: Shape::from_slice(kernel), taps, transposed: false, order })
    }

    /// The same for a transposed convolution.
    pub fn transposed(self) -> Self {
        Self { transposed: true, ..self }
    }

    pub(super) fn group_inputs(&self) -> usize {
        self.inputs / self.groups
    }

    pub(super) fn group_outputs(&self) -> usize {
        self.outputs / self.groups
    }

    fn plain_shape(&self) -> Shape {
        let channels =
            if self.transposed { [self.inputs, self.group_outputs()] } else { [self.outputs, self.group_inputs()] };
        channels.into_iter().chain(self.kernel.iter().copied()).collect()
    }

    /// The layout of prepared weights of `shape`, if they fit it. What is left over is padding.
    fn prepared_layout(&self, shape: &[usize]) -> Option<Layout> {
        let (rows, width) = rows_and_columns(shape);
        let room = rows / self.taps;
        let dense = room >= self.inputs;
        let channels = if dense { self.inputs } else { self.group_inputs() };
        let block = match self.order {
            Order::ByTap => channels,
            Order::ChannelBlocks(0) => room.max(1),
            Order::ChannelBlocks(block) => block,
        };
        let is_matrix = shape.iter().rev().skip(2).all(|&extent| extent == 1);
        let fits = is_matrix && width >= self.outputs && room >= channels.next_multiple_of(block);
        fits.then_some(Layout::Prepared { width, block, dense })
    }

    pub(super) fn layout(&self, weight: &Tensor) -> Result<Layout> {
        let found = weight.shape();
        let plain = self.plain_shape();
        match self.prepared_layout(found) {
            _ if *found == *plain => Ok(Layout::Plain),
            Some(layout) => Ok(layout),
            None => bail!("the weight is {}, which is neither {} nor prepared from that", Dims(found), Dims(&plain)),
        }
    }

    /// The position of the weight from a group's `input` to its first output, and the distance to the next output's.
    pub(super) fn locate(&self, layout: Layout, group: usize, tap: usize, input: usize) -> (usize, usize) {
        let inputs = self.group_inputs();
        let outputs = self.group_outputs();
        let taps = self.taps;
        match layout {
            Layout::Plain if self.transposed => ((group * inputs + input) * outputs * taps + tap, taps),
            Layout::Plain => ((group * outputs * inputs + input) * taps + tap, inputs * taps),
            Layout::Prepared { width, block, dense } => {
                let input = if dense { group * inputs + input } else { input };
                // A chip runs a transposed convolution as an ordinary one, with the kernel mirrored.
                let tap = if self.transposed { taps - 1 - tap } else { tap };
                (((input / block * taps + tap) * block + input % block) * width + group * outputs, 1)
            }
        }
    }

    /// Lays plain weights out as a matrix of `shape`. If they are `mirrored`, their taps run backwards already.
    ///
    /// The elements keep their type, except that block floats become bf16.
    pub fn prepare(&self, weight: &Tensor, mirrored: bool, shape: &[usize]) -> Result<Tensor> {
        let plain = self.plain_shape();
        ensure!(*weight.shape() == *plain, "the weight is {}, expected {}", Dims(weight.shape()), Dims(&plain));
        let weight = weight.unpacked()?;
        let mut prepared = Tensor::zeros(weight.dtype(), shape)?;
        let Some(layout) = self.prepared_layout(shape) else {
            bail!("a result of {} cannot hold weights of {}", Dims(shape), Dims(&plain));
        };
        with_word!(weight.dtype(), |W| self.lay_out::<W>(weight.words(), mirrored, layout, prepared.words_mut()?));
        Ok(prepared)
    }

    fn lay_out<W: Copy>(&self, plain: &[W], mirrored: bool, layout: Layout, out: &mut [W]) {
        for group in 0..self.groups {
            for input in 0..self.group_inputs() {
                for tap in 0..self.taps {
                    let (from, step) = self.locate(Layout::Plain, group, tap, input);
                    let (to, _) = self.locate(layout, group, if mirrored { self.taps - 1 - tap } else { tap }, input);
                    for (output, out) in out[to..][..self.group_outputs()].iter_mut().enumerate() {
                        *out = plain[from + output * step];
                    }
                }
            }
        }
    }

    /// Derives something from `weight` once, for all convolutions with this filter.
    fn derived<T: Send + Sync + 'static>(
        &self,
        weight: &Tensor,
        derive: impl FnOnce(Layout) -> Result<T>,
    ) -> Result<Arc<T>> {
        let layout = self.layout(weight)?;
        let (width, block, dense) = match layout {
            Layout::Plain => (0, 0, false),
            Layout::Prepared { width, block, dense } => (width, block, dense),
        };
        let flags = usize::from(dense) + 2 * usize::from(self.transposed);
        let key = [self.inputs, self.outputs, self.groups, self.taps, width, block, flags, weight.dtype() as usize];
        weight.derived(&key, || derive(layout))
    }

    /// Plain weights prepared as `dtype`, if that may change their values.
    pub(super) fn rounded(&self, weight: &Tensor, dtype: DType) -> Result<Option<Arc<Tensor>>> {
        if [weight.dtype(), DType::F32].contains(&dtype) || *weight.shape() != *self.plain_shape() {
            return Ok(None);
        }
        let block = if let Order::ChannelBlocks(block @ 1..) = self.order { block } else { 1 };
        let shape = [self.taps.saturating_mul(self.group_inputs().next_multiple_of(block)), self.outputs];
        let key = [self.inputs, self.outputs, self.groups, block, usize::from(self.transposed), dtype as usize];
        weight.derived(&key, || self.prepare(weight, false, &shape)?.cast(dtype)).map(Some)
    }

    /// One matrix for each group, or in a transposed convolution for each tap of each group.
    pub(super) fn packed(&self, weight: &Tensor) -> Result<Arc<Packed>> {
        let parts = if self.transposed { self.taps } else { 1 };
        let inputs = self.group_inputs();
        let size = [self.groups * parts, self.taps / parts * inputs, self.group_outputs()];
        self.derived(weight, |layout| {
            let values = Values::of(weight);
            let matrix =
                |index| Weights { filter: self, layout, values, group: index / parts, first_tap: index % parts };
            Packed::new(weight.dtype(), size, matrix)
        })
    }

    /// The weights of a depthwise convolution: each tap in turn, with one value for each channel.
    pub(super) fn by_tap(&self, weight: &Tensor) -> Result<Arc<Vec<f32>>> {
        self.derived(weight, |layout| {
            let position = |at: usize| self.locate(layout, at % self.groups, at / self.groups, 0).0;
            Ok((0..self.taps * self.groups).map(|at| Values::of(weight).get(position(at))).collect())
        })
    }
}

/// A group's weights as a matrix, with the input channels of one tap after another as rows.
struct Weights<'a> {
    filter: &'a Filter,
    layout: Layout,
    values: Values<'a>,
    group: usize,
    first_tap: usize,
}

impl Source for Weights<'_> {
    fn read(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f32], stride: usize) {
        let inputs = self.filter.group_inputs();
        for (row, out) in rows.zip(out.chunks_mut(stride)) {
            let (start, step) =
                self.filter.locate(self.layout, self.group, self.first_tap + row / inputs, row % inputs);
            if step == 1 {
                self.values.read(start + columns.start, &mut out[..columns.len()]);
                continue;
            }
            for (out, column) in out.iter_mut().zip(columns.clone()) {
                *out = self.values.get(start + column * step);
            }
        }
    }
}
