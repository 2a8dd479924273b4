//! Ops that convert to and from quantized integers, where `q` stands for `(q - zero_point) * scale`.

use ttnn_ir::builtin::{I32Attr, RankedTensorType};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;
use ttnn_ir::quant::{Scale, Scaling, Storage, UniformQuantizedType};

use crate::check::{Checked, Number, Tensor, each, verifier};
use crate::rules::{Output, ShapeRule, shape_rule};
use crate::ttcore::DataTypeAttr;
use crate::ttnn::traits::CheckTileType;

ops![QuantizeOp, DequantizeOp, RequantizeOp];

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub scale: Operand<RankedTensorType>,
        pub zero_point: Operand<RankedTensorType>,
        /// The dimension along which `scale` and `zero_point` vary. Without it, each is one number.
        pub axis: Option<I32Attr>,
        pub output_dtype: Option<DataTypeAttr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Rounds floats to quantized integers.
    Quantize(name = "ttnn.quantize");
    /// The floats that quantized integers stand for.
    Dequantize(name = "ttnn.dequantize");
}

shape_rule!(QuantizeOp | DequantizeOp, infers = false, |input, scale, zero_point, axis, output_dtype| {
    rescaled(input, &[scale, zero_point], axis)?.with_data_type("output_dtype", output_dtype)
});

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

/// Expresses quantized integers with another scale and zero point.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.requantize", traits(Pure, CheckTileType), rules(ShapeRule))]
pub struct Requantize {
    pub input: Operand<RankedTensorType>,
    pub in_scale: Operand<RankedTensorType>,
    pub in_zero_point: Operand<RankedTensorType>,
    pub out_scale: Operand<RankedTensorType>,
    pub out_zero_point: Operand<RankedTensorType>,
    /// The dimension along which the scales and zero points vary. Without it, each is one number.
    pub axis: Option<I32Attr>,
    pub output_dtype: Option<DataTypeAttr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RequantizeOp, infers = false, |input,
                                           in_scale,
                                           in_zero_point,
                                           out_scale,
                                           out_zero_point,
                                           axis,
                                           output_dtype| {
    let parameters = [in_scale, in_zero_point, out_scale, out_zero_point];
    rescaled(input, &parameters, axis)?.with_data_type("output_dtype", output_dtype)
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

/// Each of `parameters` has one number, or one for each entry of `input` along `axis`.
pub(crate) fn rescaled(input: Tensor<'_>, parameters: &[Tensor<'_>], axis: Option<Number>) -> Checked<Output> {
    let Some(axis) = axis else {
        each(parameters, |parameter| parameter.element_count()?.equals(1))?;
        return Ok(Output::like(input));
    };
    let entries = input.dim(axis.axis_of(input)?);
    each(parameters, |parameter| parameter.element_count()?.either(1, entries))?;
    Ok(Output::like(input))
}

#[derive(PartialEq)]
pub(crate) enum Granularity {
    PerTensor,
    PerAxis,
}

/// `tensor` is uniformly quantized, with a scale for each of its slices and zero points that its integers can hold.
pub(crate) fn quantized(tensor: Tensor<'_>) -> Checked<Granularity> {
    let Tensor { ctx, name, .. } = tensor;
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
        let Storage { min, max, .. } = storage;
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
