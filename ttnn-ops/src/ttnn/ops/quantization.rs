//! Ops that convert to and from quantized integers, where `q` stands for `(q - zero_point) * scale`.

use ttnn_ir::builtin::{I32Attr, RankedTensorType};
use ttnn_ir::prelude::*;

use crate::ttcore::DataTypeAttr;
use crate::ttnn::traits::CheckTileType;

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType), verify)]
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

/// Expresses quantized integers with another scale and zero point.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.requantize", traits(Pure, CheckTileType), verify)]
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
