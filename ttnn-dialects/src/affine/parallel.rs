//! `affine.parallel`.

use ttnn_ir::builtin::{
    AffineExpr, AffineMap, AffineMapAttr, ArrayAttr, DenseElementsAttr, DenseIntElementsAttr, I64ArrayAttr, IndexType,
};
use ttnn_ir::constraints::I32Type;
use ttnn_ir::interfaces::LoopLike;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::{Enum, OpSyntax, OperationState};

use super::YieldOp;
use super::maps::Inputs;
use super::validity::{verify_count, verify_roles};
use crate::arith::{AtomicRmwKind, AtomicRmwKindAttr};
use crate::indexing::are_indices;
use crate::memref::can_combine;
use crate::scf::regions::{arguments_of, parse_body, parse_induction_variables, print_body};

attr_constraint! {
    /// How each result is made from what the runs yield.
    pub struct ReductionsAttr(ArrayAttr): "an array of kinds of reduction" =
        |ctx, kinds| kinds.iter().all(|kind| kind.is::<AtomicRmwKindAttr>(ctx))
}

attr_constraint! {
    /// For each dimension, how many results of a map make up its bound.
    pub struct GroupsAttr(DenseIntElementsAttr): "dense `i32` elements" =
        |ctx, groups| groups.ty(ctx).element_type(ctx).is::<I32Type>(ctx)
}

/// Runs its body for each point of a grid, in any order. Each result combines one of the values that the runs yield.
///
/// A dimension runs from the greatest result in its group of `lower_bounds_map` to below the least in its group of
/// `upper_bounds_map`.
#[derive(OpDef)]
#[ttnn_op(name = "affine.parallel", custom_format, interfaces(LoopLike))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects, RecursivelySpeculatable))]
#[ttnn_op(traits(AutomaticAllocationScope, MemRefsNormalizable))]
pub struct Parallel {
    pub reductions: ReductionsAttr,
    #[ttnn_op(name = "lowerBoundsMap")]
    pub lower_bounds_map: AffineMapAttr,
    #[ttnn_op(name = "lowerBoundsGroups")]
    pub lower_bounds_groups: GroupsAttr,
    #[ttnn_op(name = "upperBoundsMap")]
    pub upper_bounds_map: AffineMapAttr,
    #[ttnn_op(name = "upperBoundsGroups")]
    pub upper_bounds_groups: GroupsAttr,
    pub steps: I64ArrayAttr,
    /// What the lower map is applied to, and then what the upper one is.
    pub map_operands: Vec<Operand<IndexType>>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

/// The lower or the upper bounds of an `affine.parallel`.
#[derive(Clone, Debug)]
pub struct ParallelBounds<'c> {
    /// One map for each dimension, whose results are its group.
    pub maps: Vec<AffineMap>,
    /// What each of them is applied to.
    pub operands: &'c [Value],
}

impl ParallelOp {
    /// Its lower bounds and its upper ones.
    ///
    /// # Errors
    /// If the op does not verify.
    pub fn bounds(self, ctx: &Context) -> Result<[ParallelBounds<'_>; 2], Diagnostic> {
        let lower_map = self.lower_bounds_map(ctx);
        let all = self.map_operands(ctx);
        let (lower, upper) =
            all.split_at(all.len().min(lower_map.num_dims() as usize + lower_map.num_symbols() as usize));
        let rank = self.steps(ctx).len();
        Ok([
            grouped(ctx, rank, lower_map, self.lower_bounds_groups(ctx), lower)?,
            grouped(ctx, rank, self.upper_bounds_map(ctx), self.upper_bounds_groups(ctx), upper)?,
        ])
    }

    /// How each result is combined.
    pub fn reduction_kinds(self, ctx: &Context) -> Vec<AtomicRmwKind> {
        self.reductions(ctx).iter().filter_map(|kind| Some(kind.cast::<AtomicRmwKindAttr>(ctx)?.value(ctx))).collect()
    }
}

fn grouped<'c>(
    ctx: &Context,
    rank: usize,
    map: &AffineMap,
    groups: DenseIntElementsAttr,
    operands: &'c [Value],
) -> Result<ParallelBounds<'c>, Diagnostic> {
    verify_count(map.num_dims(), map.num_symbols(), operands)?;
    ensure!(
        groups.ty(ctx).element_count(ctx) == Some(rank as u64),
        "has {rank} steps, so it needs as many lower and upper bounds"
    );
    let mut rest = map.results();
    let mut maps = Vec::new();
    for size in groups.values(ctx) {
        let group = usize::try_from(size).ok().and_then(|size| rest.split_off(..size)).unwrap_or_default();
        ensure!(!group.is_empty(), "needs at least one result of a map for each bound");
        maps.push(AffineMap::new(map.num_dims(), map.num_symbols(), group.iter().cloned()));
    }
    ensure!(rest.is_empty(), "has a map with more results than its bounds take");
    Ok(ParallelBounds { maps, operands })
}

impl Verify for ParallelOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let rank = self.steps(ctx).len();
        let counters = arguments_of(ctx, self.body(ctx));
        ensure!(
            counters.len() == rank && are_indices(ctx, counters),
            "has {rank} steps, so its body needs as many arguments of type index"
        );
        for (bounds, map) in self.bounds(ctx)?.iter().zip([self.lower_bounds_map(ctx), self.upper_bounds_map(ctx)]) {
            verify_roles(ctx, self.into(), map.num_dims() as usize, bounds.operands)?;
        }
        let kinds = self.reduction_kinds(ctx);
        ensure!(kinds.len() == self.results(ctx).len(), "needs one reduction for each result");
        for (kind, result) in kinds.into_iter().zip(self.results(ctx)) {
            ensure!(
                can_combine(ctx, kind, result.ty(ctx)),
                "cannot reduce {} with '{kind}'",
                result.ty(ctx).display(ctx)
            );
        }
        Ok(())
    }
}

