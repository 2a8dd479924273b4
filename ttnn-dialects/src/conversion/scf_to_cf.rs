//! From loops and conditionals to branches between blocks.

use ttnn_ir::InsertionPoint;
use ttnn_ir::builtin::{DenseElementsAttr, DenseIntElementsAttr, I1Type, IntegerType, VectorType};
use ttnn_ir::pass::{Pass, PassInfo};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Conversion, ConversionRewriter, ConversionTarget};

use super::loop_nest::{lower_forall, lower_parallel};
use crate::arith::{AddIOp, CmpIOp, CmpIPredicate, IndexCastOp};
use crate::cf::{BranchOp, CondBranchOp, Switch};
use crate::scf::{ConditionOp, ExecuteRegionOp, ForOp, ForallOp, IfOp, IndexSwitchOp, ParallelOp, WhileOp, YieldOp};

/// Turns every `scf` op into `cf` branches. Parallel loops run one iteration after another.
///
/// It fails on an `scf.forall` with tensor outputs. The op around each converted one must allow several blocks.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ConvertScfToCf;

impl ConvertScfToCf {
    /// The pass.
    pub fn new() -> Self {
        Self
    }

    /// Makes the pass known by its name, and registers the dialects whose ops it builds.
    pub fn register(ctx: &mut Context) {
        ctx.register::<crate::cf::Cf>();
        ctx.register_pass(PassInfo::of(Self, "Turn scf loops and conditionals into cf branches"));
    }
}

impl Pass for ConvertScfToCf {
    fn name(&self) -> &str {
        "convert-scf-to-cf"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        Conversion::new(ConversionTarget::new().illegal_dialect("scf"))
            .pattern(lower_for)
            .pattern(lower_while)
            .pattern(lower_if)
            .pattern(lower_switch)
            .pattern(lower_execute_region)
            .pattern(|op: ParallelOp, _, rewriter| lower_parallel(op, rewriter))
            .pattern(|op: ForallOp, _, rewriter| lower_forall(op, rewriter))
            .backwards()
            .apply_partial(ctx, root)
    }
}

/// The two halves of a block that was split at an op.
struct Gap {
    /// What came before the op. It has no terminator yet.
    before: Block,
    /// What came after it. Its arguments stand for the op's results.
    after: Block,
}

impl Gap {
    fn open(rewriter: &mut ConversionRewriter<'_>, op: impl Into<Operation>) -> Self {
        let op = op.into();
        let before = op.block(rewriter.ctx()).expect("a conversion only visits ops that are in a block");
        let after = rewriter.split_block(op);
        for result in op.results(rewriter.ctx()).to_vec() {
            let ctx = rewriter.ctx_mut();
            let argument = after.add_argument(ctx, result.ty(ctx), result.location(ctx));
            rewriter.replace_all_uses(result, argument);
        }
        Self { before, after }
    }

    /// Moves the blocks of `region` into the gap, with a branch behind it for each yield. Returns the entry, which for
    /// an empty region is the block behind the gap.
    fn fill(&self, rewriter: &mut ConversionRewriter<'_>, region: Region) -> Block {
        let entry = region.entry_block(rewriter.ctx()).unwrap_or(self.after);
        branch_at_yields(rewriter, region, self.after);
        rewriter.inline_region_before(region, self.after);
        entry
    }
}

fn yields(ctx: &Context, region: Region) -> Vec<YieldOp> {
    region.blocks(ctx).iter().filter_map(|block| block.last_op(ctx)?.cast(ctx)).collect()
}

fn branch_at_yields(rewriter: &mut ConversionRewriter<'_>, region: Region, target: Block) {
    for exit in yields(rewriter.ctx(), region) {
        let arguments = exit.values(rewriter.ctx()).to_vec();
        BranchOp::build(&mut rewriter.at(InsertionPoint::Before(exit.into())), arguments, target);
        rewriter.erase(exit);
    }
}

fn fork(builder: &mut Builder<'_>, condition: Value, if_true: (Block, &[Value]), if_false: (Block, &[Value])) {
    CondBranchOp::builder()
        .condition(condition)
        .if_true(if_true.0)
        .true_arguments(if_true.1)
        .if_false(if_false.0)
        .false_arguments(if_false.1)
        .build(builder);
}

