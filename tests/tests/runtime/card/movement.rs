//! The card rules of ops that move data. The sizes of buffers are those of Tenstorrent's library on a mock Wormhole.

use ttnn_runtime::{ErrorKind, Profile, Purpose, Result};
use ttnn_tests::running::{Program, assert_fails};

/// The dry run of one `op` of `%a`, `%b`.. beside a tensor that leaves `free` bytes of L1 to circular buffers.
fn crowded(free: Option<u64>, operands: &[&str], op: &str) -> Result<Profile> {
    // One row on each core. Circular buffers start at 101,664, and tensors lie below the 64 KiB of L1_SMALL.
    let held = free.map(|free| format!("%held: 64x{}xbf16/l1", (1_499_136 - 65_536 - 101_664 - free) / 2));
    let named = ('a'..).zip(operands).map(|(name, ty)| format!("%{name}: {ty}"));
    let arguments: Vec<_> = held.into_iter().chain(named).collect();
    dry_run(&format!("func main({})\n{op}\nreturn", arguments.join(", ")))
}

fn alone(operands: &[&str], op: &str) -> Result<Profile> {
    crowded(None, operands, op)
}

fn dry_run(text: &str) -> Result<Profile> {
    Ok(Program::new("1x1", text).dry_run()?.profile().clone())
}

fn buffers(operands: &[&str], op: &str) -> u64 {
    alone(operands, op).unwrap().circular_buffer_bytes()
}

fn assert_refused(operands: &[&str], op: &str, cause: &str) {
    let error = alone(operands, op).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
    assert_fails::<()>(Err(error), &["on a card", cause]);
}

/// The bytes of each buffer that has this purpose.
fn sizes(profile: &Profile, purpose: Purpose) -> Vec<u64> {
    let buffers = profile.buffers().iter().filter(|buffer| buffer.purpose == purpose);
    buffers.map(|buffer| buffer.spec.footprint().padded_bytes).collect()
}

/// A tiled 64x128 tensor in L1, with half of its rows on each of two cores.
fn height_sharded(dtype: &str) -> String {
    format!(
        "tensor<64x128x{dtype}, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <2x1>, \
         memref<1x4x!ttcore.tile<32x32, {dtype}>, #ttnn.buffer_type<l1>>, <height_sharded>, \
         core_ranges = <[#ttnn.core_range<(0,0), (1,0)>]>>>"
    )
}

#[test]
fn a_tiled_reshape_leaves_one_map_for_each_pair_of_shapes() {
    let profile = dry_run(
        "func main(%x: 96x64xbf16/tiled)
           %a = reshape(%x) {shape = [2 : i32, 48 : i32, 64 : i32]} : 2x48x64xbf16/tiled
           %b = reshape(%x) {shape = [2 : i32, 48 : i32, 64 : i32]} : 2x48x64xbf16/tiled
           %view = reshape(%x) {shape = [3 : i32, 32 : i32, 64 : i32]} : 3x32x64xbf16/tiled
           return %a, %b, %view",
    )
    .unwrap();
    // Eight output tiles. The fullest takes 32 half rows from each of two input tiles.
    assert_eq!(sizes(&profile, Purpose::ProgramCache), [8 * 64 * 16]);
}

#[test]
fn the_map_of_a_huge_reshape_can_be_what_does_not_fit() {
    let reshape = "%y = reshape(%a) {shape = [30000 : i32, 720 : i32, 128 : i32]} : 30000x720x128xbf16/tiled";
    assert_fails(alone(&["21600000x128xbf16/tiled"], reshape), &["out of memory in DRAM", "program cache"]);
}

#[test]
fn a_row_major_reshape_buffers_whole_rows() {
    let split = "%y = reshape(%a) {shape = [32 : i32, 2048 : i32, 64 : i32]} : 32x2048x64xbf16";
    assert!(buffers(&["32x131072xbf16"], split).abs_diff(1_049_136) < 32);
    let flatten = "%y = reshape(%a) {shape = [1048576 : i32]} : 1048576xbf16";
    assert_fails(alone(&["1024x1024xbf16"], flatten), &["circular buffer"]);
    assert_refused(&["1024x1024xui16"], &flatten.replace("bf16", "ui16"), "32-bit integers");
}

#[test]
fn tilizing_goes_by_rows_or_by_blocks() {
    let tilize = |shape: &str| buffers(&[shape], &format!("%y = to_layout(%a) : {shape}/tiled"));
    assert_eq!(tilize("4096x7168xbf16"), 917_504);
    assert_eq!(tilize("2560x10240xbf16"), 91_584);
    // Even a block is too long here.
    assert_eq!(tilize("1x786432xbf16"), 811_264);
    let squeezed = crowded(Some(315_200), &["1x151936xbf16"], "%y = to_layout(%a) : 1x151936xbf16/tiled");
    assert_eq!(squeezed.unwrap().circular_buffer_bytes(), 104_064);
}

#[test]
fn untilizing_shrinks_its_buffers_to_the_l1_that_is_free() {
    let untilize = |free| crowded(Some(free), &["4096x256xbf16/tiled"], "%y = to_layout(%a) : 4096x256xbf16");
    let row = 8 * 2048;
    for rows in [4, 3, 2] {
        assert_eq!(untilize(rows * row + 1024).unwrap().circular_buffer_bytes(), rows * row);
    }
    assert_fails(untilize(2048), &["circular buffer"]);
}

