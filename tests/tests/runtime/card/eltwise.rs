//! The card rules of elementwise ops, reductions and norms. The sizes are those of `ttnn` 0.81.1 on a mock Wormhole.

use ttnn_runtime::{Cost, Result};
use ttnn_tests::running::{Program, assert_fails};

use super::sharded;

const NO_F32_SUMS: &str = "compute_config = #ttnn.device_compute_kernel_config<math_fidelity = lofi>";

fn program(op: &str, operands: &[&str], attributes: &str, result: &str) -> Program {
    crowded_program(0, op, operands, attributes, result)
}

/// One op, beside an argument that takes `held` tiles of each core's L1.
fn crowded_program(held: u64, op: &str, operands: &[&str], attributes: &str, result: &str) -> Program {
    let names: Vec<_> = (0..operands.len()).map(|index| format!("%x{index}")).collect();
    let mut arguments: Vec<_> = names.iter().zip(operands).map(|(name, ty)| format!("{name}: {ty}")).collect();
    if held > 0 {
        arguments.push(format!("%held: 2048x{}xbf16/tiled/l1", 32 * held));
    }
    let call = format!("%y = {op}({}) {{{attributes}}} : {result}", names.join(", "));
    Program::new("1x1", &format!("func main({})\n{call}\nreturn %y", arguments.join(", ")))
}

fn cost(program: &Program) -> Result<Cost> {
    Ok(program.dry_run()?.profile().steps()[0].cost)
}

fn buffers(program: &Program) -> u64 {
    cost(program).unwrap().circular_buffer_bytes
}

fn segments(parameters: usize) -> String {
    format!("operandSegmentSizes = array<i32: 1, {}, {}>", u8::from(parameters > 0), u8::from(parameters > 1))
}

#[test]
fn only_some_unary_functions_take_integers() {
    let on = |op: &str, ty: &str| cost(&program(op, &[ty], "", ty));
    assert_fails(on("exp", "64x64xsi32/tiled"), &["on a card", "holds si32", "f32, bf16"]);
    assert_fails(on("neg", "64x64xui32/tiled"), &["holds ui32", "si32"]);
    let negated = on("neg", "64x64xsi32/tiled").unwrap();
    assert_eq!((negated.circular_buffer_bytes, negated.flops), (16_384, 4096));
}

#[test]
fn operands_of_two_types_need_a_function_that_mixes_them() {
    let with = |op: &str, rhs: &str| cost(&program(op, &["64x64xbf16/tiled", rhs], "", "64x64xbf16/tiled"));
    with("add", "64x64xf32/tiled").unwrap();
    with("multiply", "64x64xsi32/tiled").unwrap();
    assert_fails(with("add", "64x64xsi32/tiled"), &["on a card", "bf16 and si32", "or both floats"]);
    assert_fails(with("maximum", "64x64xf32/tiled"), &["bf16 and f32", "one type"]);
}

#[test]
fn a_binary_op_spreads_and_tilizes_its_operands() {
    let matrix = "1024x1024xbf16/tiled";
    let adding = |rhs: &str| program("add", &[matrix, rhs], "", matrix);
    assert_eq!(buffers(&adding(matrix)), 12_288);
    assert_eq!(buffers(&adding("1x1024xbf16/tiled")), 16_384);

    let mixed = adding("1024x1024xbf16");
    assert_eq!(buffers(&mixed), 131_072);
    assert_eq!(mixed.dry_run().unwrap().profile().buffers().len(), 4, "two arguments, a tiled copy and the result");

    let shards = sharded("height");
    assert_eq!(buffers(&program("add", &[&shards, &shards], "", &shards)), 0);
}

#[test]
fn a_condition_has_to_be_tiled() {
    let values = "64x64xbf16/tiled";
    let choosing = |condition: &str| program("where", &[condition, values, values], "", values);
    assert_eq!(buffers(&choosing(values)), 16_384);
    assert_fails(cost(&choosing("64x64xbf16")), &["on a card", "condition is row-major"]);
}

