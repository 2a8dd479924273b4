//! TTIR lets an op say which dimension is which. The kernels have one order, which these convert to and from.

use ttnn_ops::ttir::{FlattenedCompatInfo, PerAxis};
use ttnn_tensor::compute::movement::permute;
use ttnn_tensor::compute::window::Axis;
use ttnn_tensor::tensor::{Shape, Tensor};

use crate::error::{Error, Result};
use crate::ops::ttnn::attributes::{count, counts};
use crate::ops::ttnn::window::{Edges, Sliding};
use crate::target::TensorSpec;

/// The op's dimensions in the order in which the kernel wants them.
pub(super) struct Reordering(Shape);

impl Reordering {
    /// Takes dimension `from` of a tensor of this rank to position `to`.
    pub(super) fn moving(from: usize, to: usize, rank: usize) -> Self {
        let mut order: Shape = (0..rank).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        Self(order)
    }

    pub(super) fn shape(&self, shape: &[usize]) -> Shape {
        self.0.iter().map(|&axis| shape[axis]).collect()
    }

    /// Runs `kernel` on `input` in the kernel's order, and gives its result in the op's.
    pub(super) fn around(&self, input: &Tensor, kernel: impl FnOnce(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
        if self.0.is_sorted() {
            return kernel(input);
        }
        let result = kernel(&permute(input, &self.0)?)?;
        let mut inverse = self.0.clone();
        for (position, &axis) in self.0.iter().enumerate() {
            inverse[axis] = position;
        }
        permute(&result, &inverse)
    }
}

/// A batch of images with `N` axes each.
pub(super) struct Images<const N: usize> {
    pub to_channels_last: Reordering,
    pub batch: usize,
    pub channels: usize,
    extents: [usize; N],
}

impl<const N: usize> Images<N> {
    /// `dims` are the dimensions of `tensor` that hold the batch, each axis of an image, and the channels.
    pub(super) fn new(tensor: &TensorSpec, dims: &[i64]) -> Result<Self> {
        let to_channels_last = Reordering(counts("dims", dims)?);
        let shape = to_channels_last.shape(tensor.shape());
        let extents = std::array::from_fn(|axis| shape[axis + 1]);
        Ok(Self { to_channels_last, batch: shape[0], channels: shape[N + 1], extents })
    }

    /// How a window of the size `kernel` moves along each axis.
    pub(super) fn axes(
        &self,
        kernel: [i32; N],
        stride: PerAxis<'_>,
        dilation: PerAxis<'_>,
        padding: PerAxis<'_>,
    ) -> Result<[Axis; 3]> {
        let sliding = Sliding { kernel: &kernel, stride: &listed(stride, N), dilation: &listed(dilation, N) };
        sliding.axes(narrowed::<N>(&self.extents)?, &listed(padding, N), Edges::StartsFirst)
    }
}

impl Images<2> {
    /// With `flattened`, the tensor has one row for each pixel of the images that it describes.
    pub(super) fn flat(tensor: &TensorSpec, dims: [i64; 4], flattened: Option<&FlattenedCompatInfo>) -> Result<Self> {
        let Some(flattened) = flattened else { return Self::new(tensor, &dims) };
        let batch = count("batch_size", flattened.batch_size)?;
        let extents = [count("input_height", flattened.input_height)?, count("input_width", flattened.input_width)?];
        Ok(Self { batch, extents, ..Self::new(tensor, &[0, 1, 2, 3])? })
    }
}

/// The entries of `sizes`. One size for all axes is repeated for each of `axes`.
pub(super) fn listed(sizes: PerAxis<'_>, axes: usize) -> Vec<i32> {
    match sizes {
        PerAxis::Uniform(size) => vec![size; axes],
        PerAxis::Listed(sizes) => sizes.to_vec(),
    }
}

/// The first `N` of `extents`, as the 32-bit numbers that a window has.
pub(super) fn narrowed<const N: usize>(extents: &[usize]) -> Result<[i32; N]> {
    let mut narrowed = [0; N];
    for (narrow, &extent) in narrowed.iter_mut().zip(extents) {
        *narrow =
            i32::try_from(extent).map_err(|_| Error::new(format!("has an image extent of {extent}, past 32 bits")))?;
    }
    Ok(narrowed)
}
