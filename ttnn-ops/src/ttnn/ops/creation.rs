//! Ops that make a tensor. The result's type gives its number format and its memory.

use ttnn_ir::builtin::{ElementsAttr, F32Attr, RankedTensorType, Si64Attr, Ui32Attr};
use ttnn_ir::prelude::*;

use crate::ttcore::traits::{Creation, NonCacheable};
use crate::ttnn::traits::{CanExecuteOnHost, CheckTileType, ResultHasLayout};
use crate::ttnn::{DeviceType, ScalarAttr, ShapeAttr};

/// A tensor on the device whose contents are undefined.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttnn.empty",
    traits(Pure, CheckTileType, Creation, NonCacheable, Unrepeatable, ResultHasLayout),
    verify
)]
pub struct Empty {
    pub device: Operand<DeviceType>,
    pub shape: ShapeAttr,
    pub result: OpResult<RankedTensorType>,
}

op_family! {
    #[ttnn_op(traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), verify)]
    struct _ {
        /// Without it, the tensor is on the host.
        pub device: Option<Operand<DeviceType>>,
        pub shape: ShapeAttr,
        pub result: OpResult<RankedTensorType>,
    }

    /// A tensor of zeros.
    Zeros(name = "ttnn.zeros");
    /// A tensor of ones.
    Ones(name = "ttnn.ones");
}

/// A tensor in which every element is `fill_value`.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.full", traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout))]
pub struct Full {
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    pub shape: ShapeAttr,
    pub fill_value: ScalarAttr,
    pub result: OpResult<RankedTensorType>,
}

/// A tensor whose elements are written in the program.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.constant", traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), verify)]
pub struct Constant {
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    pub value: ElementsAttr,
    pub result: OpResult<RankedTensorType>,
}

/// The numbers from `start` up to, but not including, `end`, `step` apart.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.arange", traits(Pure, CheckTileType, CanExecuteOnHost, Creation, ResultHasLayout), verify)]
pub struct Arange {
    /// Without it, the tensor is on the host.
    pub device: Option<Operand<DeviceType>>,
    pub start: Si64Attr,
    pub end: Si64Attr,
    pub step: Si64Attr,
    pub result: OpResult<RankedTensorType>,
}

/// Random numbers, spread evenly from `low` up to, but not including, `high`.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttnn.rand",
    traits(Pure, CheckTileType, Creation, NonCacheable, Unrepeatable, ResultHasLayout),
    verify
)]
pub struct Rand {
    pub device: Operand<DeviceType>,
    /// The result's shape.
    pub size: ShapeAttr,
    #[ttnn_op(default = 0.0)]
    pub low: F32Attr,
    #[ttnn_op(default = 1.0)]
    pub high: F32Attr,
    #[ttnn_op(default = 0)]
    pub seed: Ui32Attr,
    pub result: OpResult<RankedTensorType>,
}
