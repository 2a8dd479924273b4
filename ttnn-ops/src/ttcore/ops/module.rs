//! Ops that give a program its structure.

use ttnn_ir::builtin::{DictionaryAttr, FlatSymbolRefAttr, RankedTensorType, StringAttr, SymbolNameAttr};
use ttnn_ir::prelude::*;

use crate::ttcore::DeviceAttr;
use crate::ttcore::traits::NonCacheable;

/// Holds the one module whose functions run on the device.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.device_module",
    traits(IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, SymbolTable),
    verify,
    format = "attr-dict-with-keyword $body_region"
)]
pub struct DeviceModule {
    pub body_region: Region,
}

/// Holds the one module whose functions run on the host's processor.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.cpu_module",
    traits(IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, SymbolTable, ForeignBody),
    verify,
    format = "attr-dict-with-keyword regions"
)]
pub struct CPUModule {
    pub body_region: Region,
}

/// Names and describes the device that a module was compiled for.
#[derive(OpDef)]
#[ttnn_op(name = "ttcore.device", traits(Symbol), format = "$sym_name `=` $device_attr attr-dict")]
pub struct Device {
    pub sym_name: SymbolNameAttr,
    pub device_attr: DeviceAttr,
}

/// Calls a function of constants once, and gives the same results ever after.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttcore.load_cached",
    traits(Pure),
    verify_symbol_uses,
    format = "`(` $callee `,` `[` $inputs `]` `)` attr-dict `:` functional-type($inputs, $results)"
)]
pub struct LoadCached {
    pub callee: FlatSymbolRefAttr,
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub results: Vec<OpResult<RankedTensorType>>,
}

/// A named computation that a backend may have an op for.
#[derive(OpDef)]
#[ttnn_op(name = "ttcore.composite", traits(NonCacheable), verify_symbol_uses)]
pub struct Composite {
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub composite_name: StringAttr,
    /// A function that computes the same from simpler ops.
    pub decomposition: FlatSymbolRefAttr,
    pub composite_attributes: Option<DictionaryAttr>,
    pub results: Vec<OpResult<RankedTensorType>>,
}

/// Gives its operands back, and keeps rewrites from moving or removing what computes them.
#[derive(OpDef)]
#[ttnn_op(name = "ttcore.optimization_barrier", traits(ViewLike), effects(Read, Write))]
pub struct OptimizationBarrier {
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub results: Vec<OpResult<RankedTensorType>>,
}
