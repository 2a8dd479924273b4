//! `scf.while`.

use ttnn_ir::builtin::{FunctionType, I1Type};
use ttnn_ir::interfaces::{LoopLike, RegionBranch, RegionBranchTerminator, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::types_of;
use ttnn_ir::{OpSyntax, OperationState};

use super::YieldOp;
use super::regions::{arguments_of, print_body, terminator_of, yielded};
use crate::arith::constant_integer;

/// Runs `before`, and while that says so, `after` and then `before` again.
///
/// `before` takes `inits` or what `after` yields. What it passes on goes to `after`, or in the end to the results.
#[derive(OpDef)]
#[ttnn_op(name = "scf.while", custom_format, traits(RecursiveMemoryEffects), interfaces(LoopLike, RegionBranch))]
pub struct While {
    pub inits: Vec<Operand>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub before: Region,
    #[ttnn_op(blocks = 1)]
    pub after: Region,
}

/// Ends the first region of an `scf.while`: the loop goes on if `condition` holds.
#[derive(OpDef)]
#[ttnn_op(name = "scf.condition", traits(Pure, Terminator, HasParent<WhileOp>), interfaces(RegionBranchTerminator))]
#[ttnn_op(format = "`(` $condition `)` attr-dict ($values^ `:` type($values))?")]
pub struct Condition {
    pub condition: Operand<I1Type>,
    pub values: Vec<Operand>,
}

impl RegionBranchTerminator for ConditionOp {
    fn forwarded_operands<'c>(&self, ctx: &'c Context, _: RegionPoint) -> &'c [Value] {
        self.values(ctx)
    }
}

impl OpSyntax for WhileOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let carried = if parser.at("(") { parser.assignments()? } else { Vec::new() };
        parser.expect(":")?;
        let start = parser.position();
        let ty = parser.function_type()?;
        let inputs = ty.inputs(parser.ctx()).to_vec();
        state.result_types = ty.results(parser.ctx()).to_vec();
        let (arguments, inits) = parser.resolve_assignments(&carried, &inputs, start)?;
        state.operands = inits;
        state.regions.push(parser.region(&arguments)?);
        parser.expect("do")?;
        state.regions.push(parser.region(&[])?);
        state.attributes.extend(parser.attr_dict_with_keyword()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let inits = self.inits(ctx);
        if !inits.is_empty() {
            printer.write(" ");
            printer.assignments(self.loop_iter_args(ctx), inits);
        }
        printer.write(" : ");
        printer.ty(FunctionType::new(ctx, &types_of(ctx, inits), &types_of(ctx, self.results(ctx))));
        printer.write(" ");
        print_body(printer, self.before(ctx), true);
        printer.write(" do ");
        printer.region(self.after(ctx));
        printer.attr_dict_with_keyword(self.into(), &[]);
    }
}

impl Verify for WhileOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let decides = terminator_of(ctx, self.before(ctx)).is_some_and(|last| last.is::<ConditionOp>(ctx));
        ensure!(decides, "must end its first region with 'scf.condition'");
        let yields = terminator_of(ctx, self.after(ctx)).is_some_and(|last| last.is::<YieldOp>(ctx));
        ensure!(yields, "must end its second region with 'scf.yield'");
        Ok(())
    }
}

impl LoopLike for WhileOp {
    fn loop_inits<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.inits(ctx)
    }

    fn loop_iter_args<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.before(ctx))
    }

    fn loop_yields<'c>(&self, ctx: &'c Context) -> Option<&'c [Value]> {
        Some(yielded(ctx, self.after(ctx)))
    }
}

impl RegionBranch for WhileOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        let before = RegionPoint::Region(self.before(ctx));
        if from == before { vec![RegionPoint::Parent, RegionPoint::Region(self.after(ctx))] } else { vec![before] }
    }

    fn entry_operands<'c>(&self, ctx: &'c Context, _: RegionPoint) -> &'c [Value] {
        self.inits(ctx)
    }
}

/// A loop whose condition is false is its first region, run once.
impl Canonicalize for WhileOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(block) = self.before(ctx).entry_block(ctx) else { return false };
        let Some(decision) = block.last_op(ctx).and_then(|last| last.cast::<ConditionOp>(ctx)) else { return false };
        if constant_integer(ctx, decision.condition(ctx)) != Some(0) {
            return false;
        }
        let inits = self.inits(ctx).to_vec();
        rewriter.inline_block_before(block, self.operation(), &inits);
        let results = decision.values(rewriter.ctx()).to_vec();
        rewriter.erase(decision);
        rewriter.replace(self, results)
    }
}
