//! What collectives give each chip, and the bytes that they put on each link.

use ttnn_runtime::{Plan, System};
use ttnn_tests::running::{Program, assert_fails};

const SUM: &str = "reduce_type = #ttcore.reduce_type<sum>";
const RING: &str = "topology = #ttcore.topology<ring>";

/// A program of one `op`, which takes `%x` and may take `%device`.
fn program(mesh: &str, input: &str, op: &str) -> Program {
    Program::new(mesh, &format!("func main(%x: {input})\n%device = get_device() : device\n%y = {op}\nreturn %y"))
}

/// Chip `c` of a 2x3 mesh starts with `[c, 10 + c, 20 + c]`.
#[track_caller]
fn check<const N: usize>(op: &str, expected: [[i32; N]; 6]) {
    let shards: Vec<_> = (0..6).map(|chip| [0., 10., 20.].map(|base| base + chip as f32)).collect();
    let shards: Vec<_> = shards.iter().map(|shard| &shard[..]).collect();
    for dtype in ["f32", "bf16", "si32"] {
        let result = program("2x3", &format!("1x3x{dtype}"), &format!("{op}x{dtype}")).run(&[&shards]).unwrap();
        assert_eq!(result[0], expected.map(|shard| shard.map(|value| value as f32)), "{dtype}");
    }
}

#[test]
fn a_group_is_the_chips_that_differ_along_the_axis() {
    let top = [3, 33, 63];
    let bottom = [12, 42, 72];
    check(&format!("all_reduce(%x) {{{SUM}, cluster_axis = 1 : ui32}} : 1x3"), [top, top, top, bottom, bottom, bottom]);
    let [a, b, c] = [[3, 23, 43], [5, 25, 45], [7, 27, 47]];
    check(&format!("all_reduce(%x) {{{SUM}, cluster_axis = 0 : ui32}} : 1x3"), [a, b, c, a, b, c]);
    let [a, b, c] = [[0, 10, 20, 3, 13, 23], [1, 11, 21, 4, 14, 24], [2, 12, 22, 5, 15, 25]];
    check("all_gather(%x) {all_gather_dim = -1 : si32, cluster_axis = 0 : ui32} : 1x6", [a, b, c, a, b, c]);
}

#[test]
fn member_k_gets_piece_k() {
    let scatter = format!("reduce_scatter(%x) {{{SUM}, scatter_dim = 1 : si32, cluster_axis = 1 : ui32}} : 1x1");
    check(&scatter, [[3], [33], [63], [12], [42], [72]]);
    check("mesh_partition(%x) {dim = 1 : si32, cluster_axis = 1 : ui32} : 1x1", [[0], [11], [22], [3], [14], [25]]);
}

fn send(from: &str, to: &str, operands: &str) -> String {
    format!("point_to_point({operands}) {{sender_coord = array<i64: {from}>, receiver_coord = array<i64: {to}>}} : 1x3")
}

#[test]
fn point_to_point_changes_only_the_receiver() {
    check(&send("0, 2", "1, 2", "%x"), [[0; 3], [0; 3], [0; 3], [0; 3], [0; 3], [2, 12, 22]]);
    let untouched = |chip| [chip, 10 + chip, 20 + chip];
    check(&send("0, 2", "0, 0", "%x, %x"), [2, 1, 2, 3, 4, 5].map(untouched));
}

#[test]
fn a_collective_must_fit_the_mesh() {
    let check = |op: &str, cause: &str| {
        assert_fails(program("2x3", "1x3xf32", &format!("{op}xf32")).dry_run(), &["test.mlir:3:", cause])
    };
    check(&format!("all_reduce(%x) {{{SUM}, cluster_axis = 2 : ui32}} : 1x3"), "expected 0 or 1");
    check("all_gather(%x) {all_gather_dim = 1 : si32, cluster_axis = 1 : ui32} : 1x6", "[1, 9]");
    check("mesh_partition(%x) {dim = 1 : si32} : 1x1", "6 equal pieces");
    check(&send("0, 0", "1, 1", "%x"), "column");
    check(&send("0, 0", "0, 3", "%x"), "receiver_coord");
}

#[test]
fn a_host_tensor_is_cut_over_a_grid_and_joined_again() {
    let check = |placements: &str, grid: &str, shard: &str, expected: &[&[f32]]| {
        let config = format!("#ttnn.mesh_mapper_config<placements = [{placements}], mesh_shape_override = [{grid}]>");
        let op = format!("distribute_tensor(%x, %device) {{mapper_config = {config}}} : {shard}xf32/host");
        assert_eq!(program("2x3", "2x2xf32/host", &op).run(&[&[&[1., 2., 3., 4.]]]).unwrap()[0], expected);
    };
    // A grid that fits takes the top-left corner, and any other takes the chips in order.
    check("<shard, 1>, <shard, 0>", "2, 2", "1x1", &[&[1.], &[3.], &[0.], &[2.], &[4.], &[0.]]);
    let (left, right): (&[f32], &[f32]) = (&[1., 3.], &[2., 4.]);
    check("<replicate>, <shard, 1>", "3, 2", "2x1", &[left, right, left, right, left, right]);

    let join =
        "aggregate_tensor(%x, %device) {composer_config = #ttnn.mesh_composer_config<dims = [1, 0]>} : 3x2xf32/host";
    let program = program("2x3", "1x1xf32/host", join);
    assert_eq!(program.run(&[&[&[0.], &[1.], &[2.], &[3.], &[4.], &[5.]]]).unwrap()[0][0], [0., 3., 1., 4., 2., 5.]);
    assert!(program.planner().plan().unwrap().results()[0].is_aggregated());
}

