//! Telling the values of a mask from those around them.

/// How many binary exponents an `f64` has.
const EXPONENTS: usize = 2048;
/// The stored exponent of 1.
const BIAS: usize = 1023;
/// Nothing below 2^10 is huge. Masks of -10,000 are in use.
const LEAST_HUGE: usize = 10;
/// Huge values are apart from the others by at least this many exponents that no value has.
const GAP: usize = 5;

/// The orders of magnitude that occur among some values.
///
/// Values are *huge* if they are 1,024 or more, and over 32 times as large as all the others, of which there are some.
#[derive(Clone, Debug)]
pub struct Magnitudes(Box<[bool; EXPONENTS]>);

impl Default for Magnitudes {
    fn default() -> Self {
        Self(Box::new([false; EXPONENTS]))
    }
}

impl Extend<f64> for Magnitudes {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        for value in values {
            self.0[(value.abs().to_bits() >> (f64::MANTISSA_DIGITS - 1)) as usize] = true;
        }
    }
}

impl Magnitudes {
    /// The magnitude from which values are huge. It is infinite if none is.
    pub fn huge_from(&self) -> f64 {
        // The last exponent is that of infinities and NaNs.
        let present: Vec<usize> = (0..EXPONENTS - 1).filter(|&exponent| self.0[exponent]).collect();
        match present.windows(2).find(|pair| pair[1] >= BIAS + LEAST_HUGE && pair[1] - pair[0] > GAP) {
            Some(pair) => 2_f64.powi((pair[1] - BIAS) as i32),
            None => f64::INFINITY,
        }
    }
}
