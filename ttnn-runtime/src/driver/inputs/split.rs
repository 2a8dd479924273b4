//! How a tensor in a file stands for what the chips hold.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use ttnn_tensor::compute::movement::narrow;
use ttnn_tensor::tensor::Dims;
use ttnn_tensor::{DType, Tensor, TensorFile};

use crate::error::{Result, bail};
use crate::target::Mesh;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::driver) enum Split {
    /// Every chip has all of it.
    Copies,
    /// Its first axis has an entry for each chip.
    Entries,
    /// It is cut along one dimension by the mesh's rows, and along one by its columns. If both are the same, the
    /// pieces go to the chips in row-major order.
    Cuts([Option<usize>; 2]),
}

impl Split {
    /// The one way to get pieces of the shape `piece` from `found`. The error says which shapes would do.
    pub(in crate::driver) fn find(found: &[usize], piece: &[usize], mesh: &Mesh) -> Result<Self> {
        if found == piece {
            return Ok(Self::Copies);
        }
        let entries = [&[mesh.chips()], piece].concat();
        if found == entries {
            return Ok(Self::Entries);
        }
        let sides = [mesh.rows(), mesh.columns()];
        let choices = |side: usize| {
            let grown = (0..piece.len()).filter(move |&dim| side > 1 && found.get(dim) != Some(&piece[dim]));
            grown.map(Some).chain([None])
        };
        let mut ways = Vec::new();
        for by_rows in choices(sides[0]) {
            for by_columns in choices(sides[1]) {
                let mut whole = piece.to_vec();
                for (dim, side) in [by_rows, by_columns].into_iter().zip(sides) {
                    if let Some(dim) = dim {
                        whole[dim] = whole[dim].saturating_mul(side);
                    }
                }
                if whole == found {
                    ways.push(Self::Cuts([by_rows, by_columns]));
                }
            }
        }
        match ways[..] {
            [only] => Ok(only),
            [] if mesh.chips() == 1 => bail!(Input: "as {}", Dims(piece)),
            [] => bail!(Input: "as {}, or as {} with an entry for each chip, or whole", Dims(piece), Dims(&entries)),
            _ => bail!(
                Input: "as {} with an entry for each chip, since either axis of a {mesh} mesh could split the whole",
                Dims(&entries)
            ),
        }
    }

    /// The pieces of `chips`. Those that are the same share their data.
    pub(in crate::driver) fn read(
        self,
        file: &TensorFile,
        key: &str,
        dtype: DType,
        chips: Range<usize>,
        mesh: &Mesh,
    ) -> Result<Vec<Tensor>> {
        let cuts = match self {
            Self::Copies => return Ok(vec![file.tensor(key, dtype)?; chips.len()]),
            Self::Entries => {
                let entries = file.entries(key, chips.clone(), dtype)?;
                return (0..chips.len()).map(|index| entries.outer_entry(index)).collect();
            }
            Self::Cuts(cuts) => cuts,
        };
        let whole = file.tensor(key, dtype)?;
        let mut by_place = HashMap::new();
        let mut pieces = Vec::new();
        for chip in chips {
            let place =
                [cuts[0].map(|dim| (dim, chip / mesh.columns())), cuts[1].map(|dim| (dim, chip % mesh.columns()))];
            if let Entry::Vacant(vacant) = by_place.entry(place) {
                let mut piece = whole.clone();
                for (cut, parts) in place.into_iter().zip([mesh.rows(), mesh.columns()]) {
                    if let Some((dim, part)) = cut {
                        let extent = piece.shape()[dim] / parts;
                        piece = narrow(&piece, dim, part * extent..(part + 1) * extent)?;
                    }
                }
                vacant.insert(piece);
            }
            pieces.push(by_place[&place].clone());
        }
        Ok(pieces)
    }
}
