//! `affine.for`.

use ttnn_ir::builtin::{AffineExpr, AffineMap, AffineMapAttr, DenseI32ArrayAttr, IndexAttr, IndexType};
use ttnn_ir::interfaces::{Bound, LoopBounds, LoopLike, RegionBranch, RegionPoint};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalize, Rewriter};
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{ConditionallySpeculatable, OpSyntax, OperationState, Speculatability};

use super::YieldOp;
use super::maps::{composed, evaluated};
use super::validity::{verify_count, verify_roles};
use crate::scf::regions::{arguments_of, parse_body, print_body, yielded};

/// Runs its body from the greatest result of `lower_bound_map`, in steps of `step`, while the counter is below the least
/// result of `upper_bound_map`.
///
/// The body takes the counter and the carried values, and yields the next ones. They start as `inits`, and the last ones
/// are the results.
#[derive(OpDef)]
#[ttnn_op(name = "affine.for", custom_format, interfaces(LoopLike, RegionBranch, ConditionallySpeculatable))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects, AutomaticAllocationScope))]
pub struct For {
    pub lower_bound_operands: Vec<Operand<IndexType>>,
    pub upper_bound_operands: Vec<Operand<IndexType>>,
    pub inits: Vec<Operand>,
    #[ttnn_op(name = "lowerBoundMap")]
    pub lower_bound_map: AffineMapAttr,
    #[ttnn_op(name = "upperBoundMap")]
    pub upper_bound_map: AffineMapAttr,
    /// It must be positive.
    pub step: IndexAttr,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

/// Reads a number, a symbol, or a map with its operands. One with several results comes after `keyword`.
fn parse_bound(parser: &mut OpParser<'_>, keyword: &str) -> Result<(AffineMapAttr, Vec<Value>), Diagnostic> {
    let has_keyword = parser.eat(keyword);
    let start = parser.position();
    let (map, names) = if let Some(symbol) = parser.optional_operand()? {
        (AffineMap::new(0, 1, [AffineExpr::Symbol(0)]), vec![symbol])
    } else {
        let index = IndexType::new(parser.ctx());
        let attr = parser.attribute_of_type(index)?;
        if let Some(number) = attr.cast::<IndexAttr>(parser.ctx()) {
            (AffineMap::new(0, 0, [number.value(parser.ctx()).into()]), Vec::new())
        } else {
            let Some(map) = attr.cast::<AffineMapAttr>(parser.ctx()) else {
                return Err(parser.error_at(start, "expected a bound: a number, a value or an affine map"));
            };
            let map = map.value(parser.ctx()).clone();
            let names = parser.dims_and_symbols(map.num_dims(), map.num_symbols())?;
            (map, names)
        }
    };
    if map.results().len() > 1 && !has_keyword {
        return Err(parser.error_at(start, format!("expected '{keyword}' before a bound with several results")));
    }
    let index = IndexType::new(parser.ctx());
    Ok((AffineMapAttr::get(parser.ctx(), &map), parser.resolve_each(&names, index)?))
}

fn print_bound(printer: &mut OpPrinter<'_>, keyword: &str, attr: AffineMapAttr, values: &[Value]) {
    let map = attr.value(printer.ctx());
    match (map.results(), values) {
        ([AffineExpr::Constant(number)], []) => return printer.integer(*number),
        ([AffineExpr::Symbol(_)], &[symbol]) => return printer.operand(symbol),
        ([_], _) => {}
        _ => write!(printer, "{keyword} "),
    }
    printer.attribute(attr);
    printer.dims_and_symbols(map.num_dims(), values);
}

impl OpSyntax for ForOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let index = IndexType::new(parser.ctx());
        let counter = parser.argument_of_type(index)?;
        parser.expect("=")?;
        let (lower_map, lower) = parse_bound(parser, "max")?;
        parser.expect("to")?;
        let (upper_map, upper) = parse_bound(parser, "min")?;
        let step = if parser.eat("step") { parser.integer()? } else { 1 };

        let start = parser.position();
        let mut carried = Vec::new();
        if parser.eat("iter_args") {
            carried = parser.assignments()?;
            state.result_types = parser.arrow_types()?;
        }
        let (mut arguments, inits) = parser.resolve_assignments(&carried, &state.result_types, start)?;
        arguments.insert(0, counter);

