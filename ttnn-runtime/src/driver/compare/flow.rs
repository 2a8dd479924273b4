//! The tensors of one run, each with its sketch and with the tensors that it was computed from.

use std::collections::HashMap;

use ttnn_ir::Operation;
use ttnn_tensor::DType;

use super::sketch::Sketch;
use crate::driver::Plan;
use crate::driver::watch::produced;
use crate::error::Result;
use crate::execute::{Event, Hook};
use crate::mesh::MeshTensor;
use crate::model::{Arithmetic, Flow, Roles};

/// A pair this close is taken without trying other orders of the dimensions.
const CLOSE: f64 = 0.02;

/// An index into [`Dataflow::nodes`].
pub(super) type NodeId = usize;

pub(super) struct Node {
    /// The op and its step. `None` for an argument.
    pub origin: Option<(Operation, usize)>,
    /// Which of its op's tensors it is.
    pub index: usize,
    pub inputs: Vec<NodeId>,
    pub sketch: Sketch,
    pub dtype: DType,
    pub flow: Flow,
    /// Whether it follows from weights and constants alone.
    pub is_constant: bool,
    /// The nearest tensor of the reference.
    pub pair: Option<Pair>,
}

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub node: NodeId,
    pub error: f64,
    /// Whether the two have their dimensions in different orders.
    pub is_permuted: bool,
}

/// The data of a tensor. Calls, views and traces leave it where it is, and a new tensor in its place takes over its entry.
type Address = Vec<(usize, usize)>;

fn address(tensor: &MeshTensor) -> Address {
    tensor.distinct().iter().map(|shard| (shard.bytes().as_ptr().addr(), shard.len())).collect()
}

/// A [`Hook`] that records a run.
pub(super) struct Dataflow<'r> {
    pub nodes: Vec<Node>,
    pub arithmetic: Arithmetic,
    by_len: HashMap<usize, Vec<NodeId>>,
    by_address: HashMap<Address, NodeId>,
    /// The operands of the latest op to start, until that op ends.
    operands: Option<Vec<Address>>,
    reference: Option<&'r Dataflow<'r>>,
    roles: Roles,
    chips: usize,
}

impl<'r> Dataflow<'r> {
    /// For a run of `plan` on `arguments`. With a `reference`, each tensor is paired while it is still alive.
    pub(super) fn new(plan: &Plan<'_>, arguments: &[MeshTensor], reference: Option<&'r Dataflow<'r>>) -> Self {
        let mut dataflow = Self {
            nodes: Vec::new(),
            arithmetic: plan.arithmetic,
            by_len: HashMap::new(),
            by_address: HashMap::new(),
            operands: None,
            reference,
            roles: plan.roles.clone(),
            chips: plan.mesh().chips(),
        };
        for (index, (argument, port)) in arguments.iter().zip(plan.arguments()).enumerate() {
            if let Some(node) = dataflow.add(argument, None, index, Vec::new()) {
                node.is_constant = port.is_weight();
            }
        }
        dataflow
    }

    /// The node of a tensor that is alive.
    pub(super) fn find(&self, tensor: &MeshTensor) -> Option<NodeId> {
        self.by_address.get(&address(tensor)).copied()
    }

    /// The nodes with so many elements on each chip, in order.
    pub(super) fn with_len(&self, len: usize) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + Clone {
        self.by_len.get(&len).into_iter().flatten().map(|&id| (id, &self.nodes[id]))
    }

    fn add(
        &mut self,
        tensor: &MeshTensor,
        origin: Option<(Operation, usize)>,
        index: usize,
        inputs: Vec<NodeId>,
    ) -> Option<&mut Node> {
        if tensor.shape().contains(&0) {
            return None;
        }
        let sketch = Sketch::of(tensor, self.chips);
        let pair = self.reference.and_then(|reference| reference.nearest(&sketch, tensor));
        let is_constant = inputs.iter().all(|&input| self.nodes[input].is_constant);
        self.by_address.insert(address(tensor), self.nodes.len());
        self.by_len.entry(sketch.len()).or_default().push(self.nodes.len());
        let dtype = tensor.dtype();
        self.nodes.push(Node { origin, index, inputs, sketch, dtype, flow: Flow::Computes, is_constant, pair });
        self.nodes.last_mut()
    }

    fn nearest(&self, sketch: &Sketch, tensor: &MeshTensor) -> Option<Pair> {
        let by_error = |a: &Pair, b: &Pair| a.error.total_cmp(&b.error);
        let candidates = self.with_len(sketch.len());
        let in_order = candidates.clone().filter_map(|(node, known)| {
            Some(Pair { node, error: known.sketch.distance_if_near(sketch)?, is_permuted: false })
        });
        let in_order = in_order.min_by(by_error);
        if in_order.is_some_and(|pair| pair.error <= CLOSE) {
            return in_order;
        }
        let permuted = candidates.filter_map(|(node, known)| {
            Some(Pair { node, error: known.sketch.distance_if_permuted(tensor)?, is_permuted: true })
        });
        // Other samples give a slightly different error, which is no sign of another order.
        let is_better = |pair: &Pair| in_order.is_none_or(|in_order| pair.error < in_order.error / 2.0);
        permuted.min_by(by_error).filter(is_better).or(in_order)
    }
}

impl Hook for Dataflow<'_> {
    fn before(&mut self, event: &Event<'_>) -> Result<()> {
        self.operands = Some(event.operands().map(|(_, operand)| address(&operand)).collect());
        Ok(())
    }

    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        // A call only passes on what the ops inside it gave. The last of those has left no operands.
        let Some(operands) = self.operands.take() else { return Ok(()) };
        let step = event.step();
        let op = event.operation();
        let flow = self.roles.of(event.ctx(), op).flow;
        let inputs: Vec<NodeId> = operands.iter().filter_map(|operand| self.by_address.get(operand).copied()).collect();
        for (index, (kind, _, tensor)) in produced(event).into_iter().enumerate() {
            let is_passed_on = operands.contains(&address(&tensor));
            let inputs = match self.find(&tensor) {
                Some(source) if is_passed_on && kind == "result" => vec![source],
                _ => inputs.clone(),
            };
            if let Some(node) = self.add(&tensor, Some((op, step)), index, inputs) {
                node.flow =
                    if is_passed_on && kind == "result" && flow == Flow::Computes { Flow::Converts } else { flow };
            }
        }
        Ok(())
    }
}
