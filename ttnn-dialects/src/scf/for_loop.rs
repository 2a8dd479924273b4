//! `scf.for`.

use ttnn_ir::builtin::{IndexType, UnitAttr};
use ttnn_ir::interfaces::{Bound, LoopBounds, LoopLike, RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{Argument, OpParser, OpPrinter};
use ttnn_ir::{ConditionallySpeculatable, OpSyntax, OperationState, Speculatability};

use super::YieldOp;
use super::regions::{arguments_of, keep_results, parse_body, print_body, replace_with_body, select, yielded};
use crate::arith::SignlessOrIndex;
use crate::scalar::{Integer, uniform};

/// Runs its body for `lower_bound`, `lower_bound + step` and so on, while that is below `upper_bound`.
///
/// The body takes that number and the carried values, and yields the next ones. They start as `inits`, and the last
/// ones are the results.
#[derive(OpDef)]
#[ttnn_op(name = "scf.for", custom_format, interfaces(LoopLike, RegionBranch, ConditionallySpeculatable))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<YieldOp>, AllTypesMatch(lower_bound, upper_bound, step)))]
#[ttnn_op(traits(RecursiveMemoryEffects, AutomaticAllocationScope))]
pub struct For {
    pub lower_bound: Operand<SignlessOrIndex>,
    pub upper_bound: Operand<SignlessOrIndex>,
    /// It must be positive.
    pub step: Operand<SignlessOrIndex>,
    pub inits: Vec<Operand>,
    /// Whether the bounds are read as unsigned.
    #[ttnn_op(name = "unsignedCmp")]
    pub is_unsigned: Option<UnitAttr>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

impl OpSyntax for ForOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        if parser.eat("unsigned") {
            state.set_attr(parser.ctx(), Self::IS_UNSIGNED_ATTR_NAME, UnitAttr::get(parser.ctx(), ()));
        }
        let counter = parser.operand()?;
        let mut bounds = Vec::new();
        for word in ["=", "to", "step"] {
            parser.expect(word)?;
            bounds.push(parser.operand()?);
        }
        let start = parser.position();
        let mut carried = Vec::new();
        if parser.eat("iter_args") {
            carried = parser.assignments()?;
            state.result_types = parser.arrow_types()?;
        }
        let ty = if parser.eat(":") { parser.ty()? } else { IndexType::new(parser.ctx()).into() };

        state.operands = parser.resolve_each(&bounds, ty)?;
        let (mut arguments, inits) = parser.resolve_assignments(&carried, &state.result_types, start)?;
        state.operands.extend(inits);
        arguments.insert(0, Argument::new(counter, ty));
        let body = parse_body::<YieldOp>(parser, state, &arguments)?;
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let counter = self.counter(ctx);
        printer.write(if self.is_unsigned(ctx) { " unsigned " } else { " " });
        printer.operand(counter);
        for (word, &bound) in [" = ", " to ", " step "].into_iter().zip(self.operation().operands(ctx)) {
            printer.write(word);
            printer.operand(bound);
        }
        let inits = self.inits(ctx);
        if !inits.is_empty() {
            printer.write(" iter_args");
            printer.assignments(self.loop_iter_args(ctx), inits);
            printer.write(" -> (");
            printer.types_of(inits);
            printer.write(")");
        }
        printer.write(" ");
        if !counter.ty(ctx).is::<IndexType>(ctx) {
            printer.write(" : ");
            printer.ty(counter.ty(ctx));
            printer.write(" ");
        }
        print_body(printer, self.body(ctx), !inits.is_empty());
        printer.attr_dict(self.into(), &[Self::IS_UNSIGNED_ATTR_NAME]);
    }
}

impl Verify for ForOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let bound = Type::from(self.lower_bound(ctx).ty(ctx));
        let counter = arguments_of(ctx, self.body(ctx)).first().map(|counter| counter.ty(ctx));
        ensure!(counter == Some(bound), "needs a first argument of type {} in its body", bound.display(ctx));
        Ok(())
    }
}

impl ForOp {
    /// The argument of the body that counts.
    #[doc(alias = "getInductionVar")]
    pub fn counter(self, ctx: &Context) -> Value {
        arguments_of(ctx, self.body(ctx))[0]
    }