#[test]
fn reductions_refuse_some_element_types() {
    let over_rows = |op: &str, element: &str| {
        let input = format!("64x64x{element}/tiled");
        cost(&program(op, &[&input], "dim_arg = [1 : i32], keep_dim = true", &format!("64x1x{element}/tiled")))
    };
    over_rows("sum", "si32").unwrap();
    assert_fails(over_rows("mean", "si32"), &["on a card", "only of floats"]);
    assert_fails(over_rows("max", "ui16"), &["on a card", "holds ui16"]);
}

#[test]
fn a_leading_dimension_is_reduced_in_padded_copies() {
    let over_batches = |op: &str, batches: u64| {
        let input = format!("{batches}x8192x16384xbf16/tiled");
        cost(&program(op, &[&input], "dim_arg = [0 : i32], keep_dim = true", "1x8192x16384xbf16/tiled"))
    };
    // Two rows are padded to 32, so that 512 MiB become 8 GiB, twice. A sum of bf16 has a program of its own.
    assert_fails(over_batches("max", 2), &["out of memory in DRAM"]);
    over_batches("sum", 2).unwrap();
}

#[test]
fn argmax_gathers_a_row_of_positions_in_l1() {
    let of_rows = |rows: u64| {
        let input = format!("{rows}x4096xbf16");
        program("argmax", &[&input], "dim = 1 : si32, keep_dim = false", &format!("{rows}xui32"))
    };
    assert_eq!(buffers(&of_rows(2048)), 401_920);
    assert_fails(cost(&of_rows(8192)), &["on a card", "circular buffer"]);
    let whole = program("argmax", &["64x64xsi32/tiled"], "dim = 1 : si32, keep_dim = false", "64xui32");
    assert_fails(cost(&whole), &["tiled input holds si32"]);
}

#[test]
fn softmax_holds_a_whole_line_if_an_empty_core_has_room() {
    let along = |dim: u8, ty: &str, held: u64| {
        crowded_program(held, "softmax", &[ty], &format!("dimension = {dim} : si32, numericStable = true"), ty)
    };
    assert_eq!(buffers(&along(1, "32x197xbf16/tiled", 0)), 79_872);
    assert_eq!(buffers(&along(1, "32x32000xbf16/tiled", 0)), 532_480);
    assert_eq!(buffers(&along(0, "1024x32xbf16/tiled", 0)), 411_648);
    assert_eq!(buffers(&along(0, "1056x32xbf16/tiled", 0)), 38_912);
    assert_fails(cost(&along(0, "1024x32xbf16/tiled", 600)), &["on a card", "circular buffer"]);
}

#[test]
fn softmax_refuses_rows_and_narrow_sums() {
    let down = |ty: &str, attributes: &str| cost(&program("softmax", &[ty], attributes, ty));
    assert_fails(down("64x64xbf16", "dimension = 0 : si32"), &["on a card", "has to be tiled"]);
    assert_fails(down("64x64xf32/tiled", &format!("{NO_F32_SUMS}, dimension = 0 : si32")), &["fp32_dest_acc_en"]);
}

#[test]
fn a_norm_shrinks_its_buffers_to_the_l1_that_is_free() {
    let rows = "32x4096xbf16/tiled";
    let scale = "4096xbf16/tiled";
    let beside = |held: u64| crowded_program(held, "layer_norm", &[rows, scale, scale], &segments(2), rows);
    assert_eq!(buffers(&beside(0)), 512_000);
    assert_eq!(buffers(&beside(390)), 454_656);
    assert_fails(cost(&beside(600)), &["on a card", "circular buffers need 167936 B"]);
}

#[test]
fn a_sharded_norm_keeps_its_rows_cut() {
    let norm = |input: &str, result: &str| cost(&program("rms_norm", &[input], &segments(0), result));
    let columns = sharded("width");
    norm(&columns, &columns).unwrap();
    assert_fails(norm(&columns, "256x1024xbf16/tiled"), &["on a card", "result has to be width-sharded"]);
    assert_fails(norm(&sharded("height"), &sharded("height")), &["input is height-sharded"]);
    assert_fails(norm("64x64xbf16", "64x64xbf16"), &["row-major"]);
}
