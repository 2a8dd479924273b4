//! From paired tensors to the ops at fault.
//!
//! A tensor is *sound* if the reference has one as near as the error of its inputs explains. Many that are not sound
//! are harmless, since a compiler fuses and splits ops. They are blamed only if nothing sound lies between them and a
//! wrong output.

use std::collections::{HashSet, VecDeque};

use ttnn_tensor::DType;

use super::flow::{Dataflow, Node, NodeId};
use crate::model::{Arithmetic, Flow};

/// How much one op, or a few that have no pair, may magnify the error of their inputs.
const GROWTH: f64 = 3.0;
/// What rounding to bf16 may add on that way.
const ROUNDING: f64 = 0.015;
/// What a card's matrix unit may add to a product: long sums in bf16 lose about half of this.
const MATRIX_UNIT: f64 = 0.15;
const MOST_SUSPECTS: usize = 12;

/// An op of the program, with the error before and after it.
#[derive(Clone, Copy)]
pub(super) struct Blamed {
    pub node: NodeId,
    /// Its counterpart in the reference.
    pub counterpart: Option<NodeId>,
    pub before: f64,
    pub after: Option<f64>,
    /// For an op that only rounds, the error that it adds.
    pub added: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The largest error among its inputs.
    before: f64,
    /// The most error that it may have and be sound.
    allowance: f64,
    /// Its error if it is sound, and else what rounding alone would have made it.
    error: f64,
    is_sound: bool,
    /// Whether it leads to a wrong output through nothing that is sound in the reference's order.
    does_harm: bool,
    /// Whether something sound was computed from it.
    is_cleared: bool,
}

pub(super) struct Blame<'a> {
    reference: &'a Dataflow<'a>,
    program: &'a Dataflow<'a>,
    /// Whether both are compiles, whose ops are alike, and not a source and its compile.
    are_alike: bool,
    states: Vec<State>,
}

/// The relative error of encoding in a block format, with room to spare.
fn encoding_error(dtype: DType) -> f64 {
    match dtype {
        DType::Bfp4 => 0.3,
        DType::Bfp8 => 0.02,
        _ => 0.0,
    }
}

impl<'a> Blame<'a> {
    pub(super) fn new(reference: &'a Dataflow<'a>, program: &'a Dataflow<'a>, are_alike: bool) -> Self {
        let mut states: Vec<State> = Vec::new();
        for node in &program.nodes {
            let before = node.inputs.iter().map(|&input| states[input].error).fold(0.0, f64::max);
            let mut allowance = (GROWTH * before).min(before + 0.2) + ROUNDING + encoding_error(node.dtype);
            if node.flow == Flow::Multiplies && program.arithmetic == Arithmetic::Card {
                allowance += MATRIX_UNIT;
            }
            let paired = node.pair.map(|pair| pair.error).filter(|&error| error <= allowance);
            let error = paired.unwrap_or_else(|| before.hypot(conversion_error(program, node)));
            states.push(State { before, allowance, error, is_sound: paired.is_some(), ..State::default() });
        }
        Self { reference, program, are_alike, states }
    }

    /// Whether the rounding on the way to `node` explains this much error in it.
    pub(super) fn explains(&self, node: NodeId, error: f64) -> bool {
        error <= self.states[node].allowance
    }

    pub(super) fn is_sound(&self, node: NodeId) -> bool {
        self.states[node].is_sound
    }

    /// The error of all conversions to block floats together, which the program has chosen to make.
    pub(super) fn chosen_error(&self) -> f64 {
        let encoded = self.program.nodes.iter().zip(&self.states).filter(|(node, _)| node.dtype.is_block_float());
        encoded.map(|(_, state)| (state.error.powi(2) - state.before.powi(2)).max(0.0)).sum::<f64>().sqrt()
    }

    pub(super) fn sound_count(&self) -> usize {
        self.states.iter().filter(|state| state.is_sound).count()
    }

    /// The error that `node` was computed with.
    pub(super) fn error_before(&self, node: NodeId) -> f64 {
        self.states[node].before
    }

