//! Converting data that comes from outside, where a changed integer is a wrong token or a wrong address.

use crate::compare::coordinates;
use crate::error::{Result, bail};
use crate::parallel::RUN;
use crate::tensor::{DType, Tensor};

impl Tensor {
    /// Converts the elements to `dtype`. A float that stays a float is rounded once, to nearest. Every other value
    /// arrives unchanged, or is an error that names it.
    ///
    /// ```
    /// use ttnn_tensor::{DType, Tensor};
    ///
    /// assert!(Tensor::from_slice(&[2], &[1f32, 2.0])?.cast_exactly(DType::U8).is_ok());
    /// assert!(Tensor::from_slice(&[2], &[1f32, 1.9])?.cast_exactly(DType::U8).is_err());
    /// assert!(Tensor::from_slice(&[2], &[1, -100])?.cast_exactly(DType::U32).is_err());
    /// # Ok::<(), ttnn_tensor::Error>(())
    /// ```
    pub fn cast_exactly(&self, dtype: DType) -> Result<Self> {
        let converted = self.cast(dtype)?;
        if self.dtype() == dtype || (self.dtype().is_float() && dtype.is_float()) {
            return Ok(converted);
        }
        for start in (0..self.len()).step_by(RUN) {
            let count = RUN.min(self.len() - start);
            let before = self.whole_numbers(start, count);
            let after = converted.whole_numbers(start, count);
            if let Some(index) = (0..count).find(|&index| before[index].is_none() || before[index] != after[index]) {
                let value = self.describe_element(start + index);
                bail!(Input: "the value {value} at {:?} does not fit {dtype}", coordinates(self.shape(), start + index));
            }
        }
        Ok(converted)
    }

    /// Each of `count` elements exactly, or `None` where it is no whole number below 2^127.
    pub(crate) fn whole_numbers(&self, start: usize, count: usize) -> Vec<Option<i128>> {
        if self.dtype().is_float() {
            let mut values = vec![0.0; count];
            self.read_f64(start, &mut values);
            let is_whole = |value: f64| value.fract() == 0.0 && value.abs() < i128::MAX as f64;
            return values.into_iter().map(|value| is_whole(value).then_some(value as i128)).collect();
        }
        let mut values = vec![0; count];
        self.read_i128(start, &mut values);
        values.into_iter().map(Some).collect()
    }

    /// The element at a row-major position, with as many digits as tell it from its neighbours.
    pub(crate) fn describe_element(&self, position: usize) -> String {
        let mut value = [0.0];
        self.read_f64(position, &mut value);
        match self.whole_numbers(position, 1)[0] {
            Some(whole) if whole.unsigned_abs() <= u64::MAX.into() => whole.to_string(),
            _ if self.dtype() == DType::F64 => format!("{:?}", value[0]),
            _ => format!("{:?}", value[0] as f32),
        }
    }
}
