//! `scf.forall`.

use ttnn_ir::builtin::{ArrayAttr, DYNAMIC, DenseI64ArrayAttr, IndexType, OpaqueAttr, RankedTensorType};
use ttnn_ir::interfaces::{Bound, LoopBounds, LoopLike};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{OpParser, OpPrinter};
use ttnn_ir::types_of;
use ttnn_ir::{OpSyntax, OperationState, VerifyRegions};

use super::regions::{arguments_of, parse_induction_variables, print_body, set_groups};
use crate::arith::constant_integer;

/// Runs its body for each point of a grid, all at once. Each run writes its own part of the shared `outputs`, which
/// are then the results.
///
/// Each bound is a number of a `static_` list or, where that has [`DYNAMIC`], the next of the operands.
#[derive(OpDef)]
#[ttnn_op(name = "scf.forall", custom_format, interfaces(LoopLike))]
#[ttnn_op(traits(SingleBlockImplicitTerminator<InParallelOp>, RecursiveMemoryEffects, AutomaticAllocationScope))]
pub struct Forall {
    pub lower_bounds: Vec<Operand<IndexType>>,
    pub upper_bounds: Vec<Operand<IndexType>>,
    pub steps: Vec<Operand<IndexType>>,
    #[ttnn_op(name = "staticLowerBound")]
    pub static_lower_bounds: DenseI64ArrayAttr,
    #[ttnn_op(name = "staticUpperBound")]
    pub static_upper_bounds: DenseI64ArrayAttr,
    #[ttnn_op(name = "staticStep")]
    pub static_steps: DenseI64ArrayAttr,
    #[ttnn_op(dps_init)]
    pub outputs: Vec<Operand<RankedTensorType>>,
    /// Which unit of a device each dimension runs on.
    pub mapping: Option<ArrayAttr>,
    pub results: Vec<OpResult>,
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

const STATIC_BOUNDS: [&str; 3] = [
    ForallOp::STATIC_LOWER_BOUNDS_ATTR_NAME,
    ForallOp::STATIC_UPPER_BOUNDS_ATTR_NAME,
    ForallOp::STATIC_STEPS_ATTR_NAME,
];

/// Reads `word (0, %n)`.
fn parse_bounds(parser: &mut OpParser<'_>, word: &str) -> Result<(Vec<Value>, Vec<i64>), Diagnostic> {
    parser.expect(word)?;
    let (names, entries) = parser.dynamic_index_list("(", ")")?;
    let index = IndexType::new(parser.ctx());
    Ok((parser.resolve_each(&names, index)?, entries))
}

impl OpSyntax for ForallOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let mut arguments = parse_induction_variables(parser)?;
        let rank = arguments.len();
        let bounds = if parser.at("in") {
            [(Vec::new(), vec![0; rank]), parse_bounds(parser, "in")?, (Vec::new(), vec![1; rank])]
        } else {
            [parse_bounds(parser, "=")?, parse_bounds(parser, "to")?, parse_bounds(parser, "step")?]
        };
        for (name, (_, entries)) in STATIC_BOUNDS.into_iter().zip(&bounds) {
            state.set_attr(parser.ctx(), name, DenseI64ArrayAttr::get(parser.ctx(), entries));
        }

        let start = parser.position();
        let mut shared = Vec::new();
        if parser.eat("shared_outs") {
            shared = parser.assignments()?;
            state.result_types = parser.optional_arrow_types()?;
        }
        let (shared, outputs) = parser.resolve_assignments(&shared, &state.result_types, start)?;
        arguments.extend(shared);
        let [lower, upper, steps] = bounds.map(|(values, _)| values);
        set_groups(parser.ctx(), state, [lower, upper, steps, outputs]);

        let body = parser.region(&arguments)?;
        InParallelOp::ensure_ends(parser.ctx_mut(), body, state.location);
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ctx = printer.ctx();
        printer.write(" (");
        printer.operands(self.induction_variables(ctx).iter().copied());
        printer.write(")");
        let [lower, upper, steps] = self.bound_lists(ctx);
        let is_normalized = are_all(ctx, lower, 0) && are_all(ctx, steps, 1);
        let lists: &[_] =
            if is_normalized { &[(" in ", upper)] } else { &[(" = ", lower), (" to ", upper), (" step ", steps)] };
        for &(word, (values, entries)) in lists {
            printer.write(word);
            printer.dynamic_index_list("(", ")", values, entries);
        }

        let outputs = self.loop_inits(ctx);
        if !outputs.is_empty() {
            printer.write(" shared_outs");
            printer.assignments(self.loop_iter_args(ctx), outputs);
            printer.write(" -> (");
            printer.types_of(self.results(ctx));
            printer.write(")");
        }
        printer.write(" ");
        print_body(printer, self.body(ctx), !outputs.is_empty());
        let [lower, upper, steps] = STATIC_BOUNDS;
        printer.attr_dict(self.into(), &[lower, upper, steps, Self::OPERAND_SEGMENT_SIZES_ATTR_NAME]);
    }
}

impl ForallOp {
    /// The number of dimensions of the grid.
    pub fn rank(self, ctx: &Context) -> usize {
        self.static_lower_bounds(ctx).len()
    }

    /// The operands and the static entries of the lower bounds, the upper bounds and the steps.
    fn bound_lists(self, ctx: &Context) -> [(&[Value], &[i64]); 3] {
        let entries = [self.static_lower_bounds(ctx), self.static_upper_bounds(ctx), self.static_steps(ctx)];
        std::array::from_fn(|group| (self.operand_group(ctx, group), entries[group]))
    }
}

