//! The syntax and the verifiers of the ttnn and ttcore attributes.

use ttnn_ir::text::{parse_attribute, parse_type};
use ttnn_ir::{Context, Diagnostic};
use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn::{BufferType, CoreCoord, CoreRangeSetAttr, Layout, TensorLayout, Ttnn};

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Ttnn>();
    ctx
}

fn reprint(text: &str) -> Result<String, Diagnostic> {
    ttnn_tests::fuzzing::keep_seed(&format!("module attributes {{a.b = {text}}} {{}}"));
    let ctx = context();
    Ok(parse_attribute(&ctx, text)?.display(&ctx).to_string())
}

fn layout(grid: &str, space: &str, rest: &str) -> String {
    let shard = format!("memref<2x3x!ttcore.tile<32x32, bfp_bf8>, #ttnn.buffer_type<{space}>>");
    format!("#ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <{grid}>, {shard}{rest}>")
}

fn cores(ranges: &[&str]) -> String {
    let ranges: Vec<_> = ranges.iter().map(|range| format!("#ttnn.core_range<{range}>")).collect();
    format!("<[{}]>", ranges.join(", "))
}

fn device(mesh: &str, chips: &str) -> String {
    let workers =
        "8x8, virt_to_physical_map = (d0, d1) -> (0, d0, d1), physical_to_virt_map = (d0, d1, d2) -> (d1, d2)";
    let map = "(d0, d1, d2) -> (0, d0, d1, d2)";
    format!(
        "#ttcore.device<workerGrid = #ttcore.grid<{workers}>, dramGrid = #ttcore.grid<1x12>, l1Map = {map}, \
         dramMap = {map}, meshShape = {mesh}, chipIds = {chips}>"
    )
}

fn metal_layout(alignments: &str, intervals: &str) -> String {
    format!(
        "#ttcore.metal_layout<logical_shape = 8x8, dim_alignments = {alignments}, collapsed_intervals = {intervals}, l1, sharded>"
    )
}

fn read_kernel(ct_args: &str, common: &str, rt_args: &str) -> String {
    format!(
        "#ttnn.read_kernel<symbol_ref = @k, core_ranges = <>, ct_args = [{ct_args}], common_rt_args = [{common}], rt_args = [{rt_args}]>"
    )
}

#[test]
fn text_is_kept() {
    let one_core = cores(&["(0,0), (0,0)"]);
    for text in [
        "#ttnn<mesh_offset 0x0>",
        "#ttcore<chip_coord 0x1x2x3>",
        "#ttnn.trace_id",
        "#ttnn.conv2d_config<>",
        "#ttnn.conv3d_config<c_in_block = 32, compute_with_storage_grid_size = #ttcore.grid<8x8>>",
        "#ttnn.mesh_range<(0,1), (2,3)>",
        "#ttnn.memory_config<<system_memory>>",
        &format!("#ttnn.memory_config<<l1>, <width_sharded>, #ttnn.shard_spec<{one_core}, <32x32>, <row_major>>>"),
        &format!(
            "#ttnn.memory_config<<l1>, <nd_sharded>, ndShardSpec = #ttnn.nd_shard_spec<{one_core}, <1x32>, <row_major>, <grid_2d>>>"
        ),
        &format!("#ttnn.core_range_set{}", cores(&["(0,0), (1,5)", "(2,3), (4,4)", "(2,0), (2,2)", "(5,0), (5,9)"])),
        &layout("8x8", "l1", ", <block_sharded>, ignorePhysicalLayout = true"),
        &device("", "[0]"),
        &device("1x2", "[0, 1], meshTopology = [linear, ring]"),
        &metal_layout("32x32", "dense<[[0, -1]]> : tensor<1x2xi64>"),
        &read_kernel("#ttnn.kernel_arg_scalar<1>", "", "<core_coord = <0, 1>, args = [1 : i32]>"),
    ] {
        assert_eq!(reprint(text).unwrap(), text);
    }
}

