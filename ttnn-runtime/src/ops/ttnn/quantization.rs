//! Conversions to and from quantized types. The scales and zero points are those of the operands.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::quant::UniformQuantizedType;
use ttnn_ops::ttnn::{DequantizeOp, QuantizeOp, RequantizeOp};
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::compute::quantize::Quantization;
use ttnn_tensor::compute::unary::{Unary, unary};
use ttnn_tensor::{DType, Tensor};

use super::attributes::check_dtype;
use crate::error::Result;
use crate::model::{Kernels, OpTypes};

pub(super) fn register(kernels: &mut Kernels) {
    kernels
        .op::<QuantizeOp>()
        .decode(|op, types| {
            check_dtype(op.output_dtype(), types)?;
            Ok(Quantizer::new(op.axis(), types))
        })
        .per_shard(|quantizer, op, run| quantizer.run(op.input(), op.scale(), op.zero_point(), run.dtype()));
    kernels
        .op::<DequantizeOp>()
        .decode(|op, types| {
            check_dtype(op.output_dtype(), types)?;
            Ok(op.axis())
        })
        .per_shard(|&axis, op, run| {
            Quantization { scale: op.scale(), zero_point: op.zero_point(), axis }.dequantize(op.input(), run.dtype())
        });
    kernels
        .op::<RequantizeOp>()
        .decode(|op, types| {
            check_dtype(op.output_dtype(), types)?;
            Ok(Quantizer::new(op.axis(), types))
        })
        .per_shard(|quantizer, op, run| {
            let before = Quantization { scale: op.in_scale(), zero_point: op.in_zero_point(), axis: quantizer.axis };
            let real = before.dequantize(op.input(), DType::F32)?;
            quantizer.run(&real, op.out_scale(), op.out_zero_point(), run.dtype())
        });
}

pub(in crate::ops) struct Quantizer {
    /// The dimension whose channels each have a scale, unless there is one for all.
    pub axis: Option<i32>,
    range: Range,
}

/// What limits the integers.
enum Range {
    /// With one scale, the library's kernel does.
    EightBits,
    /// The storage of the result's quantized type.
    Storage {
        min: i64,
        max: i64,
        is_signed: bool,
    },
    ElementType,
}

impl Quantizer {
    /// Saturates where the result's type ends.
    pub(in crate::ops) fn to_storage(axis: Option<i32>, types: &OpTypes<'_>) -> Self {
        let ctx = types.ctx();
        let tensor = types.result().ty().cast::<RankedTensorType>(ctx);
        let quantized = tensor.and_then(|tensor| tensor.element_type(ctx).cast::<UniformQuantizedType>(ctx));
        let range = match quantized.map(|quantized| &quantized.value(ctx).storage) {
            Some(storage) => Range::Storage { min: storage.min, max: storage.max, is_signed: storage.signed },
            None => Range::ElementType,
        };
        Self { axis, range }
    }

    /// Saturates where the library does.
    fn new(axis: Option<i32>, types: &OpTypes<'_>) -> Self {
        let by_type = Self::to_storage(axis, types);
        let has_kernel = match types.dtype() {
            DType::I32 => true,
            DType::U8 => !matches!(by_type.range, Range::Storage { is_signed: true, .. }),
            _ => false,
        };
        if has_kernel && axis.is_none() { Self { axis, range: Range::EightBits } } else { by_type }
    }

    pub(in crate::ops) fn run(
        &self,
        input: &Tensor,
        scale: &Tensor,
        zero_point: &Tensor,
        dtype: DType,
    ) -> Result<Tensor> {
        let parameters = Quantization { scale, zero_point, axis: self.axis };
        match self.range {
            Range::EightBits => parameters.quantize_to_8_bits(input, dtype),
            Range::ElementType => parameters.quantize(input, dtype),
            Range::Storage { min, max, is_signed } => {
                let wide = parameters.quantize(input, if is_signed { DType::I32 } else { DType::U32 })?;
                unary(Unary::Clamp(Scalar::Integer(min), Scalar::Integer(max)), &wide, dtype)
            }
        }
    }
}
