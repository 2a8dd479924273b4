//! MLIR's `func` dialect: functions, calls and returns.

mod calls;
mod function;
mod syntax;

pub use calls::*;
pub use function::*;

use crate::builtin::{FlatSymbolRefAttr, FunctionType};
use crate::{Attribute, Builder, Context, Diagnostic, Operation, Type, Value, dialect, ensure};

dialect! {
    /// Functions, calls and returns.
    pub Func {
        name: "func",
        ops: [FuncOp, ReturnOp, CallOp, CallIndirectOp, ConstantOp],
        materialize_constant: materialize_constant,
    }
}

fn materialize_constant(builder: &mut Builder<'_>, value: Attribute, ty: Type) -> Option<Operation> {
    let (value, result) = (value.cast::<FlatSymbolRefAttr>(builder.ctx())?, ty.cast::<FunctionType>(builder.ctx())?);
    Some(ConstantOp::builder().value_attr(value).result(result).build(builder).operation())
}

/// Checks that `values`, each of which is a `noun`, have the types that `owner` declares.
fn match_signature(
    ctx: &Context,
    noun: &str,
    values: &[Value],
    declared: &[Type],
    owner: &str,
) -> Result<(), Diagnostic> {
    let (count, expected) = (crate::diagnostic::counted(values.len(), noun), declared.len());
    ensure!(values.len() == expected, "has {count}, but {owner} has {expected}");
    for (index, (value, &ty)) in values.iter().zip(declared).enumerate() {
        let (found, expected) = (value.ty(ctx).display(ctx), ty.display(ctx));
        ensure!(value.ty(ctx) == ty, "type of {noun} {index} ('{found}') doesn't match {owner} ('{expected}')");
    }
    Ok(())
}
