//! Running two programs on the same inputs, to find the op at which they part.
//!
//! They run one after the other, and only a sample of each tensor is kept, so the two take about the memory of one.

mod blame;
#[cfg(feature = "cli")]
mod census;
mod flow;
mod quote;
mod sides;
mod sketch;

use std::collections::HashMap;

use ttnn_tensor::files::Stack;
use ttnn_tensor::tensor::Dims;
use ttnn_tensor::{DType, Tensor};

use self::blame::{Blame, Blamed};
#[cfg(feature = "cli")]
pub(crate) use self::census::Census;
use self::flow::{Dataflow, NodeId};
use self::sides::{Side, Sides};
use super::expect::{Judge, Ties};
use super::{Limits, Plan, Port, outputs};
use crate::divergence::{Cause, Divergence};
use crate::error::{Result, ensure};
use crate::execute::{Event, Hook};
use crate::mesh::MeshTensor;
use crate::verdict::{TensorVerdict, Verdict};

impl Plan<'_> {
    /// Runs `reference` and then this plan on `arguments`, and finds where they part.
    ///
    /// The reference is the TTIR source of this program or another compile of it, with the same arguments and mesh.
    ///
    /// ```no_run
    /// use ttnn_runtime::{Limits, Loader};
    ///
    /// let source = Loader::new().load("ttir.mlir")?;
    /// let compiled = Loader::new().load("ttnn.mlir")?;
    /// let mut plan = compiled.planner().plan()?;
    /// let arguments = plan.seeded_arguments()?;
    /// let mut divergence = plan.compare(source.planner().plan()?, arguments, Limits::default())?;
    /// divergence.quote(&source, &compiled);
    /// print!("{divergence}");
    /// # Ok::<(), ttnn_runtime::Error>(())
    /// ```
    pub fn compare(
        &mut self,
        mut reference: Plan<'_>,
        mut arguments: Vec<MeshTensor>,
        limits: Limits,
    ) -> Result<Divergence> {
        self.check_comparable(&reference).map_err(|error| self.at_entry(error))?;
        self.prepare(&mut arguments).map_err(|error| self.at_entry(error))?;
        let mut theirs = Vec::new();
        for (argument, port) in arguments.iter_mut().zip(reference.arguments()) {
            theirs.push(share_with(argument, port)?);
        }
        let mut their_flow = Dataflow::new(&reference, &theirs, None);
        let results = reference.run_with(&mut theirs, &mut their_flow)?;
        let expected: HashMap<String, Stack> = reference.output_stacks(&theirs, &results)?.into_iter().collect();
        let are_alike = is_compiled(&reference) == is_compiled(self);
        let their_ctx = reference.ctx.clone();
        let their_entry = reference.entry();
        drop((reference, theirs, results));

        let mut hooks = Hooks { flow: Dataflow::new(self, &arguments, Some(&their_flow)), ties: Ties::of(self) };
        let results = self.run_with(&mut arguments, &mut hooks)?;
        let verdict = judge(&self.output_stacks(&arguments, &results)?, &expected, limits, hooks.ties.as_ref())?;
        let updated = self.arguments().iter().zip(&arguments).filter(|(port, _)| port.is_updated());
        let tensors = self.results().iter().zip(&results).chain(updated);
        let nodes: HashMap<&str, NodeId> =
            tensors.filter_map(|(port, tensor)| Some((port.name(), hooks.flow.find(tensor)?))).collect();

        let blame = Blame::new(&their_flow, &hooks.flow, are_alike);
        let sides = Sides {
            ours: Side { ctx: self.ctx(), entry: self.entry(), flow: &hooks.flow },
            theirs: Side { ctx: &their_ctx, entry: their_entry, flow: &their_flow },
        };
        Ok(conclude(blame, verdict, &nodes, limits, &sides))
    }

    fn check_comparable(&self, reference: &Plan<'_>) -> Result<()> {
        let sides =
            [("arguments", self.arguments(), reference.arguments()), ("results", self.results(), reference.results())];
        for (what, ours, theirs) in sides {
            ensure!(ours.len() == theirs.len(), "has {} {what}, but the reference has {}", ours.len(), theirs.len());
        }
        for (ours, theirs) in self.arguments().iter().zip(reference.arguments()) {
            let shapes = [ours, theirs].map(|port| port.spec().shape());
            ensure!(
                without_ones(shapes[0]) == without_ones(shapes[1]),
                "takes `{}` as {}, but the reference takes it as {}",
                ours.name(),
                Dims(shapes[0]),
                Dims(shapes[1])
            );
        }
        let meshes = [self.mesh(), reference.mesh()];
        ensure!(
            meshes[0].chips() == meshes[1].chips(),
            "runs on a {} mesh, but the reference on {}",
            meshes[0],
            meshes[1]
        );
        Ok(())
    }
}

fn without_ones(shape: &[usize]) -> Vec<usize> {
    shape.iter().copied().filter(|&extent| extent != 1).collect()
}