#[test]
fn conversions_keep_to_what_their_programs_take() {
    assert_refused(&["64x64xbf16/tiled"], "%y = to_layout(%a) : 64x64xf32", "typecast it first");
    alone(&["64x64xbfp_bf8/tiled"], "%y = to_layout(%a) : 64x64xbf16").unwrap();
    assert_refused(&["5x64xui8"], "%y = to_layout(%a) : 5x64xui8/tiled", "16 or 32 bits");

    let sharded = height_sharded("bf16");
    assert_refused(&[&sharded], "%y = typecast(%a) : 64x128xf32/tiled", "sharded the same way");
    assert_eq!(buffers(&[&sharded], &format!("%y = typecast(%a) : {}", height_sharded("f32"))), 12_288);
    assert_eq!(buffers(&[&sharded], "%y = to_memory_config(%a) : 64x128xbf16/tiled"), 0);
}

#[test]
fn a_slice_within_tiles_untilizes_its_whole_input() {
    let slice = |dtype: &str, begin: u32, step: u32| {
        let op = format!(
            "%y = slice_static(%a) {{begins = [{begin} : i32, 0 : i32], ends = [64 : i32, 128 : i32], \
             step = [{step} : i32, 1 : i32]}} : {}x128x{dtype}/tiled",
            (64 - begin) / step
        );
        alone(&[&format!("64x128x{dtype}/tiled")], &op)
    };
    assert!(sizes(&slice("bf16", 32, 1).unwrap(), Purpose::Temporary).is_empty());
    assert_eq!(sizes(&slice("bf16", 1, 1).unwrap(), Purpose::Temporary), [64 * 256, 63 * 256]);
    assert_fails(slice("bfp_bf8", 0, 2), &["on a card", "cast them to bf16"]);
}

#[test]
fn a_permute_of_block_floats_goes_through_bf16_unless_tiles_stay_whole() {
    let permute = |order: &str, shape: &str| {
        let op = format!("%y = permute(%a) {{permutation = array<i64: {order}>}} : {shape}xbfp_bf8/tiled");
        sizes(&alone(&["32x32x64xbfp_bf8/tiled"], &op).unwrap(), Purpose::Temporary)
    };
    assert!(permute("0, 2, 1", "32x64x32").is_empty());
    assert_eq!(permute("2, 1, 0", "64x32x32"), [64 * 2048; 2]);
}

#[test]
fn concat_takes_inputs_that_are_placed_alike() {
    let concat = "%y = concat(%a, %b) {dim = 0 : si32} : 128x128xbf16/tiled";
    let sharded = height_sharded("bf16");
    assert_refused(&["64x128xbf16/tiled", &sharded], concat, "all inputs have to be interleaved");
    assert_eq!(buffers(&[&sharded, &sharded], concat), 4096);
    // Rows that end within a tile are untilized, joined and tilized again.
    assert_eq!(buffers(&["1x1000xf32/tiled"; 2], "%y = concat(%a, %b) {dim = 0 : si32} : 2x1000xf32/tiled"), 262_144);
}

#[test]
fn only_rows_can_be_padded_in_front() {
    let pad =
        "%y = pad(%a) {padding = array<i32: 0, 0, 15, 15>, value = 0.0 : f32, use_multicore = true} : 32x32030xf32";
    assert_eq!(buffers(&["32x32000xf32"], pad), 896_896);
    assert_refused(&["32x32000xf32/tiled"], &format!("{pad}/tiled"), "row-major");
}

#[test]
fn a_repeat_buffers_as_many_rows_as_it_has_room_for() {
    let repeat = "%y = repeat(%a) {repeat_dims = #ttnn.shape<2x1>} : 16x65536xbf16";
    assert_eq!(buffers(&["8x65536xbf16"], repeat), 8 << 17);
    assert_eq!(crowded(Some(5 << 17), &["8x65536xbf16"], repeat).unwrap().circular_buffer_bytes(), 4 << 17);
}

#[test]
fn an_embedding_takes_unsigned_indices_and_a_bf16_table() {
    let embedding = "%y = embedding(%a, %b) : 1x64x768xbf16/tiled";
    assert_eq!(buffers(&["1x64xui32", "100x768xbf16"], embedding), 196_736);
    assert_refused(&["1x64xsi32", "100x768xbf16"], embedding, "u32 or bf16");
    assert_refused(&["1x64xui32", "100x768xf32"], &embedding.replace("bf16", "f32"), "has to be bf16");

    let profile = alone(&["1x64xui32", "100x768xbf16/tiled"], embedding).unwrap();
    assert_eq!(sizes(&profile, Purpose::Temporary), [100 * 768 * 2]);
}

#[test]
fn a_cache_is_filled_with_tiles_of_floats() {
    let fill = "fill_cache(%a, %b) {batch_offset = 0 : i32} :";
    let cache = "2x4x128x64xbf16/tiled";
    assert_eq!(buffers(&[cache, "1x4x32x64xbf16/tiled"], fill), 4096);
    assert_refused(&[cache, "1x4x32x64xbf16"], fill, "has to be tiled");
    assert_refused(&["2x4x128x64xui32/tiled", "1x4x32x64xui32/tiled"], fill, "f32, bf16 or bfp8");
}

#[test]
fn bfp8_can_be_joined_with_bf16_once_it_is_untilized() {
    let joined = |height: u32| {
        format!(
            "func main(%a: {height}x32xbf16/tiled, %b: {height}x32xbfp_bf8/tiled)
               %y = concat(%a, %b) {{dim = 0 : si32}} : {}x32xbf16/tiled
               return %y",
            2 * height
        )
    };
    dry_run(&joined(1)).unwrap();
    let values = Program::new("1x1", &joined(1)).run(&[&[&[0.3125]], &[&[2.]]]).unwrap();
    assert_eq!(values, [[[[0.3125; 32], [2.; 32]].concat()]]);
    assert_fails(dry_run(&joined(32)), &["on a card", "one element type"]);
}
