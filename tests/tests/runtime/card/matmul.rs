//! The card rules and the arithmetic of matmuls. The sizes are those of `ttnn` 0.81.1 on a mock Wormhole.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_ops::ttnn::MathFidelity;
use ttnn_runtime::{Arithmetic, Cost, DType, Result, Tensor};
use ttnn_tests::running::{Program, assert_fails, run};

use super::sharded;

fn compute(fields: &str) -> String {
    format!("compute_config = #ttnn.device_compute_kernel_config<{fields}>")
}

fn in_f32(fidelity: &str) -> String {
    compute(&format!("math_fidelity = {fidelity}, fp32_dest_acc_en = true"))
}

/// A `matmul`, or with three operands a `linear`. A fourth type is that of an argument that is only held.
fn program(operands: &[&str], attributes: &str, result: &str) -> Program {
    let names = ["%a", "%b", "%bias", "%held"];
    let arguments: Vec<_> = names.iter().zip(operands).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let call = if operands.len() == 2 { "matmul(%a, %b)" } else { "linear(%a, %b, %bias)" };
    let text = format!("func main({})\n%y = {call} {{{attributes}}} : {result}\nreturn %y", arguments.join(", "));
    Program::new("1x1", &text)
}

fn cost(operands: &[&str], attributes: &str, result: &str) -> Result<Cost> {
    Ok(program(operands, attributes, result).dry_run()?.profile().steps()[0].cost)
}

/// The cost of a product of bf16 matrices in DRAM.
fn cost_in_dram([rows, depth, columns]: [u64; 3], attributes: &str) -> Result<Cost> {
    let matrix = |height: u64, width: u64| format!("{height}x{width}xbf16/tiled");
    cost(&[&matrix(rows, depth), &matrix(depth, columns)], attributes, &matrix(rows, columns))
}

/// A program config that lays the result over `rows` rows of eight cores, each with one block.
fn over_grid(rows: u64, [height, width, depth]: [u64; 3], subblock_width: u64) -> String {
    format!(
        "matmul_program_config = #ttnn.matmul_multi_core_reuse_multi_cast_program_config<\
         compute_with_storage_grid_size = #ttnn.core_coord<8, {rows}>, in0_block_w = {depth}, out_subblock_h = 1, \
         out_subblock_w = {subblock_width}, out_block_h = {height}, out_block_w = {width}, per_core_m = {height}, \
         per_core_n = {width}, transpose_mcast = false, fuse_batch = true>"
    )
}

#[test]
fn the_library_chooses_a_program_by_shape_and_memory() {
    let buffers = |sizes| cost_in_dram(sizes, &in_f32("hifi4")).unwrap().circular_buffer_bytes;
    assert_eq!(buffers([32, 2048, 4096]), 36_864);
    assert_eq!(buffers([256, 256, 768]), 34_816);
    assert_eq!(buffers([8192, 8192, 14336]), 1_179_648);
    let from_l1 = cost(&["3072x4096xbf16/tiled", "4096x4096xbf16/tiled/l1"], "", "3072x4096xbf16/tiled");
    assert_eq!(from_l1.unwrap().circular_buffer_bytes, 12_288);
}

#[test]
fn blocks_shrink_to_the_l1_that_is_free_but_no_further_than_a_tile() {
    let beside = |held_tiles: u64| {
        let held = format!("2048x{}xbf16/tiled/l1", 32 * held_tiles);
        let operands = ["1024x1024xbf16/tiled", "1024x1024xbf16/tiled", "1024xbf16/tiled", &held];
        cost(&operands, "", "1024x1024xbf16/tiled").map(|cost| cost.circular_buffer_bytes)
    };
    assert_eq!(beside(1).unwrap(), 172_032);
    assert_eq!(beside(575).unwrap(), 106_496);
    assert_fails(beside(646), &["circular buffer"]);
}

#[test]
fn a_result_in_l1_can_clash_with_buffers_that_were_sized_before_it() {
    let operands = ["2x12x1024x768xbf16/tiled/l1", "2x12x768x768xbf16/tiled"];
    assert_fails(cost(&operands, "", "2x12x1024x768xbf16/tiled/l1"), &["circular buffer", "262144"]);
    cost(&operands, "", "2x12x1024x768xbf16/tiled").unwrap();
}

