//! Writing runs of elements from floats or integers, whatever their stored type.

use bytemuck::Pod;
use half::f16;
use half::slice::HalfFloatSliceExt;
use num_traits::{AsPrimitive, Zero};

use super::DType;
use super::values::cast_mut;
use crate::formats::{f32_to_bf16, round_to_odd};
use crate::parallel::{self, with_scratch};
use crate::simd::map_into;

/// A run of elements being written, of any type but a block float.
pub(crate) struct ValuesMut<'a> {
    dtype: DType,
    bytes: &'a mut [u8],
}

impl<'a> ValuesMut<'a> {
    pub(super) fn new(dtype: DType, bytes: &'a mut [u8]) -> Self {
        Self { dtype, bytes }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len() / self.dtype.width()
    }

    /// The run as words as wide as an element.
    pub(crate) fn words<W: Pod>(&mut self) -> &mut [W] {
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
            DType::F64 => map_into(values, cast_mut(out), f64::from),
            DType::I64 => map_into(values, cast_mut(out), |x| x as i64),
            DType::U64 => map_into(values, cast_mut(out), |x| x as u64),
            DType::I16 => map_into(values, cast_mut(out), |x| x as i16),
            DType::I8 => map_into(values, cast_mut(out), |x| x as i8),
            DType::Bfp8 | DType::Bfp4 => unreachable!("`values_mut` refuses block floats"),
        }
    }

    /// As [`ValuesMut::store_f32`], and with one rounding too.
    pub(crate) fn store_f64(&mut self, start: usize, values: &[f64]) {
        let out = &mut self.bytes[start * self.dtype.width()..][..values.len() * self.dtype.width()];
        match self.dtype {
            DType::F64 => cast_mut(out).copy_from_slice(values),
            DType::F32 => map_into(values, cast_mut(out), |x| x as f32),
            DType::Bf16 => map_into(values, cast_mut(out), |x| f32_to_bf16(round_to_odd(x))),
            DType::F16 => map_into(values, cast_mut(out), |x| f16::from_f32(round_to_odd(x))),
            DType::I64 => map_into(values, cast_mut(out), |x| x as i64),
            DType::U64 => map_into(values, cast_mut(out), |x| x as u64),
            DType::I32 => map_into(values, cast_mut(out), |x| x as i32),
            DType::U32 => map_into(values, cast_mut(out), |x| x as u32),
            DType::I16 => map_into(values, cast_mut(out), |x| x as i16),
            DType::U16 => map_into(values, cast_mut(out), |x| x as u16),
            DType::I8 => map_into(values, cast_mut(out), |x| x as i8),
            DType::U8 => map_into(values, out, |x| x as u8),
            DType::Bool => map_into(values, out, |x| u8::from(x != 0.0)),
            DType::Bfp8 | DType::Bfp4 => unreachable!("`values_mut` refuses block floats"),
        }
    }

    /// Stores `values` from position `start` on. They wrap around in an integer type.
    pub(crate) fn store_i64(&mut self, start: usize, values: &[i64]) {
        self.store_integers(start, values);
    }

    /// As [`ValuesMut::store_i64`].
    pub(crate) fn store_i128(&mut self, start: usize, values: &[i128]) {
        self.store_integers(start, values);
    }

    fn store_integers<I>(&mut self, start: usize, values: &[I])
    where
        I: Zero + AsPrimitive<u64> + AsPrimitive<f32> + AsPrimitive<f64>,
    {
        let low_bits = AsPrimitive::<u64>::as_;
        let out = &mut self.bytes[start * self.dtype.width()..][..values.len() * self.dtype.width()];
        match self.dtype {
            DType::I64 | DType::U64 => map_into(values, cast_mut(out), low_bits),
            DType::I32 | DType::U32 => map_into(values, cast_mut(out), |x| low_bits(x) as u32),
            DType::I16 | DType::U16 => map_into(values, cast_mut(out), |x| low_bits(x) as u16),
            DType::I8 | DType::U8 => map_into(values, out, |x| low_bits(x) as u8),
            DType::Bool => map_into(values, out, |x| u8::from(!x.is_zero())),
            DType::F64 => map_into(values, cast_mut(out), AsPrimitive::<f64>::as_),
            _ => with_scratch(values.len(), |floats| {
                map_into(values, floats, AsPrimitive::<f32>::as_);
                self.store_f32(start, floats);
            }),
        }
    }

    /// Detaches the first `count` elements.
    pub(crate) fn split_off(&mut self, count: usize) -> Self {
        let (bytes, rest) = std::mem::take(&mut self.bytes).split_at_mut(count * self.dtype.width());
        self.bytes = rest;
        Self { dtype: self.dtype, bytes }
    }

    /// Calls `work(start, piece)` on pieces of `chunk` elements, in parallel if their `cost` each makes it worthwhile.
    pub(crate) fn for_each_chunk(&mut self, chunk: usize, cost: usize, work: &(dyn Fn(usize, ValuesMut<'_>) + Sync)) {
        let dtype = self.dtype;
        let width = self.dtype.width();
        let total = self.len().saturating_mul(cost);
        parallel::for_each_chunk(self.bytes, chunk * width, total, &|at, bytes| {
            work(at / width, ValuesMut { dtype, bytes });
        });
    }

    /// Has `fill(start, values)` write each piece of `chunk` elements, and `store` convert it.
    pub(crate) fn fill<T: Pod>(
        &mut self,
        chunk: usize,
        cost: usize,
        fill: &(dyn Fn(usize, &mut [T]) + Sync),
        store: fn(&mut ValuesMut<'_>, usize, &[T]),
    ) {
        self.for_each_chunk(chunk, cost, &|start, mut out| {
            with_scratch(out.len(), |values| {
                fill(start, values);
                store(&mut out, 0, values);
            });
        });
    }

    pub(super) fn fill_f32(&mut self, chunk: usize, cost: usize, fill: &(dyn Fn(usize, &mut [f32]) + Sync)) {
        if self.dtype == DType::F32 {
            self.for_each_chunk(chunk, cost, &|start, mut out| fill(start, out.words()));
        } else {
            self.fill(chunk, cost, fill, |out, start, values| out.store_f32(start, values));
        }
    }
}