fn links(plan: &Plan<'_>) -> Vec<(usize, usize, u64)> {
    let mut links: Vec<_> = plan.profile().links().iter().map(|link| (link.from, link.to, link.bytes)).collect();
    links.sort_unstable();
    links
}

/// The links of a mesh whose groups along `axis` have `n` members. `up(k)` goes from member k to the next one, and by
/// symmetry from member n - 1 - k to the one before.
fn expected_links(axis: usize, n: usize, up: impl Fn(u64) -> u64) -> Vec<(usize, usize, u64)> {
    let chip = |group: usize, k: usize| if axis == 0 { k % n * 2 + group } else { group * n + k % n };
    let mut links = Vec::new();
    for (group, k) in (0..2).flat_map(|group| (0..n).map(move |k| (group, k))) {
        links.push((chip(group, k), chip(group, k + 1), up(k as u64)));
        links.push((chip(group, n - 1 - k), chip(group, 2 * n - 2 - k), up(k as u64)));
    }
    links.retain(|&(_, _, bytes)| bytes > 0);
    links.sort_unstable();
    links
}

#[test]
fn traffic_follows_the_closed_forms() {
    const TILE: u64 = 2048;
    for (axis, n) in [(0, 3), (1, 4), (0, 8)] {
        let mesh = if axis == 0 { format!("{n}x2") } else { format!("2x{n}") };
        let piece = "1x5x7xbf16/tiled";
        let whole = format!("{n}x5x7xbf16/tiled");
        let check = |input: &str, op: &str, attributes: &str, result: &str, line: &dyn Fn(u64) -> u64, ring: u64| {
            let op = |topology| format!("{op}(%x) {{{attributes}, cluster_axis = {axis} : ui32{topology}}} : {result}");
            let on_line = expected_links(axis, n as usize, |k| if k + 1 < n { line(k) } else { 0 });
            assert_eq!(links(&program(&mesh, input, &op(String::new())).dry_run().unwrap()), on_line);
            let on_ring = expected_links(axis, n as usize, |_| ring);
            assert_eq!(links(&program(&mesh, input, &op(format!(", {RING}"))).dry_run().unwrap()), on_ring);
        };
        let half_round = (n - 1) * TILE / 2;
        check(piece, "all_gather", "all_gather_dim = 0 : si32", &whole, &|k| (k + 1) * TILE, half_round);
        check(
            &whole,
            "reduce_scatter",
            &format!("{SUM}, scatter_dim = 0 : si32"),
            piece,
            &|k| (n - 1 - k) * TILE,
            half_round,
        );
        check(&whole, "all_reduce", SUM, &whole, &|_| n * TILE, 2 * half_round);
    }
}

#[test]
fn a_ring_needs_its_cable() {
    let closes = |mesh: &str, system: &str| {
        let program =
            program(mesh, "8x8xf32", &format!("all_reduce(%x) {{{SUM}, cluster_axis = 1 : ui32, {RING}}} : 8x8xf32"));
        let mut plan = program.planner().system(system.parse::<System>().unwrap()).plan().unwrap();
        plan.run(&mut plan.seeded_arguments().unwrap()).unwrap();
        links(&plan).iter().any(|&(from, to, _)| from.abs_diff(to) > 1)
    };
    assert!(!closes("2x4", "t3000"));
    assert!(closes("1x8", "t3000"));
    assert!(closes("8x4", "galaxy-torus-x"));
}

#[test]
fn the_mesh_topology_of_a_device_lists_its_axes_in_reverse() {
    let device = "ttcore.device @default_device = <workerGrid = #ttcore.grid<8x8, virt_to_physical_map = (d0, d1) -> (0, d0, d1), \
        physical_to_virt_map = (d0, d1, d2) -> (d1, d2)>, dramGrid = #ttcore.grid<1x12>, l1Map = (d0, d1, d2)[s0] -> (0, d0, d1, d2 + s0), \
        dramMap = (d0, d1, d2)[s0, s1, s2, s3, s4, s5, s6] -> (0, 0, d0, d2), meshShape = 3x3, chipIds = [0, 1, 2, 3, 4, 5, 6, 7, 8], \
        meshTopology = [ring, linear]>";
    let link_count = |axis: u32| {
        let op = format!("%y = all_reduce(%x) {{{SUM}, cluster_axis = {axis} : ui32}} : 6x8xf32");
        links(&Program::new("1x1", &format!("{device}\nfunc main(%x: 6x8xf32)\n{op}\nreturn %y")).dry_run().unwrap())
            .len()
    };
    assert_eq!([link_count(0), link_count(1)], [3 * 4, 3 * 6]);
}

#[test]
fn a_message_is_counted_on_each_hop() {
    let far = program("2x3", "1x3xf32", &format!("{}xf32", send("1, 2", "1, 0", "%x")));
    assert_eq!(links(&far.dry_run().unwrap()), [(4, 3, 12), (5, 4, 12)]);
    let text = "func main(%x: 1x3xf32)
                  %device = get_device() : device
                  %y = collective_permute(%x, %device) {source_target_pairs = dense<[[0, 4], [2, 2]]> : tensor<2x2xi64>} : 1x3xf32
                  return %y";
    assert_eq!(links(&Program::v2025("2x3", text).dry_run().unwrap()), [(0, 1, 12), (1, 4, 12)]);
}
