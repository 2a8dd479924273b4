//! Ops that give a program its structure.

use ttnn_ir::analysis::{Aliasing, Origin};
use ttnn_ir::builtin::{
    DictionaryAttr, FlatSymbolRefAttr, ModuleOp, RankedTensorType, StringAttr, SymbolNameAttr, TupleType,
};
use ttnn_ir::interfaces::{self, CallLike};
use ttnn_ir::prelude::*;
use ttnn_ir::{SymbolTables, VerifySymbolUses};

use crate::check::{Callee, Checked, types_of};
use crate::ttcore::DeviceAttr;
use crate::ttcore::traits::NonCacheable;

ops![DeviceModuleOp, CPUModuleOp, DeviceOp, LoadCachedOp, CompositeOp, OptimizationBarrierOp];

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

impl Verify for DeviceModuleOp {
    fn verify(self, ctx: &Context) -> Checked {
        holds_one_module(ctx, self.body_region(ctx))
    }
}

impl Verify for CPUModuleOp {
    fn verify(self, ctx: &Context) -> Checked {
        holds_one_module(ctx, self.body_region(ctx))
    }
}

fn holds_one_module(ctx: &Context, body: Region) -> Checked {
    let mut ops = body.ops(ctx);
    match (ops.next(), ops.count()) {
        (Some(only), 0) if only.is::<ModuleOp>(ctx) => Ok(()),
        (Some(only), 0) => bail!("holds '{}', expected a module", only.name(ctx)),
        _ => bail!("holds {} ops, expected one module", body.ops(ctx).count()),
    }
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
    interfaces(Aliasing, CallLike),
    verify_symbol_uses,
    format = "`(` $callee `,` `[` $inputs `]` `)` attr-dict `:` functional-type($inputs, $results)"
)]
pub struct LoadCached {
    pub callee: FlatSymbolRefAttr,
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub results: Vec<OpResult<RankedTensorType>>,
}

impl CallLike for LoadCachedOp {
    fn call_target(&self, ctx: &Context) -> interfaces::Callee {
        interfaces::Callee::Symbol(self.callee_attr(ctx).into())
    }
}

impl Aliasing for LoadCachedOp {
    fn origin(&self, _: &Context, _: usize) -> Origin {
        Origin::Global
    }
}

impl VerifySymbolUses for LoadCachedOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let callee = Callee::find(ctx, symbols, self.operation(), "callee", self.callee_attr(ctx).name(ctx))?;
        callee.has("argument", unpacked(ctx, callee.ty().inputs(ctx)), &types_of(ctx, self.inputs(ctx)))?;
        callee.has("result", unpacked(ctx, callee.ty().results(ctx)), &types_of(ctx, self.results(ctx)))
    }
}

/// A lone tuple stands for its members.
fn unpacked<'c>(ctx: &'c Context, types: &'c [Type]) -> &'c [Type] {
    match types {
        [only] => only.cast::<TupleType>(ctx).map_or(types, |tuple| tuple.types(ctx)),
        _ => types,
    }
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

impl VerifySymbolUses for CompositeOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let callee =
            Callee::find(ctx, symbols, self.operation(), "decomposition", self.decomposition_attr(ctx).name(ctx))?;
        callee.takes(&types_of(ctx, self.inputs(ctx)))?;
        callee.returns(&types_of(ctx, self.results(ctx)))
    }
}

/// Gives its operands back, and keeps rewrites from moving or removing what computes them.
#[derive(OpDef)]
#[ttnn_op(name = "ttcore.optimization_barrier", traits(ViewLike), effects(Read, Write))]
pub struct OptimizationBarrier {
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub results: Vec<OpResult<RankedTensorType>>,
}
