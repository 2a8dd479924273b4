//! `func` to `llvm`, with MLIR's calling convention.

use ttnn_ir::InsertionPoint;
use ttnn_ir::builtin::{FunctionType, UnrankedMemRefType};
use ttnn_ir::func::{CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp};
use ttnn_ir::interfaces::FunctionLike;
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{ConversionRewriter, TypeConverter};

use super::c_interface;
use super::descriptor::Passing;
use super::emit::{Emit, members};
use super::patterns::{Patterns, Site};
use super::symbols::{call, declare};
use super::types::{all_lowered, packed};
use crate::llvm;

const LINKAGE: &str = "llvm.linkage";

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(function);
    patterns.rewrite(leave);
    patterns.rewrite(|op: CallOp, site, rewriter| {
        let name = op.callee(rewriter.ctx()).to_owned();
        lower_call(site, rewriter, Some(&name))
    });
    patterns.rewrite(|_: CallIndirectOp, site, rewriter| lower_call(site, rewriter, None));
    patterns.rewrite(address);
}

/// What a function takes and gives once it is lowered.
pub(super) struct Convention {
    pub(super) arguments: Vec<Passing>,
    pub(super) result: Option<Type>,
}

impl Convention {
    fn of(ctx: &Context, types: &TypeConverter, ty: FunctionType) -> Option<Self> {
        let inputs = ty.inputs(ctx).iter().zip(all_lowered(ctx, types, ty.inputs(ctx))?);
        let arguments = inputs.map(|(&original, lowered)| Passing::new(ctx, original, lowered)).collect();
        Some(Self { arguments, result: packed(ctx, &all_lowered(ctx, types, ty.results(ctx))?) })
    }

    pub(super) fn parameter_types(&self, ctx: &Context) -> Vec<Type> {
        self.arguments.iter().flat_map(|argument| argument.parameter_types(ctx)).collect()
    }
}

/// The descriptor of such a result would lie on the stack of the function that has returned.
fn refuse_unranked_results(ctx: &Context, mut types: impl Iterator<Item = Type>) -> Result<(), Diagnostic> {
    ensure!(!types.any(|ty| ty.is::<UnrankedMemRefType>(ctx)), "gives an unranked memref, which cannot be lowered");
    Ok(())
}

fn function(op: FuncOp, _: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> Result<bool, Diagnostic> {
    let ctx = rewriter.ctx();
    let ty = op.function_type(ctx);
    let Some(convention) = Convention::of(ctx, rewriter.types(), ty) else { return Ok(false) };
    refuse_unranked_results(ctx, ty.results(ctx).iter().copied())?;
    let name = op.sym_name(ctx).to_owned();
    let parameters = convention.parameter_types(ctx);
    let body = op.body(ctx);

    let new = declare(rewriter, &name, &parameters, convention.result);
    copy_attributes(rewriter.ctx_mut(), op, new, &convention);
    if let Some(entry) = body.entry_block(rewriter.ctx()) {
        convert_entry(rewriter, entry, &convention);
        let destination = new.body(rewriter.ctx());
        rewriter.move_region(body, destination);
    }
    if op.operation().attr(rewriter.ctx(), "llvm.emit_c_interface").is_some() {
        c_interface::add(rewriter, new, &convention);
    }
    rewriter.erase(op);
    Ok(true)
}

fn copy_attributes(ctx: &mut Context, old: FuncOp, new: llvm::FuncOp, convention: &Convention) {
    for entry in old.operation().discardable_attrs(ctx).to_vec() {
        let name = entry.name.value(ctx).to_owned();
        new.operation().set_attr(ctx, if name == LINKAGE { "linkage" } else { &name }, entry.value);
    }
    for name in [FuncOp::SYM_VISIBILITY_ATTR_NAME, FuncOp::NO_INLINE_ATTR_NAME] {
        if let Some(value) = old.operation().attr(ctx, name) {
            new.operation().set_attr(ctx, name, value);
        }
    }
    // The attributes of a memref would not fit all the fields that it becomes.
    let mut position = 0;
    for (index, argument) in convention.arguments.iter().enumerate() {
        let attrs = old.argument_attrs(ctx, index).to_vec();
        if !argument.is_memref() && !attrs.is_empty() {
            new.set_argument_attrs(ctx, position, &attrs);
        }
        position += argument.parameter_types(ctx).len();
    }
    if old.function_type(ctx).results(ctx).len() == 1 {
        let attrs = old.result_attrs(ctx, 0).to_vec();
        new.set_result_attrs(ctx, 0, &attrs);
    }
}

fn convert_entry(rewriter: &mut ConversionRewriter<'_>, entry: Block, convention: &Convention) {
    let old = entry.arguments(rewriter.ctx()).to_vec();
    let start = InsertionPoint::start(rewriter.ctx(), entry);
    for (&argument, passing) in old.iter().zip(&convention.arguments) {
        let ctx = rewriter.ctx_mut();
        let location = argument.location(ctx);
        let types = passing.parameter_types(ctx);
        let parameters: Vec<Value> = types.into_iter().map(|ty| entry.add_argument(ctx, ty, location)).collect();
        let value = passing.join(&mut rewriter.at(start), &mut &parameters[..]);
        rewriter.replace_value(argument, &[value], start);
    }
    entry.erase_arguments(rewriter.ctx_mut(), 0..old.len());
}

fn leave(op: ReturnOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(function) = site.op.parent_op(ctx).and_then(|parent| parent.cast::<llvm::FuncOp>(ctx)) else {
        return false;
    };
    let value = match (site.operands, function.ty(ctx).result(ctx)) {
        ([_, _, ..], Some(ty)) => Some(rewriter.aggregate(ty, members(site.operands))),
        (operands, _) => operands.first().copied(),
    };
    llvm::ReturnOp::builder().maybe_arg(value).build(rewriter);
    rewriter.erase(op);
    true
}

fn lower_call(site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>, name: Option<&str>) -> Result<bool, Diagnostic> {
    let ctx = rewriter.ctx();
    refuse_unranked_results(ctx, site.op.results(ctx).iter().map(|result| result.ty(ctx)))?;
    let result = packed(ctx, site.types);
    let mut arguments = Vec::new();
    for (original, &operand) in site.op.operands(ctx).to_vec().into_iter().zip(site.operands) {
        let ctx = rewriter.ctx();
        arguments.extend(Passing::new(ctx, original.ty(ctx), operand.ty(ctx)).split(rewriter, operand));
    }
    let values = match call(rewriter, name, &arguments, result) {
        Some(whole) if site.types.len() > 1 => {
            (0..site.types.len() as i64).map(|position| rewriter.extract(whole, &[position])).collect()
        }
        at_most_one => Vec::from_iter(at_most_one),
    };
    Ok(rewriter.replace(site.op, values))
}

fn address(op: ConstantOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    if Convention::of(ctx, rewriter.types(), op.result(ctx).ty(ctx)).is_none() {
        return false;
    }
    let name = op.value(ctx).to_owned();
    let new = llvm::AddressOfOp::build(rewriter, site.types[0], &name);
    rewriter.replace(op, [new])
}
