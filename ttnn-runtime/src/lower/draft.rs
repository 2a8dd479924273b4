//! A function while it is being planned: the slots of its values, and its steps so far.

use std::ops::Range;

use foldhash::HashMap;
use ttnn_ir::builtin::TupleType;
use ttnn_ir::{Context, Operation, Type, Value};

use super::program::{Function, Slot, Slots, Step};
use crate::error::{Result, bail, ensure};
use crate::target::{Chip, TensorSpec, Tensors};

const MAX_TUPLE_DEPTH: usize = 64;
const MAX_TUPLE_LEAVES: usize = 1 << 16;
/// Calls can multiply a small text into more steps than could ever run.
const MAX_STEPS: u64 = 10_000_000;

pub(super) struct Draft {
    pub function: Function,
    pub tensors: Tensors,
    pub slots: HashMap<Value, Slots>,
    /// The step that opened a trace capture which has not ended yet.
    pub capture: Option<usize>,
}

impl Draft {
    pub(super) fn new(op: Operation, return_op: Operation, tensors: Tensors) -> Self {
        let function = Function {
            op,
            parameters: 0,
            specs: Vec::new(),
            values: Vec::new(),
            steps: Vec::new(),
            returns: Slots::new(),
            return_op,
            cost: 0,
            height: 0,
        };
        Self { function, tensors, slots: HashMap::default(), capture: None }
    }

    /// Gives `values` the next slots.
    pub(super) fn define(&mut self, values: &[Value], leaves: &mut Leaves<'_>) -> Result<Range<Slot>> {
        let function = &mut self.function;
        let first = function.specs.len();
        for &value in values {
            let start = function.specs.len();
            function.specs.extend_from_slice(leaves.of(value.ty(leaves.ctx), self.tensors)?);
            function.values.resize(function.specs.len(), value);
            self.slots.insert(value, (start..function.specs.len()).collect());
            ensure!(function.specs.len() as u64 <= MAX_STEPS, "is in a function with over {MAX_STEPS} values");
        }
        Ok(first..function.specs.len())
    }

    pub(super) fn slots_of(&self, values: &[Value]) -> Result<Slots> {
        let mut slots = Slots::new();
        for value in values {
            let Some(found) = self.slots.get(value) else { bail!("uses a value that is not defined before it") };
            slots.extend_from_slice(found);
            ensure!(slots.len() <= MAX_TUPLE_LEAVES, "has more than the limit of {MAX_TUPLE_LEAVES} operands");
        }
        Ok(slots)
    }

    pub(super) fn signature(&self, operands: &[Slot], results: Range<Slot>) -> Signature {
        let specs = &self.function.specs;
        Signature {
            operands: operands.iter().map(|&slot| specs[slot].clone()).collect(),
            results: specs[results].into(),
        }
    }

    pub(super) fn push(&mut self, step: Step) -> Result<()> {
        self.function.cost += 1;
        ensure!(self.function.cost <= MAX_STEPS, "takes the run past the limit of {MAX_STEPS} ops");
        self.function.steps.push(step);
        Ok(())
    }
}

/// The types of an op's operands and results, with tuples flattened.
pub(super) struct Signature {
    pub operands: Box<[TensorSpec]>,
    pub results: Box<[TensorSpec]>,
}

/// The types in each type, once tuples are flattened.
pub(super) struct Leaves<'a> {
    ctx: &'a Context,
    chip: &'a Chip,
    /// Whether elements that cannot be computed with are allowed.
    dry_run: bool,
    known: HashMap<(Type, Tensors), Vec<TensorSpec>>,
}

impl<'a> Leaves<'a> {
    pub(super) fn new(ctx: &'a Context, chip: &'a Chip, dry_run: bool) -> Self {
        Self { ctx, chip, dry_run, known: HashMap::default() }
    }

    pub(super) fn of(&mut self, ty: Type, tensors: Tensors) -> Result<&[TensorSpec]> {
        self.at_depth(ty, tensors, 0)
    }

    fn at_depth(&mut self, ty: Type, tensors: Tensors, depth: usize) -> Result<&[TensorSpec]> {
        if !self.known.contains_key(&(ty, tensors)) {
            let leaves = match ty.cast::<TupleType>(self.ctx) {
                Some(tuple) => self.flatten(tuple, tensors, depth)?,
                None => vec![self.leaf(ty, tensors)?],
            };
            self.known.insert((ty, tensors), leaves);
        }
        Ok(&self.known[&(ty, tensors)])
    }

    fn flatten(&mut self, tuple: TupleType, tensors: Tensors, depth: usize) -> Result<Vec<TensorSpec>> {
        ensure!(depth < MAX_TUPLE_DEPTH, "has tuples nested deeper than the limit of {MAX_TUPLE_DEPTH}");
        let mut leaves = Vec::new();
        for &element in tuple.types(self.ctx) {
            leaves.extend_from_slice(self.at_depth(element, tensors, depth + 1)?);
            ensure!(leaves.len() <= MAX_TUPLE_LEAVES, "has a tuple of over {MAX_TUPLE_LEAVES} values");
        }
        Ok(leaves)
    }

    fn leaf(&self, ty: Type, tensors: Tensors) -> Result<TensorSpec> {
        let spec = TensorSpec::new(self.ctx, ty, self.chip, tensors)?;
        ensure!(
            self.dry_run || spec.is_computable(),
            Unsupported: "has a tensor whose elements only a dry run can handle: {}",
            ty.display(self.ctx)
        );
        Ok(spec)
    }
}
