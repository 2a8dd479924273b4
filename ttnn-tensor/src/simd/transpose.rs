//! Transposing a matrix of 1, 2, 4 or 8-byte words.

use bytemuck::Pod;

use super::Level;

/// Sets `to[c * to_stride + r] = from[r * from_stride + c]` for a matrix of `rows` by `columns`.
///
/// Each slice comes with its stride, and `size` is the rows and the columns. A word has 1, 2, 4 or 8 bytes.
///
/// # Panics
/// If a slice is too short for the matrix.
pub fn transpose<W: Pod>(from: (&[W], usize), to: (&mut [W], usize), size: (usize, usize)) {
    transpose_at(Level::best(), from, to, size);
}

#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "calls code for a detected instruction set"))]
fn transpose_at<W: Pod>(
    level: Level,
    (from, from_stride): (&[W], usize),
    (to, to_stride): (&mut [W], usize),
    (rows, columns): (usize, usize),
) {
    if level.min(Level::best()) >= Level::Avx2 && rows * size_of::<W>() >= 32 && columns * size_of::<W>() >= 16 {
        // SAFETY: the level says that AVX2 was detected.
        #[cfg(target_arch = "x86_64")]
        return unsafe { avx2::transpose((from, from_stride), (to, to_stride), (rows, columns)) };
    }
    // A band of rows stays in cache while each of its columns is written.
    for band in (0..rows).step_by(64) {
        for column in 0..columns {
            let out = &mut to[column * to_stride..][band..rows.min(band + 64)];
            for (row, out) in (band..).zip(out) {
                *out = from[row * from_stride + column];
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "vector loads and stores")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::Pod;

    use crate::simd::{holds_rows, prefetch};

    /// Works in tiles of `2 * side` rows by `side` columns, where `side` words make 16 bytes. Those at the edges
    /// overlap their neighbours, so the matrix has to be at least one tile large.
    #[target_feature(enable = "avx2")]
    pub(super) fn transpose<W: Pod>(
        (from, from_stride): (&[W], usize),
        (to, to_stride): (&mut [W], usize),
        (rows, columns): (usize, usize),
    ) {
        let side = 16 / size_of::<W>();
        const { assert!(matches!(size_of::<W>(), 1 | 2 | 4 | 8)) };
        assert!(rows >= 2 * side && columns >= side);
        assert!(holds_rows(from, rows, from_stride, columns));
        assert!(holds_rows(to, columns, to_stride, rows));
        // Two tiles, one above the other, write whole cache lines.
        for band in (0..rows).step_by(4 * side) {
            for column in (0..columns).step_by(side).map(|column| column.min(columns - side)) {
                // Rows that lie far apart defeat the processor's prefetcher, so ask for the next band's share here.
                for index in 0..side {
                    let row = band + 4 * side + column % (4 * side) + index;
                    let offset = column - column % (4 * side);
                    prefetch(from.as_ptr().wrapping_add(row * from_stride + offset));
                    prefetch(to.as_ptr().wrapping_add((column + index) * to_stride + band + 4 * side));
                }
                for row in (band..rows.min(band + 4 * side)).step_by(2 * side).map(|row| row.min(rows - 2 * side)) {
                    // SAFETY: the tile lies inside the matrix, which lies inside both slices as asserted above.
                    unsafe {
                        let source = from.as_ptr().add(row * from_stride + column);
                        tile(source, from_stride, to.as_mut_ptr().add(column * to_stride + row), to_stride);
                    }
                }
            }
        }
    }

    /// # Safety
    ///
    /// `from` must be readable for `2 * side` rows of `side` words, and `to` writable for `side` rows of `2 * side`.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn tile<W: Pod>(from: *const W, from_stride: usize, to: *mut W, to_stride: usize) {
        let side = 16 / size_of::<W>();
        let mut vectors = [_mm256_setzero_si256(); 16];
        for (row, vector) in vectors[..side].iter_mut().enumerate() {
            // SAFETY: both rows are among the readable ones.
            *vector = unsafe {
                _mm256_loadu2_m128i(from.add((row + side) * from_stride).cast(), from.add(row * from_stride).cast())
            };
        }
        // Riffling the first half of the rows with the second, once per bit of a row number, transposes a square.
        for _ in 0..side.ilog2() {
            let before = vectors;
            for row in 0..side / 2 {
                let a = before[row];
                let b = before[row + side / 2];
                (vectors[2 * row], vectors[2 * row + 1]) = match size_of::<W>() {
                    1 => (_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)),
                    2 => (_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)),
                    4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
                    _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
                };
            }
        }
        for (row, &vector) in vectors[..side].iter().enumerate() {
            // SAFETY: the row is among the writable ones.
            unsafe { _mm256_storeu_si256(to.add(row * to_stride).cast(), vector) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<W: Pod + PartialEq + std::fmt::Debug>(word: fn(usize) -> W) {
        for (rows, columns) in [(1, 1), (3, 70), (70, 3), (32, 16), (33, 17), (97, 131)] {
            let from_stride = columns + 3;
            let to_stride = rows + 5;
            let from: Vec<W> = (1..=rows * from_stride).map(word).collect();
            let mut expected = vec![word(0); columns * to_stride];
            for index in 0..rows * columns {
                let row = index / columns;
                let column = index % columns;
                expected[column * to_stride + row] = from[row * from_stride + column];
            }
            for level in Level::available() {
                let mut to = vec![word(0); expected.len()];
                transpose_at(level, (&from, from_stride), (&mut to, to_stride), (rows, columns));
                assert_eq!(to, expected, "{rows}x{columns} at {level:?}");
            }
        }
    }

    #[test]
    fn every_level_transposes_every_width() {
        check(|index| (index % 251) as u8);
        check(|index| index as u16);
        check(|index| index as u32);
        check(|index| index as u64);
    }
}
