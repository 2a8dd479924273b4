//! The second entry that `llvm.emit_c_interface` asks for, with a signature that C can declare.
//!
//! It is called `_mlir_ciface_NAME`. It takes each memref as a pointer to its descriptor, and where the result is a
//! struct, first a pointer to the place for that.

use ttnn_ir::prelude::*;

use super::emit::Emit;
use super::functions::Convention;
use super::symbols::{call, declare};
use crate::llvm::{FuncOp, Linkage, PointerType, ReturnOp, StructType};

/// Defines the C entry by `function`, or if that has no body, `function` by the C entry.
pub(super) fn add(b: &mut Builder<'_>, function: FuncOp, convention: &Convention) {
    let ctx = b.ctx();
    let pointer = Type::from(PointerType::new(ctx));
    let (indirect, direct) = match convention.result {
        Some(ty) if ty.is::<StructType>(ctx) => (Some(ty), None),
        other => (None, other),
    };
    let mut parameters = Vec::from_iter(indirect.and(Some(pointer)));
    parameters
        .extend(convention.arguments.iter().map(|passing| if passing.is_memref() { pointer } else { passing.ty }));
    let name = function.sym_name(ctx).to_owned();
    let c_name = format!("_mlir_ciface_{name}");
    let c_entry = declare(b, &c_name, &parameters, direct);

    if function.body(b.ctx()).entry_block(b.ctx()).is_some() {
        let entry = b.create_block(c_entry.body(b.ctx()), &parameters);
        call_from_c(&mut b.inside(entry), entry, &name, convention, indirect);
    } else {
        function.set_linkage(b.ctx_mut(), Linkage::Private);
        let entry = b.create_block(function.body(b.ctx()), &convention.parameter_types(b.ctx()));
        call_into_c(&mut b.inside(entry), entry, &c_name, convention, indirect);
    }
}

fn call_from_c(b: &mut Builder<'_>, entry: Block, name: &str, convention: &Convention, indirect: Option<Type>) {
    let parameters = entry.arguments(b.ctx()).to_vec();
    let (place, inputs) = parameters.split_at(usize::from(indirect.is_some()));
    let mut arguments = Vec::new();
    for (passing, &input) in convention.arguments.iter().zip(inputs) {
        let value = if passing.is_memref() { b.load(input, passing.ty) } else { input };
        arguments.extend(passing.split(b, value));
    }
    let mut result = call(b, Some(name), &arguments, convention.result);
    if let [place] = *place
        && let Some(value) = result.take()
    {
        b.store(value, place);
    }
    ReturnOp::builder().maybe_arg(result).build(b);
}

fn call_into_c(b: &mut Builder<'_>, entry: Block, name: &str, convention: &Convention, indirect: Option<Type>) {
    let parameters = entry.arguments(b.ctx()).to_vec();
    let mut rest = &parameters[..];
    let mut arguments = Vec::from_iter(indirect.map(|ty| b.stack_slot(ty)));
    for passing in &convention.arguments {
        let value = passing.join(b, &mut rest);
        arguments.push(if passing.is_memref() { b.spill(value) } else { value });
    }
    let result = match indirect {
        Some(ty) => {
            call(b, Some(name), &arguments, None);
            Some(b.load(arguments[0], ty))
        }
        None => call(b, Some(name), &arguments, convention.result),
    };
    ReturnOp::builder().maybe_arg(result).build(b);
}
