//! What the fuzzers of text share.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// Edits words and lines two times out of three, and else leaves the bytes to libFuzzer.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = SmallRng::seed_from_u64(seed.into());
    let source = if rng.random_ratio(2, 3) { str::from_utf8(&data[..size]).ok() } else { None };
    match source.map(|source| ttnn_tests::fuzzing::mutate(&mut rng, source)) {
        Some(edited) if edited.len() <= max_size => {
            data[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}
