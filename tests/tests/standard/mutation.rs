//! A damaged program in the standard dialects is refused, or else prints, lowers and runs.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use ttnn_tests::fuzzing::{check_cpu_code, check_standard, mutate};
use ttnn_tests::programs::random_program;

#[test]
fn damaged_programs_never_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut accepted = 0;
    for seed in 0..4 {
        let original = random_program(seed, 1);
        assert!(check_standard(&original) && check_cpu_code(&original), "{original}");
        for _ in 0..25 {
            let damaged = mutate(&mut rng, &original);
            accepted += usize::from(check_standard(&damaged));
            check_cpu_code(&damaged);
        }
    }
    assert!((1..100).contains(&accepted), "{accepted} were accepted, so the test says little about one outcome");
}
