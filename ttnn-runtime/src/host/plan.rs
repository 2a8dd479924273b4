//! Decides whether a nest can run in batches, and with which steps.
//!
//! Rows of the innermost loop run in their order, but within a batch each instruction runs for all iterations before
//! the next does. A plan is made only where that changes nothing and no iteration can fault.

use std::ops::Range;

use foldhash::HashMap;

use super::code::{Instruction, Kind, Register};
use super::loops::{Count, MAX_DEPTH, Nest};
use super::memory::{Memory, decode, split};
use super::scalar::{IntegerOp, Scalar};

/// An index of each loop that has several trips. The innermost is the first.
pub(super) type Point = [u64; MAX_DEPTH];

/// A 64-bit number that grows by a fixed amount with each index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Linear {
    pub base: u64,
    pub strides: [u64; MAX_DEPTH],
}

impl Linear {
    fn fixed(base: u64) -> Self {
        Self { base, strides: [0; MAX_DEPTH] }
    }

    fn as_fixed(self) -> Option<u64> {
        (self.strides == [0; MAX_DEPTH]).then_some(self.base)
    }

    fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        let strides = std::array::from_fn(|axis| combine(self.strides[axis], other.strides[axis]));
        Self { base: combine(self.base, other.base), strides }
    }

    fn scaled(self, factor: u64) -> Self {
        Self { base: self.base.wrapping_mul(factor), strides: self.strides.map(|stride| stride.wrapping_mul(factor)) }
    }

    pub(super) fn at(&self, point: &Point) -> u64 {
        self.strides
            .iter()
            .zip(point)
            .fold(self.base, |sum, (stride, &index)| sum.wrapping_add(stride.wrapping_mul(index)))
    }
}

/// A load or a store whose every iteration is in bounds.
#[derive(Clone)]
pub(super) struct Access {
    pub allocation: usize,
    pub offset: Linear,
    pub size: usize,
    span: Range<usize>,
    writes: bool,
}

impl Access {
    /// Whether it matters in which order the iterations of this and `other` run.
    fn conflicts_with(&self, other: &Self) -> bool {
        let overlaps =
            self.allocation == other.allocation && self.span.start < other.span.end && other.span.start < self.span.end;
        let steps_clear = (self.offset.strides[0] as i64).unsigned_abs() >= self.size as u64;
        let in_step = self.offset == other.offset && self.size == other.size && steps_clear;
        (self.writes || other.writes) && overlaps && !in_step
    }
}

/// What is done to a batch. A number names a lane array, which holds one value for each iteration.
pub(super) enum Step {
    Ramp {
        to: usize,
        value: Linear,
    },
    Load {
        to: usize,
        access: Access,
    },
    Compute {
        to: usize,
        scalar: Scalar,
        from: [usize; 3],
    },
    Store {
        from: usize,
        access: Access,
    },
    /// Updates one cell with each iteration in turn. The cell is the operand at `position`.
    Fold {
        scalar: Scalar,
        from: [usize; 3],
        position: usize,
        access: Access,
    },
}

pub(super) struct Plan {
    pub trips: Point,
    pub steps: Vec<Step>,
    /// What each lane array starts as. One that no step writes is a constant.
    pub lanes: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Known {
    Linear(Linear),
    Lanes(usize),
}

impl Plan {
    pub(super) fn new(
        nest: &Nest,
        body: &[Instruction],
        counts: &[Count],
        registers: &[u64],
        memory: &mut Memory,
    ) -> Option<Self> {
        let plan = Self { trips: [1; MAX_DEPTH], steps: Vec::new(), lanes: Vec::new() };
        let mut planner =
            Planner { plan, registers, memory, known: HashMap::default(), accesses: Vec::new(), cell: None };
        let mut axis = 0;
        for (each, count) in nest.loops.iter().zip(counts).rev() {
            let mut counter = Linear::fixed(count.start);
            if count.trips > 1 {
                counter.strides[axis] = count.step;
                planner.plan.trips[axis] = count.trips;
                axis += 1;
            }
            planner.known.insert(each.counter, Known::Linear(counter));
            planner.known.insert(each.test, Known::Linear(Linear::fixed(1)));
        }
        for (position, instruction) in body.iter().enumerate() {
            planner.instruction(nest, position, &instruction.kind)?;
        }
        let accesses = &planner.accesses;
        let conflicts =
            |(index, access): (usize, &Access)| accesses[..index].iter().any(|other| access.conflicts_with(other));
        (!accesses.iter().enumerate().any(conflicts)).then_some(planner.plan)
    }

    /// How many steps of the interpreter it counts as.
    pub(super) fn cost(&self) -> u64 {
        let batches = self.trips[1..].iter().product::<u64>();
        let per_batch =
            (self.trips[0] * self.steps.len().div_ceil(4) as u64).saturating_add(4 * self.steps.len() as u64);
        batches.saturating_mul(per_batch.max(1))
    }
}

struct Planner<'a> {
    plan: Plan,
    registers: &'a [u64],
    memory: &'a mut Memory,
    known: HashMap<Register, Known>,
    accesses: Vec<Access>,
    /// The register and the memory of an accumulator that stays in one place along a row.
    cell: Option<(Register, Access)>,
}

