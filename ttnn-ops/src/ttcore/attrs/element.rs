//! How elements are stored and combined.

use ttnn_ir::builtin::{FloatKind, FloatType, IndexType, IntegerType, Signedness};
use ttnn_ir::quant::UniformQuantizedType;
use ttnn_ir::{AttrDef, Context, Type};

use crate::syntax::alias_by_keyword;
use crate::ttcore::{Tile, TileType};

/// The number format of a tensor's elements on a chip.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.supportedDataTypes", format = "`<` $value `>`")]
pub enum DataType {
    /// IEEE 754 single precision.
    F32,
    /// IEEE 754 half precision.
    F16,
    /// bfloat16: the upper half of an `f32`.
    Bf16,
    /// Block float: 8 bits an element, and a 5-bit exponent for every 16.
    BfpF8,
    /// Block float: 8 bits an element, and an 8-bit exponent for every 16.
    BfpBf8,
    /// Block float: 4 bits an element, and a 5-bit exponent for every 16.
    BfpF4,
    /// Block float: 4 bits an element, and an 8-bit exponent for every 16.
    BfpBf4,
    /// Block float: 2 bits an element, and a 5-bit exponent for every 16.
    BfpF2,
    /// Block float: 2 bits an element, and an 8-bit exponent for every 16.
    BfpBf2,
    /// A 32-bit unsigned integer.
    U32,
    /// A 16-bit unsigned integer.
    U16,
    /// An 8-bit unsigned integer.
    U8,
    /// A 32-bit signed integer.
    Si32,
    /// A boolean.
    I1,
}

/// What the padding around a tensor holds.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.oob_val", format = "`<` $value `>`")]
pub enum OobVal {
    /// Anything.
    Undef,
    /// Zero.
    Zero,
    /// One.
    One,
    /// Positive infinity.
    Inf,
    /// Negative infinity.
    #[ttnn_attr(name = "neginf")]
    NegInf,
}

/// How a reduction combines values.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.reduce_type", format = "`<` $value `>`")]
pub enum ReduceType {
    /// Their sum.
    Sum,
    /// Their arithmetic mean.
    Mean,
    /// The largest.
    Max,
    /// The smallest.
    Min,
    /// Their standard deviation.
    Std,
    /// Their variance.
    Var,
    /// Their product.
    Prod,
    /// No reduction was chosen.
    Invalid,
}

/// The part that one loop plays in a nest.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.iterator_type",
    alias = alias_by_keyword,
    format = "`<` $value `>`"
)]
pub enum IteratorType {
    /// Its iterations are independent.
    Parallel,
    /// Its iterations accumulate into one value.
    Reduction,
}

impl DataType {
    /// The format in which a chip holds elements of the type `element`: a number, a quantized number or a tile.
    ///
    /// 64-bit numbers are held in 32 bits, and 8- and 16-bit integers as unsigned ones.
    pub fn of(ctx: &Context, element: Type) -> Option<Self> {
        if let Some(tile) = element.cast::<TileType>(ctx) {
            return Some(tile.value(ctx).data_type);
        }
        if let Some(float) = element.cast::<FloatType>(ctx) {
            return match float.kind(ctx) {
                FloatKind::BF16 => Some(Self::Bf16),
                FloatKind::F16 => Some(Self::F16),
                FloatKind::F32 | FloatKind::F64 => Some(Self::F32),
                _ => None,
            };
        }
        if element.is::<IndexType>(ctx) {
            return Some(Self::U32);
        }
        let integer = match element.cast::<UniformQuantizedType>(ctx) {
            Some(quantized) => quantized.value(ctx).storage.ty,
            None => element.cast::<IntegerType>(ctx)?,
        };
        match (integer.width(ctx), integer.signedness(ctx)) {
            (1, _) => Some(Self::I1),
            (8, _) => Some(Self::U8),
            (16, _) => Some(Self::U16),
            (32 | 64, Signedness::Unsigned) => Some(Self::U32),
            (32 | 64, _) => Some(Self::Si32),
            _ => None,
        }
    }

    /// The element type of a tensor in this format. For a block float that is a tile, and for `F16` it is `bf16`, as
    /// in tt-mlir.
    pub fn element_type(self, ctx: &Context) -> Type {
        let integer = |width, signedness| IntegerType::new(ctx, width, signedness).into();
        match self {
            Self::F32 => FloatType::new(ctx, FloatKind::F32).into(),
            Self::F16 | Self::Bf16 => FloatType::new(ctx, FloatKind::BF16).into(),
            Self::U32 => integer(32, Signedness::Unsigned),
            Self::U16 => integer(16, Signedness::Unsigned),
            Self::U8 => integer(8, Signedness::Unsigned),
            Self::Si32 => integer(32, Signedness::Signed),
            Self::I1 => integer(1, Signedness::Signless),
            Self::BfpF8 | Self::BfpBf8 | Self::BfpF4 | Self::BfpBf4 | Self::BfpF2 | Self::BfpBf2 => {
                TileType::get(ctx, &Tile::new(self)).into()
            }
        }
    }

    /// Whether it is a floating-point format, block floats included.
    pub fn is_float(self) -> bool {
        !matches!(self, Self::U32 | Self::U16 | Self::U8 | Self::Si32 | Self::I1)
    }

    /// Whether groups of elements share an exponent, so that it exists only in tiles.
    pub fn is_block_float(self) -> bool {
        self.is_float() && !matches!(self, Self::F32 | Self::F16 | Self::Bf16)
    }
}
