//! Every op in each of its forms.

use ttnn_tests::standard::{assert_same_lines, check_round_trip, parse, print};

const PROGRAM: &str = include_str!("every_op.mlir");

#[test]
fn every_op_reads_back() {
    let (ctx, module) = parse(PROGRAM).unwrap();
    let dialects = ctx.dialects().iter().filter(|dialect| ["affine", "memref", "tensor"].contains(&dialect.name()));
    for op in dialects.flat_map(|dialect| dialect.ops()) {
        assert!(module.walk(&ctx).any(|used| used.name(&ctx) == op.name()), "{} is not in the program", op.name());
    }
    let custom = print(&ctx, module, false);
    for form in [&custom, &print(&ctx, module, true)] {
        let (ctx, module) = parse(form).unwrap();
        assert_same_lines(&print(&ctx, module, false), &custom);
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn every_op_is_written_as_in_mlir() {
    check_round_trip(PROGRAM);
}

#[test]
fn a_forall_from_a_constant_zero_has_the_short_form() {
    let body = "%zero = arith.constant 0 : index  scf.forall (%k) = (%zero) to (4) step (1) { }";
    let (ctx, module) = parse(&super::function(body)).unwrap();
    assert!(print(&ctx, module, false).contains("scf.forall (%arg7) in (4) {"));
}