impl Planner<'_> {
    fn linear(&self, register: Register) -> Option<Linear> {
        match self.known.get(&register) {
            None => Some(Linear::fixed(self.registers[register])),
            Some(Known::Linear(linear)) => Some(*linear),
            Some(Known::Lanes(_)) => None,
        }
    }

    fn fixed(&self, register: Register) -> Option<u64> {
        self.linear(register)?.as_fixed()
    }

    fn new_lanes(&mut self, value: u64) -> usize {
        self.plan.lanes.push(value);
        self.plan.lanes.len() - 1
    }

    fn lanes(&mut self, register: Register) -> usize {
        let value = match self.known.get(&register) {
            Some(&Known::Lanes(lanes)) => return lanes,
            Some(&Known::Linear(linear)) => linear,
            None => Linear::fixed(self.registers[register]),
        };
        let to = self.new_lanes(value.base);
        if value.as_fixed().is_none() {
            self.plan.steps.push(Step::Ramp { to, value });
        }
        to
    }

    fn access(&mut self, address: Register, size: usize, writes: bool) -> Option<Access> {
        let address = self.linear(address)?;
        let (allocation, first) = split(address.base);
        let mut low = first as i128;
        let mut high = low + size as i128;
        for (&stride, trips) in address.strides.iter().zip(self.plan.trips) {
            let reach = i128::from(stride as i64) * i128::from(trips - 1);
            low += reach.min(0);
            high += reach.max(0);
        }
        let len = if writes { self.memory.bytes_mut(allocation)?.len() } else { self.memory.bytes(allocation)?.len() };
        if low < 0 || high > len as i128 {
            return None;
        }
        let offset = Linear { base: first as u64, ..address };
        let access = Access { allocation, offset, size, span: low as usize..high as usize, writes };
        self.accesses.push(access.clone());
        Some(access)
    }

    fn instruction(&mut self, nest: &Nest, position: usize, kind: &Kind) -> Option<()> {
        let accumulator = nest.accumulator;
        match *kind {
            Kind::Load { to, address, size } => {
                let stays = self.linear(address)?.strides[0] == 0;
                if stays && accumulator.is_some_and(|it| it.load == position) {
                    self.cell = Some((to, self.access(address, size, true)?));
                } else {
                    let loaded = self.load(address, size)?;
                    self.known.insert(to, loaded);
                }
            }
            Kind::Compute { scalar, to, from } => match self.cell.clone() {
                Some((cell, access)) if accumulator.is_some_and(|it| it.update == position) => {
                    let position = from.iter().position(|&register| register == cell)?;
                    let from = from.map(|register| self.lanes(register));
                    self.plan.steps.push(Step::Fold { scalar, from, position, access });
                }
                _ => {
                    let result = self.compute(scalar, from)?;
                    self.known.insert(to, result);
                }
            },
            Kind::Store { .. } if self.cell.is_some() && accumulator.is_some_and(|it| it.store == position) => {}
            Kind::Store { from, address, size } => {
                let access = self.access(address, size, true)?;
                let from = self.lanes(from);
                self.plan.steps.push(Step::Store { from, access });
            }
            Kind::Call { .. } => return None,
        }
        Some(())
    }

    fn load(&mut self, address: Register, size: usize) -> Option<Known> {
        let access = self.access(address, size, false)?;
        // Read now, it can be part of an address, as the index of an embedding is.
        if let Some(address) = self.fixed(address) {
            return Some(Known::Linear(Linear::fixed(decode(self.memory.read(address, size).ok()?))));
        }
        let to = self.new_lanes(0);
        self.plan.steps.push(Step::Load { to, access });
        Some(Known::Lanes(to))
    }

    fn compute(&mut self, scalar: Scalar, from: [Register; 3]) -> Option<Known> {
        if scalar.divides() && self.fixed(from[1])? == 0 {
            return None;
        }
        let linear =
            match (scalar, from.map(|register| self.fixed(register)), self.linear(from[0]), self.linear(from[1])) {
                (_, [Some(a), Some(b), Some(c)], ..) => Linear::fixed(scalar.apply([a, b, c])),
                (Scalar::Truncate(64), _, Some(a), _) => a,
                (Scalar::Integer(IntegerOp::Add, 64), _, Some(a), Some(b)) => a.zip(b, u64::wrapping_add),
                (Scalar::Integer(IntegerOp::Sub, 64), _, Some(a), Some(b)) => a.zip(b, u64::wrapping_sub),
                (Scalar::Integer(IntegerOp::Mul, 64), [_, Some(factor), _], Some(other), _)
                | (Scalar::Integer(IntegerOp::Mul, 64), [Some(factor), ..], _, Some(other)) => other.scaled(factor),
                _ => {
                    let from = from.map(|register| self.lanes(register));
                    let to = self.new_lanes(0);
                    self.plan.steps.push(Step::Compute { to, scalar, from });
                    return Some(Known::Lanes(to));
                }
            };
        Some(Known::Linear(linear))
    }
}
