//! `scf.parallel` and its reductions.

use ttnn_ir::builtin::IndexType;
use ttnn_ir::interfaces::{Bound, LoopBounds, LoopLike};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::types_of;
use ttnn_ir::{OpSyntax, OperationState};

use super::regions::{
    arguments_of, parse_body, parse_induction_variables, print_body, set_groups, terminator_of, yielded,
};
use crate::arith::constant_integer;

/// Runs its body for each point of a grid, in any order. Each result reduces one value of each run, starting from the
/// one in `inits`.
#[derive(OpDef)]
#[ttnn_op(name = "scf.parallel", custom_format, interfaces(LoopLike))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<ReduceOp>, RecursiveMemoryEffects, AutomaticAllocationScope))]
pub struct Parallel {
    pub lower_bounds: Vec<Operand<IndexType>>,
    pub upper_bounds: Vec<Operand<IndexType>>,
    pub steps: Vec<Operand<IndexType>>,
    pub inits: Vec<Operand>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

impl OpSyntax for ParallelOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let counters = parse_induction_variables(parser)?;
        let index_types = vec![IndexType::new(parser.ctx()).into(); counters.len()];
        let mut bounds_after = |word: &str| {
            parser.expect(word)?;
            let start = parser.position();
            let names = parser.delimited("(", ")", OpParser::operand)?;
            parser.resolve_all(&names, &index_types, start)
        };
        let lower = bounds_after("=")?;
        let upper = bounds_after("to")?;
        let steps = bounds_after("step")?;

        let start = parser.position();
        let names = if parser.eat("init") { parser.delimited("(", ")", OpParser::operand)? } else { Vec::new() };
        state.result_types = parser.optional_arrow_types()?;
        let inits = parser.resolve_all(&names, &state.result_types, start)?;
        set_groups(parser.ctx(), state, [lower, upper, steps, inits]);
        let body = parse_body::<ReduceOp>(parser, state, &counters)?;
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let lists = [
            (" (", self.induction_variables(ctx)),
            (" = (", self.operand_group(ctx, 0)),
            (" to (", self.operand_group(ctx, 1)),
            (" step (", self.operand_group(ctx, 2)),
            (" init (", self.inits(ctx)),
        ];
        for (opening, values) in lists {
            if !values.is_empty() {
                printer.write(opening);
                printer.operands(values.iter().copied());
                printer.write(")");
            }
        }
        printer.optional_arrow_types(types_of(ctx, self.results(ctx)));
        printer.write(" ");
        print_body(printer, self.body(ctx), true);
        printer.attr_dict(self.into(), &[Self::OPERAND_SEGMENT_SIZES_ATTR_NAME]);
    }
}

impl Verify for ParallelOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let steps = self.operand_group(ctx, 2);
        let rank = steps.len();
        ensure!(rank > 0, "needs at least one dimension");
        let has_bounds = self.operand_group(ctx, 0).len() == rank && self.operand_group(ctx, 1).len() == rank;
        ensure!(has_bounds, "needs a lower and an upper bound for each of its {rank} steps");
        for step in steps.iter().filter_map(|&step| constant_integer(ctx, step)) {
            ensure!(step > 0, "needs positive steps, but has {step}");
        }
        let counters = self.induction_variables(ctx);
        let counts = counters.len() == rank && counters.iter().all(|counter| counter.ty(ctx).is::<IndexType>(ctx));
        ensure!(counts, "needs one argument of type index in its body for each of its {rank} steps");

        let results = types_of(ctx, self.results(ctx));
        ensure!(types_of(ctx, self.inits(ctx)) == results, "needs one initial value of each result's type");
        let reduced = types_of(ctx, yielded(ctx, self.body(ctx)));
        ensure!(reduced == results, "must reduce one value of each result's type");
        Ok(())
    }
}

impl LoopLike for ParallelOp {
    fn induction_variables<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx))
    }

    fn loop_bounds(&self, ctx: &Context) -> Option<Vec<LoopBounds>> {
        let bound = |group: usize, axis: usize| Bound::Value(self.operand_group(ctx, group)[axis]);
        let along = |axis: usize| LoopBounds { lower: bound(0, axis), upper: bound(1, axis), step: bound(2, axis) };
        Some((0..self.operand_group(ctx, 2).len()).map(along).collect())
    }
}

/// A grid with no points leaves the initial values as they are.
impl Canonicalize for ParallelOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let is_empty =
            |(&lower, &upper): (&Value, &Value)| match (constant_integer(ctx, lower), constant_integer(ctx, upper)) {
                (Some(lower), Some(upper)) => upper <= lower,
                _ => lower == upper,
            };
        if !self.operand_group(ctx, 0).iter().zip(self.operand_group(ctx, 1)).any(is_empty) {
            return false;
        }
        let inits = self.inits(ctx).to_vec();
        rewriter.replace(self, inits)
    }
}

/// Ends the body of an `scf.parallel`. Each value has a region, which combines two such values into one.
#[derive(OpDef)]
#[ttnn_op(name = "scf.reduce", traits(Terminator, HasParent<ParallelOp>, RecursiveMemoryEffects))]
#[ttnn_op(format = "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict")]
pub struct Reduce {
    pub values: Vec<Operand>,
    #[ttnn_op(blocks = 1)]
    pub reductions: Vec<Region>,
}

impl Verify for ReduceOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let values = self.values(ctx);
        let regions = self.reductions(ctx);
        let count = values.len();
        ensure!(regions.len() == count, "needs a region for each of its {count} values, but has {}", regions.len());
        for (index, (value, &region)) in values.iter().zip(regions).enumerate() {
            let ty = value.ty(ctx);
            let arguments = types_of(ctx, arguments_of(ctx, region));
            ensure!(arguments == [ty, ty], "needs two arguments of type {} in region #{index}", ty.display(ctx));
            let returns = terminator_of(ctx, region).is_some_and(|last| last.is::<ReduceReturnOp>(ctx));
            ensure!(returns, "must end region #{index} with 'scf.reduce.return'");
            let returned = types_of(ctx, yielded(ctx, region));
            ensure!(returned == [ty], "must return a value of type {} from region #{index}", ty.display(ctx));
        }
        Ok(())
    }
}

/// Ends a region of an `scf.reduce` with the combined value.
#[derive(OpDef)]
#[ttnn_op(name = "scf.reduce.return", traits(Pure, Terminator, HasParent<ReduceOp>))]
#[ttnn_op(format = "$value attr-dict `:` type($value)")]
pub struct ReduceReturn {
    pub value: Operand,
}
