//! `affine.if`.

use ttnn_ir::builtin::{AffineConstraint, AffineExpr, AffineMap, IndexType, IntegerSet, IntegerSetAttr};
use ttnn_ir::interfaces::{RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{OpSyntax, OperationState};

use super::YieldOp;
use super::maps::{composed, evaluated};
use super::validity::{verify_count, verify_roles};
use crate::scf::regions::{parse_body, print_body, replace_with_body};

/// Runs `then_region` if its operands are a point of the set `condition`, and `else_region` if not. Its results are what
/// that region yields.
#[derive(OpDef)]
#[ttnn_op(name = "affine.if", custom_format, interfaces(RegionBranch))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<YieldOp>, NoRegionArguments, RecursiveMemoryEffects, RecursivelySpeculatable))]
pub struct If {
    /// The dimensions of the set, and then its symbols.
    pub operands: Vec<Operand<IndexType>>,
    pub condition: IntegerSetAttr,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub then_region: Region,
    /// It may be empty if there are no results.
    pub else_region: Region,
}

impl OpSyntax for IfOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let start = parser.position();
        let Some(condition) = parser.attribute()?.cast::<IntegerSetAttr>(parser.ctx()) else {
            return Err(parser.error_at(start, "expected an integer set"));
        };
        state.set_attr(parser.ctx(), Self::CONDITION_ATTR_NAME, condition);
        let set = condition.value(parser.ctx());
        let names = parser.dims_and_symbols(set.num_dims(), set.num_symbols())?;
        let index = IndexType::new(parser.ctx());
        state.operands = parser.resolve_each(&names, index)?;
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
        printer.attribute(self.condition_attr(ctx));
        printer.dims_and_symbols(self.condition(ctx).num_dims(), self.operands(ctx));
        printer.optional_arrow_types(self.results(ctx).iter().map(|result| result.ty(ctx)));
        printer.write(" ");
        print_body(printer, self.then_region(ctx), has_results);
        if self.else_region(ctx).entry_block(ctx).is_some() {
            printer.write(" else ");
            print_body(printer, self.else_region(ctx), has_results);
        }
        printer.attr_dict(self.into(), Self::ATTRIBUTE_NAMES);
    }
}

impl Verify for IfOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let set = self.condition(ctx);
        verify_count(set.num_dims(), set.num_symbols(), self.operands(ctx))?;
        verify_roles(ctx, self.into(), set.num_dims() as usize, self.operands(ctx))
    }
}

impl RegionBranch for IfOp {
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint> {
        let otherwise = self.else_region(ctx);
        match from {
            RegionPoint::Region(_) => vec![RegionPoint::Parent],
            RegionPoint::Parent if otherwise.entry_block(ctx).is_none() => {
                vec![RegionPoint::Region(self.then_region(ctx)), RegionPoint::Parent]
            }
            RegionPoint::Parent => vec![RegionPoint::Region(self.then_region(ctx)), RegionPoint::Region(otherwise)],
        }
    }
}

fn side_of(constraint: &AffineConstraint) -> AffineExpr {
    let (AffineConstraint::Zero(side) | AffineConstraint::NonNegative(side)) = constraint;
    side.clone()
}

fn with_side((constraint, side): (&AffineConstraint, &AffineExpr)) -> AffineConstraint {
    match constraint {
        AffineConstraint::Zero(_) => AffineConstraint::Zero(side.clone()),
        AffineConstraint::NonNegative(_) => AffineConstraint::NonNegative(side.clone()),
    }
}

fn is_met((constraint, side): (&AffineConstraint, i64)) -> bool {
    match constraint {
        AffineConstraint::Zero(_) => side == 0,
        AffineConstraint::NonNegative(_) => side >= 0,
    }
}

impl Canonicalize for IfOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let set = self.condition(ctx);
        let sides = AffineMap::new(set.num_dims(), set.num_symbols(), set.constraints().iter().map(side_of));
        if let Some(numbers) = evaluated(ctx, &sides, self.operands(ctx)) {
            let holds = set.constraints().iter().zip(numbers).all(is_met);
            let taken = if holds { self.then_region(ctx) } else { self.else_region(ctx) };
            if taken.entry_block(ctx).is_none() {
                rewriter.erase(self);
                return true;
            }
            return replace_with_body(rewriter, self.into(), taken, &[]);
        }
        let Some((sides, values)) = composed(ctx, self.into(), &sides, self.operands(ctx)) else { return false };
        let constraints = set.constraints().iter().zip(sides.results()).map(with_side);
        let set = IntegerSet::new(sides.num_dims(), sides.num_symbols(), constraints);
        rewriter.modify(self, |ctx| {
            self.set_condition(ctx, &set);
            self.operands_mut(ctx).assign(values);
        });
        true
    }
}
