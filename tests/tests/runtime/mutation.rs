//! A damaged program that still verifies ends in results or in an error.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use ttnn_tests::fuzzing::{check_run, mutate};
use ttnn_tests::shorthand::mlir;

const OPS: [&str; 8] = [
    "add(%x, %x) : 4x6xf32",
    "sum(%x) {dim_arg = [1 : i32], keep_dim = true} : 4x1xf32",
    "pad(%x) {padding = array<i32: 0, 1, 2, 0>, value = 0.5 : f32, use_multicore = true} : 5x8xf32",
    "slice_static(%x) {begins = [0 : i32, 1 : i32], ends = [4 : i32, 5 : i32], step = [1 : i32, 2 : i32]} : 4x2xf32",
    "topk(%x) {k = 3 : i32, dim = 1 : si32} : 4x3xf32, 4x3xui16",
    "embedding(%picks, %x) : 1x5x6xf32",
    "all_gather(%x) {all_gather_dim = 0 : si32, cluster_axis = 1 : ui32} : 8x6xf32",
    "point_to_point(%x) {sender_coord = array<i64: 0, 0>, receiver_coord = array<i64: 0, 1>} : 4x6xf32",
];

#[test]
fn damaged_programs_never_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut finished = 0;
    for op in OPS {
        let original = mlir("1x2", &format!("func main(%x: 4x6xf32, %picks: 1x5xui32)\n{op}\nreturn"));
        assert!(check_run(&original), "{op}");
        finished += (0..100).filter(|_| check_run(&mutate(&mut rng, &original))).count();
    }
    assert!((80..720).contains(&finished), "{finished} ran to the end, so the test says little about one outcome");
}
