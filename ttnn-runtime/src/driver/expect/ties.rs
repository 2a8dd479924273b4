//! Telling an index that rounding flipped from a wrong one.
//!
//! During the run, the scores of each op that ranks are kept, and its indices are followed through the ops that only
//! pass values on. A tensor is known by the address of its data, which calls, views and traces leave alone.

use std::collections::HashMap;
use std::sync::Arc;

use ttnn_tensor::Tensor;
use ttnn_tensor::compare::{Magnitudes, Mismatch, values};
use ttnn_tensor::files::Stack;
use ttnn_tensor::tensor::resolve_axis;

use crate::driver::Plan;
use crate::driver::watch::produced;
use crate::execute::Event;
use crate::mesh::MeshTensor;
use crate::model::{Flow, Roles};

/// Two roundings to bf16, relative to the value.
const ROUNDING: f64 = 1.0 / 128.0;

pub(in crate::driver) struct Ties {
    roles: Roles,
    by_address: HashMap<usize, Descendant>,
}

/// One execution of an op that ranks.
struct Ranking {
    scores: MeshTensor,
    indices: MeshTensor,
    axis: Option<usize>,
}

/// A tensor that holds indices from a ranking.
#[derive(Clone)]
struct Descendant {
    ranking: Arc<Ranking>,
    /// Whether each index is still in its row-major place, on its chip.
    is_in_place: bool,
    /// Keeps its address from being used again.
    _data: Tensor,
}

fn address(tensor: &Tensor) -> usize {
    tensor.bytes().as_ptr().addr()
}

impl Ties {
    /// `None` if no op of the plan ranks.
    pub(in crate::driver) fn of(plan: &Plan<'_>) -> Option<Self> {
        let mut steps = plan.program.functions.iter().flat_map(|function| &function.steps);
        let ranks = steps.any(|step| matches!(plan.roles.of(plan.ctx(), step.op).flow, Flow::Ranks { .. }));
        ranks.then(|| Self { roles: plan.roles.clone(), by_address: HashMap::new() })
    }

    pub(in crate::driver) fn note(&mut self, event: &Event<'_>) {
        let (ranking, is_in_place) = match self.roles.of(event.ctx(), event.operation()).flow {
            Flow::Ranks { dim } => {
                let (Some((_, scores)), Some((_, indices))) = (event.operands().next(), event.results().last()) else {
                    return;
                };
                let axis = dim.and_then(|dim| resolve_axis(dim, scores.shape().len()).ok());
                (Arc::new(Ranking { scores, indices, axis }), true)
            }
            flow @ (Flow::Converts | Flow::Moves) => {
                let find =
                    |(_, operand): (usize, MeshTensor)| self.by_address.get(&address(operand.distinct().first()?));
                let Some(source) = event.operands().find_map(find) else { return };
                (source.ranking.clone(), source.is_in_place && flow == Flow::Converts)
            }
            _ => return,
        };
        let Some((_, _, tensor)) = produced(event).pop() else { return };
        for shard in tensor.distinct() {
            let descendant = Descendant { ranking: ranking.clone(), is_in_place, _data: shard.clone() };
            self.by_address.entry(address(shard)).or_insert(descendant);
        }
    }

    /// The ranking that `output` has its values from, if there is one.
    pub(super) fn behind(&self, output: &Stack, tolerance: f64) -> Option<Scores<'_>> {
        let first = &output.entries()[0];
        let Descendant { ranking, is_in_place, .. } = self.by_address.get(&address(first))?;
        let is_in_place = *is_in_place && ranking.indices.shape().iter().product::<usize>() == first.len();
        Some(Scores { ranking, is_in_place, tolerance, places: None, lane: None })
    }
}

/// A chip, and a row-major position in its indices.
type Place = (usize, usize);

pub(super) struct Scores<'a> {
    ranking: &'a Ranking,
    is_in_place: bool,
    tolerance: f64,
    /// Where the ranking gave each index.
    places: Option<HashMap<i128, Vec<Place>>>,
    /// The latest that was read.
    lane: Option<Lane>,
}

/// The scores that one index was chosen from.
struct Lane {
    /// Its chip, and the position of its first score.
    start: Place,
    scores: Vec<f64>,
    mean: f64,
    deviation: f64,
}

impl Scores<'_> {
    /// Whether the index that was found and the one that was expected have all but the same score.
    pub(super) fn is_near_tie(&mut self, mismatch: Mismatch) -> bool {
        let (Some(actual), Some(expected)) = (mismatch.actual, mismatch.expected) else { return false };
        // An index that was moved could come from any place that gave it, so it has to tie in all of them.
        let places = if self.is_in_place { vec![(mismatch.entry, mismatch.position)] } else { self.places_of(actual) };
        !places.is_empty() && places.into_iter().all(|place| self.ties_at(place, [actual, expected]) == Some(true))
    }

    fn places_of(&mut self, index: i128) -> Vec<Place> {
        let indices = &self.ranking.indices;
        let places = self.places.get_or_insert_with(|| {
            let mut places = HashMap::<_, Vec<_>>::new();
            for chip in indices.chips().unwrap_or(0..1) {
                for (position, index) in indices.shard(chip).into_iter().flat_map(values).enumerate() {
                    places.entry(index as i128).or_default().push((chip, position));
                }
            }
            places
        });
        places.get(&index).cloned().unwrap_or_default()
    }

    fn ties_at(&mut self, place: Place, indices: [i128; 2]) -> Option<bool> {
        let tolerance = if self.ranking.scores.dtype().is_float() { self.tolerance } else { 0.0 };
        let lane = self.lane_at(place)?;
        let score = |index: i128| lane.scores.get(usize::try_from(index).ok()?).copied();
        let found = score(indices[0])?;
        let wanted = score(indices[1])?;
        let noise = tolerance / 2.0 * (found - lane.mean).abs().max(lane.deviation);
        let rounding = tolerance.min(ROUNDING) * found.abs();
        Some(found == wanted || (found.is_finite() && (found - wanted).abs() <= noise + rounding))
    }

    fn lane_at(&mut self, (chip, position): Place) -> Option<&Lane> {
        let scores = self.ranking.scores.shard(chip)?;
        let shape = scores.shape();
        let (length, stride) = match self.ranking.axis {
            Some(axis) => (shape[axis], shape[axis + 1..].iter().product()),
            None => (scores.len(), 1),
        };
        let lanes = scores.len().checked_div(length)?;
        let kept = self.ranking.indices.shape().iter().product::<usize>().checked_div(lanes)?;
        let start = (chip, position.checked_div(kept * stride)? * length * stride + position % stride);
        if self.lane.as_ref().is_none_or(|lane| lane.start != start) {
            let mut values = vec![0.0; length];
            for (index, value) in values.iter_mut().enumerate() {
                scores.read_f64(start.1 + index * stride, std::slice::from_mut(value));
            }
            self.lane = Some(Lane::new(start, values));
        }
        self.lane.as_ref()
    }
}

impl Lane {
    fn new(start: Place, scores: Vec<f64>) -> Self {
        let mut magnitudes = Magnitudes::default();
        magnitudes.extend(scores.iter().copied());
        let huge_from = magnitudes.huge_from();
        let unmasked: Vec<f64> = scores.iter().copied().filter(|score| score.abs() < huge_from).collect();
        let count = unmasked.len().max(1) as f64;
        let mean = unmasked.iter().sum::<f64>() / count;
        let deviation = (unmasked.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / count).sqrt();
        Self { start, scores, mean, deviation }
    }
}
