//! The grid of chips that a program runs on.

use std::fmt;

use ttnn_ops::ttcore::Topology;

use super::{Chip, System};
use crate::error::{Result, bail, ensure};

/// The most chips a mesh may have.
const MAX_CHIPS: usize = 4096;

/// The coordinate that varies inside a group of chips: TTNN's `cluster_axis`.
///
/// Axis 0 makes each column a group, and axis 1 each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshAxis(pub u32);

/// How the two ends of a mesh axis are wired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wiring {
    Line,
    Ring,
    /// Nothing says: a line, unless an op asks for a ring.
    Unknown,
}

impl From<Topology> for Wiring {
    fn from(topology: Topology) -> Self {
        match topology {
            Topology::Ring | Topology::Torus => Self::Ring,
            _ => Self::Line,
        }
    }
}

/// Rows and columns of equal chips. Chip (r, c) has the id `r * columns + c`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    shape: [usize; 2],
    chip: Chip,
    wiring: [Wiring; 2],
    system: Option<System>,
    /// Whether the program or the user gave the shape. If not, it is 1x1.
    is_declared: bool,
}

impl Mesh {
    pub(crate) fn new(shape: Option<[i64; 2]>, chip: Chip, wiring: [Wiring; 2]) -> Result<Self> {
        let [rows, columns] = shape.unwrap_or([1, 1]);
        ensure!(rows > 0 && columns > 0, "a {rows}x{columns} mesh has no chips");
        ensure!(
            rows.saturating_mul(columns) <= MAX_CHIPS as i64,
            "a {rows}x{columns} mesh is over the limit of {MAX_CHIPS} chips"
        );
        Ok(Self { shape: [rows as usize, columns as usize], chip, wiring, system: None, is_declared: shape.is_some() })
    }

    /// Fails unless the shape was given. On one chip a collective would change nothing, and so hide the mistake.
    pub(crate) fn ensure_declared(&self) -> Result<()> {
        ensure!(
            self.is_declared,
            "works across the chips of a mesh, but the program declares none; give its shape with --mesh RxC"
        );
        Ok(())
    }

    /// The same mesh, with the chips and the cables of `system`.
    pub(crate) fn opened_on(self, system: System) -> Result<Self> {
        ensure!(
            self.chips() <= system.chips(),
            "the program needs a {self} mesh of {} chips, but {system} has {}",
            self.chips(),
            system.chips()
        );
        let wiring = [0, 1].map(|axis| match (system.closes(self.shape, MeshAxis(axis)), self.wiring[axis as usize]) {
            (false, _) => Wiring::Line,
            (true, Wiring::Unknown) => Wiring::Ring,
            (true, declared) => declared,
        });
        Ok(Self { chip: *system.chip(), wiring, system: Some(system), ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape[0]
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape[1]
    }

    /// The number of chips.
    pub fn chips(&self) -> usize {
        self.rows() * self.columns()
    }

    /// The chip that it is made of.
    pub fn chip(&self) -> &Chip {
        &self.chip
    }

    /// The system that it was opened on, if one was named.
    pub fn system(&self) -> Option<&System> {
        self.system.as_ref()
    }

    /// Ethernet links between two neighbours: the system's, or else the most that any system has.
    pub fn links_per_neighbour(&self) -> u32 {
        let systems = if self.system.is_some() { self.system.as_slice() } else { System::all() };
        systems.iter().map(System::links).max().unwrap_or(0)
    }

    /// The size of a group along `axis`. Fails unless the axis is 0 or 1, and the shape of the mesh was given.
    pub fn extent(&self, axis: MeshAxis) -> Result<usize> {
        self.ensure_declared()?;
        match self.shape.get(axis.0 as usize) {
            Some(&extent) => Ok(extent),
            None => bail!("cluster_axis is {}, but the {self} mesh has only the axes 0 and 1", axis.0),
        }
    }

    /// The place of `chip` in its group along `axis`, which [`Mesh::extent`] has to have accepted.
    pub fn position(&self, chip: usize, axis: MeshAxis) -> usize {
        if axis.0 == 0 { chip / self.columns() } else { chip % self.columns() }
    }

    /// The chip at `position` in the group along `axis` that `chip` belongs to.
    pub(crate) fn peer(&self, chip: usize, axis: MeshAxis, position: usize) -> usize {
        let stride = if axis.0 == 0 { self.columns() } else { 1 };
        chip - self.position(chip, axis) * stride + position * stride
    }

    /// The members of each group along `axis`, in order.
    pub(crate) fn groups(&self, axis: MeshAxis) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.shape[1 - axis.0 as usize]];
        for chip in 0..self.chips() {
            groups[self.group_of(chip, axis)].push(chip);
        }
        groups
    }

    /// The index among the [`groups`](Self::groups) of the one that `chip` belongs to.
    pub(crate) fn group_of(&self, chip: usize, axis: MeshAxis) -> usize {
        self.position(chip, MeshAxis(1 - axis.0))
    }

    /// Whether traffic along `axis` goes round a ring, given what the op asks for, if it asks.
    pub(crate) fn is_ring(&self, axis: MeshAxis, asked: Option<Wiring>) -> bool {
        let axis = axis.0 as usize;
        self.shape[axis] > 2
            && matches!(
                (self.wiring[axis], asked),
                (Wiring::Ring, None | Some(Wiring::Ring)) | (Wiring::Unknown, Some(Wiring::Ring))
            )
    }

    /// Checks pairs of row-major ids, each a sender and a receiver.
    pub(crate) fn chip_pairs(&self, ids: impl IntoIterator<Item = (i64, i64)>) -> Result<Vec<(usize, usize)>> {
        self.ensure_declared()?;
        ids.into_iter().map(|(from, to)| Ok((self.chip_with_id(from)?, self.chip_with_id(to)?))).collect()
    }

    pub(super) fn chip_with_id(&self, id: i64) -> Result<usize> {
        match usize::try_from(id) {
            Ok(chip) if chip < self.chips() => Ok(chip),
            _ => bail!("there is no chip {id}: the {self} mesh has the chips 0 to {}", self.chips() - 1),
        }
    }

    /// The chip at `[row, column]`.
    pub(crate) fn chip_at(&self, coordinate: &[i64]) -> Result<usize> {
        let inside = |value: i64, extent: usize| usize::try_from(value).ok().filter(|&value| value < extent);
        if let [row, column] = *coordinate
            && let (Some(row), Some(column)) = (inside(row, self.rows()), inside(column, self.columns()))
        {
            return Ok(row * self.columns() + column);
        }
        bail!("there is no chip at {coordinate:?} in the {self} mesh")
    }
}

impl fmt::Display for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows(), self.columns())
    }
}
