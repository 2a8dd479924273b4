//! Converting tensors, and reading runs of elements as floats or integers, whatever their stored type.
//!
//! The type is looked at once per run, so a kernel works on a few thousand values at a time and is written once.

use bytemuck::Pod;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{DType, Tensor, ValuesMut, rows_and_columns};
use crate::error::{Error, Result, ensure};
use crate::formats::{BlockFormat, BlocksMut, Encoder, bf16_to_f32};
use crate::parallel::{RUN, with_scratch};
use crate::simd::map_into;

pub(super) fn cast<W: Pod>(bytes: &[u8]) -> &[W] {
    if bytes.is_empty() { &[] } else { bytemuck::cast_slice(bytes) }
}

pub(super) fn cast_mut<W: Pod>(bytes: &mut [u8]) -> &mut [W] {
    if bytes.is_empty() { &mut [] } else { bytemuck::cast_slice_mut(bytes) }
}

impl Tensor {
    /// `values`, given in row-major order, converted to `dtype` as [`Tensor::cast`] does.
    pub fn from_f32(dtype: DType, shape: &[usize], values: &[f32]) -> Result<Self> {
        Self::from_slice(shape, values)?.cast(dtype)
    }

    /// All elements in row-major order. Integers beyond 2^24 and f64 values are rounded.
    pub fn to_f32_vec(&self) -> Result<Vec<f32>> {
        self.to_vec(Self::read_f32)
    }

    /// All elements in row-major order. Integers beyond 2^53 are rounded.
    pub fn to_f64_vec(&self) -> Result<Vec<f64>> {
        self.to_vec(Self::read_f64)
    }

    fn to_vec<T: Copy + Default>(&self, read: fn(&Self, usize, &mut [T])) -> Result<Vec<T>> {
        let mut values = Vec::new();
        if values.try_reserve_exact(self.len()).is_err() {
            return Err(Error::out_of_host_memory(self.len() * size_of::<T>()));
        }
        values.resize(self.len(), T::default());
        read(self, 0, &mut values);
        Ok(values)
    }