    /// Follows the harm back from the outputs that rounding does not explain.
    pub(super) fn trace_back(&mut self, wrong_outputs: &[NodeId]) {
        for &output in wrong_outputs {
            self.states[output].is_sound = false;
            self.states[output].does_harm = true;
        }
        for (id, node) in self.program.nodes.iter().enumerate().rev() {
            let state = self.states[id];
            for &input in &node.inputs {
                // A wrong permutation leaves a tensor that pairs in another order.
                let is_permuted = self.program.nodes[input].pair.is_some_and(|pair| pair.is_permuted);
                let input = &mut self.states[input];
                input.does_harm |= state.does_harm && (!input.is_sound || is_permuted);
                input.is_cleared |= !state.does_harm && (state.is_sound || state.is_cleared);
            }
        }
    }

    /// The first op that has the very inputs of one in another compile, and another result.
    pub(super) fn first_changed_op(&self) -> Option<Blamed> {
        if !self.are_alike {
            return None;
        }
        let is_exact = |id: NodeId| self.program.nodes[id].pair.is_some_and(|pair| pair.error == 0.0);
        let mut candidates =
            (0..self.states.len()).filter(|&id| self.program.nodes[id].inputs.iter().all(|&it| is_exact(it)));
        candidates.find_map(|id| self.against_twin(id, 0.0))
    }

    /// The ops that may have done the harm, the likeliest first.
    pub(super) fn suspects(&self) -> Vec<Blamed> {
        let nodes = &self.program.nodes;
        let harmful: Vec<NodeId> =
            (0..nodes.len()).filter(|&id| self.states[id].does_harm && nodes[id].origin.is_some()).collect();
        let twins = harmful.iter().filter_map(|&id| self.against_twin(id, GROWTH * self.states[id].before + ROUNDING));
        let mut suspects: Vec<Blamed> = twins.take(if self.are_alike { 1 } else { 3 }).collect();
        if self.are_alike && !suspects.is_empty() {
            return suspects;
        }

        let mut unsound: Vec<NodeId> = harmful.into_iter().filter(|&id| !self.states[id].is_sound).collect();
        let passes_on = |id: NodeId| {
            matches!(nodes[id].flow, Flow::Converts | Flow::Moves)
                && nodes[id].inputs.iter().any(|&input| !self.states[input].is_sound)
        };
        // Weights are prepared first, and often in ways that the reference has no counterpart for.
        unsound.sort_by_key(|&id| {
            (nodes[id].flow == Flow::Converts, self.states[id].is_cleared, passes_on(id), nodes[id].is_constant, id)
        });
        // The values of a wrongly rearranged tensor still pair, so the harm shows only in the op that reads it.
        if let Some(first) = suspects.first().map(|it| it.node).or(unsound.first().copied()) {
            let mut leading = vec![first];
            leading.extend(self.rearrangements_before(first));
            unsound.splice(..0, leading);
        }
        for id in unsound {
            let op = |id: NodeId| nodes[id].origin.map(|(op, _)| op);
            if suspects.len() < MOST_SUSPECTS && suspects.iter().all(|known| op(known.node) != op(id)) {
                suspects.push(self.with_pair(id));
            }
        }
        suspects
    }

    /// The nearest ops that moved the elements of `id`'s inputs, with nothing computed in between.
    fn rearrangements_before(&self, id: NodeId) -> Vec<NodeId> {
        const MOST: usize = 4;
        let nodes = &self.program.nodes;
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = VecDeque::from(nodes[id].inputs.clone());
        while found.len() < MOST
            && let Some(id) = pending.pop_front()
        {
            if matches!(nodes[id].flow, Flow::Converts | Flow::Moves) && seen.insert(id) {
                if nodes[id].flow == Flow::Moves {
                    found.push(id);
                }
                pending.extend(&nodes[id].inputs);
            }
        }
        found
    }

    /// The ops that add the most error by rounding, with how much each adds.
    pub(super) fn roundings(&self) -> Vec<Blamed> {
        let mut roundings = Vec::new();
        for (id, state) in self.states.iter().enumerate() {
            if state.error > state.before && self.program.nodes[id].origin.is_some() {
                let added = Some((state.error.powi(2) - state.before.powi(2)).sqrt());
                roundings.push(Blamed { after: Some(state.error), added, ..self.with_pair(self.computed_by(id)) });
            }
        }
        roundings.sort_by(|a, b| b.added.unwrap_or(0.0).total_cmp(&a.added.unwrap_or(0.0)));
        let mut listed = HashSet::new();
        roundings.retain(|blamed| listed.insert(blamed.node));
        roundings.truncate(MOST_SUSPECTS);
        roundings
    }

