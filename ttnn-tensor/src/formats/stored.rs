//! Element types that come from outside, some of which no chip has.

use crate::error::{Result, ensure};
use crate::parallel::{RUN, with_scratch};
use crate::tensor::{DType, Dims, Tensor, element_count};

const _: () = assert!(cfg!(target_endian = "little"), "tensors read little-endian data in place");

/// An element type of data from outside: a file, or a constant in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// One that tensors have too. It is no block float.
    Native(DType),
    /// IEEE double precision.
    F64,
    /// A signed 64-bit integer.
    I64,
    /// An unsigned 64-bit integer.
    U64,
    /// A signed 16-bit integer.
    I16,
    /// A signed 8-bit integer.
    I8,
}

impl Stored {
    /// Bytes per element.
    pub fn width(self) -> usize {
        match self {
            Self::Native(dtype) => dtype.width(),
            Self::F64 | Self::I64 | Self::U64 => 8,
            Self::I16 => 2,
            Self::I8 => 1,
        }
    }

    pub(crate) fn closest_dtype(self) -> DType {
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

    /// Fails if `bytes` hold an integer that needs more bits than the integer type `target` has.
    pub(crate) fn check_fits(self, bytes: &[u8], target: DType) -> Result<()> {
        let counts = |dtype: DType| !dtype.is_float() && dtype != DType::Bool;
        if !counts(self.closest_dtype()) || !counts(target) || self.width() <= target.width() {
            return Ok(());
        }
        // Both readings of the bits are allowed, since tt-mlir stores narrow signed integers as unsigned ones.
        let bits = 8 * target.width();
        for (position, value) in bytes.chunks_exact(self.width()).map(|bytes| self.integer(bytes)).enumerate() {
            let fits = (-(1 << (bits - 1))..1 << bits).contains(&value);
            ensure!(fits, "the value {value} at position {position} does not fit {target}");
        }
        Ok(())
    }

    /// Copies little-endian elements into a tensor that is no block float, and loses nothing that `target` would keep.
    pub fn decode(self, shape: &[usize], bytes: &[u8], target: DType) -> Result<Tensor> {
        let (expected, found) = (element_count(shape)? * self.width(), bytes.len());
        ensure!(found == expected, "shape {} takes {expected} bytes, but there are {found}", Dims(shape));
        self.check_fits(bytes, target)?;
        if let Self::Native(dtype) = self {
            return Tensor::from_bytes(dtype, shape, bytes);
        }
        let elements = |start: usize| bytes[start * self.width()..].chunks_exact(self.width());
        let mut result = Tensor::for_overwrite(target.before_encoding(), shape)?;
        result.values_mut()?.for_each_chunk(RUN, 4, &|start, mut out| {
            if self == Self::F64 {
                with_scratch(out.len(), |values: &mut [f32]| {
                    let doubles = elements(start).map(bytemuck::pod_read_unaligned::<f64>);
                    values.iter_mut().zip(doubles).for_each(|(value, double)| *value = double as f32);
                    out.store_f32(0, values);
                });
            } else {
                with_scratch(out.len(), |values: &mut [i64]| {
                    let integers = elements(start).map(|bytes| self.integer(bytes).min(i64::MAX.into()));
                    values.iter_mut().zip(integers).for_each(|(value, integer)| *value = integer as i64);
                    out.store_i64(0, values);
                });
            }
        });
        Ok(result)
    }
}
