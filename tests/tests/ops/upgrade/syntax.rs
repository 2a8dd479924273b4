//! Attributes whose text changed.

use super::{check, check_refused, check_warns, versions};

fn module(attribute: &str) -> String {
    format!("module attributes {{a.b = {attribute}}} {{}}")
}

#[track_caller]
fn check_attribute(rule: &str, template: &str) {
    let [old, new] = versions(&module(template));
    check(rule, &old, &new);
}

#[track_caller]
fn check_attribute_warns(rule: &str, template: &str, warning: &str) {
    let [old, new] = versions(&module(template));
    check_warns(rule, &old, &new, warning);
}

pub(super) const SYSTEM: &str = "#ttcore.system_desc<[{role = host, target_triple = \"x\"}], [{arch = <blackhole>, \
    grid = 10x13, coord_translation_offsets = 2x1, l1_size = 4096, num_dram_channels = 8, dram_channel_size = 8192,
    noc_l1_address_align_bytes = 16, pcie_address_align_bytes = 64, noc_dram_address_align_bytes = 64, \
    l1_unreserved_base = 0, erisc_l1_unreserved_base = 0, dram_unreserved_base = 0, dram_unreserved_end = 8192, \
    supported_data_types = [<f32>], supported_tile_sizes = [32x32], \
    «dst_register_size_tiles = 8¦dst_physical_size_tiles = 16», num_cbs = 32, num_compute_threads = 1, \
    num_datamovement_threads = 2«¦, dram_grid = 1x8, dram_bank_to_logical_worker_noc0 = [], \
    dram_bank_to_logical_worker_noc1 = []»}], [0], [1 : i32], [0x0x0x0]>";

#[test]
fn chips() {
    check_attribute("chip descriptors", SYSTEM);
    let [old, _] = versions(SYSTEM);
    check_refused(&module(&old.replace("blackhole", "grayskull")), "no Grayskull");
}

#[test]
fn devices_take_their_dram_grid_from_the_chip() {
    let device = |channels: u32| {
        format!(
            "ttcore.device @d = <workerGrid = #ttcore.grid<8x8, «¦virt_to_physical_map = »(d0, d1) -> (0, d0, d1)\
             «¦, physical_to_virt_map = (d0, d1, d2) -> (d1, d2)»>, «¦dramGrid = #ttcore.grid<1x{channels}>,» \
             l1Map = (d0, d1, d2) -> (0, d0, d1, d2), dramMap = (d0, d1, d2) -> (0, 0, d0, d2), meshShape = , chipIds = [0]>"
        )
    };
    let [old, new] = versions(&device(12));
    check("the inverse of their map", &old, &new);
    let [old, new] = versions(&format!("#system = {SYSTEM}\n{}", device(8)));
    check("`dramGrid`", &old, &new);
}

#[test]
fn tensor_sharding() {
    let [old, new] = versions(
        "func.func private @f(tensor<4xf32> {«ttcore.runtime_tensor_sharding = #ttcore<runtime_tensor_sharding \
         shard_status = <presharded>, local_shape = tensor<2xf32>>¦ttcore.shard_status = #ttcore.shard_status<presharded>, \
         ttcore.local_shape = #ttcore<local_shape local_shape = tensor<2xf32>>»})",
    );
    check("`runtime_tensor_sharding`", &old, &new);
}

pub(super) fn layout(grid: &str, rest: &str) -> String {
    format!("#ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <{grid}>, memref<2x2xf32, #ttnn.buffer_type<l1>>, {rest}>")
}

fn cores(ranges: &[&str]) -> String {
    let ranges: Vec<_> = ranges.iter().map(|range| format!("#ttnn.core_range<{range}>")).collect();
    format!("core_ranges = <[{}]>", ranges.join(", "))
}

