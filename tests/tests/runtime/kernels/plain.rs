//! Elementwise ops, creation and products.

use ttnn_ops::ttnn::Ttnn;
use ttnn_runtime::Kernels;
use ttnn_tests::running::{assert_fails, context};

use super::{assert_close, run, try_run, values};

#[test]
fn le_and_mish() {
    let x = values(80, 1);
    let y = values(40, 2);
    let arguments = [("%x: 2x40xf32", &x[..]), ("%z: 1x40xf32", &y[..])];
    let at_most = x.iter().zip(y.iter().cycle()).map(|(x, y)| f32::from(x <= y));
    assert_close(&run(&arguments, "le(%x, %z) : 2x40xf32"), at_most, 0.0);
    assert_close(&run(&arguments, "mish(%x) : 2x40xf32"), x.iter().map(|x| x * x.exp().ln_1p().tanh()), 1e-6);
}

#[test]
fn rand_fills_its_range_and_follows_its_seed() {
    let draw = |seed: u32| {
        let attributes = format!("size = #ttnn.shape<40x50>, low = 2.0 : f32, high = 4.0 : f32, seed = {seed} : ui32");
        run(&[], &format!("rand(%device) {{{attributes}}} : 40x50xbf16"))
    };
    let drawn = draw(7);
    assert!(drawn.iter().all(|x| (2.0..4.0).contains(x)));
    assert!((drawn.iter().sum::<f32>() / 2000.0 - 3.0).abs() < 0.05);
    assert_eq!(drawn, draw(7));
    assert_ne!(drawn, draw(8));
}

#[test]
fn alloc_gives_zeros_and_a_semaphore_can_be_reset() {
    let body = "%flag = create_global_semaphore(%device) {core_range_set = #ttnn.core_range_set<[#ttnn.core_range<(0,0), (0,0)>]>} : !ttnn.global_semaphore
        reset_global_semaphore(%flag) {value = 0 : ui32}
        %y = alloc() {address = 64 : i64, size = 16 : i64, buffer_type = #ttnn.buffer_type<dram>} : 2x2xf32
        return %y";
    assert_eq!(try_run(&[], body).unwrap(), [[0.0; 4]]);
}

#[test]
fn a_product_honours_its_transposes_and_its_activation() {
    let a = values(15, 1);
    let b = values(20, 2);
    let bias = values(4, 3);
    let arguments = [("%a: 5x3xf32", &a[..]), ("%b: 4x5xf32", &b[..]), ("%c: 4xf32", &bias[..])];
    let sum = |at: usize| (0..5).map(|k| a[k * 3 + at / 4] * b[at % 4 * 5 + k]).sum::<f32>() + bias[at % 4];
    let linear =
        |more: &str| format!("linear(%a, %b, %c) {{transpose_a = true, transpose_b = true, {more}}} : 3x4xf32");
    assert_close(&run(&arguments, &linear(r#"activation = "tanh""#)), (0..12).map(|at| sum(at).tanh()), 1e-6);

    let both = r#"activation = "tanh", matmul_program_config = #ttnn.matmul_multi_core_reuse_multi_cast_dram_sharded_program_config<in0_block_w = 1, per_core_m = 1, per_core_n = 1, fused_activation = #ttnn.unary_with_param<op_type = relu>>"#;
    assert_close(&run(&arguments, &linear(both)), (0..12).map(|at| sum(at).max(0.0)), 1e-6);

    let unknown = format!("%y = {}\nreturn %y", linear(r#"activation = "swoosh""#));
    assert_fails(try_run(&arguments, &unknown), &["test.mlir:3:", "\"swoosh\", which is not supported"]);
}

#[test]
fn the_manual_lists_the_ops_without_kernels() {
    let ctx = context::<Ttnn>();
    let kernels = Kernels::builtin();
    let classes = ctx.dialects().iter().filter(|dialect| dialect.name() == "ttnn").flat_map(|dialect| dialect.ops());
    let mut missing: Vec<_> = classes.filter(|class| !kernels.can_run(class)).map(|class| class.name()).collect();
    missing.sort_unstable();
    let manual = include_str!("../../../../docs/running.md");
    let (_, section) = manual.split_once("## Ops without kernels").unwrap();
    let table = section.split("\n## ").next().unwrap().lines().filter(|line| line.starts_with('|'));
    let mut listed: Vec<_> = table.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    listed.sort_unstable();
    assert_eq!(listed, missing);
}
