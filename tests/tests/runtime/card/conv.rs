//! The card rules of convolutions, pools and attention.
//!
//! The sizes of circular buffers are those that ttnn 0.81.1 gave on a mock Wormhole.

use ttnn_runtime::{Arithmetic, ErrorKind};
use ttnn_tests::running::{Program, assert_fails, run};

const WHOLE: &str = "conv2d_slice_config = #ttnn.conv2d_slice_config<l1_full, 0>,";
const PRECISE: &str =
    "compute_config = #ttnn.device_compute_kernel_config<math_fidelity = hifi4, fp32_dest_acc_en = true>,";

/// The rules leave out the tables of indices, which are small.
#[track_caller]
fn assert_buffers(program: &Program, measured: u64) {
    let bytes = program.dry_run().unwrap().profile().circular_buffer_bytes();
    assert!((measured - 512..=measured).contains(&bytes), "{bytes} B, where the library has {measured}");
}

fn flops(program: &Program) -> u64 {
    program.dry_run().unwrap().profile().flops()
}

fn attention(query: &str, key: &str, mask: Option<&str>) -> Program {
    let (argument, operand) = mask.map_or((String::new(), ""), |mask| (format!(", %m: {mask}"), ", %m"));
    let attributes = format!(
        "is_causal = {}, operandSegmentSizes = array<i32: 1, 1, 1, {}, 0>",
        mask.is_none(),
        u8::from(mask.is_some())
    );
    let text = format!(
        "func main(%q: {query}, %k: {key}{argument})
           %y = scaled_dot_product_attention(%q, %k, %k{operand}) {{{attributes}}} : {query}
           return %y"
    );
    Program::new("1x1", &text)
}

#[test]
fn attention_takes_buffers_by_the_width_of_its_heads() {
    let causal = attention("8x32x1024x128xbf16/tiled", "8x8x1024x128xbf16/tiled", None);
    assert_buffers(&causal, 104_448);
    assert_eq!(flops(&causal), 8 * 32 * (1024 * 1025 / 2) * 4 * 128);

    let small = "1x12x32x128xbf16/tiled";
    assert_buffers(&attention(small, small, Some("1x1x32x32xbf16/tiled")), 96_256);
    let wide = "1x1x64x4096xbf16/tiled";
    assert_fails(attention(wide, wide, None).dry_run(), &["circular buffer", "on a card"]);
}

#[test]
fn attention_refuses_what_its_kernel_cannot_read() {
    let good = "1x2x32x64xbf16/tiled";
    let cases = [
        ("1x2x32x64xf32/tiled", None, "its query holds f32"),
        ("1x2x32x64xbf16", None, "its query is row-major"),
        ("1x2x32x40xbf16/tiled", None, "40 wide, but that has to be a multiple of 32"),
        (good, Some("1x1x32x32xbf16/tiled/l1"), "its mask is in L1"),
        (good, Some("1x1x32x32xbf16"), "its mask is row-major"),
    ];
    for (operand, mask, reason) in cases {
        assert_fails(attention(operand, operand, mask).dry_run(), &["refused on a card", reason]);
    }
}

/// A convolution of square images, with a stride of 1 and no padding.
#[derive(Clone, Copy)]
struct Conv {
    batch: u64,
    side: u64,
    channels: u64,
    filters: u64,
    kernel: u64,
    dtype: &'static str,
}

impl Conv {
    const LARGE: Self = Self { batch: 8, side: 112, channels: 64, filters: 64, kernel: 3, dtype: "bf16" };

    fn program(self, attributes: &str) -> Program {
        let Self { batch, side, channels, filters, kernel, dtype } = self;
        let inputs = batch * side * side;
        let outputs = batch * (side - kernel + 1).pow(2);
        let weight = format!("{filters}x{channels}x{kernel}x{kernel}x{dtype}/host");
        let attributes = format!(
            "{attributes} batch_size = {batch} : i32, input_height = {side} : i32, input_width = {side} : i32, \
             in_channels = {channels} : i32, out_channels = {filters} : i32, groups = 1 : i32, \
             kernel_size = array<i32: {kernel}, {kernel}>, stride = array<i32: 1, 1>, padding = array<i32: 0, 0>, \
             dilation = array<i32: 1, 1>"
        );
        let text = format!(
            "func main(%x: 1x1x{inputs}x{channels}x{dtype}, %w: {weight}, %b: 1x1x1x{filters}x{dtype}/host)
               %device = get_device() : device
               %y = conv2d(%x, %w, %b, %device) {{{attributes}}} : 1x1x{outputs}x{filters}x{dtype}/tiled
               return %y"
        );
        Program::new("1x1", &text)
    }
}

#[test]
fn a_convolution_takes_the_sharding_that_needs_least() {
    let deep = Conv { batch: 1, side: 28, channels: 512, filters: 256, ..Conv::LARGE };
    assert_buffers(&deep.program(""), 88_160);
    assert_eq!(flops(&deep.program("")), 2 * 26 * 26 * 9 * 512 * 256);

    let by_height = "conv2d_config = #ttnn.conv2d_config<shard_layout = height_sharded>,";
    let deeper = Conv { channels: 1024, ..deep };
    deeper.program("").dry_run().unwrap();
    assert_fails(deeper.program(by_height).dry_run(), &["however it is sliced", "circular buffers"]);
}

