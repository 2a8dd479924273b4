//! Conversions to and from quantized integers.

use ttnn_ir::quant::{Scale, Scaling, UniformQuantizedType};
use ttnn_ir::{bail, ensure};

use crate::check::{Checked, Number, Tensor, verifier};
use crate::ttnn::*;

#[derive(PartialEq)]
enum Granularity {
    PerTensor,
    PerAxis,
}

/// `tensor` is uniformly quantized, with a scale for each of its slices and zero points that its integers can hold.
fn quantized(tensor: Tensor<'_>) -> Checked<Granularity> {
    let (ctx, name) = (tensor.ctx, tensor.name);
    let element = tensor.element().cast::<UniformQuantizedType>(ctx).map(|ty| ty.value(ctx));
    let (storage, scales, granularity) = match element.map(|element| (element.storage, &element.scaling)) {
        Some((storage, Scaling::PerTensor(scale))) => (storage, std::slice::from_ref(scale), Granularity::PerTensor),
        Some((storage, Scaling::PerAxis { axis, scales })) => {
            let axis = Number::measure("quantized dimension", name, *axis as usize).axis_of(tensor)?;
            Number::measure("number of scales", name, scales.len()).equals(tensor.dim(axis))?;
            (storage, &scales[..], Granularity::PerAxis)
        }
        _ => bail!(
            "`{name}` has elements of type {}, expected a !quant.uniform per tensor or per axis",
            tensor.element().display(ctx)
        ),
    };
    for Scale { zero_point, .. } in scales {
        let (min, max) = (storage.min, storage.max);
        ensure!((min..=max).contains(zero_point), "`{name}` has the zero point {zero_point}, expected {min} to {max}");
    }
    Ok(granularity)
}

fn keeps_shape(input: Tensor<'_>, axis: Option<Number>, result: Tensor<'_>) -> Checked {
    if let Some(axis) = axis {
        axis.at_least(0)?;
        axis.axis_of(input)?;
    }
    result.same_shape(input)
}

verifier!(QuantizeOp, |input, axis, result| {
    input.holds_floats()?;
    quantized(result)?;
    keeps_shape(input, axis, result)
});

verifier!(DequantizeOp, |input, axis, result| {
    quantized(input)?;
    result.holds_floats()?;
    keeps_shape(input, axis, result)
});

verifier!(RequantizeOp, |input, axis, result| {
    let granularity = quantized(input)?;
    let expected = match granularity {
        Granularity::PerTensor => "one scale for the whole tensor, like `input`",
        Granularity::PerAxis => "scales along an axis, like `input`",
    };
    result.require_element(quantized(result)? == granularity, expected)?;
    keeps_shape(input, axis, result)
});