        let ctx = parser.ctx();
        let groups = [lower, upper, inits];
        let sizes = DenseI32ArrayAttr::get(ctx, &groups.each_ref().map(|group| group.len() as i32));
        state.operands = groups.concat();
        state.set_attr(ctx, Self::OPERAND_SEGMENT_SIZES_ATTR_NAME, sizes);
        state.set_attr(ctx, Self::LOWER_BOUND_MAP_ATTR_NAME, lower_map);
        state.set_attr(ctx, Self::UPPER_BOUND_MAP_ATTR_NAME, upper_map);
        state.set_attr(ctx, Self::STEP_ATTR_NAME, IndexAttr::get(ctx, step));
        let body = parse_body::<YieldOp>(parser, state, &arguments)?;
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        printer.write(" ");
        printer.argument_without_type(self.counter(ctx));
        printer.write(" = ");
        print_bound(printer, "max", self.lower_bound_map_attr(ctx), self.lower_bound_operands(ctx));
        printer.write(" to ");
        print_bound(printer, "min", self.upper_bound_map_attr(ctx), self.upper_bound_operands(ctx));
        if self.step(ctx) != 1 {
            write!(printer, " step {}", self.step(ctx));
        }
        let inits = self.inits(ctx);
        if !inits.is_empty() {
            printer.write(" iter_args");
            printer.assignments(self.loop_iter_args(ctx), inits);
            printer.write(" -> (");
            printer.types_of(self.results(ctx));
            printer.write(")");
        }
        printer.write(" ");
        print_body(printer, self.body(ctx), !inits.is_empty());
        printer.attr_dict(self.into(), Self::ATTRIBUTE_NAMES);
    }
}

impl ForOp {
    /// The argument of the body that counts.
    #[doc(alias = "getInductionVar")]
    pub fn counter(self, ctx: &Context) -> Value {
        arguments_of(ctx, self.body(ctx))[0]
    }

    /// The map and the operands of its lower bound, and those of its upper one.
    fn bounds(self, ctx: &Context) -> [(&AffineMap, &[Value]); 2] {
        [
            (self.lower_bound_map(ctx), self.lower_bound_operands(ctx)),
            (self.upper_bound_map(ctx), self.upper_bound_operands(ctx)),
        ]
    }

    /// Where the counter starts and what it stays below, if both are constants.
    pub fn constant_bounds(self, ctx: &Context) -> Option<(i64, i64)> {
        let [lower, upper] = self.bounds(ctx).map(|(map, values)| evaluated(ctx, map, values));
        Some((lower?.into_iter().max()?, upper?.into_iter().min()?))
    }
}

impl Verify for ForOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let counter = arguments_of(ctx, self.body(ctx)).first();
        ensure!(
            counter.is_some_and(|counter| counter.ty(ctx).is::<IndexType>(ctx)),
            "needs a first argument of type index in its body"
        );
        ensure!(self.step(ctx) > 0, "needs a positive step, but has {}", self.step(ctx));
        for (map, values) in self.bounds(ctx) {
            ensure!(!map.results().is_empty(), "needs at least one result in the map of each bound");
            verify_count(map.num_dims(), map.num_symbols(), values)?;
            verify_roles(ctx, self.into(), map.num_dims() as usize, values)?;
        }
        Ok(())
    }
}

impl LoopLike for ForOp {
    fn induction_variables<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx)).get(..1).unwrap_or_default()
    }

    fn loop_bounds(&self, ctx: &Context) -> Option<Vec<LoopBounds>> {
        let (lower, upper) = self.constant_bounds(ctx)?;
        let [lower, upper, step] = [lower, upper, self.step(ctx)].map(Bound::Constant);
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
        if self.step(ctx) == 1 { Speculatability::RecursivelySpeculatable } else { Speculatability::NotSpeculatable }
    }
}

impl Canonicalize for ForOp {
    fn canonicalize(self, rewriter: &mut Rewriter<'_>) -> bool {
        let ctx = rewriter.ctx();
        let never_runs = self.constant_bounds(ctx).is_some_and(|(lower, upper)| upper <= lower);
        let only_passes_on =
            self.body(ctx).ops(ctx).nth(1).is_none() && yielded(ctx, self.body(ctx)) == self.loop_iter_args(ctx);
        if never_runs || only_passes_on {
            let inits = self.inits(ctx).to_vec();
            return rewriter.replace(self, inits);
        }
        let [lower, upper] = self.bounds(ctx).map(|(map, values)| composed(ctx, self.into(), map, values));
        if lower.is_none() && upper.is_none() {
            return false;
        }
        rewriter.modify(self, |ctx| {
            if let Some((map, values)) = lower {
                self.set_lower_bound_map(ctx, &map);
                self.lower_bound_operands_mut(ctx).assign(values);
            }
            if let Some((map, values)) = upper {
                self.set_upper_bound_map(ctx, &map);
                self.upper_bound_operands_mut(ctx).assign(values);
            }
        });
        true
    }
}
