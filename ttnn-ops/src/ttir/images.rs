//! Where convolutions and pools find their images, and how they give their windows.

use ttnn_ir::builtin::{DenseI32ArrayAttr, I32Attr};
use ttnn_ir::prelude::*;

use super::FlattenedCompatInfo;
use super::ops::movement::are_distinct_axes;
use crate::check::{Checked, Dims, Edges, IntoField, List, Number, Size, Tensor, Window};

attr_one_of! {
    /// A size of a window, such as its stride, along each axis of an image.
    pub struct PerAxisAttr;
    /// What a [`PerAxisAttr`] holds.
    pub enum PerAxis {
        /// One size for all axes.
        Uniform(I32Attr),
        /// A size for each axis. A padding may have two: first all that go before, then all that go after.
        Listed(DenseI32ArrayAttr),
    }
}

/// A [`PerAxis`], and the name of its field.
#[derive(Clone, Copy)]
pub(crate) struct Sizes<'c> {
    name: &'static str,
    value: PerAxis<'c>,
}

impl<'c> IntoField<'c> for PerAxis<'c> {
    type Field = Sizes<'c>;

    fn into_field(self, _: &Context, name: &'static str) -> Sizes<'c> {
        Sizes { name, value: self }
    }
}

impl Sizes<'_> {
    /// The size along each of `N` axes.
    pub(super) fn each<const N: usize>(self) -> Checked<[Number; N]> {
        match self.value {
            PerAxis::Uniform(size) => Ok([Number::named(self.name, size); N]),
            PerAxis::Listed(values) => List { name: self.name, values }.entries(),
        }
    }

    /// As a padding: what goes before and after each of `N` axes.
    fn edges<const N: usize>(self) -> Checked<[[Number; 2]; N]> {
        let name = self.name;
        match self.value {
            PerAxis::Uniform(size) => Edges::StartsFirst.of(List { name, values: &[size; N] }),
            PerAxis::Listed(values) => Edges::StartsFirst.of(List { name, values }),
        }
    }
}

/// A batch of images with `N` axes each.
#[derive(Clone, Copy)]
pub(super) struct Images<'c, const N: usize> {
    pub(super) tensor: Tensor<'c>,
    pub(super) channels: Number,
    image: [Number; N],
    image_axes: [usize; N],
    channel_axis: usize,
    /// The number of images, if `tensor` has a row for each of their pixels.
    flattened_batch: Option<i64>,
}

impl<'c, const N: usize> Images<'c, N> {
    /// The numbers say which dimension of `tensor` is which.
    pub(super) fn new(tensor: Tensor<'c>, batch: Number, image: [Number; N], channels: Number) -> Checked<Self> {
        tensor.rank().equals(N as i64 + 2)?;
        let dims = [&[batch, channels][..], &image].concat();
        for dim in &dims {
            dim.at_least(0)?;
        }
        are_distinct_axes(tensor, "the _dim attributes", dims)?;
        let image_axes = image.map(|dim| dim.value as usize);
        let channel_axis = channels.value as usize;
        Ok(Self {
            tensor,
            channels: tensor.dim(channel_axis),
            image: image_axes.map(|axis| tensor.dim(axis)),
            image_axes,
            channel_axis,
            flattened_batch: None,
        })
    }

    pub(super) fn window(
        self,
        kernel: [Number; N],
        stride: Sizes<'_>,
        dilation: [Number; N],
        padding: Sizes<'_>,
    ) -> Checked<Window<N>> {
        Window { image: self.image, kernel, stride: stride.each()?, dilation, padding: padding.edges()? }.not_empty()
    }

    /// The shape of as many images of another size, laid out in the same way.
    pub(super) fn shape_with(self, image: [i64; N], channels: Number) -> Checked<Dims> {
        if let Some(batch) = self.flattened_batch {
            return Ok(Dims::from_slice(&[1, 1, Size::product(&[batch, Size::product(&image)?])?, channels.value]));
        }
        let mut shape = self.tensor.resized(self.channel_axis, channels.value);
        for (axis, size) in self.image_axes.into_iter().zip(image) {
            shape[axis] = size;
        }
        Ok(shape)
    }
}

impl Images<'_, 2> {
    /// With `info`, the images that it describes, whose pixels are the rows of the tensor.
    pub(super) fn flattened(self, info: Option<&FlattenedCompatInfo>) -> Checked<Self> {
        let Some(info) = info else { return Ok(self) };
        let batch = Number::named("batch_size", info.batch_size);
        let image = [Number::named("input_height", info.input_height), Number::named("input_width", info.input_width)];
        batch.at_least(0)?;
        let pixels = Number::product("batch_size * input_height * input_width", &[batch, image[0], image[1]])?;
        let channels = self.tensor.dim(3);
        self.tensor.has_dims(&[1.into(), 1.into(), pixels, channels])?;
        Ok(Self { image, channels, flattened_batch: Some(batch.value), ..self })
    }
}
