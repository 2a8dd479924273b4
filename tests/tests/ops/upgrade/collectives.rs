//! Ops that move data between chips. Those that became several ops are checked by their values.

use ttnn_tests::running::Shards;
use ttnn_tests::shorthand::mlir;

use super::{check_program, check_refused, upgrade};

const CHIPS: Shards<'_> = &[&[1., 8.], &[2., 7.], &[4., 5.], &[3., 6.]];

/// A program on a 2x2 mesh that gives `op` its argument and a device.
pub(super) fn program(op: &str, attributes: &str, input: &str, result: &str) -> String {
    let text = format!(
        "func main(%x: {input})
           %device = get_device() : device
           %y = {op}(%x, %device) <{{{attributes}}}> : {result}
           return %y"
    );
    mlir("2x2", &text)
}

#[track_caller]
fn run(rule: &str, old: &str, input: Shards<'_>) -> Vec<Vec<f32>> {
    let outcome = upgrade(old).unwrap();
    assert!(outcome.summary.contains(rule) && outcome.warnings.is_empty(), "{}", outcome.summary);
    outcome.program.run(&[input]).unwrap().remove(0)
}

#[test]
fn device_operands_go() {
    check_program(
        "device operands",
        "func main(%x: 1x2xf32, %device: device)
           %y = all_gather(%x«, %device¦») <{all_gather_dim = 0 : si32, cluster_axis = 1 : ui32, num_links = 1 : ui32}> : 2x2xf32
           return %y",
    );
}

#[test]
fn the_all_reduce_of_2025_works_along_rows() {
    let old = |kind: &str| {
        let attributes = format!(
            "scatter_dim = 1 : si32, scatter_num = 9 : si32, num_links = 2 : si32, math_op = #ttcore.reduce_type<{kind}>"
        );
        program("all_reduce", &attributes, "1x2xf32", "1x2xf32")
    };
    assert_eq!(run("`cluster_axis`", &old("sum"), CHIPS), [[3., 15.], [3., 15.], [7., 11.], [7., 11.]]);
    assert_eq!(run("a gather and a reduction", &old("max"), CHIPS), [[2., 8.], [2., 8.], [4., 6.], [4., 6.]]);
    check_refused(&old("mean"), "by mean");
}

#[test]
fn reduce_scatter_by_min() {
    let attributes = "scatter_dim = 1 : si32, cluster_axis = 0 : ui32, reduce_type = #ttcore.reduce_type<min>";
    let old = program("reduce_scatter", attributes, "1x2xf32", "1x1xf32");
    assert_eq!(run("a gather and a reduction", &old, CHIPS), [[1.], [2.], [5.], [6.]]);
}

pub(super) fn permutation(pairs: &[[i64; 2]]) -> String {
    let values = if pairs.is_empty() { String::new() } else { format!("{pairs:?}") };
    let attribute = format!("source_target_pairs = dense<{values}> : tensor<{}x2xi64>", pairs.len());
    program("collective_permute", &attribute, "1x2xf32", "1x2xf32")
}

#[test]
fn every_permutation_of_four_chips() {
    // Each digit is a target's source, or 4 for none.
    for code in 0..5i64.pow(4) {
        let sources = [1, 5, 25, 125].map(|place| code / place % 5);
        let pairs: Vec<_> = (0..).zip(sources).filter(|&(_, from)| from < 4).map(|(to, from)| [from, to]).collect();
        if (0..4).all(|chip| sources.iter().filter(|&&from| from == chip).count() < 2) {
            let expected = sources.map(|from| CHIPS.get(from as usize).copied().unwrap_or(&[0., 0.]));
            assert_eq!(run("`point_to_point`", &permutation(&pairs), CHIPS), expected, "{pairs:?}");
        }
    }
    check_refused(&permutation(&[[0, 4]]), "has no chip 4");
    check_refused(&permutation(&[[0, 1], [2, 1]]), "chip 1 is a target twice");
}

pub(super) fn mesh_shard(direction: &str, kind: &str, dims: &str) -> String {
    format!(
        "shard_direction = #ttcore.shard_direction<{direction}>, shard_type = #ttcore.shard_type<{kind}>, \
         shard_shape = array<i64: 1>, shard_dims = array<i64: {dims}>"
    )
}

#[test]
fn mesh_shards_that_move_data() {
    let shard = |direction, kind, dims, input: &str, result: &str| {
        program(
            "mesh_shard",
            &mesh_shard(direction, kind, dims),
            &format!("{input}xf32/host"),
            &format!("{result}xf32/host"),
        )
    };
    let (rule, whole): (_, Shards<'_>) = ("`distribute_tensor`", &[&[1., 2., 3., 4.]]);
    assert_eq!(run(rule, &shard("full_to_shard", "devices", "1, 0", "2x2", "1x1"), whole), [[1.], [3.], [2.], [4.]]);
    assert_eq!(
        run(rule, &shard("full_to_shard", "devices", "-1, 0", "2x2", "1x2"), whole),
        [[1., 2.], [3., 4.]].repeat(2)
    );
    assert_eq!(run(rule, &shard("full_to_shard", "replicate", "-1", "2x2", "2x2"), whole), [whole[0]; 4]);

    assert_eq!(run(rule, &shard("shard_to_full", "devices", "0, 1", "1x2", "2x4"), CHIPS)[0], CHIPS.concat());
    assert_eq!(run(rule, &shard("shard_to_full", "devices", "1, -1", "1x2", "1x4"), CHIPS)[0], [1., 8., 4., 5.]);
    assert_eq!(run(rule, &shard("shard_to_full", "devices", "-1, 0", "2", "4"), CHIPS)[0], [1., 8., 2., 7.]);
    assert_eq!(run(rule, &shard("shard_to_full", "replicate", "-1", "1x2", "1x2"), CHIPS)[0], CHIPS[0]);
    check_refused(&shard("full_to_shard", "maximal", "-1", "2", "2"), "no counterpart");
}

#[test]
fn a_chip_sends_to_itself() {
    let old = |mesh: &str, chip: &str| {
        let text = format!(
            "func main(%x: 1x2xf32)
               %negated = neg(%x) : 1x2xf32
               %y = point_to_point(%x, %negated) <{{send_coord = array<i64: {chip}>, receive_coord = array<i64: {chip}>}}> : 1x2xf32
               return %y"
        );
        mlir(mesh, &text)
    };
    assert_eq!(run("to itself", &old("2x2", "0, 1"), CHIPS), [[-1., -8.], [2., 7.], [-4., -5.], [-3., -6.]]);
    assert_eq!(run("to itself", &old("4x1", "0, 0"), CHIPS), [[1., 8.], [-2., -7.], [-4., -5.], [-3., -6.]]);
    assert_eq!(run("to itself", &old("1x1", "0, 0"), &CHIPS[..1]), [[1., 8.]]);
}
