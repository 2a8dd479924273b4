//! `scf.if`.

use ttnn_ir::OpSyntax;
use ttnn_ir::OperationState;
use ttnn_ir::builtin::I1Type;
use ttnn_ir::interfaces::{RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};

use super::YieldOp;
use super::regions::{drop_unused_results, forward_results, parse_body, print_body, replace_with_body, yielded};
use crate::arith::{SelectOp, constant_integer};

/// Runs one of two regions, and gives what that yields.
#[derive(OpDef)]
#[ttnn_op(name = "scf.if", custom_format, interfaces(RegionBranch))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<YieldOp>, NoRegionArguments))]
#[ttnn_op(traits(RecursiveMemoryEffects, RecursivelySpeculatable))]
pub struct If {
    pub condition: Operand<I1Type>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub then_region: Region,
    /// It may be empty if there are no results.
    pub else_region: Region,
}

impl OpSyntax for IfOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let condition = parser.operand()?;
        let boolean = I1Type::new(parser.ctx());
        state.operands.push(parser.resolve(condition, boolean)?);
        state.result_types = parser.optional_arrow_types()?;
        let then_region = parse_body::<YieldOp>(parser, state, &[])?;
        let else_region =
            if parser.eat("else") { parse_body::<YieldOp>(parser, state, &[])? } else { Region::new(parser.ctx_mut()) };
        state.regions.extend([then_region, else_region]);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let has_results = !self.results(ctx).is_empty();
        printer.write(" ");
        printer.operand(self.condition(ctx));
        if has_results {
            printer.write(" -> (");
            printer.types_of(self.results(ctx));
            printer.write(")");
        }
        printer.write(" ");
        print_body(printer, self.then_region(ctx), has_results);
        if self.has_else(ctx) {
            printer.write(" else ");
            print_body(printer, self.else_region(ctx), has_results);
        }
        printer.attr_dict(self.into(), &[]);
    }
}

impl IfOp {
    /// Whether the `else` region has a block.
    pub fn has_else(self, ctx: &Context) -> bool {
        self.else_region(ctx).entry_block(ctx).is_some()
    }
}

impl Verify for IfOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.results(ctx).is_empty() || self.has_else(ctx), "has results, so it needs an else region");
        Ok(())
    }
}

impl RegionBranch for IfOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        if from != RegionPoint::Parent {
            return vec![RegionPoint::Parent];
        }
        let otherwise =
            if self.has_else(ctx) { RegionPoint::Region(self.else_region(ctx)) } else { RegionPoint::Parent };
        vec![RegionPoint::Region(self.then_region(ctx)), otherwise]
    }
}

impl Canonicalize for IfOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        match constant_integer(ctx, self.condition(ctx)) {
            Some(0) if !self.has_else(ctx) => {
                rewriter.erase(self);
                true
            }
            Some(condition) => {
                let taken = if condition == 0 { self.else_region(ctx) } else { self.then_region(ctx) };
                replace_with_body(rewriter, self.into(), taken, &[])
            }
            None => drop_unused_results(rewriter, self.into()) || select_outer_values(rewriter, self),
        }
    }
}

/// A result for which both regions yield values from outside is a plain choice between those.
fn select_outer_values(rewriter: &mut Rewriter<'_>, op: IfOp) -> bool {
    let ctx = rewriter.ctx();
    let condition = op.condition(ctx);
    let then_values = yielded(ctx, op.then_region(ctx)).to_vec();
    let else_values = yielded(ctx, op.else_region(ctx)).to_vec();
    let mut known = Vec::new();
    for (if_true, if_false) in then_values.into_iter().zip(else_values) {
        let ctx = rewriter.ctx();
        let is_inner = |value: Value| value.block(ctx).and_then(|block| block.parent_op(ctx)) == Some(op.into());
        if is_inner(if_true) || is_inner(if_false) {
            known.push(None);
            continue;
        }
        let ty = if_true.ty(ctx);
        let select = SelectOp::build(rewriter, ty, condition, if_true, if_false);
        known.push(Some(select.result(rewriter.ctx()).into()));
    }
    forward_results(rewriter, op.into(), known)
}
