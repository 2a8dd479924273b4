//! Runs a [`Plan`].

use super::copy::copy_in_tiles;
use super::memory::{Memory, decode, encode};
use super::plan::{Access, Plan, Point, Step};
use super::scalar::Use;

/// The iterations of one batch. A dozen lane arrays of this length fit the first cache.
const BATCH: usize = 256;
const CHECKED: &str = "the plan has checked each access";

type Lanes = [u64; BATCH];

/// Calls `visit` with each point whose indices are below `trips`, in the order of the loops.
pub(super) fn for_each_point(trips: &Point, mut visit: impl FnMut(&Point)) {
    let mut point = Point::default();
    loop {
        visit(&point);
        let Some(axis) = (0..point.len()).find(|&axis| point[axis] + 1 < trips[axis]) else { return };
        point[..axis].fill(0);
        point[axis] += 1;
    }
}

impl Plan {
    pub(super) fn run(&self, memory: &mut Memory) {
        if self.steps.is_empty() || copy_in_tiles(self, memory).is_some() {
            return;
        }
        let mut lanes: Vec<Lanes> = self.lanes.iter().map(|&value| [value; BATCH]).collect();
        let mut batches = self.trips;
        batches[0] = self.trips[0].div_ceil(BATCH as u64);
        for_each_point(&batches, |batch| {
            let mut point = *batch;
            point[0] *= BATCH as u64;
            let len = BATCH.min((self.trips[0] - point[0]) as usize);
            for step in &self.steps {
                step.run(&point, len, &mut lanes, memory);
            }
        });
    }
}

impl Step {
    fn run(&self, point: &Point, len: usize, lanes: &mut [Lanes], memory: &mut Memory) {
        match self {
            Self::Ramp { to, value } => {
                let first = value.at(point);
                for (index, lane) in (0u64..).zip(&mut lanes[*to][..len]) {
                    *lane = first.wrapping_add(index.wrapping_mul(value.strides[0]));
                }
            }
            Self::Load { to, access } => {
                let load = match access.size {
                    1 => load::<1>,
                    2 => load::<2>,
                    4 => load::<4>,
                    _ => load::<8>,
                };
                load(memory.bytes(access.allocation).expect(CHECKED), access, point, &mut lanes[*to][..len]);
            }
            Self::Store { from, access } => {
                let store = match access.size {
                    1 => store::<1>,
                    2 => store::<2>,
                    4 => store::<4>,
                    _ => store::<8>,
                };
                store(memory.bytes_mut(access.allocation).expect(CHECKED), access, point, &lanes[*from][..len]);
            }
            Self::Compute { to, scalar, from } => {
                // A result's lanes are numbered after those of its operands.
                let (earlier, rest) = lanes.split_at_mut(*to);
                scalar
                    .apply(EachLane { operands: from.map(|from| &earlier[from][..len]), results: &mut rest[0][..len] });
            }
            Self::Fold { scalar, from, position, access } => {
                let bytes = memory.bytes_mut(access.allocation).expect(CHECKED);
                let cell = &mut bytes[access.offset.at(point) as usize..][..access.size];
                let operands = from.map(|from| &lanes[from][..len]);
                encode(scalar.apply(InTurn { start: decode(cell), operands, position: *position }), cell);
            }
        }
    }
}

fn load<const SIZE: usize>(bytes: &[u8], access: &Access, point: &Point, lanes: &mut [u64]) {
    let mut offset = access.offset.at(point) as usize;
    let stride = access.offset.strides[0] as usize;
    if stride == SIZE {
        for (lane, cell) in lanes.iter_mut().zip(bytes[offset..].as_chunks::<SIZE>().0) {
            *lane = decode(cell);
        }
        return;
    }
    for lane in lanes {
        *lane = decode(&bytes[offset..][..SIZE]);
        offset = offset.wrapping_add(stride);
    }
}

fn store<const SIZE: usize>(bytes: &mut [u8], access: &Access, point: &Point, lanes: &[u64]) {
    let mut offset = access.offset.at(point) as usize;
    let stride = access.offset.strides[0] as usize;
    if stride == SIZE {
        for (&lane, cell) in lanes.iter().zip(bytes[offset..].as_chunks_mut::<SIZE>().0) {
            encode(lane, cell);
        }
        return;
    }
    for &lane in lanes {
        encode(lane, &mut bytes[offset..][..SIZE]);
        offset = offset.wrapping_add(stride);
    }
}

struct EachLane<'a> {
    operands: [&'a [u64]; 3],
    results: &'a mut [u64],
}

impl Use for EachLane<'_> {
    type Output = ();

    fn with(self, compute: impl Fn(u64, u64, u64) -> u64) {
        let [first, second, third] = self.operands;
        for (((result, &a), &b), &c) in self.results.iter_mut().zip(first).zip(second).zip(third) {
            *result = compute(a, b, c);
        }
    }
}

/// Passes a value through the lanes in order, as the operand at `position`, which is one of the first two.
struct InTurn<'a> {
    start: u64,
    operands: [&'a [u64]; 3],
    position: usize,
}

impl Use for InTurn<'_> {
    type Output = u64;

    fn with(self, compute: impl Fn(u64, u64, u64) -> u64) -> u64 {
        let [first, second, third] = self.operands;
        match self.position {
            0 => second.iter().zip(third).fold(self.start, |value, (&b, &c)| compute(value, b, c)),
            _ => first.iter().zip(third).fold(self.start, |value, (&a, &c)| compute(a, value, c)),
        }
    }
}
