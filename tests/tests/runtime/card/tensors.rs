//! The chip that a program is for, and the checks that hold for every tensor on it.

use ttnn_runtime::{MemoryKind, Result, ShardKind, System, TensorSpec};
use ttnn_tests::running::{Program, assert_fails};

/// A tiled 64x128 tensor in L1, with `shard` tiles on each of the cores from (0,0) to `last`, which is (column,row).
fn sharded(kind: &str, grid: &str, shard: &str, last: &str) -> String {
    format!(
        "tensor<64x128xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <{grid}>, \
         memref<{shard}x!ttcore.tile<32x32, bf16>, #ttnn.buffer_type<l1>>, <{kind}_sharded>, \
         core_ranges = <[#ttnn.core_range<(0,0), {last}>]>>>"
    )
}

fn as_argument(ty: &str, system: &str) -> Result<TensorSpec> {
    let program = Program::new("1x1", &format!("func.func @main(%x: {ty}) {{ func.return }}"));
    let mut plan = program.planner().system(system.parse::<System>()?).dry_run(true).plan()?;
    plan.run(&mut [])?;
    Ok(plan.arguments()[0].spec().clone())
}

#[test]
fn a_type_tells_its_shards_and_their_cores() {
    let spec = as_argument(&sharded("block", "2x4", "1x1", "(3,1)"), "n150").unwrap();
    let sharding = spec.sharding().unwrap();
    assert_eq!((sharding.kind, sharding.shard, sharding.cores, sharding.grid), (ShardKind::Block, [32, 32], 8, [2, 4]));
    assert_eq!((spec.pages(), spec.page_bytes()), (8, 2048));

    let rows = spec.with_tiles(false);
    assert_eq!((rows.pages(), rows.page_bytes()), (64 * 4, 64));
    let odd = rows.interleaved_in(MemoryKind::Dram).with_shape(&[3, 5, 7]);
    assert_eq!((odd.pages(), odd.page_bytes(), odd.aligned_page_bytes(), odd.tiles()), (15, 14, 32, 3));
    assert_eq!([0, 1, -1].map(|dim| odd.with_tiles(true).padded_dim(dim)), [3, 32, 32]);
}

#[test]
fn shards_have_to_lie_on_cores_that_exist() {
    let wide = sharded("width", "1x10", "2x1", "(9,0)");
    assert_fails(as_argument(&wide, "n150"), &["argument #0", "on a card", "(9,0)", "(7,7)"]);
    as_argument(&wide, "p150").unwrap();
}

#[test]
fn a_shard_has_to_suit_its_tensor() {
    let spec = as_argument(&sharded("height", "2x1", "1x4", "(1,0)"), "n150").unwrap();
    let check = |shard: [u64; 2], kind: ShardKind, cause: &str| {
        let mut sharding = spec.sharding().unwrap();
        sharding.shard = shard;
        sharding.kind = kind;
        assert_fails(spec.sharded_in(MemoryKind::L1, sharding).ensure_placeable(), &[cause]);
    };
    check([48, 128], ShardKind::Height, "multiples of 32x32");
    check([64, 64], ShardKind::Height, "as wide as the tensor");
    check([32, 128], ShardKind::Width, "as high as the tensor");
    check([64, 32], ShardKind::Width, "4 shards need as many cores");
    check([32, 64], ShardKind::Block, "2x2 shards have to fit its 1x2 cores");
    assert_fails(
        spec.with_dtype(ttnn_runtime::DType::Bfp8).with_tiles(false).ensure_placeable(),
        &["have to be tiled"],
    );
}

#[test]
fn the_compilers_placeholder_gets_the_l1_of_a_real_chip() {
    let bank_size = |base: u64| {
        let text = format!(
            "module attributes {{ttcore.system_desc = #ttcore.system_desc<[{{role = host, target_triple = \"x\"}}], \
             [{{arch = <wormhole_b0>, grid = 8x8, coord_translation_offsets = 18x18, l1_size = 1499136, \
             num_dram_channels = 12, dram_channel_size = 1073741824, noc_l1_address_align_bytes = 16, \
             pcie_address_align_bytes = 32, noc_dram_address_align_bytes = 32, l1_unreserved_base = {base}, \
             erisc_l1_unreserved_base = 1024, dram_unreserved_base = 1024, dram_unreserved_end = 1073741824, \
             supported_data_types = [<bf16>], supported_tile_sizes = [32x32], dst_physical_size_tiles = 16, num_cbs = 32, \
             num_compute_threads = 1, num_datamovement_threads = 2, dram_grid = 1x1, \
             dram_bank_to_logical_worker_noc0 = [(0, 0)], dram_bank_to_logical_worker_noc1 = [(0, 0)]}}], \
             [0], [1 : i32], [0x0x0x0]>}} {{ func.func @main() {{ func.return }} }}"
        );
        let program = Program::new("1x1", &text);
        MemoryKind::L1.bank_size(program.dry_run().unwrap().mesh().chip())
    };
    assert_eq!(bank_size(1024), 1_331_936);
    assert_eq!(bank_size(105_824), 1_499_136 - 105_824 - 65_536);
}
