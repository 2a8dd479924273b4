//! Finds nests of counted loops around one block, in the form that `scf.for` is lowered to.

use foldhash::{HashMap, HashSet};

use super::code::{Block, Edge, Exit, Instruction, Kind, Register};
use super::scalar::{IntegerOp, Scalar};

pub(super) const MAX_DEPTH: usize = 8;
/// Fewer iterations are quicker one by one.
const MIN_ITERATIONS: u64 = 32;

/// `for counter in (start..end).step_by(step)`, as signed 64-bit numbers.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub counter: Register,
    /// Whether it goes on, which is true wherever the body can see it.
    pub test: Register,
    start: Register,
    end: Register,
    step: Register,
}

/// Loops that each hold nothing but the next, and whose bounds are set before the first starts.
pub(super) struct Nest {
    /// Outermost first.
    pub loops: Vec<Loop>,
    /// The block that the innermost repeats.
    pub body: usize,
    pub accumulator: Option<Accumulator>,
}

/// Instructions of the body, by their positions, that do `*cell = op(*cell, x)` and let neither value be seen.
#[derive(Clone, Copy)]
pub(super) struct Accumulator {
    pub load: usize,
    pub update: usize,
    pub store: usize,
}

/// The values that a counter takes.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub start: u64,
    pub step: u64,
    pub trips: u64,
}

impl Count {
    pub(super) fn end(self) -> u64 {
        self.start.wrapping_add(self.step.wrapping_mul(self.trips))
    }
}

impl Nest {
    pub(super) fn never_ends(&self, registers: &[u64]) -> bool {
        let outer = self.loops[0];
        registers[outer.step] == 0 && (registers[outer.counter] as i64) < registers[outer.end] as i64
    }

    /// How each loop counts, if there are enough iterations to batch and at most `most`.
    pub(super) fn counts(&self, registers: &[u64], most: u64) -> Option<Vec<Count>> {
        let mut counts = Vec::new();
        let mut iterations = 1u64;
        for each in &self.loops {
            let [start, end, step] = [each.start, each.end, each.step].map(|register| registers[register] as i64);
            // The counter must not wrap around on its last step.
            if step <= 0 || end <= start || end.checked_add(step).is_none() {
                return None;
            }
            let trips = end.abs_diff(start).div_ceil(step as u64);
            iterations = iterations.checked_mul(trips)?;
            counts.push(Count { start: start as u64, step: step as u64, trips });
        }
        (MIN_ITERATIONS..=most).contains(&iterations).then_some(counts)
    }
}

/// Lists the nests, and marks the jumps that enter them.
pub(super) fn find_nests(blocks: &mut [Block]) -> Vec<Nest> {
    let mut nests = Vec::new();
    for index in 0..blocks.len() {
        let Exit::Jump(entry) = &blocks[index].exit else { continue };
        let Some((nest, _)) = nest_at(blocks, entry, index, 1) else { continue };
        if !has_fixed_bounds(blocks, &nest) {
            continue;
        }
        if let Exit::Jump(entry) = &mut blocks[index].exit {
            entry.nest = Some(nests.len());
        }
        nests.push(nest);
    }
    nests
}

/// The nest that `entry`, a jump from the block `source`, starts, and the block that follows it.
fn nest_at(blocks: &[Block], entry: &Edge, source: usize, depth: usize) -> Option<(Nest, usize)> {
    let &[first] = entry.moves.as_slice() else { return None };
    let header = &blocks[entry.target];
    let [Instruction { kind: Kind::Compute { scalar, to: test, from: [counter, end, _] }, .. }] = *header.instructions
    else {
        return None;
    };
    let Exit::Branch { condition, if_true, if_false } = &header.exit else { return None };
    let is_less = matches!(scalar, Scalar::Compare { holds, is_signed: true, width: 64 } if holds.is_less());
    if !is_less || counter != first.to || test != *condition || !if_true.moves.is_empty() || depth > MAX_DEPTH {
        return None;
    }

    let inside = &blocks[if_true.target];
    let Exit::Jump(onward) = &inside.exit else { return None };
    let (mut nest, latch) = if onward.target == entry.target {
        let accumulator = accumulator(&inside.instructions);
        (Nest { loops: Vec::new(), body: if_true.target, accumulator }, if_true.target)
    } else {
        let (inner, latch) = nest_at(blocks, onward, if_true.target, depth + 1)?;
        let is_perfect = inside.instructions.is_empty() && blocks[latch].instructions.len() == 1;
        is_perfect.then_some((inner, latch))?
    };
    // The jump back from the end of the loop does not start it, and an inner loop must hand nothing on.
    if latch == source || (depth > 1 && !if_false.moves.is_empty()) {
        return None;
    }
    let step = step_of(&blocks[latch], entry.target, counter)?;
    nest.loops.insert(0, Loop { counter, test, start: first.from, end, step });
    Some((nest, if_false.target))
}

/// What `latch` adds to `counter` before it jumps back to `header`.
fn step_of(latch: &Block, header: usize, counter: Register) -> Option<Register> {
    let Exit::Jump(back) = &latch.exit else { return None };
    let &[next] = back.moves.as_slice() else { return None };
    let step = latch.instructions.iter().find_map(|instruction| match instruction.kind {
        Kind::Compute { scalar: Scalar::Integer(IntegerOp::Add, 64), to, from: [from, step, _] } => {
            (to == next.from && from == counter).then_some(step)
        }
        _ => None,
    });
    if back.target == header { step } else { None }
}

fn has_fixed_bounds(blocks: &[Block], nest: &Nest) -> bool {
    let mut changing: HashSet<Register> = nest.loops.iter().map(|each| each.counter).collect();
    for instruction in &blocks[nest.body].instructions {
        match instruction.kind {
            Kind::Compute { to, .. } | Kind::Load { to, .. } => _ = changing.insert(to),
            Kind::Store { .. } => {}
            Kind::Call { .. } => return false,
        }
    }
    nest.loops.iter().flat_map(|each| [each.start, each.end, each.step]).all(|bound| !changing.contains(&bound))
}

fn accumulator(body: &[Instruction]) -> Option<Accumulator> {
    let mut makers = HashMap::default();
    let mut reads: HashMap<Register, usize> = HashMap::default();
    for (position, instruction) in body.iter().enumerate() {
        let (made, read): (_, &[Register]) = match &instruction.kind {
            Kind::Compute { to, from, .. } => (Some(*to), from),
            Kind::Load { to, address, .. } => (Some(*to), &[*address]),
            Kind::Store { from, address, .. } => (None, &[*from, *address]),
            Kind::Call { .. } => return None,
        };
        makers.extend(made.map(|register| (register, position)));
        for &register in read {
            *reads.entry(register).or_default() += 1;
        }
    }
    let private_maker = |register: Register| if reads[&register] == 1 { makers.get(&register).copied() } else { None };

    body.iter().enumerate().find_map(|(store, instruction)| {
        let Kind::Store { from, address: cell, size: stored } = instruction.kind else { return None };
        let update = private_maker(from)?;
        let Kind::Compute { scalar, from: [a, b, _], .. } = body[update].kind else { return None };
        let reads_cell =
            |&load: &usize| matches!(body[load].kind, Kind::Load { address, size, .. } if address == cell && size == stored);
        let load = [a, b].into_iter().filter_map(private_maker).find(reads_cell)?;
        (!scalar.divides()).then_some(Accumulator { load, update, store })
    })
}
