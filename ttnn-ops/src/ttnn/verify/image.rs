//! Pooling and resizing.

use crate::check::{Checked, List, Number, verifier};
use crate::ttnn::*;

/// The rows of a batch of images once it is flattened.
pub(super) fn pixels(batch_size: Number, height: Number, width: Number) -> Checked<Number> {
    Number::product("batch_size * input_height * input_width", &[batch_size, height, width])
}

fn window_fits(kernel_size: List<'_>, padding: List<'_>, image: [Number; 2]) -> Checked {
    padding.len().either(2, 4)?;
    let kernel = kernel_size.first::<2>()?;
    for (axis, name) in ["input_height + padding", "input_width + padding"].into_iter().enumerate() {
        let (before, after) = (padding.entry(axis), padding.entry(padding.values.len() - 2 + axis));
        kernel[axis].at_most(Number::named(name, before.value + image[axis].value + after.value))?;
    }
    Ok(())
}

verifier!(
    AvgPool2dOp | MaxPool2dOp | MaxPool2dWithIndicesOp,
    |input, batch_size, input_height, input_width, channels, kernel_size, padding| {
        window_fits(kernel_size, padding, [input_height, input_width])?;
        input.has_dims(&[1.into(), 1.into(), pixels(batch_size, input_height, input_width)?, channels])
    }
);

verifier!(GlobalAvgPool2dOp, |input| input.rank().equals(4));

verifier!(UpsampleOp, |input, scale_factor, mode, result| {
    mode.one_of(&["nearest", "bilinear"])?;
    result.has_shape(&shapes::upsample(input, scale_factor)?)
});
