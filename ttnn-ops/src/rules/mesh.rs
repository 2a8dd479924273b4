//! The mesh, as a shape rule sees it.

use ttnn_ir::builtin::DYNAMIC;
use ttnn_ir::ensure;

use crate::check::{Checked, List, Number};

/// The chips that an op will run on. The verifier and inference do not know them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mesh(Option<[i64; 2]>);

impl Mesh {
    pub(super) const UNKNOWN: Self = Self(None);

    pub(super) fn new(shape: [usize; 2]) -> Self {
        Self(Some(shape.map(|size| size as i64)))
    }

    /// Its rows and columns, if they are known.
    pub fn shape(self) -> Option<[i64; 2]> {
        self.0
    }

    /// How many chips it has, which may be unknown.
    pub(crate) fn chips(self) -> i64 {
        self.0.map_or(DYNAMIC, |[rows, columns]| rows.saturating_mul(columns))
    }

    /// How many chips a group along `cluster_axis` has, which may be unknown. Without an axis, all are one group.
    pub(crate) fn group_size(self, cluster_axis: Option<Number>) -> Checked<i64> {
        let Some(axis) = cluster_axis else { return Ok(self.chips()) };
        axis.either(0, 1)?;
        Ok(self.0.map_or(DYNAMIC, |shape| shape[axis.value as usize]))
    }

    /// The row and the column that `coordinates` gives, of a chip that exists.
    pub(crate) fn chip_at(self, coordinates: List<'_, i64>) -> Checked<[i64; 2]> {
        let [row, column] = coordinates.all_at_least(0)?.entries()?.map(|entry| entry.value);
        if let Some([rows, columns]) = self.0 {
            let name = coordinates.name;
            ensure!(
                row < rows && column < columns,
                "`{name}` is [{row}, {column}], but the {rows}x{columns} mesh has no chip there"
            );
        }
        Ok([row, column])
    }

    /// The attribute `name` refers to the chip `id`, which must exist.
    pub(crate) fn has_chip(self, name: &str, id: i64) -> Checked {
        ensure!(id >= 0, "`{name}` has the entry {id}, expected the number of a chip");
        if let Some([rows, columns]) = self.0 {
            ensure!(id < self.chips(), "`{name}` has the entry {id}, but the {rows}x{columns} mesh has no chip {id}");
        }
        Ok(())
    }
}
