//! The verifiers of the `ttcore` ops.

use ttnn_ir::builtin::{ModuleOp, TupleType};
use ttnn_ir::{Context, Region, SymbolTables, Type, Verify, VerifySymbolUses, bail};

use super::{CPUModuleOp, CompositeOp, DeviceModuleOp, GetKeyValueOp, LoadCachedOp, SetKeyValueOp};
use crate::check::{Callee, Checked, Number, types_of};

fn holds_one_module(ctx: &Context, body: Region) -> Checked {
    let mut ops = body.ops(ctx);
    match (ops.next(), ops.count()) {
        (Some(only), 0) if only.is::<ModuleOp>(ctx) => Ok(()),
        (Some(only), 0) => bail!("holds '{}', expected a module", only.name(ctx)),
        _ => bail!("holds {} ops, expected one module", body.ops(ctx).count()),
    }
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

/// A lone tuple stands for its members.
fn unpacked<'c>(ctx: &'c Context, types: &'c [Type]) -> &'c [Type] {
    match types {
        [only] => only.cast::<TupleType>(ctx).map_or(types, |tuple| tuple.types(ctx)),
        _ => types,
    }
}

impl VerifySymbolUses for LoadCachedOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let callee = Callee::find(ctx, symbols, self.operation(), "callee", self.callee_attr(ctx).name(ctx))?;
        callee.has("argument", unpacked(ctx, callee.ty().inputs(ctx)), &types_of(ctx, self.inputs(ctx)))?;
        callee.has("result", unpacked(ctx, callee.ty().results(ctx)), &types_of(ctx, self.results(ctx)))
    }
}

impl VerifySymbolUses for CompositeOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let callee =
            Callee::find(ctx, symbols, self.operation(), "decomposition", self.decomposition_attr(ctx).name(ctx))?;
        callee.takes(&types_of(ctx, self.inputs(ctx)))?;
        callee.returns(&types_of(ctx, self.results(ctx)))
    }
}

impl Verify for SetKeyValueOp {
    fn verify(self, ctx: &Context) -> Checked {
        Number::measure("number", "values", self.values(ctx).len()).positive()
    }
}

impl Verify for GetKeyValueOp {
    fn verify(self, ctx: &Context) -> Checked {
        Number::measure("number", "results", self.results(ctx).len()).positive()
    }
}