fn is_compiled(plan: &Plan<'_>) -> bool {
    let ctx = plan.ctx();
    let mut steps = plan.program.functions.iter().flat_map(|function| &function.steps);
    steps.any(|step| step.op.operation_name(ctx).dialect(ctx) == "ttnn")
}

/// `argument` as the reference's `port` takes it. If that type is the narrower, the program gets the same values too.
fn share_with(argument: &mut MeshTensor, port: &Port) -> Result<MeshTensor> {
    let ours = argument.dtype();
    let theirs = port.spec().dtype();
    let converted = match theirs {
        _ if ours == theirs => return argument.reshape(port.spec().shape()),
        // A chip holds truth values as floats, of which a cast would make nearly all true.
        DType::Bool => argument.map(|shard| {
            let flags: Vec<u8> = shard.to_f32_vec()?.into_iter().map(|value| u8::from(value > 0.0)).collect();
            Tensor::from_slice(shard.shape(), &flags)?.cast(theirs)
        })?,
        _ => argument.cast(theirs, false)?,
    };
    if !theirs.is_float() {
        *argument = converted.cast(ours, false)?;
    }
    converted.reshape(port.spec().shape())
}

struct Hooks<'a> {
    flow: Dataflow<'a>,
    ties: Option<Ties>,
}

impl Hook for Hooks<'_> {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        self.flow.before(event)
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        if let Some(ties) = &mut self.ties {
            ties.note(event);
        }
        self.flow.after(event)
    }
}

/// An argument that only one of the two updates in place is left out, since the other returns its new value.
fn judge(
    actual: &[(String, Stack)],
    expected: &HashMap<String, Stack>,
    limits: Limits,
    ties: Option<&Ties>,
) -> Result<Verdict> {
    let mut judge = Judge::new(limits, ties);
    for (name, actual) in actual {
        let Some(expected) = expected.get(name) else { continue };
        let shape = actual.entries()[0].shape();
        if without_ones(shape) != without_ones(expected.entries()[0].shape()) {
            judge.fail(
                name,
                format!("the shape is {}, but {} is expected", Dims(actual.shape()), Dims(expected.shape())),
            );
            continue;
        }
        // A result that was aggregated on one side only has a single entry there.
        let entries = expected.entries().iter().cycle().take(actual.entries().len());
        let entries = entries.map(|entry| entry.reshape(shape)).collect::<Result<_>>()?;
        judge.compare(name, actual, &outputs::stack(entries)?)?;
    }
    Ok(judge.finish())
}

/// Whether the outputs are no further off than the `chosen` error of block floats makes them. Weights in bfp4 alone cost
/// more than the default tolerance.
fn within_choice(outputs: &Verdict, chosen: f64, limits: Limits) -> bool {
    let is_allowed = |error: f64| error <= limits.tolerance() + chosen;
    chosen > limits.tolerance() && outputs.tensors.iter().filter_map(|tensor| tensor.relative_error).all(is_allowed)
}

/// `nodes` has the node of each output.
fn conclude(
    mut blame: Blame<'_>,
    outputs: Verdict,
    nodes: &HashMap<&str, NodeId>,
    limits: Limits,
    sides: &Sides<'_>,
) -> Divergence {
    let is_rounding = |tensor: &TensorVerdict, node: NodeId| match (tensor.relative_error, tensor.worst_row_error) {
        (Some(all), Some(row)) => blame.explains(node, all.max(row / 4.0)),
        _ => tensor.mismatches.is_some() && blame.error_before(node) > limits.tolerance() / 2.0,
    };
    let mut wrong = Vec::new();
    let mut is_all_rounding = true;
    for tensor in outputs.tensors.iter().filter(|tensor| tensor.passed == Some(false)) {
        let node = nodes.get(tensor.name.as_str()).copied();
        if !node.is_some_and(|node| is_rounding(tensor, node)) {
            is_all_rounding = false;
            wrong.extend(node);
        }
    }
    let is_as_chosen = is_all_rounding && limits.is_default() && within_choice(&outputs, blame.chosen_error(), limits);
    let roundings = blame.roundings();
    let paired = blame.sound_count();
    blame.trace_back(&wrong);

    // A wrong op may move the outputs by less than their limits. Between compiles it is found all the same.
    let is_identical = outputs.tensors.iter().all(|it| it.worst_at.is_none() && it.passed == Some(true));
    let changed = if is_identical { None } else { blame.first_changed_op() };
    let (cause, suspects) = match changed {
        Some(changed) => (Some(Cause::WrongOp), vec![changed]),
        None if outputs.passed || is_as_chosen => (None, Vec::new()),
        None if is_all_rounding => (Some(Cause::Rounding), roundings.clone()),
        None => (Some(Cause::WrongOp), blame.suspects()),
    };
    let described = |blamed: &[Blamed]| blamed.iter().filter_map(|it| sides.describe(it)).collect();
    Divergence {
        file: sides.ours.file(),
        reference_file: sides.theirs.file(),
        agrees: cause.is_none(),
        cause,
        suspects: described(&suspects),
        rounding: described(&roundings),
        outputs,
        tensors: sides.ours.flow.nodes.len(),
        paired,
        pairings: sides.pairings(&blame, &suspects, cause),
    }
}
