//! Where the library's kernels differ from what tt-mlir documents, a TTNN op does what the kernel does.

use ttnn_tests::running::{Program, assert_fails};

use super::{assert_close, run, try_run};

#[test]
fn typecast_rounds_and_saturates_into_16_bits_but_wraps_into_8() {
    let floats = [0.4, 0.5, 2.5, 255.9, 300.0, -2.7, 70000.0, f32::NAN];
    let cast = |place: &str, to: &str| {
        run(&[(&format!("%x: 8xf32{place}"), &floats)], &format!("typecast(%x) : 8x{to}{place}"))
    };
    assert_eq!(cast("/tiled", "ui16"), [0., 1., 3., 256., 300., 0., 65535., 65535.]);
    assert_eq!(cast("/tiled", "ui8"), [0., 0., 2., 255., 44., 254., 112., 0.]);
    assert_eq!(cast("/tiled/host", "ui16"), [0., 0., 2., 255., 300., 0., 65535., 0.]);

    let integers = [("%x: 3xsi32/tiled", &[-5.0, 7.0, 65536.0][..])];
    assert_eq!(run(&integers, "typecast(%x) : 3xui16/tiled"), [0., 7., 65535.]);
    assert_eq!(run(&integers, "typecast(%x) : 3xui8/tiled"), [251., 7., 0.]);
}

#[test]
fn softmax_overflows_along_rows_unless_it_is_told_to_be_stable() {
    let softmax = |attributes: &str| {
        run(&[("%x: 2x2xf32", &[100., 100., 0., 0.])], &format!("softmax(%x) {{{attributes}}} : 2x2xf32"))
    };
    let unstable = softmax("dimension = 1 : si32");
    assert!(unstable[0].is_nan() && unstable[1].is_nan());
    assert_eq!(unstable[2..], [0.5; 2]);
    assert_eq!(softmax("dimension = 1 : si32, numericStable = true"), [0.5; 4]);
    assert_eq!(softmax("dimension = 0 : si32"), [1., 1., 0., 0.]);
}

/// The weight of the first of two keys whose scores are equal before `mask` acts.
fn first_weight(op: &str, attributes: &str, mask_type: &str, mask: [f32; 2]) -> f32 {
    let mask_argument = format!("%m: 1x1x2x2x{mask_type}");
    let arguments =
        [("%x: 1x1x2x1xf32", &[0.0][..]), ("%v: 1x1x2x1xf32", &[1.0, 0.0]), (&mask_argument, &mask.repeat(2))];
    run(&arguments, &format!("{op}(%x, %x, %v, %m) {{{attributes}}} : 1x1x2x1xf32"))[0]
}

#[test]
fn each_attention_reads_its_mask_as_its_kernel_does() {
    let sigmoid = |x: f32| 1.0 / (1.0 + (-x).exp());
    let plain = "is_causal = false, scale = 0.25 : f32, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>";
    let latent =
        "is_causal = false, scale = 0.25 : f32, head_dim_v = 1 : ui32, operandSegmentSizes = array<i32: 1, 1, 1, 1>";
    let training = "mask_type = #ttcore.attention_mask_type<arbitrary>";
    let found = [
        first_weight("scaled_dot_product_attention", plain, "f32", [4.0, 0.0]),
        first_weight("flash_mla_prefill", latent, "f32", [4.0, 0.0]),
        first_weight("sdpa_fw", training, "f32", [1.0, 0.0]),
        first_weight("sdpa_fw", training, "f32", [0.0, 1.0]),
        first_weight("scaled_dot_product_attention", plain, "i1", [1.0, 0.0]),
        first_weight("scaled_dot_product_attention", plain, "i1", [0.0, 1.0]),
    ];
    assert_close(&found, [sigmoid(4.0), sigmoid(1.0), 1.0, 0.0, 1.0, 0.0], 1e-6);
}

#[test]
fn paged_fill_cache_skips_a_page_of_minus_one() {
    let new: Vec<f32> = (0..64).map(|row| row as f32).collect();
    let arguments =
        [("%cache: 2x1x32x1xf32", &[-1.0][..]), ("%new: 1x1x64x1xf32", &new), ("%pages: 1x2xsi32", &[-1.0, 0.0])];
    let found = try_run(&arguments, "paged_fill_cache(%cache, %new, %pages)\nreturn %cache").unwrap();
    assert_eq!(found, [[&new[32..], &[-1.0; 32]].concat()]);
}

#[test]
fn the_rms_statistic_is_the_sum_of_the_squares() {
    assert_eq!(run(&[("%x: 1x1x1x64xf32", &[2.0])], "rms_norm_pre_all_gather(%x) : 1x1x1x32xf32")[0], 256.0);
}

#[test]
fn distributed_rms_norm_leaves_the_sum_in_its_residual() {
    let text = "func main(%x: 1x4xf32, %r: 1x4xf32)
        %device = get_device() : device
        %y = distributed_rms_norm(%x, %r, %device) {cluster_axis = 1 : ui32, operandSegmentSizes = array<i32: 1, 0, 1, 0, 0, 1>} : 1x4xf32
        return %y, %r";
    let found = Program::new("1x2", text).run(&[&[&[1.0], &[-5.0]], &[&[2.0]]]).unwrap();
    assert_close(&found[0].concat(), [[1.0; 4], [-1.0; 4]].concat(), 1e-6);
    assert_eq!(found[1], [[3.0; 4], [-3.0; 4]]);
}

#[test]
fn nnz_has_to_be_the_number_of_active_products() {
    let product = |sparsity: &[f32]| {
        let arguments = [("%a: 1x1x1x1xf32", &[2.0][..]), ("%b: 1x3x1x1xf32", &[3.0]), ("%s: 1x1x1x3xf32", sparsity)];
        let attributes = "is_input_a_sparse = false, is_input_b_sparse = true, nnz = 2 : i64";
        try_run(&arguments, &format!("%y = sparse_matmul(%a, %b, %s) {{{attributes}}} : 1x1x1x3x1x1xf32\nreturn %y"))
    };
    assert_eq!(product(&[1.0, 0.0, 1.0]).unwrap(), [[6.0, 0.0, 6.0]]);
    assert_fails(product(&[1.0, 0.0, 0.0]), &["'nnz' of 2", "is 1"]);
    assert_fails(product(&[1.0, 1.0, 1.0]), &["'nnz' of 2", "is 3"]);
}