impl LoopLike for ParallelOp {
    fn induction_variables<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx))
    }
}

/// Reads one bound: an expression, or several inside `keyword(..)`.
fn parse_group(parser: &mut OpParser<'_>, keyword: &str, inputs: &mut Inputs) -> Result<Vec<AffineExpr>, Diagnostic> {
    let (map, names) = if parser.eat(keyword) {
        parser.affine_map_of_values("(", ")")?
    } else {
        let (expr, dims, symbols) = parser.affine_expr_of_values()?;
        (AffineMap::new(dims.len() as u32, symbols.len() as u32, [expr]), [dims, symbols].concat())
    };
    let index = IndexType::new(parser.ctx());
    Ok(inputs.adopt(&map, &parser.resolve_each(&names, index)?))
}

/// Reads `(0, max(%i, 2))` into `state`, where `names` are those of the map and of its groups.
fn parse_bounds(
    parser: &mut OpParser<'_>,
    state: &mut OperationState,
    keyword: &str,
    names: [&str; 2],
) -> Result<(), Diagnostic> {
    let mut inputs = Inputs::default();
    let groups = parser.delimited("(", ")", |parser| parse_group(parser, keyword, &mut inputs))?;
    let sizes: Vec<_> = groups.iter().map(|group| group.len() as i32).collect();
    let (map, operands) = inputs.finish(groups.concat());
    let ctx = parser.ctx();
    state.operands.extend(operands);
    state.set_attr(ctx, names[0], AffineMapAttr::get(ctx, &map));
    let sizes =
        DenseElementsAttr::from_values(ctx, &[sizes.len() as i64], &sizes).expect("the shape is that of the values");
    state.set_attr(ctx, names[1], sizes);
    Ok(())
}

fn print_bounds(printer: &mut OpPrinter<'_>, keyword: &str, bounds: &ParallelBounds<'_>) {
    printer.write("(");
    printer.separated(&bounds.maps, |printer, map| {
        let is_group = map.results().len() > 1;
        if is_group {
            write!(printer, "{keyword}(");
        }
        printer.affine_map_of_values(map, bounds.operands);
        if is_group {
            printer.write(")");
        }
    });
    printer.write(")");
}

fn parse_reduction(parser: &mut OpParser<'_>) -> Result<Attribute, Diagnostic> {
    let start = parser.position();
    match AtomicRmwKind::from_keyword(&parser.string()?) {
        Some(kind) => Ok(AtomicRmwKindAttr::get(parser.ctx(), kind).into()),
        None => Err(parser.error_at(start, "expected a kind of reduction, such as \"addf\"")),
    }
}

impl OpSyntax for ParallelOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let counters = parse_induction_variables(parser)?;
        parser.expect("=")?;
        parse_bounds(parser, state, "max", [Self::LOWER_BOUNDS_MAP_ATTR_NAME, Self::LOWER_BOUNDS_GROUPS_ATTR_NAME])?;
        parser.expect("to")?;
        parse_bounds(parser, state, "min", [Self::UPPER_BOUNDS_MAP_ATTR_NAME, Self::UPPER_BOUNDS_GROUPS_ATTR_NAME])?;
        let mut steps = vec![1; counters.len()];
        if parser.eat("step") {
            let start = parser.position();
            let (map, _) = parser.affine_map_of_values("(", ")")?;
            let numbers = map.results().iter().map(AffineExpr::as_constant).collect::<Option<_>>();
            steps = numbers.ok_or_else(|| parser.error_at(start, "expected steps that are numbers"))?;
        }
        let reductions = if parser.eat("reduce") { parser.delimited("(", ")", parse_reduction)? } else { Vec::new() };
        state.set_attr(parser.ctx(), Self::STEPS_ATTR_NAME, I64ArrayAttr::get(parser.ctx(), &steps));
        state.set_attr(parser.ctx(), Self::REDUCTIONS_ATTR_NAME, ArrayAttr::get(parser.ctx(), &reductions));
        state.result_types = parser.optional_arrow_types()?;
        let body = parse_body::<YieldOp>(parser, state, &counters)?;
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        let Ok([lower, upper]) = self.bounds(ctx) else { return };
        printer.write(" (");
        printer.operands(self.induction_variables(ctx).iter().copied());
        printer.write(") = ");
        print_bounds(printer, "max", &lower);
        printer.write(" to ");
        print_bounds(printer, "min", &upper);
        if self.steps(ctx).iter().any(|&step| step != 1) {
            printer.write(" step (");
            printer.separated(self.steps(ctx), |printer, &step| printer.integer(step));
            printer.write(")");
        }
        let results = self.results(ctx);
        if !results.is_empty() {
            printer.write(" reduce (");
            printer.separated(self.reduction_kinds(ctx), |printer, kind| printer.string(kind.keyword()));
            printer.write(") -> (");
            printer.types_of(results);
            printer.write(")");
        }
        printer.write(" ");
        print_body(printer, self.body(ctx), !results.is_empty());
        printer.attr_dict(self.into(), Self::ATTRIBUTE_NAMES);
    }
}
