//! `scf.index_switch`.

use std::collections::HashSet;

use ttnn_ir::builtin::{DenseI64ArrayAttr, IndexType};
use ttnn_ir::interfaces::{RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};

use super::YieldOp;
use super::regions::{drop_unused_results, print_body, replace_with_body};
use crate::arith::constant_integer;

/// Runs the region of the case that equals `index`, or else the default one, and gives what that yields.
#[derive(OpDef)]
#[ttnn_op(name = "scf.index_switch", interfaces(RegionBranch))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects))]
#[ttnn_op(format = "$index attr-dict (`->` type($results)^)? custom<Cases>($cases, $case_regions) `\\n`
                    `` `default` $default_region")]
pub struct IndexSwitch {
    pub index: Operand<IndexType>,
    pub cases: DenseI64ArrayAttr,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub default_region: Region,
    #[ttnn_op(blocks = 1)]
    pub case_regions: Vec<Region>,
}

fn parse_cases(parser: &mut OpParser<'_>) -> Result<(DenseI64ArrayAttr, Vec<Region>), Diagnostic> {
    let mut cases = Vec::new();
    let mut regions = Vec::new();
    while parser.eat("case") {
        cases.push(parser.integer()?);
        regions.push(parser.region(&[])?);
    }
    Ok((DenseI64ArrayAttr::get(parser.ctx(), &cases), regions))
}

fn print_cases(printer: &mut OpPrinter<'_>, cases: DenseI64ArrayAttr, regions: &[Region]) {
    for (case, &region) in cases.value(printer.ctx()).iter().zip(regions) {
        printer.newline();
        write!(printer, "case {case} ");
        print_body(printer, region, true);
    }
}

impl Verify for IndexSwitchOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let cases = self.cases(ctx);
        let regions = self.case_regions(ctx).len();
        ensure!(cases.len() == regions, "needs a region for each of its {} cases, but has {regions}", cases.len());
        let mut seen = HashSet::new();
        for case in cases {
            ensure!(seen.insert(case), "has the case {case} twice");
        }
        Ok(())
    }
}

impl RegionBranch for IndexSwitchOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        match from {
            RegionPoint::Parent => self.operation().regions(ctx).iter().copied().map(RegionPoint::Region).collect(),
            RegionPoint::Region(_) => vec![RegionPoint::Parent],
        }
    }
}

impl Canonicalize for IndexSwitchOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let Some(index) = constant_integer(ctx, self.index(ctx)) else {
            return drop_unused_results(rewriter, self.into());
        };
        let taken = match self.cases(ctx).iter().position(|&case| case == index) {
            Some(position) => self.case_regions(ctx)[position],
            None => self.default_region(ctx),
        };
        replace_with_body(rewriter, self.into(), taken, &[])
    }
}
