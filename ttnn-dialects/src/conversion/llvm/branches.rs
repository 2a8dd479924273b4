//! `cf` to `llvm`.

use ttnn_ir::InsertionPoint;
use ttnn_ir::builtin::{IntegerType, StringAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::patterns::{Patterns, Site};
use super::symbols::{call_external, top_of_module};
use crate::cf::{AssertOp, BranchOp, CondBranchOp, SwitchOp};
use crate::llvm::{self, ArrayType, Linkage, PointerType};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(branch);
    patterns.rewrite(conditional_branch);
    patterns.rewrite(switch);
    patterns.rewrite(assert);
}

/// Erases the branch `op`, once its successors take what its replacement passes.
fn retire(op: Operation, rewriter: &mut ConversionRewriter<'_>) -> bool {
    for successor in op.successors(rewriter.ctx()).to_vec() {
        rewriter.convert_block_arguments(successor);
    }
    rewriter.erase(op);
    true
}

fn branch(op: BranchOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let target = op.target(rewriter.ctx());
    llvm::BrOp::builder().dest_operands(site.operands).dest(target).build(rewriter);
    retire(site.op, rewriter)
}

fn conditional_branch(op: CondBranchOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let lowered = op.adaptor_over(ctx, site.operands);
    llvm::CondBrOp::builder()
        .condition(lowered.condition())
        .true_dest(op.if_true(ctx))
        .true_dest_operands(lowered.true_arguments())
        .false_dest(op.if_false(ctx))
        .false_dest_operands(lowered.false_arguments())
        .maybe_branch_weights(op.branch_weights(ctx))
        .build(rewriter);
    retire(site.op, rewriter)
}

fn switch(op: SwitchOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let lowered = op.adaptor_over(ctx, site.operands);
    let Some(value) = lowered.flag().cast(ctx) else { return false };
    let untyped = |values: &[Value]| -> Vec<Operand> { values.iter().map(|&value| value.into()).collect() };
    let new = llvm::Switch {
        value,
        default_operands: untyped(lowered.default_arguments()),
        case_operands: lowered.case_arguments().into_iter().map(untyped).collect(),
        case_values: op.case_values_attr(ctx),
        branch_weights: None,
        default_destination: op.default_target(ctx),
        case_destinations: op.case_targets(ctx).to_vec(),
    };
    new.build(rewriter);
    retire(site.op, rewriter)
}

/// Where the condition is false, prints the message and aborts.
fn assert(op: AssertOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let Some(before) = site.op.block(rewriter.ctx()) else { return false };
    let message = define_message(op, rewriter);
    let after = rewriter.split_block(op);
    let failure = rewriter.create_block_before(after, &[]);
    let fork = llvm::CondBrOp::builder().condition(site.operands[0]).true_dest(after).false_dest(failure);
    fork.build(&mut rewriter.inside(before));

    rewriter.set_insertion_point(InsertionPoint::End(failure));
    let pointer = PointerType::new(rewriter.ctx());
    let text = llvm::AddressOfOp::build(rewriter, pointer, &message).into_value(rewriter.ctx());
    call_external(rewriter, site.op, "puts", &[text], None);
    call_external(rewriter, site.op, "abort", &[], None);
    llvm::UnreachableOp::build(rewriter);
    rewriter.erase(op);
    true
}

/// Makes a global C string of the message, and returns its name.
fn define_message(op: AssertOp, rewriter: &mut ConversionRewriter<'_>) -> String {
    // The number of the op is taken by no other assertion, so that the search ends at once.
    let mut name = format!("assert_msg_{}", op.operation().id());
    while rewriter.lookup_symbol(op, &name).is_some() {
        name.push('_');
    }
    let ctx = rewriter.ctx();
    let bytes = [op.message_attr(ctx).bytes(ctx), b"\0"].concat();
    let ty = ArrayType::new(ctx, IntegerType::signless(ctx, 8), bytes.len() as u64);
    let value = StringAttr::from_bytes(ctx, &bytes, None);
    let top = top_of_module(ctx, op.into());
    let initializer = Region::new(rewriter.ctx_mut());
    llvm::GlobalOp::builder()
        .global_type(Type::from(ty))
        .constant(true)
        .sym_name(&name)
        .linkage(Linkage::Private)
        .value(Attribute::from(value))
        .initializer(initializer)
        .build(&mut rewriter.at(top));
    name
}