#[test]
fn verifiers_name_the_cause() {
    let sharded = format!(", <interleaved>, core_ranges = {}", cores(&["(0,0), (0,0)"]));
    let spec = "#ttnn.shard_spec<<>, <32x32>, <row_major>>";
    let core = "<core_coord = <0, 1>, args = []>";
    for (text, message) in [
        ("!ttcore.tile<32, f32>", "`shape` has 1 dimensions"),
        ("#ttnn.shape<?x2>", "without `?`"),
        ("#ttnn<mesh_shape 1x2x3>", "expected 2 numbers"),
        ("#ttcore<chip_coord 0x0x0x4294967296>", "out of range"),
        ("#ttnn.core_range<(2,0), (1,0)>", "(2,0) lies past"),
        ("#ttcore.core_range<(-1,0), (1,0)>", "no negative coordinate"),
        (
            &format!("#ttnn.core_range_set{}", cores(&["(0,0), (9,0)", "(1,1), (1,1)", "(5,0), (5,3)"])),
            "(0,0) to (9,0) and (5,0) to (5,3) overlap",
        ),
        ("#ttnn.memory_config<<dram>>", "has no memory layout"),
        ("#ttnn.memory_config<<dram>, <block_sharded>>", "dram is block_sharded"),
        (&format!("#ttnn.memory_config<<l1>, <interleaved>, {spec}>"), "interleaved has a shard spec"),
        (&format!("#ttnn.memory_config<<trace>, <width_sharded>, {spec}>"), "expected l1 or dram"),
        (&layout("1x1", "system_memory", ", <interleaved>"), "expected none"),
        (&layout("3x4", "dram", ", <interleaved>"), "the grid is [3, 4]"),
        (&layout("1x4", "l1", ", <width_sharded>"), "has no `core_ranges`"),
        (&layout("1x1", "l1", &sharded), "not sharded has `core_ranges`"),
        ("#ttnn.ttnn_layout<(d0) -> (d0), <1x1>, memref<1xf32>>", "must be a #ttnn.buffer_type"),
        (&device("", "[]"), "at least one chip"),
        (&device("4294967296x4294967296", "[0]"), "lists 1 chips"),
        (&device("1x2", "[0, 1], meshTopology = [ring]"), "`meshTopology` has 1 entries"),
        (&metal_layout("32", "dense<0> : tensor<1x2xi64>"), "`dim_alignments` is [32]"),
        (&metal_layout("32x32", "dense<0> : tensor<2xi64>"), "expected Nx2"),
        (&metal_layout("32x32", "dense<[[1, 0]]> : tensor<1x2xi64>"), "has [1, 0]"),
        ("#ttnn.program<kernels = [1], cbs = [], semaphores = []>", "expected a kernel"),
        (&read_kernel("#ttnn.kernel_arg_address_of_tensor<0>", "", ""), "`ct_args` has"),
        (&read_kernel("", "#ttnn.kernel_arg_tensor_accessor_args<0>", ""), "`common_rt_args` has"),
        (&read_kernel("", "", &format!("{core}, {core}")), "the core (0,1) twice"),
        (
            &read_kernel("", "", "").replace("read_kernel<symbol_ref = @k", "source_read_kernel<source = \"\""),
            "`source` is empty",
        ),
    ] {
        let error = reprint(text).unwrap_err();
        assert!(error.message().contains(message), "{text}: {error}");
    }
}

#[test]
fn a_layout_reads_as_plain_values() {
    let ctx = context();
    let encoding =
        layout("2x4", "l1", &format!(", <block_sharded>, core_ranges = {}", cores(&["(1,0), (4,0)", "(0,2), (3,2)"])));
    let tensor = parse_type(&ctx, &format!("tensor<128x384xbf16, {encoding}>")).unwrap();
    let layout = TensorLayout::of(&ctx, tensor.cast(&ctx).unwrap()).unwrap();
    assert_eq!(
        (layout.data_type, layout.buffer_type, layout.layout()),
        (Some(DataType::BfpBf8), BufferType::L1, Layout::Tile)
    );
    assert!(layout.is_sharded());
    assert_eq!(layout.scalar_shard_shape(), [64, 96]);

    let cores: CoreRangeSetAttr = layout.core_ranges.unwrap();
    assert_eq!(cores.core_count(&ctx), 8);
    assert_eq!(cores.bounding_box(&ctx), Some((CoreCoord { x: 0, y: 0 }, CoreCoord { x: 4, y: 2 })));
}
