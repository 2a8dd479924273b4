//! An array as a file stores it, and its conversion to a tensor.

use std::ops::Range;

use super::Shared;
use crate::compute::movement::permute;
use crate::error::{Result, bail, ensure};
use crate::parallel::{RUN, with_scratch};
use crate::tensor::{DType, Dims, Shape, Tensor, element_count};

const _: () = assert!(cfg!(target_endian = "little"), "tensors read little-endian files in place");

/// An element type that files have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stored {
    /// One that tensors have too. It is no block float.
    Native(DType),
    F64,
    I64,
    U64,
    I16,
    I8,
}

impl Stored {
    fn width(self) -> usize {
        match self {
            Self::Native(dtype) => dtype.width(),
            Self::F64 | Self::I64 | Self::U64 => 8,
            Self::I16 => 2,
            Self::I8 => 1,
        }
    }

    fn closest_dtype(self) -> DType {
        match self {
            Self::Native(dtype) => dtype,
            Self::F64 => DType::F32,
            Self::U64 => DType::U32,
            Self::I64 | Self::I16 | Self::I8 => DType::I32,
        }
    }

    /// The value of an element of an integer type.
    fn integer(self, bytes: &[u8]) -> i128 {
        let negative = self.closest_dtype() == DType::I32 && bytes.last().is_some_and(|&top| top >= 0x80);
        let mut wide = [if negative { 0xFF } else { 0 }; 16];
        wide[..bytes.len()].copy_from_slice(bytes);
        i128::from_le_bytes(wide)
    }
}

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
        let (expected, found) = (element_count(&self.shape)? * stored.width(), range.len());
        ensure!(found == expected, "shape {} takes {expected} bytes, but there are {found}", Dims(&self.shape));
        if self.big_endian {
            let mut swapped = Tensor::from_bytes(DType::U8, &[found], &(*owner).as_ref()[range])?;
            swapped.bytes_mut()?.chunks_exact_mut(stored.width()).for_each(<[u8]>::reverse);
            (owner, range) = (swapped.into_owner(), 0..found);
        }
        if !self.column_major {
            return convert(stored, &self.shape, owner, range, dtype)?.cast(dtype);
        }
        let reversed: Shape = self.shape.iter().rev().copied().collect();
        let order: Shape = (0..reversed.len()).rev().collect();
        permute(&convert(stored, &reversed, owner, range, dtype)?, &order)?.cast(dtype)
    }
}

/// The elements as a tensor that is no block float, and that loses nothing which `target` would keep.
fn convert(stored: Stored, shape: &[usize], owner: Shared, range: Range<usize>, target: DType) -> Result<Tensor> {
    let bytes = &(*owner).as_ref()[range.clone()];
    let elements = |start: usize| bytes[start * stored.width()..].chunks_exact(stored.width());
    let counts = |dtype: DType| !dtype.is_float() && dtype != DType::Bool;
    if counts(stored.closest_dtype()) && counts(target) && stored.width() > target.width() {
        // Both readings of the bits are allowed, since tt-mlir stores narrow signed integers as unsigned ones.
        let bits = 8 * target.width();
        let fits = |value: &i128| (-(1 << (bits - 1))..1 << bits).contains(value);
        if let Some((at, value)) = elements(0).map(|bytes| stored.integer(bytes)).enumerate().find(|x| !fits(&x.1)) {
            bail!("the value {value} at position {at} does not fit {target}");
        }
    }
    if let Stored::Native(dtype) = stored {
        return Tensor::borrowing(dtype, shape, owner.clone(), range);
    }
    let mut result = Tensor::for_overwrite(target.before_encoding(), shape)?;
    result.values_mut()?.for_each_chunk(RUN, 4, &|start, mut out| {
        if stored == Stored::F64 {
            with_scratch(out.len(), |values: &mut [f32]| {
                let doubles = elements(start).map(bytemuck::pod_read_unaligned::<f64>);
                values.iter_mut().zip(doubles).for_each(|(value, double)| *value = double as f32);
                out.store_f32(0, values);
            });
        } else {
            with_scratch(out.len(), |values: &mut [i64]| {
                let integers = elements(start).map(|bytes| stored.integer(bytes).min(i64::MAX.into()));
                values.iter_mut().zip(integers).for_each(|(value, integer)| *value = integer as i64);
                out.store_i64(0, values);
            });
        }
    });
    Ok(result)
}
