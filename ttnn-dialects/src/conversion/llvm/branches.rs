//! `cf` to `llvm`.

use ttnn_ir::builtin::{IntegerType, StringAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::ConversionRewriter;

use super::patterns::{Patterns, Site};
use super::symbols::{call, require, top_of_module};
use crate::cf::{AssertOp, BranchOp, CondBranchOp, SwitchOp};
use crate::llvm::{self, ArrayType, Linkage, PointerType};

pub(super) fn add(patterns: &mut Patterns) {
    patterns.rewrite(branch);
    patterns.rewrite(conditional_branch);
    patterns.rewrite(switch);
    patterns.rewrite(assertions);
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

/// Takes all the assertions of a block, from the last, so that splitting it at each moves every op only once.
fn assertions(_: AssertOp, site: &Site<'_>, rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let Some(block) = site.op.block(ctx) else { return false };
    let all: Vec<AssertOp> = block.ops(ctx).filter_map(|op| op.cast(ctx)).collect();
    let pointer = Type::from(PointerType::new(ctx));
    require(rewriter, site.op, "puts", &[pointer], None);
    require(rewriter, site.op, "abort", &[], None);
    for op in all.into_iter().rev() {
        abort_unless(op, block, rewriter);
    }
    true
}

/// Where the condition is false, prints the message and aborts.
fn abort_unless(op: AssertOp, block: Block, rewriter: &mut ConversionRewriter<'_>) {
    let ctx = rewriter.ctx();
    let condition = *op.condition(ctx);
    let location = op.operation().location(ctx);
    let pointer = PointerType::new(ctx);
    rewriter.set_location(location);
    let message = define_message(op, rewriter);
    let after = rewriter.split_block(op);
    let failure = rewriter.create_block_before(after, &[]);
    let fork = llvm::CondBrOp::builder().condition(condition).true_dest(after).false_dest(failure);
    fork.build(&mut rewriter.inside(block));

    let mut builder = rewriter.inside(failure);
    let text = llvm::AddressOfOp::build(&mut builder, pointer, &message).into_value(builder.ctx());
    call(&mut builder, Some("puts"), &[text], None);
    call(&mut builder, Some("abort"), &[], None);
    llvm::UnreachableOp::build(&mut builder);
    rewriter.erase(op);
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
