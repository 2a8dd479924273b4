//! Reductions of a slice, in an order that is the same for every instruction set.

use super::{math, vectorized};

/// Independent partial results: enough to fill two of the widest registers.
const LANES: usize = 32;

/// Folds `values` with `step` into interleaved partial results, and joins those pairwise with `merge`.
///
/// It is inlined, so it is vector code inside [`vectorized`].
#[inline(always)]
pub(crate) fn fold_lanes<T: Copy>(values: &[T], identity: T, step: impl Fn(T, T) -> T, merge: impl Fn(T, T) -> T) -> T {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut total = identity;
    if !groups.is_empty() {
        let mut lanes = [identity; LANES];
        for group in groups {
            for lane in 0..LANES {
                lanes[lane] = step(lanes[lane], group[lane]);
            }
        }
        total = merge_lanes(lanes, merge);
    }
    for &value in rest {
        total = step(total, value);
    }
    total
}

/// Kept out of line: seen together with the loop above, it makes the compiler split the lanes into narrow vectors.
#[inline(never)]
fn merge_lanes<T: Copy>(mut lanes: [T; LANES], merge: impl Fn(T, T) -> T) -> T {
    for width in [16, 8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] = merge(lanes[lane], lanes[lane + width]);
        }
    }
    lanes[0]
}

pub(crate) fn sum(values: &[f32]) -> f32 {
    vectorized(
        #[inline(always)]
        || fold_lanes(values, 0.0, |a, b| a + b, |a, b| a + b),
    )
}

/// The largest value: NaN if there is one, and minus infinity if there are no values.
pub(crate) fn max(values: &[f32]) -> f32 {
    vectorized(
        #[inline(always)]
        || fold_lanes(values, f32::NEG_INFINITY, math::max, math::max),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Level;

    #[test]
    fn every_level_adds_in_the_same_order() {
        let values: Vec<f32> = (1..1000).map(|i| 1.0 / i as f32).collect();
        for level in Level::available() {
            let total = level.run(
                #[inline(always)]
                || fold_lanes(&values, 0.0, |a, b| a + b, |a, b| a + b),
            );
            assert_eq!(total, sum(&values));
        }
        assert!((sum(&values) - 7.484_471).abs() < 1e-5);
    }

    #[test]
    fn a_nan_anywhere_is_the_maximum() {
        for position in 0..70 {
            let mut values = [1.0; 70];
            values[position] = f32::NAN;
            assert!(max(&values).is_nan());
        }
    }
}
