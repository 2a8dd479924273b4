//! How far a declared result may differ from the shape that its op works out.

use ttnn_ir::builtin::DYNAMIC;

use crate::check::{Dims, Size};
use crate::ttcore::Tile;

/// How far a declared result may differ from the shape that a [`ShapeRule`](super::ShapeRule) gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// Not at all.
    Exact,
    /// It may have more or fewer dimensions of size 1.
    IgnoringOnes,
    /// It has the same rows, which may be grouped in any way, as the pixels of images are.
    Flattened,
    /// Its second-last dimension may be rounded up to whole tiles.
    PaddedToTiles,
    /// Its last two dimensions may be larger.
    Padded,
    /// Any dimension may be smaller.
    Cropped,
}

impl Fit {
    /// Whether `declared` may stand for `computed`. A size that is not known fits any other.
    pub(crate) fn allows(self, declared: &[i64], computed: &[i64]) -> bool {
        if are_compatible(declared, computed) {
            return true;
        }
        match self {
            Self::Exact => false,
            Self::IgnoringOnes => are_compatible(&without_ones(declared), &without_ones(computed)),
            Self::Flattened => are_compatible(&as_matrix(declared), &as_matrix(computed)),
            Self::PaddedToTiles => are_compatible(declared, &with_whole_tiles_of_rows(computed)),
            Self::Padded => is_padded(declared, computed),
            Self::Cropped => {
                declared.len() == computed.len() && declared.iter().zip(computed).all(|(size, limit)| size <= limit)
            }
        }
    }

    /// What a message adds to the expected shape.
    pub(crate) fn leeway(self) -> &'static str {
        match self {
            Self::Exact => "",
            Self::IgnoringOnes => ", apart from dimensions of size 1",
            Self::Flattened => ", or the same rows grouped otherwise",
            Self::PaddedToTiles => ", or that with its rows padded to whole tiles",
            Self::Padded => ", or more rows and columns",
            Self::Cropped => ", or smaller sizes",
        }
    }
}

fn are_compatible(left: &[i64], right: &[i64]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

fn without_ones(shape: &[i64]) -> Dims {
    shape.iter().copied().filter(|&size| size != 1).collect()
}

fn as_matrix(shape: &[i64]) -> [i64; 2] {
    let Some((&columns, outer)) = shape.split_last() else { return [1, 1] };
    [Size::product(outer).unwrap_or(i64::MAX), columns]
}

fn with_whole_tiles_of_rows(shape: &[i64]) -> Dims {
    let mut padded = Dims::from_slice(shape);
    if let [.., rows @ (0..), _] = &mut padded[..] {
        *rows = rows.saturating_add((-*rows).rem_euclid(Tile::SIDE));
    }
    padded
}

fn is_padded(declared: &[i64], computed: &[i64]) -> bool {
    let ([outer @ .., rows, columns], [needed_outer @ .., needed_rows, needed_columns]) = (declared, computed) else {
        return false;
    };
    without_ones(outer) == without_ones(needed_outer) && rows >= needed_rows && columns >= needed_columns
}
