//! An array as a file stores it, and its conversion to a tensor.

use std::ops::Range;

use super::Shared;
use crate::compute::movement::permute;
use crate::error::{Result, bail};
use crate::formats::Stored;
use crate::tensor::{DType, Shape, Tensor};

/// Finds an array's bytes, inflating them if need be.
pub(super) type Locate = Box<dyn Fn() -> Result<(Shared, Range<usize>)> + Send + Sync>;

pub(super) struct Array {
    /// The element type, or the file's name for one that cannot be read.
    pub stored: Result<Stored, String>,
    pub shape: Shape,
    /// Whether the first index varies fastest.
    pub column_major: bool,
    pub big_endian: bool,
    pub locate: Locate,
}

impl Array {
    pub(super) fn closest_dtype(&self) -> Option<DType> {
        self.stored.as_ref().ok().map(|stored| stored.closest_dtype())
    }

    pub(super) fn read(&self, dtype: DType) -> Result<Tensor> {
        let stored = match &self.stored {
            Ok(stored) => *stored,
            Err(name) => bail!("elements of type {name} are not supported"),
        };
        let (mut owner, mut range) = (self.locate)()?;
        let found = range.len();
        if self.big_endian {
            let mut swapped = Tensor::from_bytes(DType::U8, &[found], &(*owner).as_ref()[range])?;
            swapped.bytes_mut()?.chunks_exact_mut(stored.width()).for_each(<[u8]>::reverse);
            (owner, range) = (swapped.into_owner(), 0..found);
        }
        let bytes = &(*owner).as_ref()[range.clone()];
        let row_major = |shape: &[usize]| match stored {
            Stored::Native(native) => {
                stored.check_fits(bytes, dtype)?;
                Tensor::borrowing(native, shape, owner.clone(), range)
            }
            _ => stored.decode(shape, bytes, dtype),
        };
        if !self.column_major {
            return row_major(&self.shape)?.cast(dtype);
        }
        let reversed: Shape = self.shape.iter().rev().copied().collect();
        let order: Shape = (0..reversed.len()).rev().collect();
        permute(&row_major(&reversed)?, &order)?.cast(dtype)
    }
}