    /// How often the body runs, if the bounds say.
    pub fn trip_count(self, ctx: &Context) -> Option<u64> {
        if self.lower_bound(ctx) == self.upper_bound(ctx) {
            return Some(0);
        }
        let read = if self.is_unsigned(ctx) { Integer::unsigned } else { Integer::signed };
        let lower = read(uniform(ctx, self.lower_bound(ctx).into())?);
        let upper = read(uniform(ctx, self.upper_bound(ctx).into())?);
        if upper <= lower {
            return Some(0);
        }
        let step = u64::try_from(read(uniform(ctx, self.step(ctx).into())?)).ok()?;
        (step > 0).then(|| ((upper - lower) as u64).div_ceil(step))
    }
}

impl LoopLike for ForOp {
    fn induction_variables<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx)).get(..1).unwrap_or_default()
    }

    fn loop_bounds(&self, ctx: &Context) -> Option<Vec<LoopBounds>> {
        let [lower, upper, step] = self.operation().operands(ctx).first_chunk()?.map(Bound::Value);
        Some(vec![LoopBounds { lower, upper, step }])
    }

    fn loop_inits<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.inits(ctx)
    }

    fn loop_iter_args<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx)).get(1..).unwrap_or_default()
    }

    fn loop_yields<'c>(&self, ctx: &'c Context) -> Option<&'c [Value]> {
        Some(yielded(ctx, self.body(ctx)))
    }

    fn loop_results<'c>(&self, ctx: &'c Context) -> Option<&'c [Value]> {
        Some(self.results(ctx))
    }
}

impl RegionBranch for ForOp {
    fn region_successors(&self, ctx: &Context, _: RegionPoint) -> Vec<RegionPoint> {
        vec![RegionPoint::Region(self.body(ctx)), RegionPoint::Parent]
    }

    fn entry_operands<'c>(&self, ctx: &'c Context, _: RegionPoint) -> &'c [Value] {
        self.inits(ctx)
    }

    fn successor_inputs<'c>(&self, ctx: &'c Context, to: RegionPoint) -> &'c [Value] {
        match to {
            RegionPoint::Parent => self.results(ctx),
            RegionPoint::Region(_) => self.loop_iter_args(ctx),
        }
    }
}

/// With any other step the counter could wrap around, and the loop never end.
impl ConditionallySpeculatable for ForOp {
    fn speculatability(&self, ctx: &Context) -> Speculatability {
        match uniform::<Integer>(ctx, self.step(ctx).into()) {
            Some(step) if step.signed() == 1 => Speculatability::RecursivelySpeculatable,
            _ => Speculatability::NotSpeculatable,
        }
    }
}

impl Canonicalize for ForOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let inits = self.inits(ctx).to_vec();
        match self.trip_count(ctx) {
            Some(0) => rewriter.replace(self, inits),
            Some(1) => {
                let arguments = [&[self.lower_bound(ctx).into()], &inits[..]].concat();
                let body = self.body(ctx);
                replace_with_body(rewriter, self.into(), body, &arguments)
            }
            _ => drop_idle_values(rewriter, self),
        }
    }
}

/// Stops carrying the values that never change, and those that nothing reads.
fn drop_idle_values(rewriter: &mut Rewriter<'_>, op: ForOp) -> bool {
    let ctx = rewriter.ctx();
    let Some(block) = op.body(ctx).entry_block(ctx) else { return false };
    let inits = op.inits(ctx).to_vec();
    let arguments = op.loop_iter_args(ctx).to_vec();
    let results = op.results(ctx).to_vec();
    let yields = yielded(ctx, op.body(ctx));
    let is_needed = |index: usize| {
        let changes = yields[index] != arguments[index] && yields[index] != inits[index];
        changes && (arguments[index].is_used(ctx) || results[index].is_used(ctx))
    };
    let kept: Vec<bool> = (0..inits.len()).map(is_needed).collect();
    if !kept.contains(&false) {
        return false;
    }
    let operands = [&op.operation().operands(ctx)[..3], &select(&inits, &kept)].concat();
    for index in (0..inits.len()).rev().filter(|&index| !kept[index]) {
        rewriter.replace_all_uses(arguments[index], inits[index]);
        rewriter.replace_all_uses(results[index], inits[index]);
        block.erase_argument(rewriter.ctx_mut(), index + 1);
    }
    keep_results(rewriter, op.into(), operands, &kept);
    true
}