/// ```text
/// before:                    br test(lower, inits)
/// test(counter, carried):    cond_br counter < upper, body, after(carried)
/// body:                      ..  br test(counter + step, yielded)
/// ```
fn lower_for(op: ForOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let &[lower, upper, step, ref inits @ ..] = operands else { return false };
    let predicate = if op.is_unsigned(ctx) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let region = op.body(ctx);
    let body = region.blocks(ctx)[0];
    let parameters = body.arguments(ctx).to_vec();
    let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty(ctx)).collect();

    let gap = Gap::open(rewriter, op);
    let test = rewriter.create_block_before(gap.after, &types);
    let state = test.arguments(rewriter.ctx()).to_vec();
    let counter = state[0];
    for (&parameter, &value) in parameters.iter().zip(&state) {
        rewriter.replace_all_uses(parameter, value);
    }
    body.erase_arguments(rewriter.ctx_mut(), 0..parameters.len());

    BranchOp::build(&mut rewriter.inside(gap.before), [&[lower], inits].concat(), test);
    let mut builder = rewriter.inside(test);
    let truth = I1Type::new(builder.ctx());
    let goes_on = CmpIOp::builder().predicate(predicate).lhs(counter).rhs(upper).result(truth).build(&mut builder);
    let goes_on = goes_on.into_value(builder.ctx());
    fork(&mut builder, goes_on, (body, &[]), (gap.after, &state[1..]));

    for exit in yields(rewriter.ctx(), region) {
        let mut builder = rewriter.at(InsertionPoint::Before(exit.into()));
        let next = AddIOp::build(&mut builder, types[0], counter, step);
        let arguments = [&[next.into_value(builder.ctx())], exit.values(builder.ctx())].concat();
        BranchOp::build(&mut builder, arguments, test);
        rewriter.erase(exit);
    }
    rewriter.inline_region_before(region, gap.after);
    rewriter.erase(op);
    true
}

/// ```text
/// before:        br test(inits)
/// test(..):      ..  cond_br condition, body(values), after(values)
/// body(..):      ..  br test(yielded)
/// ```
fn lower_while(op: WhileOp, inits: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let test_region = op.before(ctx);
    let body_region = op.after(ctx);
    let test = test_region.blocks(ctx)[0];
    let body = body_region.blocks(ctx)[0];
    let last = test_region.last_block(ctx).and_then(|block| block.last_op(ctx));
    let Some(decision) = last.and_then(|last| last.cast::<ConditionOp>(ctx)) else { return false };

    let gap = Gap::open(rewriter, op);
    BranchOp::build(&mut rewriter.inside(gap.before), inits, test);
    let condition = *decision.condition(rewriter.ctx());
    let values = decision.values(rewriter.ctx()).to_vec();
    fork(&mut rewriter.at(InsertionPoint::Before(decision.into())), condition, (body, &values), (gap.after, &values));
    rewriter.erase(decision);
    branch_at_yields(rewriter, body_region, test);
    rewriter.inline_region_before(test_region, gap.after);
    rewriter.inline_region_before(body_region, gap.after);
    rewriter.erase(op);
    true
}

fn lower_if(op: IfOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let gap = Gap::open(rewriter, op);
    let if_true = gap.fill(rewriter, op.then_region(rewriter.ctx()));
    let if_false = gap.fill(rewriter, op.else_region(rewriter.ctx()));
    fork(&mut rewriter.inside(gap.before), operands[0], (if_true, &[]), (if_false, &[]));
    rewriter.erase(op);
    true
}

fn lower_switch(op: IndexSwitchOp, operands: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let ctx = rewriter.ctx();
    let wide = IntegerType::signless(ctx, 64);
    let cases = op.cases(ctx);
    let values = match cases.len() {
        0 => None,
        count => DenseElementsAttr::from_integers(ctx, VectorType::new(ctx, &[count as i64], wide, &[false]), cases),
    };
    let values = values.and_then(|values| Attribute::from(values).cast::<DenseIntElementsAttr>(ctx));
    let case_regions = op.case_regions(ctx).to_vec();

    let gap = Gap::open(rewriter, op);
    let targets: Vec<Block> = case_regions.into_iter().map(|region| gap.fill(rewriter, region)).collect();
    let default = gap.fill(rewriter, op.default_region(rewriter.ctx()));
    let mut builder = rewriter.inside(gap.before);
    let flag = IndexCastOp::build(&mut builder, wide, operands[0]).into_value(builder.ctx());
    let flag = flag.cast(builder.ctx()).expect("it has just been cast to an integer");
    let switch = Switch {
        flag,
        default_arguments: Vec::new(),
        case_arguments: vec![Vec::new(); targets.len()],
        case_values: values,
        default_target: default,
        case_targets: targets,
    };
    switch.build(&mut builder);
    rewriter.erase(op);
    true
}

fn lower_execute_region(op: ExecuteRegionOp, _: &[Value], rewriter: &mut ConversionRewriter<'_>) -> bool {
    let gap = Gap::open(rewriter, op);
    let entry = gap.fill(rewriter, op.body(rewriter.ctx()));
    BranchOp::builder().target(entry).build(&mut rewriter.inside(gap.before));
    rewriter.erase(op);
    true
}
