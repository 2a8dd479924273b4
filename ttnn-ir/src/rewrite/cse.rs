//! Common subexpression elimination.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::memory::Memory;
use super::{Pass, RemoveDeadCode, Rewriter};
use crate::analysis::Dominance;
use crate::builtin::DictionaryAttr;
use crate::op::Flags;
use crate::{Attribute, Block, Context, Diagnostic, Operation, OperationName, Type, Value};

/// Replaces each op that has no effects with an equal one that dominates it, and removes dead code. Ops are equal when
/// their operands, properties, attributes and result types are; floats go by their bits.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cse;

impl Cse {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Cse {
    fn name(&self) -> &str {
        "cse"
    }

    fn run(&self, ctx: &mut Context, root: Operation) -> Result<(), Diagnostic> {
        let mut merger = Merger { memory: Memory::analyse(ctx, root), ..Merger::default() };
        merger.visit_regions(ctx, root, root);
        RemoveDeadCode.run(ctx, root)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    /// The closest op around it that is isolated from above.
    scope: Operation,
    name: OperationName,
    operands: SmallVec<[Value; 4]>,
    properties: SmallVec<[Option<Attribute>; 4]>,
    attributes: Option<DictionaryAttr>,
    result_types: SmallVec<[Type; 4]>,
}

#[derive(Default)]
struct Merger {
    memory: Memory,
    dominance: Dominance,
    /// The ops that dominate the one being visited.
    available: HashMap<Key, Operation>,
    /// The keys of `available`, oldest first, so that leaving a block can forget its own.
    history: Vec<Key>,
}

impl Merger {
    fn visit_regions(&mut self, ctx: &mut Context, parent: Operation, scope: Operation) {
        for region in parent.regions(ctx).to_vec() {
            let outside = self.history.len();
            // The blocks that dominate the next, each with the history before it.
            let mut dominators: Vec<(Block, usize)> = Vec::new();
            for block in self.dominance.preorder(ctx, region).to_vec() {
                let parent = self.dominance.immediate_dominator(ctx, block);
                while let Some((_, mark)) = dominators.pop_if(|(open, _)| Some(*open) != parent) {
                    self.forget_since(mark);
                }
                dominators.push((block, self.history.len()));
                self.visit_block(ctx, block, scope);
            }
            self.forget_since(outside);
        }
    }

    fn forget_since(&mut self, mark: usize) {
        for key in self.history.drain(mark..) {
            self.available.remove(&key);
        }
    }

    fn visit_block(&mut self, ctx: &mut Context, block: Block, scope: Operation) {
        for op in block.ops(ctx).collect::<Vec<_>>() {
            if op.is_erased(ctx) {
                continue;
            }
            self.visit_regions(ctx, op, if op.has_flag(ctx, Flags::ISOLATED) { op } else { scope });
            let Some(key) = self.key(ctx, op, scope) else { continue };
            if let Some(earlier) = self.available.get(&key) {
                let values = earlier.results(ctx).to_vec();
                Rewriter::new(ctx, op, &mut self.memory, &mut Vec::new()).replace(op, values);
            } else {
                self.history.push(key.clone());
                self.available.insert(key, op);
            }
        }
    }

    fn key(&self, ctx: &Context, op: Operation, scope: Operation) -> Option<Key> {
        let (operands, results) = (op.operands(ctx), op.results(ctx));
        let is_candidate = !results.is_empty()
            && op.regions(ctx).is_empty()
            && !op.has_flag(ctx, Flags::TERMINATOR.and(Flags::UNREPEATABLE))
            && op.effects(ctx).is_some_and(|effects| effects.is_empty())
            && !operands.iter().chain(results).any(|&value| self.memory.is_mutable(value));
        is_candidate.then(|| {
            let mut operands = SmallVec::from_slice(operands);
            if op.has_flag(ctx, Flags::COMMUTATIVE) {
                operands.sort_by_key(|operand: &Value| operand.id());
            }
            Key {
                scope,
                name: op.operation_name(ctx),
                operands,
                properties: SmallVec::from_slice(op.slots(ctx)),
                attributes: op.discardable_dictionary(ctx),
                result_types: results.iter().map(|result| result.ty(ctx)).collect(),
            }
        })
    }
}
