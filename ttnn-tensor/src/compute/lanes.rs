//! The types that values are computed in.

use bytemuck::Pod;
use half::bf16;

use super::gemm::Values;
pub use super::numbers::Combine;
use crate::error::Result;
use crate::formats::{bf16_to_f32, f32_to_bf16};
use crate::tensor::{DType, Tensor, ValuesMut};

/// Which [`Lane`] an op computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    F32,
    F64,
    I64,
    /// For `ui64`, which i64 does not keep in order.
    I128,
}

impl Arithmetic {
    /// The narrowest that loses nothing of `inputs`, nor of a result of `dtype`.
    pub(super) fn of(inputs: &[&Tensor], dtype: DType) -> Self {
        if inputs.iter().any(|input| input.dtype().is_float()) {
            Self::of_floats(inputs, dtype)
        } else if inputs.iter().any(|input| input.dtype() == DType::U64) {
            Self::I128
        } else {
            Self::I64
        }
    }

    /// For a function that integers have to leave their type for.
    pub(super) fn of_floats(inputs: &[&Tensor], dtype: DType) -> Self {
        let has_f64 = dtype == DType::F64 || inputs.iter().any(|input| input.dtype() == DType::F64);
        if has_f64 { Self::F64 } else { Self::F32 }
    }

    /// For a sum that is then divided, and so must not wrap around.
    pub(super) fn of_mean(input: &Tensor, dtype: DType) -> Self {
        match (input.dtype().is_float(), dtype.is_float()) {
            (true, _) => Self::of_floats(&[input], dtype),
            (false, true) => Self::F64,
            (false, false) => Self::I128,
        }
    }

    /// For a sum of products. Integers wrap around, so i64 gives the bits of a `ui64` too.
    pub(super) fn of_products(inputs: &[&Tensor], dtype: DType) -> Self {
        match Self::of(inputs, dtype) {
            Self::I64 | Self::I128 if dtype.is_float() => Self::F64,
            Self::I64 | Self::I128 => Self::I64,
            floats => floats,
        }
    }

    /// The type of a tensor that holds results between two steps.
    pub(super) fn dtype(self) -> DType {
        match self {
            Self::F32 => DType::F32,
            Self::F64 => DType::F64,
            Self::I64 => DType::I64,
            Self::I128 => DType::U64,
        }
    }
}

/// Evaluates `$body` with `$lane` as the type of an [`Arithmetic`].
macro_rules! with_lane {
    ($arithmetic:expr, |$lane:ident| $body:expr) => {
        $crate::compute::lanes::with_lane!($arithmetic, $lane, $body, F32 f32, F64 f64, I64 i64, I128 i128)
    };
    ($arithmetic:expr, $lane:ident, $body:expr, $($case:ident $type:ty),*) => {
        match $arithmetic {
            $($crate::compute::lanes::Arithmetic::$case => {
                type $lane = $type;
                $body
            })*
        }
    };
}

pub(super) use with_lane;

/// As [`Tensor::compute`], in any lane.
pub(super) fn compute<L: Lane>(
    dtype: DType,
    shape: &[usize],
    chunk: usize,
    cost: usize,
    fill: &(dyn Fn(usize, &mut [L]) + Sync),
) -> Result<Tensor> {
    let mut result = Tensor::for_overwrite(dtype.before_encoding(), shape)?;
    let mut values = result.values_mut()?;
    if Some(dtype.before_encoding()) == L::NATIVE {
        values.for_each_chunk(chunk, cost, &|start, mut out| fill(start, out.words()));
    } else {
        values.fill(chunk, cost, fill, |out, _, values| L::store(out, values));
    }
    result.cast_on_device(dtype)
}

/// A type in which a run of elements is worked on.
pub(super) trait Lane: Pod + Send + Sync {
    /// The type of the tensors that store such values, and so need no conversion.
    const NATIVE: Option<DType>;

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]);

    fn store(out: &mut ValuesMut<'_>, values: &[Self]);

    /// As [`Lane::read`], for a run too short to be worth a call. `values` are those of `tensor`.
    #[inline(always)]
    fn read_short(tensor: &Tensor, _values: Values<'_>, start: usize, out: &mut [Self]) {
        Self::read(tensor, start, out);
    }

    /// The elements from `start` on: in the tensor itself if possible, else in `scratch`.
    fn view<'a>(tensor: &'a Tensor, start: usize, scratch: &'a mut [Self]) -> &'a [Self] {
        if Some(tensor.dtype()) == Self::NATIVE {
            return &tensor.words()[start..][..scratch.len()];
        }
        Self::read(tensor, start, scratch);
        scratch
    }
}

impl Lane for f32 {
    const NATIVE: Option<DType> = Some(DType::F32);

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        tensor.read_f32(start, out);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.store_f32(0, values);
    }

    #[inline(always)]
    fn read_short(_: &Tensor, values: Values<'_>, start: usize, out: &mut [Self]) {
        values.read(start, out);
    }
}

impl Lane for f64 {
    const NATIVE: Option<DType> = Some(DType::F64);

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        tensor.read_f64(start, out);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.store_f64(0, values);
    }
}

impl Lane for i128 {
    const NATIVE: Option<DType> = None;

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        tensor.read_i128(start, out);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.store_i128(0, values);
    }
}

impl Lane for i64 {
    const NATIVE: Option<DType> = Some(DType::I64);

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        tensor.read_i64(start, out);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.store_i64(0, values);
    }
}

/// For when all tensors are bf16: one loop then widens, computes and rounds.
impl Lane for bf16 {
    const NATIVE: Option<DType> = Some(DType::Bf16);

    fn read(tensor: &Tensor, start: usize, out: &mut [Self]) {
        out.copy_from_slice(&tensor.words()[start..][..out.len()]);
    }

    fn store(out: &mut ValuesMut<'_>, values: &[Self]) {
        out.words().copy_from_slice(values);
    }
}

/// A lane whose arithmetic is that of f32.
pub(super) trait Float: Lane {
    fn widen(self) -> f32;
    fn narrow(value: f32) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn widen(self) -> f32 {
        self
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        value
    }
}

impl Float for bf16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        bf16_to_f32(self.to_bits())
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        Self::from_bits(f32_to_bf16(value))
    }
}

/// A number from an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// A float.
    Float(f32),
    /// An integer.
    Integer(i64),
}

impl Scalar {
    pub(super) fn to_f32(self) -> f32 {
        match self {
            Self::Float(value) => value,
            Self::Integer(value) => value as f32,
        }
    }

    pub(super) fn to_f64(self) -> f64 {
        match self {
            Self::Float(value) => value.into(),
            Self::Integer(value) => value as f64,
        }
    }

    /// Floats are truncated, and saturate.
    pub(super) fn to_i64(self) -> i64 {
        match self {
            Self::Float(value) => value as i64,
            Self::Integer(value) => value,
        }
    }
}
