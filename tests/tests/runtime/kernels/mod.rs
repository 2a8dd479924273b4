//! The built-in kernels against naive loops, for ops and attributes that the corpus has no values for.

mod attention;
mod experts;
mod images;
mod library;
mod norms;
mod plain;
mod precision;

use rand::{Rng, SeedableRng};
use ttnn_runtime::Result;
use ttnn_tests::running::Program;

/// Eighths between -2 and 2, which every float type holds.
fn values(count: usize, seed: u64) -> Vec<f32> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-16..=16) as f32 / 8.0).collect()
}

/// Runs `body` on one chip. It may use `%device` and the `arguments`, each a name with its type and its values.
fn try_run(arguments: &[(&str, &[f32])], body: &str) -> Result<Vec<Vec<f32>>> {
    let signature: Vec<_> = arguments.iter().map(|(argument, _)| *argument).collect();
    let text = format!("func main({})\n%device = get_device() : device\n{body}", signature.join(", "));
    let shards: Vec<_> = arguments.iter().map(|(_, values)| std::slice::from_ref(values)).collect();
    Ok(Program::new("1x1", &text).run(&shards)?.into_iter().flatten().collect())
}

/// The values of `%y = op`.
#[track_caller]
fn run(arguments: &[(&str, &[f32])], op: &str) -> Vec<f32> {
    try_run(arguments, &format!("%y = {op}\nreturn %y")).unwrap().remove(0)
}

#[track_caller]
fn assert_close(found: &[f32], expected: impl IntoIterator<Item = f32>, tolerance: f32) {
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
        let is_close = found == expected || (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_close, "element {at} is {found}, expected {expected}");
    }
}
