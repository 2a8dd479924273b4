//! Faults that users have reported against Tenstorrent's stack, each named after its report.

use ttnn_ops::ttnn::Ttnn;
use ttnn_runtime::{MemoryKind, System};
use ttnn_tests::running::{Program, assert_fails, context, run};

fn permute(pairs: &str) -> Program {
    Program::v2025(
        "1x2",
        &format!(
            "func main(%x: 1x2xf32)
               %device = get_device() : device
               %y = collective_permute(%x, %device) {{source_target_pairs = dense<{pairs}> : tensor<1x2xi64>}} : 1x2xf32
               return %y"
        ),
    )
}

#[test]
fn tt_mlir_4323_an_open_chain_keeps_its_data() {
    assert_eq!(permute("[[0, 1]]").run(&[&[&[1., 2.], &[3., 4.]]]).unwrap(), [[[0., 0.], [1., 2.]]]);
}

#[test]
fn tt_mlir_2503_pairs_must_name_chips_of_the_mesh() {
    assert_fails(permute("[[0, 2]]").run(&[&[&[1.]]]), &["test.mlir:3:", "no chip 2"]);
    assert_fails(permute("[[0, 2]]").dry_run(), &["no chip 2"]);
}

fn early_embedding_gradient(rows: usize) -> Program {
    let table = format!("{rows}x32xbf16/tiled");
    Program::v2025(
        "1x1",
        &format!(
            "func main(%indices: 1x1x1x32xui32, %weight: {table}, %gradient: 1x1x32x32xbf16/tiled, %out: {table})
               %y = embedding_bw(%indices, %weight, %gradient, %out) : {table}
               return %y"
        ),
    )
}

#[test]
fn tt_metal_6232_repeated_indices_add_up() {
    let result = early_embedding_gradient(32).run(&[&[&[0.]], &[&[5.]], &[&[1.]], &[&[7.]]]).unwrap();
    assert_eq!(result[0][0], [vec![32.; 32], vec![0.; 31 * 32]].concat());
}

#[test]
fn an_index_past_the_table_is_an_error() {
    assert_fails(early_embedding_gradient(32).run(&[&[&[32.]], &[&[0.]], &[&[1.]], &[&[0.]]]), &["test.mlir:2:", "32"]);
}

#[test]
fn tt_mlir_9313_the_rank_of_an_embedding_gradient_is_that_of_its_type() {
    let today = "func main(%indices: 1x1x1x32xui32, %weight: 64x32xbf16/tiled, %gradient: 1x1x32x32xbf16/tiled)
                   %y = embedding_bw(%indices, %weight, %gradient) : 64x32xbf16/tiled
                   return %y";
    let outcome = Program::read(context::<Ttnn>(), "1x1", today).and_then(|it| it.run(&[&[&[0.]], &[&[0.]], &[&[1.]]]));
    assert_fails(outcome, &["test.mlir:2:", "[1, 1, 64, 32]"]);

    let early = early_embedding_gradient(64);
    let mut plan = early.planner().plan().unwrap();
    assert_eq!(plan.run(&mut plan.seeded_arguments().unwrap()).unwrap()[0].shape(), [64, 32]);
}

fn arange(start: i64, end: i64, step: i64, count: usize) -> ttnn_runtime::Result<Vec<f32>> {
    let text = format!(
        "func main()
           %device = get_device() : device
           %y = arange(%device) {{start = {start} : si64, end = {end} : si64, step = {step} : si64}} : {count}xf32
           return %y"
    );
    Ok(Program::read(context::<Ttnn>(), "1x1", &text)?.run(&[])?.remove(0).remove(0))
}

#[test]
fn tt_metal_18648_an_odd_range_has_no_extra_element() {
    assert_eq!(arange(0, 5, 1, 5).unwrap(), [0., 1., 2., 3., 4.]);
    assert_eq!(arange(0, 1, 1, 1).unwrap(), [0.]);
}

#[test]
fn tt_metal_13777_a_range_may_descend_but_not_be_empty() {
    assert_eq!(arange(4, 0, -1, 4).unwrap(), [4., 3., 2., 1.]);
    assert_fails(arange(0, 0, 1, 1), &["test.mlir:3:", "'ttnn.arange'", "0"]);
}

const SUM_OVER_ROWS: &str = "cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>";

fn reduce_scatter(input: &str, dim: i32, result: &str) -> Program {
    Program::new(
        "1x2",
        &format!(
            "func main(%x: {input})
               %y = reduce_scatter(%x) {{{SUM_OVER_ROWS}, scatter_dim = {dim} : si32}} : {result}
               return %y"
        ),
    )
}

#[test]
fn tt_metal_19433_any_dimension_can_be_scattered() {
    let result = reduce_scatter("2x1x1x2xf32", 0, "1x1x1x2xf32").run(&[&[&[1., 2., 3., 4.]]]);
    assert_eq!(result.unwrap(), [[[2., 4.], [6., 8.]]]);
}

