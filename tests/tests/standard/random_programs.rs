//! Passes change no value of random programs, as `mlir-runner` computes them.

use ttnn_ir::rewrite::{Canonicalizer, Cse, Pipeline};
use ttnn_tests::programs::random_program;
use ttnn_tests::standard::{assert_same_lines, parse, print, run_in_mlir};

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn canonicalize_and_cse_keep_every_value() {
    for seed in 0..4 {
        let source = random_program(seed, 60);
        let (mut ctx, module) = parse(&source).unwrap();
        let before = module.walk(&ctx).count();
        Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(&mut ctx, module).unwrap();
        assert!(module.walk(&ctx).count() < before * 2 / 3, "little was simplified");

        let expected = run_in_mlir(&source);
        assert_eq!(expected.lines().count(), 120);
        // MLIR cannot read its own custom form of a `cf.switch` whose default is passed `%0#1`.
        assert_same_lines(&run_in_mlir(&print(&ctx, module, true)), &expected);
    }
}
