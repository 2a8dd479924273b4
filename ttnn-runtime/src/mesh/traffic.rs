//! Bytes on each link, along the route that each collective takes.

use foldhash::HashMap;
use ttnn_ir::Operation;

use crate::target::{Mesh, MeshAxis};

/// The bytes that one chip sent to a neighbour, over all the Ethernet links between the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkTraffic {
    /// The chip that sent.
    pub from: usize,
    /// The chip that received.
    pub to: usize,
    /// The bytes, tile padding included.
    pub bytes: u64,
}

/// What one op, in all its executions, sent from one chip to a neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkShare {
    /// The link, with the bytes of this op alone.
    pub traffic: LinkTraffic,
    /// The op.
    pub op: Operation,
    /// The first step in which it used the link.
    pub first_step: usize,
    /// In how many steps it did.
    pub count: usize,
    last_step: usize,
}

/// Towards higher or lower positions along an axis.
#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
}

/// The two halves that every group collective is made of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// Each member's piece reaches all the others.
    Gather,
    /// Partial results for each member's piece flow towards it.
    Scatter,
}

/// A counter for each chip, axis and direction.
#[derive(Clone, Debug)]
pub(crate) struct Traffic {
    sent: Vec<[[u64; 2]; 2]>,
    total: u64,
    /// The step that is sending, if the run is recorded.
    sender: Option<(usize, Operation)>,
    /// By sending chip, receiving chip and op.
    shares: HashMap<(usize, usize, Operation), LinkShare>,
}

impl Traffic {
    pub(crate) fn new(mesh: &Mesh) -> Self {
        Self { sent: vec![[[0; 2]; 2]; mesh.chips()], total: 0, sender: None, shares: HashMap::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.sent.fill([[0; 2]; 2]);
        self.total = 0;
        self.sender = None;
        self.shares.clear();
    }

    /// Charges what is sent from now on to this step and its op.
    pub(crate) fn charge_to(&mut self, step: usize, op: Operation) {
        self.sender = Some((step, op));
    }

    /// What was charged to each op, ordered by link and then by step.
    pub(crate) fn shares(&self) -> Vec<LinkShare> {
        let mut shares: Vec<_> = self.shares.values().copied().collect();
        shares.sort_unstable_by_key(|share| (share.traffic.from, share.traffic.to, share.first_step));
        shares
    }

    /// The sum over all links.
    pub(crate) fn total(&self) -> u64 {
        self.total
    }

    /// The links that carried anything, ordered by sender.
    pub(crate) fn links(&self, mesh: &Mesh) -> Vec<LinkTraffic> {
        let mut links = Vec::new();
        for (from, axes) in self.sent.iter().enumerate() {
            for (axis, directions) in [MeshAxis(0), MeshAxis(1)].into_iter().zip(axes) {
                for (direction, &bytes) in [Direction::Up, Direction::Down].into_iter().zip(directions) {
                    if bytes > 0 {
                        links.push(LinkTraffic { from, to: neighbour(mesh, from, axis, direction), bytes });
                    }
                }
            }
        }
        links
    }

    /// Counts one phase in every group along `axis`, where the members' pieces come to `whole` bytes.
    ///
    /// On a ring each piece goes half-way round in both directions, so all links carry the same.
    pub(super) fn phase(&mut self, mesh: &Mesh, axis: MeshAxis, ring: bool, phase: Phase, whole: u64) {
        let members = extent(mesh, axis) as u128;
        let halves_to_bytes = |halves: u128| (u128::from(whole) * halves / (2 * members)) as u64;
        for chip in 0..mesh.chips() {
            let below = mesh.position(chip, axis) as u128;
            let above = members - 1 - below;
            for (direction, behind, ahead) in [(Direction::Up, below, above), (Direction::Down, above, below)] {
                let halves = match phase {
                    _ if ring => members - 1,
                    _ if ahead == 0 => 0,
                    Phase::Gather => 2 * (behind + 1),
                    Phase::Scatter => 2 * ahead,
                };
                self.add(mesh, chip, axis, direction, halves_to_bytes(halves));
            }
        }
    }

    /// Counts one message, which goes along the sender's row and then along the receiver's column.
    pub(super) fn message(&mut self, mesh: &Mesh, from: usize, to: usize, rings: [bool; 2], bytes: u64) {
        let mut chip = from;
        for axis in [MeshAxis(1), MeshAxis(0)] {
            let here = mesh.position(chip, axis);
            let there = mesh.position(to, axis);
            let round_the_back = rings[axis.0 as usize] && 2 * here.abs_diff(there) > extent(mesh, axis);
            let direction = if (here < there) != round_the_back { Direction::Up } else { Direction::Down };
            while mesh.position(chip, axis) != there {
                self.add(mesh, chip, axis, direction, bytes);
                chip = neighbour(mesh, chip, axis, direction);
            }
        }
    }

    fn add(&mut self, mesh: &Mesh, chip: usize, axis: MeshAxis, direction: Direction, bytes: u64) {
        let counter = &mut self.sent[chip][axis.0 as usize][direction as usize];
        *counter = counter.saturating_add(bytes);
        self.total = self.total.saturating_add(bytes);
        if let Some((step, op)) = self.sender
            && bytes > 0
        {
            let to = neighbour(mesh, chip, axis, direction);
            let traffic = LinkTraffic { from: chip, to, bytes: 0 };
            let first = LinkShare { traffic, op, first_step: step, count: 1, last_step: step };
            let share = self.shares.entry((chip, to, op)).or_insert(first);
            share.traffic.bytes = share.traffic.bytes.saturating_add(bytes);
            if share.last_step != step {
                share.last_step = step;
                share.count += 1;
            }
        }
    }
}

fn extent(mesh: &Mesh, axis: MeshAxis) -> usize {
    if axis.0 == 0 { mesh.rows() } else { mesh.columns() }
}

fn neighbour(mesh: &Mesh, chip: usize, axis: MeshAxis, direction: Direction) -> usize {
    let extent = extent(mesh, axis);
    let step = match direction {
        Direction::Up => 1,
        Direction::Down => extent - 1,
    };
    mesh.peer(chip, axis, (mesh.position(chip, axis) + step) % extent)
}