#[test]
fn operands_have_to_be_tiled_floats_with_matching_batches() {
    assert_fails(cost(&["64x64xbf16", "64x64xbf16/tiled"], "", "64x64xbf16/tiled"), &["'a' is row-major", "tiled"]);
    assert_fails(cost(&["64x64xsi32/tiled"; 2], "", "64x64xsi32/tiled"), &["on a card", "has to hold one of f32"]);
    let batches = |of_a: &str, of_b: &str, of_result: &str| {
        let [a, b, result] = [of_a, of_b, of_result].map(|batch| format!("{batch}x64x64xbf16/tiled"));
        cost(&[&a, &b], "", &result)
    };
    assert_fails(batches("2x1", "1x3", "2x3"), &["batches have to be equal"]);
    assert_eq!(batches("1x1", "1x3", "1x3").unwrap().flops, 3 * 2 * 64 * 64 * 64);
    batches("2x3", "1x1", "2x3").unwrap();
}

#[test]
fn a_program_config_has_to_cover_the_result_with_cores_that_exist() {
    let with = |config: String| cost_in_dram([512, 256, 2048], &config);
    assert_eq!(with(over_grid(8, [2, 8, 4], 8)).unwrap().circular_buffer_bytes, 196_608);
    assert_fails(with(over_grid(9, [2, 8, 4], 1)), &["9 rows of 8 cores", "has 8 rows"]);
    assert_fails(with(over_grid(4, [2, 8, 4], 1)), &["at least 4 and 8"]);
    assert_fails(with(over_grid(8, [2, 8, 3], 1)), &["in0_block_w = 3", "divide"]);
    assert_fails(with(over_grid(8, [2, 8, 0], 1)), &["in0_block_w = 0"]);
    assert_fails(with(over_grid(8, [0, 8, 4], 1)), &["out_block_h = 0"]);
    assert_fails(with(format!("{}, {}", over_grid(8, [2, 8, 4], 8), in_f32("lofi"))), &["registers hold 4"]);
    assert_fails(with(over_grid(8, [16, 64, 8], 1)), &["circular buffer"]);
    assert_fails(with(over_grid(8, [1 << 62, 1 << 62, 8], 1)), &["circular buffer"]);
}

#[test]
fn shards_have_to_suit_the_program() {
    let weight = "1024x1024xbf16/tiled";
    for kind in ["height", "width"] {
        cost(&[&sharded(kind), weight], "", &sharded(kind)).unwrap();
    }
    assert_fails(cost(&[&sharded("height"), weight], "", &sharded("width")), &["height-sharded too"]);
    let interleaved = |attributes: &str| cost(&[&sharded("width"), weight], attributes, "256x1024xbf16/tiled");
    assert_fails(interleaved(&over_grid(8, [1, 4, 4], 1)), &["'a' is width-sharded", "height- or block-sharded"]);
    assert_fails(interleaved("activation = \"relu\""), &["fused_activation"]);
}

#[test]
fn a_bias_that_is_added_afterwards_needs_a_second_result() {
    // The result takes more than half of L1.
    let result = "8192x3072xbf16/tiled/l1";
    let [a, b] = ["8192x64xbf16/tiled", "64x3072xbf16/tiled"];
    cost(&[a, b], "", result).unwrap();
    assert_fails(cost(&[a, b, "3072xbf16/tiled"], "", result), &["out of memory"]);
}

#[test]
fn without_a_compute_config_the_fidelity_goes_by_the_operands() {
    assert_eq!(cost_in_dram([64, 64, 64], "").unwrap().fidelity, Some(MathFidelity::Hifi2));
    assert_eq!(cost_in_dram([64, 64, 64], &over_grid(8, [1, 1, 1], 1)).unwrap().fidelity, Some(MathFidelity::Lofi));
    assert_eq!(cost(&["64x64xf32/tiled"; 2], "", "64x64xf32/tiled").unwrap().fidelity, Some(MathFidelity::Hifi3));
}

const DEPTH: usize = 4096;
const SIDE: usize = 16;

/// Normal values, rounded to bf16.
fn normal(seed: u64) -> Vec<f32> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    let mut draw = || {
        let radius = (-2.0 * (1.0 - generator.random::<f32>()).ln()).sqrt();
        radius * (std::f32::consts::TAU * generator.random::<f32>()).cos()
    };
    let values: Vec<f32> = (0..SIDE * DEPTH).map(|_| draw()).collect();
    Tensor::from_f32(DType::Bf16, &[values.len()], &values).unwrap().to_f32_vec().unwrap()
}

