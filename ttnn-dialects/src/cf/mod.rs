//! Branches between blocks.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod simplify;
mod switch;

use ttnn_ir::OperandsMut;
use ttnn_ir::builtin::{BoolAttr, DenseI32ArrayAttr, I1Type, StringAttr};
use ttnn_ir::interfaces::{InlineAll, Inliner, SuccessorOperands};
use ttnn_ir::prelude::*;

pub use self::switch::*;
use crate::arith::Arith;

dialect! {
    /// Control flow without structure.
    pub Cf {
        name: "cf",
        depends: [Arith],
        ops: [AssertOp, BranchOp, CondBranchOp, SwitchOp],
        on_register: |ctx| ctx.attach_to_dialect::<Cf, dyn Inliner>(Box::new(InlineAll)),
    }
}

/// Ends the program with `message` unless `condition` holds.
#[derive(OpDef)]
#[ttnn_op(name = "cf.assert", effects(Write), format = "$arg `,` $msg attr-dict")]
pub struct Assert {
    #[ttnn_op(name = "arg")]
    pub condition: Operand<I1Type>,
    #[ttnn_op(name = "msg")]
    pub message: StringAttr,
}

/// Goes on in another block.
#[derive(OpDef)]
#[ttnn_op(name = "cf.br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict")]
pub struct Branch {
    pub arguments: Vec<Operand>,
    pub target: Successor,
}

impl SuccessorOperands for BranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, _: usize) -> &'c [Value] {
        self.arguments(ctx)
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, _: usize) -> Option<OperandsMut<'c>> {
        Some(self.arguments_mut(ctx))
    }

    fn successor_for_constants(&self, ctx: &Context, _: &[Option<Attribute>]) -> Option<Block> {
        Some(self.target(ctx))
    }
}

/// Goes on in one of two blocks.
#[derive(OpDef)]
#[ttnn_op(name = "cf.cond_br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
                    $if_true (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
                    $if_false (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict")]
pub struct CondBranch {
    pub condition: Operand<I1Type>,
    pub true_arguments: Vec<Operand>,
    pub false_arguments: Vec<Operand>,
    /// How likely each way is.
    pub branch_weights: Option<DenseI32ArrayAttr>,
    pub if_true: Successor,
    pub if_false: Successor,
}

impl SuccessorOperands for CondBranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        if index == 0 { self.true_arguments(ctx) } else { self.false_arguments(ctx) }
    }

    fn successor_operands_mut<'c>(&self, ctx: &'c mut Context, index: usize) -> Option<OperandsMut<'c>> {
        Some(if index == 0 { self.true_arguments_mut(ctx) } else { self.false_arguments_mut(ctx) })
    }

    fn successor_for_constants(&self, ctx: &Context, constants: &[Option<Attribute>]) -> Option<Block> {
        let holds = constants[0]?.cast::<BoolAttr>(ctx)?.value(ctx);
        Some(if holds { self.if_true(ctx) } else { self.if_false(ctx) })
    }
}

impl Verify for CondBranchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Some(weights @ [_, ..]) = self.branch_weights(ctx) else { return Ok(()) };
        let count = weights.len();
        ensure!(count == 2, "needs one of 'branch_weights' for each of its two targets, but has {count}");
        ensure!(weights != [0, 0], "needs one of 'branch_weights' to be above 0");
        Ok(())
    }
}