    /// Converts the elements as the host does.
    ///
    /// Floats round to nearest, ties to even. A float becomes an integer by truncation, saturating at the type's
    /// limits, and an integer becomes a narrower one by wrapping. Everything but zero is true.
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        self.convert(dtype, Encoder::Host)
    }

    /// Converts the elements as a chip does, which differs from [`Tensor::cast`] only in encoding block floats.
    pub fn cast_on_device(&self, dtype: DType) -> Result<Self> {
        self.convert(dtype, Encoder::Device)
    }

    fn convert(&self, dtype: DType, encoder: Encoder) -> Result<Self> {
        if dtype == self.dtype {
            return Ok(self.clone());
        }
        let mut result = Self::for_overwrite(dtype, &self.shape)?;
        if let Some(format) = BlockFormat::of(dtype) {
            let read = |start: usize, out: &mut [f32]| self.read_f32(start, out);
            BlocksMut::new(format, rows_and_columns(&self.shape), result.bytes_mut()?).encode(encoder, &read);
        } else if self.dtype == DType::F64 || dtype == DType::F64 {
            result.values_mut()?.fill(RUN, 1, &|start, out| self.read_f64(start, out), |out, start, values| {
                out.store_f64(start, values)
            });
        } else if self.dtype.is_float() || dtype.is_float() {
            result.values_mut()?.fill_f32(RUN, 1, &|start, out| self.read_f32(start, out));
        } else {
            result.values_mut()?.fill(RUN, 1, &|start, out| self.read_i64(start, out), |out, start, values| {
                out.store_i64(start, values)
            });
        }
        Ok(result)
    }

    /// This tensor with one word per element. Block floats become bf16, which holds each of their values exactly.
    pub(crate) fn unpacked(&self) -> Result<Self> {
        self.cast(if self.dtype.is_block_float() { DType::Bf16 } else { self.dtype })
    }

    /// Computes a tensor in chunks of `chunk` elements: `fill(start, out)` writes all of `out`, which is then rounded.
    ///
    /// `cost` is the rough number of operations per element. It decides whether other threads are worth waking.
    pub fn compute(
        dtype: DType,
        shape: &[usize],
        chunk: usize,
        cost: usize,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Self> {
        let mut result = Self::for_overwrite(dtype.before_encoding(), shape)?;
        result.values_mut()?.fill_f32(chunk, cost, &fill);
        result.cast_on_device(dtype)
    }

    /// Fills `out` with the elements from row-major position `start` on. Panics if there are too few.
    pub fn read_f32(&self, start: usize, out: &mut [f32]) {
        let range = start..start + out.len();
        match self.dtype {
            DType::F32 => out.copy_from_slice(&self.words()[range]),
            DType::Bf16 => map_into(&self.words()[range], out, bf16_to_f32),
            DType::F16 => self.words::<f16>()[range].convert_to_f32_slice(out),
            DType::I32 => map_into(&self.words()[range], out, |x: i32| x as f32),
            DType::U32 => map_into(&self.words()[range], out, |x: u32| x as f32),
            DType::U16 => map_into(&self.words::<u16>()[range], out, f32::from),
            DType::U8 => map_into(&self.words::<u8>()[range], out, f32::from),
            DType::Bool => map_into(&self.words()[range], out, |x: u8| f32::from(x != 0)),
            DType::F64 => map_into(&self.words()[range], out, |x: f64| x as f32),
            DType::I64 => map_into(&self.words()[range], out, |x: i64| x as f32),
            DType::U64 => map_into(&self.words()[range], out, |x: u64| x as f32),
            DType::I16 => map_into(&self.words::<i16>()[range], out, f32::from),
            DType::I8 => map_into(&self.words::<i8>()[range], out, f32::from),
            DType::Bfp8 | DType::Bfp4 => self.blocks().expect("the type is a block float").decode(start, out),
        }
    }

    /// As [`Tensor::read_f32`] into `scratch`, but an f32 tensor lends its own data.
    pub fn view_f32<'a>(&'a self, start: usize, scratch: &'a mut [f32]) -> &'a [f32] {
        if self.dtype == DType::F32 {
            return &self.words()[start..][..scratch.len()];
        }
        self.read_f32(start, scratch);
        scratch
    }

    /// As [`Tensor::read_f32`]. Every float is exact, and so are integers up to 2^53.
    pub fn read_f64(&self, start: usize, out: &mut [f64]) {
        let range = start..start + out.len();
        match self.dtype {
            DType::F64 => out.copy_from_slice(&self.words()[range]),
            DType::I64 => map_into(&self.words()[range], out, |x: i64| x as f64),
            DType::U64 => map_into(&self.words()[range], out, |x: u64| x as f64),
            DType::I32 => map_into(&self.words::<i32>()[range], out, f64::from),
            DType::U32 => map_into(&self.words::<u32>()[range], out, f64::from),
            _ => with_scratch(out.len(), |scratch| map_into(self.view_f32(start, scratch), out, f64::from)),
        }
    }

    /// As [`Tensor::read_f32`]. Every integer is exact, and floats are truncated.
    pub fn read_i128(&self, start: usize, out: &mut [i128]) {
        if self.dtype == DType::U64 {
            return map_into(&self.words::<u64>()[start..][..out.len()], out, i128::from);
        }
        with_scratch(out.len(), |narrow| {
            self.read_i64(start, narrow);
            map_into(narrow, out, i128::from);
        });
    }

    /// As [`Tensor::read_f32`]. Integers are exact, except that a `ui64` wraps around. Floats are truncated.
    pub fn read_i64(&self, start: usize, out: &mut [i64]) {
        let range = start..start + out.len();
        match self.dtype {
            DType::I64 | DType::U64 => out.copy_from_slice(&self.words()[range]),
            DType::F64 => map_into(&self.words()[range], out, |x: f64| x as i64),
            DType::I16 => map_into(&self.words::<i16>()[range], out, i64::from),
            DType::I8 => map_into(&self.words::<i8>()[range], out, i64::from),
            DType::I32 => map_into(&self.words::<i32>()[range], out, i64::from),
            DType::U32 => map_into(&self.words::<u32>()[range], out, i64::from),
            DType::U16 => map_into(&self.words::<u16>()[range], out, i64::from),
            DType::U8 => map_into(&self.words::<u8>()[range], out, i64::from),
            DType::Bool => map_into(&self.words()[range], out, |x: u8| i64::from(x != 0)),
            _ => with_scratch(out.len(), |scratch| map_into(self.view_f32(start, scratch), out, |x| x as i64)),
        }
    }

    /// Rounds `values` and stores them from position `start` on. Block floats encode the rows they touch again.
    pub(crate) fn write_f32(&mut self, start: usize, values: &[f32]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let Some(format) = BlockFormat::of(self.dtype) else {
            self.values_mut()?.store_f32(start, values);
            return Ok(());
        };
        let (rows, columns) = rows_and_columns(&self.shape);
        let touched = start / columns..(start + values.len()).div_ceil(columns);
        with_scratch(touched.len() * columns, |merged| {
            self.read_f32(touched.start * columns, merged);
            merged[start % columns..][..values.len()].copy_from_slice(values);
            let read = |at: usize, out: &mut [f32]| out.copy_from_slice(&merged[at..][..out.len()]);
            BlocksMut::new(format, (rows, columns), self.bytes_mut()?).rows(touched).encode(Encoder::Device, &read);
            Ok(())
        })
    }

    /// The elements for writing. Block floats cannot be written one by one, and are refused.
    pub(crate) fn values_mut(&mut self) -> Result<ValuesMut<'_>> {
        let dtype = self.dtype;
        ensure!(!dtype.is_block_float(), "elements of a {dtype} tensor cannot be written one by one");
        Ok(ValuesMut::new(dtype, self.bytes_mut()?))
    }
}
