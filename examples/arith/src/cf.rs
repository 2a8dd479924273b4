//! Branches between blocks.

use ttnn_ir::SuccessorOperands;
use ttnn_ir::builtin::{BoolAttr, DenseI32ArrayAttr, I1Type};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};

dialect! {
    /// Control flow without structure.
    pub Cf { name: "cf", depends: [crate::arith::Arith], ops: [BranchOp, CondBranchOp] }
}

/// Goes on in another block.
#[derive(OpDef)]
#[ttnn_op(name = "cf.br", traits(Pure, Terminator), interfaces(SuccessorOperands))]
#[ttnn_op(format = "$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict")]
pub struct Branch {
    /// What the target is given.
    pub arguments: Vec<Operand>,
    /// Where to go.
    pub target: Successor,
}

impl SuccessorOperands for BranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, _: usize) -> &'c [Value] {
        self.arguments(ctx)
    }
}

/// Goes on in one of two blocks.
#[derive(OpDef)]
#[ttnn_op(name = "cf.cond_br", traits(Pure, Terminator), interfaces(SuccessorOperands), verify, canonicalize)]
#[ttnn_op(format = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
                    $if_true (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
                    $if_false (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict")]
pub struct CondBranch {
    /// Which way to go.
    pub condition: Operand<I1Type>,
    /// What `if_true` is given.
    pub true_arguments: Vec<Operand>,
    /// What `if_false` is given.
    pub false_arguments: Vec<Operand>,
    /// How likely each way is.
    pub branch_weights: Option<DenseI32ArrayAttr>,
    /// Where to go if the condition holds.
    pub if_true: Successor,
    /// Where to go otherwise.
    pub if_false: Successor,
}

impl SuccessorOperands for CondBranchOp {
    fn successor_operands<'c>(&self, ctx: &'c Context, index: usize) -> &'c [Value] {
        if index == 0 { self.true_arguments(ctx) } else { self.false_arguments(ctx) }
    }
}

impl Verify for CondBranchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let count = self.branch_weights(ctx).map_or(2, <[i32]>::len);
        ensure!(count == 2, "needs one of 'branch_weights' for each of its two targets, but has {count}");
        Ok(())
    }
}

/// A branch whose condition is known always goes the same way.
impl Canonicalize for CondBranchOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let (ctx, branch) = (rewriter.ctx(), self.to_def(rewriter.ctx()));
        let Some(condition) = branch.condition.constant(ctx).and_then(|known| known.cast::<BoolAttr>(ctx)) else {
            return false;
        };
        let taken = if condition.value(ctx) {
            Branch { arguments: branch.true_arguments, target: branch.if_true }
        } else {
            Branch { arguments: branch.false_arguments, target: branch.if_false }
        };
        taken.build(rewriter);
        rewriter.erase(self);
        true
    }
}
