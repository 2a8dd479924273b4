//! MLIR's `func` dialect: functions, calls and returns.

mod calls;
mod function;
mod inlining;
mod syntax;

pub use calls::*;
pub use function::*;

use crate::builtin::{FlatSymbolRefAttr, FunctionType};
use crate::diagnostic::counted;
use crate::interfaces::Inliner;
use crate::{Attribute, Builder, Context, Diagnostic, Operation, Type, Value, dialect, ensure};

dialect! {
    /// Functions, calls and returns.
    pub Func {
        name: "func",
        ops: [FuncOp, ReturnOp, CallOp, CallIndirectOp, ConstantOp],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Func, dyn Inliner>(Box::new(inlining::FuncInliner)),
    }
}

fn materialize_constant(builder: &mut Builder<'_>, value: Attribute, ty: Type) -> Option<Operation> {
    let value = value.cast::<FlatSymbolRefAttr>(builder.ctx())?;
    let result = ty.cast::<FunctionType>(builder.ctx())?;
    Some(ConstantOp::builder().value_attr(value).result(result).build(builder).operation())
}

/// Checks that `values`, each of which is a `noun`, have the types that `owner` declares.
pub(crate) fn match_signature(
    ctx: &Context,
    noun: &str,
    values: &[Value],
    declared: &[Type],
    owner: &str,
) -> Result<(), Diagnostic> {
    ensure!(values.len() == declared.len(), "has {}, but {owner} has {}", counted(values.len(), noun), declared.len());
    for (index, (value, &ty)) in values.iter().zip(declared).enumerate() {
        let found = value.ty(ctx).display(ctx);
        let expected = ty.display(ctx);
        ensure!(value.ty(ctx) == ty, "type of {noun} {index} ('{found}') doesn't match {owner} ('{expected}')");
    }
    Ok(())
}
