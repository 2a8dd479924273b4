//! Conversions to and from quantized types, whose scales and zero points are in those types or in operands.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::quant::{Scaling, UniformQuantizedType};
use ttnn_ir::{AttrHandle, Context};
use ttnn_ops::ttir::{
    DequantizeOp, DequantizeUnrolledOp, QuantizeOp, QuantizeUnrolledOp, RequantizeOp, RequantizeUnrolledOp,
};
use ttnn_tensor::compute::quantize::Quantization;
use ttnn_tensor::{DType, Tensor};

use crate::error::{Result, bail};
use crate::model::{Kernels, OpTypes};
use crate::ops::ttnn::quantization::Quantizer;
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<QuantizeOp>()
        .decode(|_, types| Target::of_result(types))
        .per_shard(|target, op, run| target.quantize(op.input(), run.dtype()));
    kernels
        .op::<DequantizeOp>()
        .decode(|op, types| Parameters::of(types.ctx(), op.input()))
        .per_shard(|source, op, run| source.dequantize(op.input(), run.dtype()));
    kernels
        .op::<RequantizeOp>()
        .decode(|op, types| Ok((Parameters::of(types.ctx(), op.input())?, Target::of_result(types)?)))
        .per_shard(|(source, target), op, run| {
            target.quantize(&source.dequantize(op.input(), DType::F32)?, run.dtype())
        });

    kernels
        .op::<QuantizeUnrolledOp>()
        .decode(|op, types| Ok(Quantizer::to_storage(op.axis(), types)))
        .per_shard(|quantizer, op, run| quantizer.run(op.input(), op.scale(), op.zero_point(), run.dtype()));
    kernels.op::<DequantizeUnrolledOp>().decode(|op, _| Ok(op.axis())).per_shard(|&axis, op, run| {
        Quantization { scale: op.scale(), zero_point: op.zero_point(), axis }.dequantize(op.input(), run.dtype())
    });
    kernels.op::<RequantizeUnrolledOp>().decode(|op, types| Ok(Quantizer::to_storage(op.axis(), types))).per_shard(
        |quantizer, op, run| {
            let before = Quantization { scale: op.in_scale(), zero_point: op.in_zero_point(), axis: quantizer.axis };
            let real = before.dequantize(op.input(), DType::F32)?;
            quantizer.run(&real, op.out_scale(), op.out_zero_point(), run.dtype())
        },
    );
}

/// The scales and zero points of a quantized type.
struct Parameters {
    scale: Tensor,
    zero_point: Tensor,
    axis: Option<i32>,
}

impl Parameters {
    fn of(ctx: &Context, tensor: &TensorSpec) -> Result<Self> {
        let element = tensor.ty().cast::<RankedTensorType>(ctx).map(|tensor| tensor.element_type(ctx));
        let quantized = element.and_then(|element| element.cast::<UniformQuantizedType>(ctx));
        let (scales, axis) = match quantized.map(|quantized| &quantized.value(ctx).scaling) {
            Some(Scaling::PerTensor(scale)) => (std::slice::from_ref(scale), None),
            Some(Scaling::PerAxis { axis, scales }) => (&scales[..], Some(*axis as i32)),
            _ => bail!(Unsupported: "needs a type that is quantized per tensor or per axis"),
        };
        let factors: Vec<f32> = scales.iter().map(|scale| scale.scale.value(ctx) as f32).collect();
        let zero_points: Vec<i64> = scales.iter().map(|scale| scale.zero_point).collect();
        let shape = [scales.len()];
        Ok(Self {
            scale: Tensor::from_slice(&shape, &factors)?,
            zero_point: Tensor::from_slice(&shape, &zero_points)?,
            axis,
        })
    }

    fn dequantize(&self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        Quantization { scale: &self.scale, zero_point: &self.zero_point, axis: self.axis }.dequantize(input, dtype)
    }
}

/// The quantized type of a result.
struct Target {
    parameters: Parameters,
    quantizer: Quantizer,
}

impl Target {
    fn of_result(types: &OpTypes<'_>) -> Result<Self> {
        let parameters = Parameters::of(types.ctx(), types.result())?;
        Ok(Self { quantizer: Quantizer::to_storage(parameters.axis, types), parameters })
    }

    fn quantize(&self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        self.quantizer.run(input, &self.parameters.scale, &self.parameters.zero_point, dtype)
    }
}