#[test]
fn tt_mlir_2675_all_reduce_needs_no_dimension_that_divides() {
    let text = format!(
        "func main(%x: 1x3xf32)
           %y = all_reduce(%x) {{{SUM_OVER_ROWS}}} : 1x3xf32
           return %y"
    );
    let shards: &[&[f32]] = &[&[1., 2., 3.], &[10., 20., 30.]];
    assert_eq!(Program::new("1x2", &text).run(&[shards]).unwrap(), [[[11., 22., 33.]; 2]]);
    assert_fails(reduce_scatter("1x3xf32", 1, "1x1xf32").run(&[shards]), &["test.mlir:2:", "is 3", "2 equal pieces"]);
}

#[test]
fn tt_mlir_8952_all_gather_keeps_the_layout() {
    let text = "func main(%x: 1x1xf32)
                  %y = all_gather(%x) {all_gather_dim = 1 : si32, cluster_axis = 1 : ui32} : 1x2xf32/tiled
                  return %y";
    assert_fails(Program::read(context::<Ttnn>(), "1x2", text), &["test.mlir:2:", "row", "tile"]);
}

#[test]
fn tt_mlir_7328_a_shard_of_a_tiled_tensor_is_whole_tiles() {
    let shard = "#ttnn.shard_spec<<[#ttnn.core_range<(0,0), (0,0)>]>, <1x64>, <row_major>>";
    let text = format!(
        "func main()
           %device = get_device() : device
           %y = arange(%device) {{start = 0, end = 64, step = 1, memory_config = #ttnn.memory_config<<l1>, <height_sharded>, {shard}>}} : 1x1x1x64xbf16/tiled/l1
           return %y"
    );
    assert_fails(Program::v2025("1x1", &text).run(&[]), &["test.mlir:3:", "multiples of 32x32", "1x64"]);
}

#[test]
fn tt_metal_41929_forcing_a_view_frees_its_source() {
    let program = |force: bool| {
        let text = format!(
            "func main(%a: 32x32xbf16/tiled)
               %b = reshape(%a) {{shape = [1 : i32, 32 : i32, 32 : i32]}} : 1x32x32xbf16/tiled
               deallocate(%b) {{force = {force}}}
               %c = assign(%a) : 32x32xbf16/tiled
               return %c"
        );
        Program::new("1x1", &text)
    };
    assert_fails(
        program(true).run(&[&[&[3.]]]),
        &["test.mlir:4:", "'ttnn.assign'", "test.mlir:3:", "'ttnn.deallocate'"],
    );
    assert_eq!(program(false).run(&[&[&[3.]]]).unwrap(), [[[3.; 1024]]]);
}

/// An op whose result takes `bytes` of each of `banks` banks.
fn filler(name: &str, bytes: u64, banks: u64) -> String {
    let shape = format!("{banks}x{}", bytes / 2);
    format!("%{name} = empty(%device) {{shape = #ttnn.shape<{shape}>}} : {shape}xbf16")
}

#[test]
fn tt_xla_6048_tile_padding_counts() {
    let system: System = "p150".parse().unwrap();
    let taken = MemoryKind::Dram.bank_size(system.chip()) - 1_729_517_248;
    let shape = "1x256x17x1x120x2x212x2";
    let text = format!(
        "func main()
           %device = get_device() : device
           {}
           %y = empty(%device) {{shape = #ttnn.shape<{shape}>}} : {shape}xbf16/tiled
           return %y",
        filler("rest", taken, 8)
    );
    let program = Program::new("1x1", &text);
    assert_fails(
        run(&mut program.planner().system(system).plan().unwrap(), &[]),
        &["test.mlir:4:", "out of memory", "14973665280 B", "1871708160 B in each of 8 banks", "block is 1729517248 B"],
    );
}

#[test]
fn tt_xla_4961_fragmentation_is_told_apart_from_a_full_memory() {
    const THIRD: u64 = 357_273_920;
    let [a, b, c] = ["a", "b", "c"].map(|name| filler(name, THIRD, 12));
    let text = format!(
        "func main()
           %device = get_device() : device
           {a}
           {b}
           {c}
           deallocate(%a)
           deallocate(%c)
           {}
           return %b",
        filler("d", THIRD / 2 * 3, 12)
    );
    assert_fails(
        Program::new("1x1", &text).dry_run(),
        &["test.mlir:8:", "out of memory", "714547872 B are free", "largest free block is 357273952 B", "test.mlir:4:"],
    );
}

#[test]
fn tt_metal_17237_host_and_device_encode_block_floats_differently() {
    let check = |place: &str, format: &str, expected: [f32; 3]| {
        let text = format!(
            "func main(%x: 1x16xf32/tiled{place})
               %y = typecast(%x) : 1x16x{format}/tiled{place}
               return %y"
        );
        let block = [&[1., 0.4375, 0.039_062_5][..], &[0.; 13]].concat();
        assert_eq!(Program::new("1x1", &text).run(&[&[&block]]).unwrap()[0][0][..3], expected, "{format}{place}");
    };
    check("/host", "bfp_bf8", [1., 0.4375, 0.03125]);
    check("/host", "bfp_bf4", [1., 0.5, 0.]);
    check("", "bfp_bf8", [1., 0.4375, 0.046875]);
    check("", "bfp_bf4", [1., 0.25, 0.]);
}
