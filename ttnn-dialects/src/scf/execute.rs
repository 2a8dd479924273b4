//! `scf.execute_region`.

use ttnn_ir::builtin::UnitAttr;
use ttnn_ir::interfaces::{RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperationState};

use super::YieldOp;
use super::regions::{print_body, replace_with_body, terminator_of};

/// Runs its region once. That may have several blocks, even inside an op that allows only one.
#[derive(OpDef)]
#[ttnn_op(name = "scf.execute_region", custom_format, interfaces(RegionBranch))]
#[ttnn_op(traits(RecursiveMemoryEffects, NoRegionArguments))]
pub struct ExecuteRegion {
    /// Keeps the region from being merged into what is around it.
    pub no_inline: Option<UnitAttr>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1..)]
    pub body: Region,
}

impl OpSyntax for ExecuteRegionOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        state.result_types = parser.optional_arrow_types()?;
        if parser.eat("no_inline") {
            state.set_attr(parser.ctx(), Self::NO_INLINE_ATTR_NAME, UnitAttr::get(parser.ctx(), ()));
        }
        state.regions.push(parser.region(&[])?);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        printer.optional_arrow_types(self.results(ctx).iter().map(|result| result.ty(ctx)));
        printer.write(if self.no_inline(ctx) { " no_inline " } else { " " });
        print_body(printer, self.body(ctx), true);
        printer.attr_dict(self.into(), &[Self::NO_INLINE_ATTR_NAME]);
    }
}

impl RegionBranch for ExecuteRegionOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        match from {
            RegionPoint::Parent => vec![RegionPoint::Region(self.body(ctx))],
            RegionPoint::Region(_) => vec![RegionPoint::Parent],
        }
    }
}

impl Canonicalize for ExecuteRegionOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let body = self.body(ctx);
        let yields = terminator_of(ctx, body).is_some_and(|terminator| terminator.is::<YieldOp>(ctx));
        yields && !self.no_inline(ctx) && replace_with_body(rewriter, self.into(), body, &[])
    }
}
