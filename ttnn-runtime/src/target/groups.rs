//! The chips of a mesh, divided into the groups that a collective runs in.

use super::{Mesh, MeshAxis};
use crate::error::{Result, ensure};

/// Groups of equal size, in which every chip of a mesh occurs once.
pub(crate) struct Groups {
    members: Vec<Vec<usize>>,
    /// For each chip, its group and its position in that.
    places: Vec<(usize, usize)>,
}

impl Groups {
    /// The chips that differ only along `axis`, which [`Mesh::extent`] has to have accepted.
    pub(crate) fn along(mesh: &Mesh, axis: MeshAxis) -> Self {
        let places = (0..mesh.chips()).map(|chip| (mesh.group_of(chip, axis), mesh.position(chip, axis))).collect();
        Self { members: mesh.groups(axis), places }
    }

    /// Groups that are listed by the row-major ids of their members. There have to be as many ids as chips.
    pub(crate) fn listed<'a>(mesh: &Mesh, lists: impl Iterator<Item = &'a [i64]>) -> Result<Self> {
        let mut members = Vec::new();
        let mut places = vec![None; mesh.chips()];
        for (group, ids) in lists.enumerate() {
            let chips = ids.iter().map(|&id| mesh.chip_with_id(id)).collect::<Result<Vec<_>>>()?;
            for (position, &chip) in chips.iter().enumerate() {
                ensure!(places[chip].is_none(), "lists chip {chip} twice");
                places[chip] = Some((group, position));
            }
            members.push(chips);
        }
        Ok(Self { members, places: places.into_iter().flatten().collect() })
    }

    /// The members of each group, in order.
    pub(crate) fn all(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// The number of members in a group.
    pub(crate) fn size(&self) -> usize {
        self.members[0].len()
    }

    /// The index of the group that `chip` is in.
    pub(crate) fn group_of(&self, chip: usize) -> usize {
        self.places[chip].0
    }

    /// The place of `chip` in its group.
    pub(crate) fn position(&self, chip: usize) -> usize {
        self.places[chip].1
    }
}
