//! Convolution and resizing.

use ttnn_ir::ensure;

use crate::check::{Checked, List, Number, Size, Tensor};
use crate::ttnn::ScaleFactor;

/// The attributes of `conv2d` that place its filters on the image.
pub(crate) struct Window<'c> {
    pub(crate) kernel_size: List<'c>,
    pub(crate) stride: List<'c>,
    pub(crate) padding: List<'c>,
    pub(crate) dilation: List<'c>,
}

impl Window<'_> {
    /// How many places it takes in `batch` images of this height and width.
    pub(crate) fn places(&self, batch: Number, image: [Number; 2]) -> Checked<i64> {
        let kernel = self.kernel_size.entries::<2>()?;
        let stride = self.stride.all_at_least(1)?.entries::<2>()?;
        let dilation = self.dilation.all_at_least(1)?.entries::<2>()?;
        self.padding.all_at_least(0)?.len().either(2, 4)?;
        let along = |axis: usize, direction: &str| -> Checked<i64> {
            let edges = if self.padding.values.len() == 2 { [axis; 2] } else { [2 * axis, 2 * axis + 1] };
            let padded = image[axis].value + edges.map(|edge| self.padding.entry(edge).value).iter().sum::<i64>();
            let reach = dilation[axis].value * (kernel[axis].value - 1) + 1;
            ensure!(
                reach <= padded,
                "`kernel_size` and `dilation` give a window {reach} {direction}, expected at most {padded}, like the \
                 padded image"
            );
            Ok((padded - reach) / stride[axis].value + 1)
        };
        Size::product(&[batch.value, along(0, "high")?, along(1, "wide")?])
    }
}

pub(crate) fn upsample(input: Tensor<'_>, scale_factor: ScaleFactor<'_>) -> Checked<[i64; 4]> {
    const NAME: &str = "scale_factor";
    let [batch, height, width, channels] = input.dims()?.map(|dim| dim.value);
    let [down, across] = match scale_factor {
        ScaleFactor::Uniform(factor) => [Number::named(NAME, factor); 2],
        ScaleFactor::PerAxis(values) => List { name: NAME, values }.entries()?,
    };
    down.positive()?;
    across.positive()?;
    Ok([batch, Size::product(&[height, down.value])?, Size::product(&[width, across.value])?, channels])
}
