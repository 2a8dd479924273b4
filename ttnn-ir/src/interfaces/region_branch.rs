//! Control flow between an op and its regions.

use super::AsOperation;
use crate::verify::type_list;
use crate::{Context, Diagnostic, OpTrait, Operation, Region, Type, Value, ensure, types_of};

/// A place that control comes from or goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "RegionBranchPoint", alias = "RegionSuccessor")]
pub enum RegionPoint {
    /// The op itself: its start as a source, and its results as a target.
    Parent,
    /// One of its regions.
    Region(Region),
}

/// One way that control can take, with the values that go along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionEdge<'c> {
    /// Where it starts.
    pub from: RegionPoint,
    /// Where it ends.
    pub to: RegionPoint,
    /// The op that passes the values: the parent, or a terminator.
    pub source: Operation,
    /// Operands of `source`.
    pub passed: &'c [Value],
    /// The block arguments or results that they become.
    pub inputs: &'c [Value],
}

/// An op that passes control, and values, between its regions. The verifier checks the types along each edge.
#[doc(alias = "RegionBranchOpInterface")]
pub trait RegionBranch: AsOperation {
    /// Where control may go next. From [`RegionPoint::Parent`] that is where it starts.
    #[doc(alias = "getSuccessorRegions")]
    fn region_successors(&self, ctx: &Context, from: RegionPoint) -> Vec<RegionPoint>;

    /// The operands that it passes when control starts at `to`. By default there are none.
    #[doc(alias = "getEntrySuccessorOperands")]
    fn entry_operands<'c>(&self, _ctx: &'c Context, _to: RegionPoint) -> &'c [Value] {
        &[]
    }

    /// The values that receive what is passed to `to`. By default they are all results, or all arguments of the
    /// region's entry block; a loop leaves out its induction variable.
    fn successor_inputs<'c>(&self, ctx: &'c Context, to: RegionPoint) -> &'c [Value] {
        match to {
            RegionPoint::Parent => self.as_operation().results(ctx),
            RegionPoint::Region(region) => region.entry_block(ctx).map_or(&[], |entry| entry.arguments(ctx)),
        }
    }

    /// Whether a value of the type `passed` may become one of the type `input`. By default they must be equal.
    #[doc(alias = "areTypesCompatible")]
    fn can_pass(&self, _ctx: &Context, passed: Type, input: Type) -> bool {
        passed == input
    }

    /// Every edge: those from the parent, and those from each terminator that leaves a region.
    fn region_edges<'c>(&self, ctx: &'c Context) -> Vec<RegionEdge<'c>> {
        let op = self.as_operation();
        let edge =
            |from, to, source, passed| RegionEdge { from, to, source, passed, inputs: self.successor_inputs(ctx, to) };
        let mut edges = Vec::new();
        for to in self.region_successors(ctx, RegionPoint::Parent) {
            edges.push(edge(RegionPoint::Parent, to, op, self.entry_operands(ctx, to)));
        }
        for &region in op.regions(ctx) {
            let from = RegionPoint::Region(region);
            for to in self.region_successors(ctx, from) {
                for terminator in region.blocks(ctx).iter().filter_map(|block| block.last_op(ctx)) {
                    if let Some(passed) = terminator.forwarded_operands(ctx, to) {
                        edges.push(edge(from, to, terminator, passed));
                    }
                }
            }
        }
        edges
    }

    /// Whether control can come back to `region` before it leaves the op.
    fn is_repetitive(&self, ctx: &Context, region: Region) -> bool {
        let start = RegionPoint::Region(region);
        let mut reached = Vec::new();
        let mut pending = self.region_successors(ctx, start);
        while let Some(point) = pending.pop() {
            if point != RegionPoint::Parent && !reached.contains(&point) {
                reached.push(point);
                pending.extend(self.region_successors(ctx, point));
            }
        }
        reached.contains(&start)
    }
}

/// A terminator that leaves a region of a [`RegionBranch`] and passes on only some of its operands.
#[doc(alias = "RegionBranchTerminatorOpInterface")]
pub trait RegionBranchTerminator {
    /// The operands that go to `to`.
    fn forwarded_operands<'c>(&self, ctx: &'c Context, to: RegionPoint) -> &'c [Value];
}

/// The trait of a terminator that leaves its region and passes on all its operands, as a return or a yield does.
#[derive(Clone, Copy, Debug)]
pub struct ReturnLike;

impl OpTrait for ReturnLike {
    const NAME: &'static str = "ReturnLike";

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        let is_plain = op.results(ctx).is_empty() && op.successors(ctx).is_empty();
        ensure!(is_plain, "is return-like, so it must have no results and no successors");
        Ok(())
    }
}

impl Operation {
    /// What it passes to `to`, if it is a [`RegionBranchTerminator`] or [`ReturnLike`].
    pub fn forwarded_operands(self, ctx: &Context, to: RegionPoint) -> Option<&[Value]> {
        if let Some(terminator) = self.interface::<dyn RegionBranchTerminator>(ctx) {
            return Some(terminator.forwarded_operands(ctx, to));
        }
        self.has_trait::<ReturnLike>(ctx).then(|| self.operands(ctx))
    }
}

pub(super) fn verify(ctx: &Context, branch: &dyn RegionBranch) -> Result<(), Diagnostic> {
    let op = branch.as_operation();
    let name = |point, parent: &str| match op.regions(ctx).iter().position(|&own| RegionPoint::Region(own) == point) {
        Some(index) => format!("region #{index}"),
        None => parent.to_owned(),
    };
    for edge in branch.region_edges(ctx) {
        let passed = types_of(ctx, edge.passed);
        let inputs = types_of(ctx, edge.inputs);
        let fits = |(&passed, &input): (&Type, &Type)| branch.can_pass(ctx, passed, input);
        if passed.len() == inputs.len() && passed.iter().zip(&inputs).all(fits) {
            continue;
        }
        let error = Diagnostic::error(format!(
            "passes {} from {} to {}, where {} is expected",
            type_list(ctx, &passed),
            name(edge.from, "its operands"),
            name(edge.to, "its results"),
            type_list(ctx, &inputs)
        ));
        if edge.source == op {
            return Err(error);
        }
        return Err(error.with_note(Diagnostic::note("the values are passed here").at(ctx, edge.source.origin(ctx))));
    }
    Ok(())
}