impl Verify for ForallOp {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let rank = self.rank(ctx);
        for (name, (values, entries)) in STATIC_BOUNDS.into_iter().zip(self.bound_lists(ctx)) {
            ensure!(entries.len() == rank, "needs {rank} entries in '{name}', but has {}", entries.len());
            let dynamic = entries.iter().filter(|&&entry| entry == DYNAMIC).count();
            ensure!(values.len() == dynamic, "needs {dynamic} operands for '{name}', but has {}", values.len());
        }
        let counters = self.induction_variables(ctx);
        let counts = counters.len() == rank && counters.iter().all(|counter| counter.ty(ctx).is::<IndexType>(ctx));
        ensure!(counts, "needs one argument of type index in its body for each of its {rank} dimensions");
        for entry in self.mapping(ctx).unwrap_or_default() {
            // An attribute of an unregistered dialect may be one.
            let is_unit = entry.implements::<dyn DeviceMapping>(ctx) || entry.is::<OpaqueAttr>(ctx);
            ensure!(is_unit, "has {} in 'mapping', which names no unit of a device", entry.display(ctx));
        }
        let outputs = types_of(ctx, self.loop_inits(ctx));
        ensure!(outputs == types_of(ctx, self.results(ctx)), "needs one shared output of each result's type");
        Ok(())
    }
}

impl LoopLike for ForallOp {
    fn induction_variables<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx)).get(..self.rank(ctx)).unwrap_or_default()
    }

    fn loop_bounds(&self, ctx: &Context) -> Option<Vec<LoopBounds>> {
        let [lower, upper, steps] = self.bound_lists(ctx).map(|(values, entries)| merge(values, entries));
        let bounds = lower?.into_iter().zip(upper?).zip(steps?);
        Some(bounds.map(|((lower, upper), step)| LoopBounds { lower, upper, step }).collect())
    }

    fn loop_inits<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        self.operand_group(ctx, 3)
    }

    fn loop_iter_args<'c>(&self, ctx: &'c Context) -> &'c [Value] {
        arguments_of(ctx, self.body(ctx)).get(self.rank(ctx)..).unwrap_or_default()
    }
}

/// Whether each entry of a list of bounds is `number`, or a constant that is.
fn are_all(ctx: &Context, (values, entries): (&[Value], &[i64]), number: i64) -> bool {
    entries.iter().all(|&entry| entry == number || entry == DYNAMIC)
        && values.iter().all(|&value| constant_integer(ctx, value) == Some(number))
}

fn merge(values: &[Value], entries: &[i64]) -> Option<Vec<Bound>> {
    let mut values = values.iter().copied();
    let bound =
        |&entry: &i64| if entry == DYNAMIC { values.next().map(Bound::Value) } else { Some(Bound::Constant(entry)) };
    entries.iter().map(bound).collect()
}

/// Marks an attribute that names a unit of a device, such as a thread, for the `mapping` of an `scf.forall`.
#[doc(alias = "DeviceMappingAttrInterface")]
pub trait DeviceMapping {}

/// An op that writes a part of a shared output, inside an `scf.forall.in_parallel`.
#[doc(alias = "ParallelCombiningOpInterface")]
pub trait ParallelCombining {
    /// The shared outputs that it writes.
    fn destinations(&self, ctx: &Context) -> Vec<Value>;
}

/// Ends the body of an `scf.forall`, and holds the ops that write this run's part of the shared outputs.
#[derive(OpDef)]
#[ttnn_op(name = "scf.forall.in_parallel", custom_format)]
#[ttnn_op(traits(Pure, Terminator, HasParent<ForallOp>, NoTerminator, GraphRegions))]
pub struct InParallel {
    #[ttnn_op(blocks = 1)]
    pub body: Region,
}

impl InParallelOp {
    /// Ends `region` with one that writes nothing, unless it has a terminator.
    fn ensure_ends(ctx: &mut Context, region: Region, location: Location) {
        let block = region.entry_block(ctx).unwrap_or_else(|| region.add_block(ctx));
        if block.terminator(ctx).is_some() {
            return;
        }
        let body = Region::new(ctx);
        body.add_block(ctx);
        let mut b = Builder::at_end(ctx, block);
        b.set_location(location);
        InParallel { body }.build(&mut b);
    }
}

impl OpSyntax for InParallelOp {
    fn parse(parser: &mut OpParser<'_>, state: &mut OperationState) -> Result<(), Diagnostic> {
        let body = parser.region(&[])?;
        if body.entry_block(parser.ctx()).is_none() {
            body.add_block(parser.ctx_mut());
        }
        state.regions.push(body);
        state.attributes.extend(parser.attr_dict()?);
        Ok(())
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        printer.write(" ");
        print_body(printer, self.body(printer.ctx()), true);
        printer.attr_dict(self.into(), &[]);
    }
}

impl VerifyRegions for InParallelOp {
    fn verify_regions(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Some(forall) = self.operation().parent_op(ctx).and_then(|parent| parent.cast::<ForallOp>(ctx)) else {
            return Ok(());
        };
        for op in self.body(ctx).ops(ctx) {
            let Some(combining) = op.interface::<dyn ParallelCombining>(ctx) else {
                bail!("may hold only ops that write a shared output, but holds '{}'", op.name(ctx));
            };
            let shared = forall.loop_iter_args(ctx);
            if !combining.destinations(ctx).iter().all(|destination| shared.contains(destination)) {
                return Err(op.error(ctx, "may write only a shared output of its 'scf.forall'"));
            }
        }
        Ok(())
    }
}