/// The relative L2 error of long dot products.
fn error(arithmetic: Arithmetic, attributes: &str) -> f64 {
    let [a, b] = [1, 2].map(normal);
    let operands = [format!("{SIDE}x{DEPTH}xbf16/tiled"), format!("{DEPTH}x{SIDE}xbf16/tiled")];
    let program = program(&[&operands[0], &operands[1]], attributes, &format!("{SIDE}x{SIDE}xf32/tiled"));
    let mut plan = program.planner().arithmetic(arithmetic).plan().unwrap();
    let found = &run(&mut plan, &[&[&a], &[&b]]).unwrap()[0][0];
    let mut squared_error = 0.0;
    let mut squared_size = 0.0;
    for (at, &found) in found.iter().enumerate() {
        let term = |k: usize| f64::from(a[at / SIDE * DEPTH + k]) * f64::from(b[k * SIDE + at % SIDE]);
        let exact: f64 = (0..DEPTH).map(term).sum();
        squared_error += (f64::from(found) - exact).powi(2);
        squared_size += exact.powi(2);
    }
    (squared_error / squared_size).sqrt()
}

#[track_caller]
fn assert_error_near(attributes: &str, of_ttsim: f64) {
    let found = error(Arithmetic::Card, attributes);
    assert!((of_ttsim / 1.5..of_ttsim * 1.5).contains(&found), "{attributes}: {found}, but ttsim has {of_ttsim}");
}

#[test]
fn each_fidelity_errs_as_much_as_the_simulator_of_the_chip() {
    assert_error_near(&in_f32("lofi"), 0.026);
    assert_error_near(&in_f32("hifi2"), 0.0041);
    assert_error_near(&in_f32("hifi4"), 0.0003);
    assert!(error(Arithmetic::Ideal, &in_f32("lofi")) < 1e-6);
}

#[test]
fn long_sums_in_bf16_lose_more_than_a_low_fidelity_does() {
    assert_error_near(&compute("math_fidelity = lofi, fp32_dest_acc_en = false"), 0.041);
    assert_error_near(&compute("math_fidelity = hifi2, fp32_dest_acc_en = false"), 0.067);
    assert_error_near(&compute("math_fidelity = hifi4, fp32_dest_acc_en = false"), 0.068);
    let in_blocks = error(Arithmetic::Card, &compute("math_fidelity = hifi4, packer_l1_acc = true"));
    assert!((0.003..0.02).contains(&in_blocks), "{in_blocks}");
}

#[test]
fn a_linear_cuts_its_second_operand_shorter_than_its_first_and_its_bias_not_at_all() {
    let attributes = format!("transpose_b = true, {}", in_f32("lofi"));
    let program = program(&["1x1xf32/tiled", "1x1xf32/tiled", "1xf32/tiled"], &attributes, "1x1xf32/tiled");
    let linear = |a: f32, b: f32| {
        let mut plan = program.planner().arithmetic(Arithmetic::Card).plan().unwrap();
        run(&mut plan, &[&[&[a]], &[&[b]], &[&[4097.0]]]).unwrap()[0][0][0]
    };
    assert_eq!(linear(33.0, 1.0), 4130.0);
    assert_eq!(linear(1.0, 33.0), 4129.0);
}

#[test]
fn depthwise_and_transposed_convolutions_lose_the_same_bits() {
    let convolved = |op: &str, weight: &str, attributes: &str, fidelity: &str| {
        let text = format!(
            "func main(%x: 1x1x1x2xf32/tiled, %w: {weight}x1x1xf32/host)
             %device = get_device() : device
             %y = {op}(%x, %w, %device) {{{}, {attributes}, batch_size = 1 : i32, input_height = 1 : i32, \
               input_width = 1 : i32, in_channels = 2 : i32, out_channels = 2 : i32, kernel_size = array<i32: 1, 1>, \
               stride = array<i32: 1, 1>, padding = array<i32: 0, 0>, dilation = array<i32: 1, 1>}} : 1x1x1x2xf32/tiled
             return %y",
            in_f32(fidelity)
        );
        let program = Program::new("1x1", &text);
        let mut plan = program.planner().arithmetic(Arithmetic::Card).plan().unwrap();
        run(&mut plan, &[&[&[129.0, 0.0]], &[&[33.0]]]).unwrap()[0][0][0]
    };
    for (fidelity, product) in [("lofi", 4096.0), ("hifi2", 4224.0), ("hifi3", 4256.0), ("hifi4", 4257.0)] {
        assert_eq!(convolved("conv2d", "2x1", "groups = 2 : i32", fidelity), product);
        let transposed = "groups = 1 : i32, output_padding = array<i32: 0, 0>";
        assert_eq!(convolved("conv_transpose2d", "2x2", transposed, fidelity), product);
    }
}