#[test]
fn grids_become_core_ranges() {
    let wrapped = ["(0,0), (7,1)", "(0,2), (2,2)"];
    let both_maps = "2x3«, virt_to_physical_map = (d0, d1) -> (0, d0 + 4, d1 + 1), \
                     physical_to_virt_map = (d0, d1, d2) -> (d1 - 4, d2 - 1)¦»";
    for (grid, kind, exact, ranges) in [
        ("19x1«, (d0, d1) -> (0, d0 floordiv 8, d0 mod 8)¦»", "height", "", &wrapped[..]),
        (both_maps, "block", "", &["(1,4), (3,5)"]),
        ("1x19", "width", "", &wrapped),
        ("3x1", "block", "", &["(0,0), (0,2)"]),
        ("3x1«, (d0, d1) -> (0, 0, d0)¦»", "height", ", exactGrid = true", &["(0,0), (0,2)"]),
    ] {
        check_attribute("`core_ranges`", &layout(grid, &format!("<{kind}_sharded>«{exact}¦, {}»", cores(ranges))));
    }
    check_attribute("`core_ranges`", &layout("8x8«, (d0, d1) -> (0, d0, d1)¦»", "<interleaved>"));

    let on_wider_chip = layout("26x1", &format!("<height_sharded>«¦, {}»", cores(&["(0,0), (12,1)"])));
    check_attribute("`core_ranges`", &format!("[{SYSTEM}, {on_wider_chip}]"));
    check_refused(&module(&layout("1x2, (d0, d1) -> (d1, 0, 0)", "<width_sharded>")), "cores of one chip");
    check_refused(&module(&layout("99999x99999", "<block_sharded>")), "at most 1024 cores");
}

#[test]
fn keywords() {
    check_attribute("keyword", &layout("8x8", "<block_sharded>, «¦ignorePhysicalLayout = »true"));
    check_attribute(
        "keyword",
        "#ttnn.memory_config<<l1>, <block_sharded>, «¦ndShardSpec = »\
         #ttnn.nd_shard_spec<<[#ttnn.core_range<(0,0), (0,0)>]>, <1x32>, <row_major>, <grid_2d>>>",
    );
}

#[test]
fn ttcore_layouts() {
    let metal = |rest: &str| {
        format!(
            "#ttcore.metal_layout<logical_shape = 8x8, dim_alignments = 32x32, \
             collapsed_intervals = dense<[[0, -1]]> : tensor<1x2xi64>, {rest}>"
        )
    };
    let rule = "`ttcore` layouts";
    check_attribute(rule, &metal("«undef¦l1, sharded»"));
    check_attribute(rule, &metal("«undef, ¦»dram, interleaved«, index_map = map(4)¦»"));
    check_attribute_warns(rule, &metal("«zero, ¦»l1, sharded"), "the padding value");
    check_refused(&module(&metal("undef, l1, sharded, index_map = (d0, d1) -> (d1, d0)")), "no index map");
    check_attribute(rule, "#ttcore.shard<8x4«¦, 1»>");
    check_attribute(rule, "#ttcore.shard<8x4, 2«, (d0, d1) -> (d0, d1)¦»>");
    check_attribute(rule, "#ttcore.view<«map(3)¦3»>");
    check_attribute_warns(rule, "#ttcore.cb_layout<8x4, 2«, grid = [2x2]¦»>", "`grid`");
}

#[test]
fn convolution_configs() {
    check_attribute("`in_place`", "#ttnn.conv2d_config<«in_place = false, ¦»act_block_w_div = 1>");
    check_attribute_warns(
        "`in_place`",
        "#ttnn.conv2d_config<act_block_w_div = 1«, in_place = true¦»>",
        "no counterpart",
    );
}

#[test]
fn kernels_and_semaphores() {
    let semaphore = |id: u32| format!("<«¦id = {id}, »core_type = worker, core_ranges = <>, initial_value = 0>");
    let program = format!(
        "#ttnn.program<kernels = [#ttnn.read_kernel<symbol_ref = @k, core_ranges = <>, ct_args = [], \
         common_rt_args = []«¦, rt_args = []»>], cbs = [], semaphores = [{}, {}]>",
        semaphore(0),
        semaphore(1)
    );
    check_attribute("`rt_args`", &program);
    check_attribute("given an `id`", &program);
}

#[test]
fn attributes_that_moved() {
    check_attribute("moved from `ttnn`", "#«ttnn¦ttcore».topology<ring>");
    let fabric = "#«ttnn¦ttcore».fabric_connection_config<noc_index = noc0, topology = ring, cluster_axis = 1, \
                  «¦routing_mode = bidir_line_mesh, »num_links = 1>";
    check_attribute_warns("`routing_mode`", fabric, "is assumed");
    check_refused(&module("#tt.reduce_type<sum>"), "the `tt` dialect was renamed");
}

#[test]
fn strings_and_comments_are_left_alone() {
    let [old, new] = versions(
        "\u{feff}// #ttnn.topology<ring> \"\r\nmodule attributes {a.a = \"é\\\"#ttnn.topology<ring>\",\r\n\
         a.b = #ttnn.conv2d_config<act_block_w_div = 1 // >, \r\n«, in_place =\tfalse¦»>} {}",
    );
    check("`in_place`", &old, &new);
    let error = super::upgrade(&(old + "\r\n?")).err().unwrap();
    assert_eq!(error.position().unwrap().line, 4);
}
