//! Damaged old text is refused, or else upgrades to text that is current.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use ttnn_tests::fuzzing::{check_upgrade, mutate};
use ttnn_tests::shorthand::mlir;

use super::{collectives, per_chip, programs, syntax, traces, versions};

#[test]
fn damaged_old_text_never_panics() {
    let layout = syntax::layout("9x1, (d0, d1) -> (0, d0 floordiv 8, d0 mod 8)", "<height_sharded>");
    let [attributes, _] = versions(&format!("module attributes {{a.a = {}, a.b = {layout}}} {{}}", syntax::SYSTEM));
    let [cached, _] = programs(&per_chip::expand(per_chip::CACHED_WEIGHT));
    let originals = [attributes, cached, mlir("1x1", traces::TRACED), collectives::permutation(&[[0, 0], [1, 2]])];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let accepted = originals.iter().cycle().take(400).filter(|old| check_upgrade(&mutate(&mut rng, old))).count();
    assert!((40..360).contains(&accepted), "{accepted} were accepted, so the test says little about one outcome");
}
