//! The types of MLIR's `quant` dialect: real numbers that are stored as integers.
//!
//! A stored integer `q` of a uniform type stands for `(q - zero_point) * scale`.

mod bytecode;
mod syntax;
mod verify;

use crate::builtin::{DenseElementsAttr, DenseIntElementsAttr, F64Attr, FloatType, IntegerType};
use crate::{Context, TypeDef, dialect};

dialect! {
    /// Quantized types. The dialect's ops are not defined here.
    pub Quant {
        name: "quant",
        types: [AnyQuantizedType, CalibratedQuantizedType, UniformQuantizedType],
        bytecode: bytecode::QuantEncoding,
    }
}

/// The integers that a quantized type is stored as.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Storage {
    /// Their type, of 1 to 32 bits.
    pub ty: IntegerType,
    /// Whether they can be negative.
    pub signed: bool,
    /// The least that is used.
    pub min: i64,
    /// The greatest that is used.
    pub max: i64,
}

impl Storage {
    /// The whole range of `ty`.
    pub fn new(ctx: &Context, ty: IntegerType, signed: bool) -> Self {
        let count = 1i64 << ty.width(ctx).min(62);
        let min = if signed { -count / 2 } else { 0 };
        Self { ty, signed, min, max: min + count - 1 }
    }
}

/// A quantized type whose scale is not decided yet: `!quant.any<i8:f32>`.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "quant.any", custom_format, verify)]
pub struct AnyQuantized {
    /// What is stored.
    pub storage: Storage,
    /// The type of the numbers that it stands for.
    pub expressed: Option<FloatType>,
}

/// A float whose range was measured: `!quant.calibrated<f32<-1.0:1.0>>`.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "quant.calibrated", custom_format, verify)]
pub struct CalibratedQuantized {
    /// The type of the numbers.
    pub expressed: FloatType,
    /// The least that was seen.
    pub min: F64Attr,
    /// The greatest that was seen.
    pub max: F64Attr,
}

/// Integers that stand for evenly spaced numbers: `!quant.uniform<i8:f32, 0.5:3>`.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "quant.uniform", custom_format, verify)]
pub struct UniformQuantized {
    /// What is stored.
    pub storage: Storage,
    /// The type of the numbers that it stands for.
    pub expressed: FloatType,
    /// How one maps to the other.
    pub scaling: Scaling,
}

/// The step between neighbouring integers, and the integer that stands for zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Scale {
    /// The step.
    pub scale: F64Attr,
    /// The integer.
    pub zero_point: i64,
}

/// Which elements of a tensor share a [`Scale`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Scaling {
    /// All of them.
    PerTensor(Scale),
    /// Those with the same index along one axis: `!quant.uniform<i8:f32:1, {0.5:3,0.25}>`.
    #[doc(alias = "UniformQuantizedPerAxisType")]
    PerAxis {
        /// The dimension of the tensor.
        axis: u32,
        /// One for each index.
        scales: Vec<Scale>,
    },
    /// Those in the same block: `!quant.uniform<i8:f32:{1:32}, {{0.5:3, 0.25}}>`.
    #[doc(alias = "UniformQuantizedSubChannelType")]
    PerBlock {
        /// The dimensions that are cut into blocks, each with the size of a block.
        block_sizes: Vec<(u32, i64)>,
        /// The step for each block, in the expressed type.
        scales: DenseElementsAttr,
        /// The integer that stands for zero for each block, in the storage type.
        zero_points: DenseIntElementsAttr,
    },
}