#[test]
fn a_convolution_is_sliced_unless_it_is_told_to_stay_whole() {
    assert_buffers(&Conv::LARGE.program(PRECISE), 716_928);
    let whole = |config: &str| Conv::LARGE.program(&format!("{WHOLE} conv2d_config = #ttnn.conv2d_config<{config}>,"));
    assert_fails(whole("config_tensors_in_dram = true").dry_run(), &["circular buffer", "on a card"]);
    whole("act_block_h_override = 32, config_tensors_in_dram = true").dry_run().unwrap();
    // An older library would have taken lower blocks by itself.
    assert_eq!(whole("").dry_run().unwrap().profile().unchecked_ops().len(), 1);

    let huge = Conv { side: 384, ..Conv::LARGE };
    huge.program("").dry_run().unwrap();
    assert_eq!(huge.program(WHOLE).dry_run().unwrap_err().kind(), ErrorKind::OutOfMemory);

    let too_many = "conv2d_slice_config = #ttnn.conv2d_slice_config<dram_width, 5>,";
    assert_fails(Conv::LARGE.program(too_many).dry_run(), &["5 slices", "at most 4"]);
}

#[test]
fn a_convolution_with_one_tap_is_a_product() {
    let pointwise = Conv { batch: 1, side: 56, kernel: 1, ..Conv::LARGE };
    assert_buffers(&pointwise.program("conv2d_config = #ttnn.conv2d_config<shard_layout = height_sharded>,"), 12_288);
    assert_buffers(&Conv { side: 7, channels: 2048, filters: 256, ..pointwise }.program(""), 69_632);
    assert_fails(Conv { dtype: "si32", side: 8, ..pointwise }.program("").dry_run(), &["refused on a card", "i32"]);
}

#[test]
fn a_convolution_multiplies_as_its_compute_config_says() {
    let conv = Conv { batch: 1, side: 3, channels: 2, filters: 1, kernel: 3, dtype: "f32" };
    // The weight has one bit more than the first phase takes of it.
    let sum = |arithmetic, fidelity: &str| {
        let program = conv.program(&PRECISE.replace("hifi4", fidelity));
        let mut plan = program.planner().arithmetic(arithmetic).plan().unwrap();
        run(&mut plan, &[&[&[1.0]], &[&[33.0]], &[&[0.0]]]).unwrap()[0][0][0]
    };
    assert_eq!(sum(Arithmetic::Ideal, "lofi"), 18.0 * 33.0);
    assert_eq!(sum(Arithmetic::Card, "lofi"), 18.0 * 32.0);
    assert_eq!(sum(Arithmetic::Card, "hifi2"), 18.0 * 33.0);
}

#[test]
fn a_convolution_loses_small_terms_without_f32_sums() {
    let conv = Conv { batch: 1, side: 3, channels: 2048, filters: 1, kernel: 3, dtype: "bf16" };
    let sum = |config: &str| {
        let program = conv.program(config);
        let mut plan = program.planner().arithmetic(Arithmetic::Card).plan().unwrap();
        run(&mut plan, &[&[&[1.0]], &[&[1.0]], &[&[0.0]]]).unwrap()[0][0][0]
    };
    assert_eq!(sum(PRECISE), 9.0 * 2048.0);
    assert_ne!(sum(""), 9.0 * 2048.0);
}

/// A 5x5 max pool with a stride of 1, over `batch` square images of 64 channels.
fn pool(batch: u64, side: u64, padding: u64, dtype_and_place: &str) -> Program {
    let inputs = batch * side * side;
    let outputs = batch * (side + 2 * padding - 4).pow(2);
    let attributes = format!(
        "batch_size = {batch} : si32, input_height = {side} : si32, input_width = {side} : si32, channels = 64 : si32, \
         kernel_size = array<i32: 5, 5>, stride = array<i32: 1, 1>, padding = array<i32: {padding}, {padding}>, \
         dilation = array<i32: 1, 1>, ceil_mode = false"
    );
    let text = format!(
        "func main(%x: 1x1x{inputs}x64x{dtype_and_place})
           %y = max_pool2d(%x) {{{attributes}}} : 1x1x{outputs}x64xbf16
           return %y"
    );
    Program::new("1x1", &text)
}

#[test]
fn a_pool_shards_its_input_and_slices_only_one_in_dram() {
    assert_buffers(&pool(1, 112, 2, "bf16"), 22_560);
    assert_eq!(flops(&pool(1, 112, 2, "bf16")), 112 * 112 * 64 * 25);
    pool(8, 224, 2, "bf16").dry_run().unwrap();
    assert_eq!(pool(8, 224, 2, "bf16/l1").dry_run().unwrap_err().kind(), ErrorKind::OutOfMemory);
}

#[test]
fn a_pool_refuses_f32_and_wide_padding() {
    assert_fails(pool(1, 8, 2, "f32").dry_run(), &["refused on a card", "its input is f32"]);
    assert_fails(pool(1, 8, 3, "bf16").dry_run(), &["refused on a card", "at most 2"]);
}