    /// An op that only moves values rounds nothing. Error that first shows there is that of the op before it.
    fn computed_by(&self, mut id: NodeId) -> NodeId {
        let nodes = &self.program.nodes;
        while let [input] = nodes[id].inputs[..]
            && matches!(nodes[id].flow, Flow::Converts | Flow::Moves)
            && nodes[input].dtype == nodes[id].dtype
            && nodes[input].origin.is_some()
        {
            id = input;
        }
        id
    }

    pub(super) fn with_pair(&self, id: NodeId) -> Blamed {
        let pair = self.program.nodes[id].pair;
        Blamed {
            node: id,
            counterpart: pair.map(|pair| pair.node),
            before: self.states[id].before,
            after: pair.map(|pair| pair.error),
            added: None,
        }
    }

    /// Blames `id` if the reference has a *twin*, an op whose inputs are within `closeness` of its own, and the
    /// program has that twin's result nowhere.
    fn against_twin(&self, id: NodeId, closeness: f64) -> Option<Blamed> {
        let node = &self.program.nodes[id];
        let state = self.states[id];
        if node.origin.is_none() || node.flow == Flow::Converts || (node.inputs.is_empty() && state.is_sound) {
            return None;
        }
        let is_near = |theirs: &Node, ours: &Node, limit: f64| {
            theirs.sketch.distance_if_near(&ours.sketch).is_some_and(|error| error <= limit)
        };
        let takes =
            |theirs: NodeId, ours: NodeId| is_near(&self.reference.nodes[theirs], &self.program.nodes[ours], closeness);
        let candidates = self.reference.with_len(node.sketch.len());
        let twins = candidates.clone().filter(|(_, twin)| {
            twin.origin.is_some()
                && twin.index == node.index
                && twin.flow != Flow::Converts
                && twin.inputs.iter().all(|&theirs| node.inputs.iter().any(|&ours| takes(theirs, ours)))
                && node.inputs.iter().all(|&ours| twin.inputs.iter().any(|&theirs| takes(theirs, ours)))
        });
        let twins: Vec<_> = twins.collect();
        let allowance = |twin: &Node| state.allowance + encoding_error(twin.dtype);
        if twins.iter().any(|(_, twin)| is_near(twin, node, allowance(twin))) {
            return None;
        }
        for (twin_id, twin) in twins {
            // A fused op gives what the reference gives further on.
            let is_fused = candidates.clone().any(|(later, it)| {
                later > twin_id && is_near(it, node, allowance(twin)) && self.descends(later, twin_id)
            });
            let is_lost =
                !self.program.with_len(node.sketch.len()).any(|(_, ours)| is_near(twin, ours, allowance(twin)));
            if is_lost && !is_fused {
                let after = Some(twin.sketch.distance(&node.sketch));
                return Some(Blamed { node: id, counterpart: Some(twin_id), before: state.before, after, added: None });
            }
        }
        None
    }

    /// Whether the reference computes `later` from `earlier` in the few ops that a fusion spans.
    fn descends(&self, later: NodeId, earlier: NodeId) -> bool {
        const LONGEST_FUSION: usize = 16;
        let mut generation = vec![later];
        for _ in 0..LONGEST_FUSION {
            if generation.contains(&earlier) {
                return true;
            }
            generation = generation.iter().flat_map(|&id| &self.reference.nodes[id].inputs).copied().collect();
            generation.retain(|&id| id >= earlier);
            generation.sort_unstable();
            generation.dedup();
        }
        false
    }
}

/// What a conversion between float types changed.
fn conversion_error(dataflow: &Dataflow<'_>, node: &Node) -> f64 {
    match node.inputs[..] {
        [input] if node.flow == Flow::Converts && node.dtype.is_float() => {
            dataflow.nodes[input].sketch.distance(&node.sketch).min(1.0)
        }
        _ => 0.0,
    }
}
