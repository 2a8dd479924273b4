//! Ops that convert to and from quantized integers, where `q` stands for `(q - zero_point) * scale`.

use ttnn_ir::builtin::{I32Attr, RankedTensorType};
use ttnn_ir::op_family;
use ttnn_ir::prelude::*;

use crate::check::verifier;
use crate::rules::{Output, ShapeRule, VerifyShapes, shape_rule};
use crate::ttnn::ops::quantization::{quantized, rescaled};

ops![QuantizeOp, DequantizeOp, RequantizeOp, QuantizeUnrolledOp, DequantizeUnrolledOp, RequantizeUnrolledOp];

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub result: OpResult<RankedTensorType>,
    }

    /// Rounds floats to the quantized integers of the result's type.
    Quantize(name = "ttir.quantize");
    /// The floats that quantized integers stand for.
    Dequantize(name = "ttir.dequantize");
    /// Expresses quantized integers with the scale and the zero point of the result's type.
    Requantize(name = "ttir.requantize");
}

shape_rule!(QuantizeOp | DequantizeOp | RequantizeOp, infers = false, |input| Output::like(input));

op_family! {
    #[ttnn_op(traits(Pure, VerifyShapes), rules(ShapeRule))]
    struct _ {
        pub input: Operand<RankedTensorType>,
        pub scale: Operand<RankedTensorType>,
        pub zero_point: Operand<RankedTensorType>,
        /// The dimension along which `scale` and `zero_point` vary. Without it, each is one number.
        pub axis: Option<I32Attr>,
        pub result: OpResult<RankedTensorType>,
    }

    /// A `quantize` whose scale and zero point are operands.
    QuantizeUnrolled(name = "ttir.quantize_unrolled");
    /// A `dequantize` whose scale and zero point are operands.
    DequantizeUnrolled(name = "ttir.dequantize_unrolled");
}

shape_rule!(QuantizeUnrolledOp | DequantizeUnrolledOp, infers = false, |input, scale, zero_point, axis| {
    rescaled(input, &[scale, zero_point], axis)?
});

/// A `requantize` whose scales and zero points are operands.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.requantize_unrolled", traits(Pure, VerifyShapes), rules(ShapeRule))]
pub struct RequantizeUnrolled {
    pub input: Operand<RankedTensorType>,
    pub in_scale: Operand<RankedTensorType>,
    pub in_zero_point: Operand<RankedTensorType>,
    pub out_scale: Operand<RankedTensorType>,
    pub out_zero_point: Operand<RankedTensorType>,
    /// The dimension along which the scales and zero points vary. Without it, each is one number.
    pub axis: Option<I32Attr>,
    pub result: OpResult<RankedTensorType>,
}

shape_rule!(RequantizeUnrolledOp, infers = false, |input, in_scale, in_zero_point, out_scale, out_zero_point, axis| {
    rescaled(input, &[in_scale, in_zero_point, out_scale, out_zero_point], axis)?
});

verifier!(QuantizeOp | QuantizeUnrolledOp, |input, result| {
    quantized(result)?;
    input.holds_floats()
});

verifier!(DequantizeOp | DequantizeUnrolledOp, |input, result| {
    quantized(input)?;
    result.holds_floats()
});

verifier!(RequantizeOp | RequantizeUnrolledOp, |input, result| {
    quantized(input)?;
    quantized(result)?;
    Ok(())
});
