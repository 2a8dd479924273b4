//! Reading and writing runs of elements as `f32` or `i64`, whatever their stored type.
//!
//! The type is looked at once per run, so a kernel works on a few thousand values at a time and is written once.

use bytemuck::Pod;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{DType, Tensor, rows_and_columns};
use crate::error::{Result, ensure};
use crate::formats::{BlockFormat, BlocksMut, Encoder, bf16_to_f32, f32_to_bf16};
use crate::parallel::{self, RUN, with_scratch};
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

    /// All elements in row-major order. Integers beyond 2^24 are rounded.
    pub fn to_f32_vec(&self) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        ensure!(values.try_reserve_exact(self.len()).is_ok(), "the host is out of memory for {} values", self.len());
        values.resize(self.len(), 0.0);
        self.read_f32(0, &mut values);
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
        } else if self.dtype.is_float() || dtype.is_float() {
            result.values_mut()?.fill_f32(RUN, 1, &|start, out| self.read_f32(start, out));
        } else {
            result.values_mut()?.for_each_chunk(RUN, 1, &|start, mut out| {
                with_scratch(out.len(), |values| {
                    self.read_i64(start, values);
                    out.store_i64(0, values);
                });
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
        if dtype.is_block_float() { result.cast_on_device(dtype) } else { Ok(result) }
    }

    /// Fills `out` with the elements from row-major position `start` on.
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
            DType::Bfp8 | DType::Bfp4 => self.blocks().into_iter().for_each(|blocks| blocks.decode(start, out)),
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

    /// Fills `out` with the elements from `start` on. Integers are exact, and floats are truncated.
    pub fn read_i64(&self, start: usize, out: &mut [i64]) {
        let range = start..start + out.len();
        match self.dtype {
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
    pub fn values_mut(&mut self) -> Result<ValuesMut<'_>> {
        let dtype = self.dtype;
        ensure!(!dtype.is_block_float(), "elements of a {dtype} tensor cannot be written one by one");
        Ok(ValuesMut { dtype, bytes: self.bytes_mut()? })
    }
}

/// A run of elements being written, of any type but a block float.
pub struct ValuesMut<'a> {
    dtype: DType,
    bytes: &'a mut [u8],
}

impl ValuesMut<'_> {
    pub fn len(&self) -> usize {
        self.bytes.len() / self.dtype.width()
    }

    /// The run as words as wide as an element.
    pub fn words<W: Pod>(&mut self) -> &mut [W] {
        cast_mut(self.bytes)
    }

    /// Rounds `values` to the element type and stores them from position `start` on.
    pub(crate) fn store_f32(&mut self, start: usize, values: &[f32]) {
        let out = &mut self.bytes[start * self.dtype.width()..][..values.len() * self.dtype.width()];
        match self.dtype {
            DType::F32 => cast_mut(out).copy_from_slice(values),
            DType::Bf16 => map_into(values, cast_mut(out), f32_to_bf16),
            DType::F16 => cast_mut::<f16>(out).convert_from_f32_slice(values),
            DType::I32 => map_into(values, cast_mut(out), |x| x as i32),
            DType::U32 => map_into(values, cast_mut(out), |x| x as u32),
            DType::U16 => map_into(values, cast_mut(out), |x| x as u16),
            DType::U8 => map_into(values, out, |x| x as u8),
            DType::Bool => map_into(values, out, |x| u8::from(x != 0.0)),
            DType::Bfp8 | DType::Bfp4 => unreachable!("`values_mut` refuses block floats"),
        }
    }

    /// Stores `values` from position `start` on. They wrap around in an integer type.
    pub fn store_i64(&mut self, start: usize, values: &[i64]) {
        let out = &mut self.bytes[start * self.dtype.width()..][..values.len() * self.dtype.width()];
        match self.dtype {
            DType::I32 | DType::U32 => map_into(values, cast_mut(out), |x| x as u32),
            DType::U16 => map_into(values, cast_mut(out), |x| x as u16),
            DType::U8 => map_into(values, out, |x| x as u8),
            DType::Bool => map_into(values, out, |x| u8::from(x != 0)),
            _ => with_scratch(values.len(), |floats| {
                map_into(values, floats, |x| x as f32);
                self.store_f32(start, floats);
            }),
        }
    }

    /// Detaches the first `count` elements.
    pub fn split_off(&mut self, count: usize) -> Self {
        let (bytes, rest) = std::mem::take(&mut self.bytes).split_at_mut(count * self.dtype.width());
        self.bytes = rest;
        Self { dtype: self.dtype, bytes }
    }

    /// Calls `work(start, piece)` on pieces of `chunk` elements, in parallel if their `cost` each makes it worthwhile.
    pub fn for_each_chunk(&mut self, chunk: usize, cost: usize, work: &(dyn Fn(usize, ValuesMut<'_>) + Sync)) {
        let (dtype, width) = (self.dtype, self.dtype.width());
        let total = self.len().saturating_mul(cost);
        parallel::for_each_chunk(self.bytes, chunk * width, total, &|at, bytes| {
            work(at / width, ValuesMut { dtype, bytes });
        });
    }

    fn fill_f32(&mut self, chunk: usize, cost: usize, fill: &(dyn Fn(usize, &mut [f32]) + Sync)) {
        self.for_each_chunk(chunk, cost, &|start, mut out| {
            if out.dtype == DType::F32 {
                return fill(start, cast_mut(out.bytes));
            }
            with_scratch(out.len(), |values| {
                fill(start, values);
                out.store_f32(0, values);
            });
        });
    }
}
