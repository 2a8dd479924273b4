//! Conversions to and from quantized types. The scales and zero points are those of the operands.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::quant::UniformQuantizedType;
use ttnn_ops::ttnn::{DequantizeOp, QuantizeOp, RequantizeOp};

use super::attributes::check_dtype;
use crate::error::Result;
use crate::model::{Kernels, ShardRun};
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::compute::quantize::Quantization;
use ttnn_tensor::compute::unary::{Unary, unary};
use ttnn_tensor::tensor::{DType, Tensor};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add_per_shard::<QuantizeOp>(|op, run| {
        check_dtype(op.output_dtype(), run)?;
        quantize(op.input(), &Quantization { scale: op.scale(), zero_point: op.zero_point(), axis: op.axis() }, run)
    });
    kernels.add_per_shard::<DequantizeOp>(|op, run| {
        check_dtype(op.output_dtype(), run)?;
        Quantization { scale: op.scale(), zero_point: op.zero_point(), axis: op.axis() }
            .dequantize(op.input(), run.dtype())
    });
    kernels.add_per_shard::<RequantizeOp>(|op, run| {
        check_dtype(op.output_dtype(), run)?;
        let real = Quantization { scale: op.in_scale(), zero_point: op.in_zero_point(), axis: op.axis() }
            .dequantize(op.input(), DType::F32)?;
        quantize(&real, &Quantization { scale: op.out_scale(), zero_point: op.out_zero_point(), axis: op.axis() }, run)
    });
}

/// With one scale the library's kernel decides the range of the integers. With one for each channel the type does.
fn quantize(x: &Tensor, parameters: &Quantization<'_>, run: &ShardRun<'_>) -> Result<Tensor> {
    let ctx = run.ctx();
    let tensor = run.results()[0].ty().cast::<RankedTensorType>(ctx);
    let quantized = tensor.and_then(|tensor| tensor.element_type(ctx).cast::<UniformQuantizedType>(ctx));
    let storage = quantized.map(|quantized| &quantized.value(ctx).storage);
    let has_kernel = match run.dtype() {
        DType::I32 => true,
        DType::U8 => storage.is_none_or(|storage| !storage.signed),
        _ => false,
    };
    if has_kernel && parameters.axis.is_none() {
        return parameters.quantize_to_8_bits(x, run.dtype());
    }
    let Some(storage) = storage else { return parameters.quantize(x, run.dtype()) };
    let range = Unary::Clamp(Scalar::Integer(storage.min), Scalar::Integer(storage.max));
    let wide = if storage.signed { DType::I32 } else { DType::U32 };
    unary(range, &parameters.quantize(x, wide)?, run.dtype())
}
