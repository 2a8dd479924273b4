//! Ops whose name, attributes, operands or shapes changed.

use ttnn_tests::shorthand::mlir;

use super::{check_program, check_refused, check_warns, programs, upgrade};

/// A function with one op, such as `neg(2xf32) {..} : 2xf32`, whose operands are its arguments.
fn alone(op: &str) -> String {
    let (name, rest) = op.split_once('(').unwrap();
    let (types, rest) = rest.split_once(')').unwrap();
    let operands = || types.split(", ").filter(|ty| !ty.is_empty()).enumerate();
    let arguments: Vec<_> = operands().map(|(index, ty)| format!("%a{index}: {ty}")).collect();
    let names: Vec<_> = operands().map(|(index, _)| format!("%a{index}")).collect();
    format!("func main({})\n{name}({}){rest}\nreturn", arguments.join(", "), names.join(", "))
}

#[track_caller]
fn check_op(rule: &str, template: &str) {
    check_program(rule, &alone(template));
}

#[track_caller]
fn check_op_warns(rule: &str, template: &str, warning: &str) {
    let [old, new] = programs(&alone(template));
    check_warns(rule, &old, &new, warning);
}

#[test]
fn renamed_ops() {
    let norm = "(1x2x3x3xf32, 1x2x1x1xf32, 1x2x1x1xf32) <{epsilon = 0.5 : f32, operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>";
    for op in [
        "pow«¦_tensor»(2xf32, 2xf32) : 2xf32",
        "«to_dtype¦typecast»(2xf32/host) <{«dtype = #ttcore.supportedDataTypes<bf16>¦»}> : 2xbf16/host",
        "«moreh_¦»cumsum(2x3xf32) <{dim = 1 : «i64¦si32»}> : 2x3xf32",
        &format!("batch_norm«¦_inference»{norm}«, momentum = 0.25 : f32, training = false¦»}}> : 1x2x3x3xf32"),
        &format!("batch_norm«¦_training»{norm}, momentum = 0.25 : f32«, training = true¦»}}> : 1x2x3x3xf32"),
    ] {
        check_op("ops renamed", op);
    }
    check_op("`to_tensor_spec`", "«to_layout¦to_tensor_spec»(2xf32/host) : 2xf32/tiled");
}

#[test]
fn fields_that_the_type_holds() {
    for (rule, field, other_type, disagreement) in [
        ("`dtype`", "dtype = #ttcore.supportedDataTypes<f32>", "2xbf16", "f32, but its result's type has bf16"),
        ("`layout`", "layout = #ttnn.layout<row_major>", "2xf32/tiled", "row_major, but its result's type has tile"),
        (
            "`memory_config`",
            "memory_config = #ttnn.memory_config<<dram>, <interleaved>>",
            "2xf32/l1",
            "has interleaved l1",
        ),
    ] {
        let op = |ty| format!("empty(device) <{{shape = #ttnn.shape<2>«, {field}¦»}}> : {ty}");
        check_op(rule, &op("2xf32"));
        check_op_warns("disagreed", &op(other_type), disagreement);
    }
    let bare = "neg(tensor<2xf32>) <{«memory_config = #ttnn.memory_config<<l1>, <interleaved>>¦»}> : tensor<2xf32>";
    check_op_warns("`memory_config`", bare, "no result's type says it");
}

#[test]
fn a_repeated_fault_is_counted_but_said_once() {
    let op = "neg(%x) <{dtype = #ttcore.supportedDataTypes<bf16>}> : 2xf32\n";
    let outcome = upgrade(&mlir("1x1", &format!("func main(%x: 2xf32)\n{}return", op.repeat(3)))).unwrap();
    assert_eq!(outcome.warnings.len(), 1);
    assert!(outcome.summary.contains(" 3  dropped fields that disagreed"), "{}", outcome.summary);
}

#[test]
fn renamed_attributes() {
    check_op(
        "attributes were renamed",
        "point_to_point(2xf32) <{send«¦er»_coord = array<i64: 0, 0>, receive«¦r»_coord = array<i64: 0, 1>}> : 2xf32",
    );
    check_op(
        "attributes were renamed",
        "max_pool2d(1x1x4x3xf32) <{batch_size = 1 : si32, input_height = 2 : si32, input_width = 2 : si32, \
         channels = 3 : si32, kernel_size = array<i32: 2, 2>, stride = array<i32: 1, 1>, padding = array<i32: 0, 0>, \
         dilation = array<i32: 1, 1>, ceil_mode = false, «in_place_halo = true¦reallocate_halo_output = false»}> : 1x1x1x3xf32",
    );
}

#[test]
fn integers_that_became_signed() {
    for op in [
        "argmax(2x3xf32) <{dim = -1 : «¦s»i32}> : 2xui32",
        "topk(2x8xf32) <{k = 3 : i32, dim = 1 : «¦s»i32}> : 2x3xf32, 2x3xui16",
        "prod(2x3xf32) <{dim_arg = 1 : «¦s»i64, keep_dim = true}> : 2x1xf32",
        "arange(device) <{start = 3 : «¦s»i64, end = 0 : «¦s»i64, step = -1 : «¦s»i64}> : 3xf32",
    ] {
        check_op("became signed", op);
    }
}

#[test]
fn attributes_without_a_counterpart() {
    check_op_warns("tuning", "argmax(2x3xf32) <{dim = 1 : si32«, use_multicore = true¦»}> : 2xui32", "'use_multicore'");
    let weights = "prepare_moe_compute_w2_weights(4xbf16, device) <{hidden_size = 64 : ui32, \
                   intermediate_size = 32 : ui32«, bh_ring_size = 8 : ui32¦»}> : 4xbf16";
    check_op_warns("tuning", weights, "no counterpart");
}

#[test]
fn ops_without_a_counterpart() {
    check_refused(&mlir("1x1", &alone("scatter(2xf32, 2xf32) : 2xf32")), "it has no indices");
    check_refused(&mlir("1x1", &alone("moe_compute(2xf32) : 2xf32, 2xf32")), "uncombined");
    let two =
        "leaky_relu(2xf32, 2xf32, 2xf32) <{parameter = 0.5 : f32, operandSegmentSizes = array<i32: 2, 1>}> : 2xf32";
    check_refused(&mlir("1x1", &alone(two)), "one input");
}

#[test]
fn scatter_overwrites() {
    check_op(
        "its reduction",
        "scatter(4xf32, 2xi32, 2xf32) <{dim = 0 : «i32¦si32, scatter_reduce_type = #ttcore.reduce_type<invalid>»}> : 4xf32",
    );
}

#[test]
fn semaphores_get_a_device() {
    check_program(
        "global semaphores",
        "func main()«¦
           %device = get_device() : device»
           %s = create_global_semaphore(«¦%device») <{«core_range = ¦core_range_set = #ttnn.core_range_set<[»\
           #ttnn.core_range<(0,0), (1,1)>«¦]>»}> : !ttnn.global_semaphore
           return",
    );
}

#[test]
fn segment_sizes() {
    let heads = "1x1x5x4xf32";
    let rows = "1x2x4xf32";
    let program = "#ttnn.program<kernels = [#ttnn.read_kernel<symbol_ref = @k, core_ranges = <>, ct_args = [], \
                   common_rt_args = [], rt_args = []>], cbs = [], semaphores = []>";
    for (op, attributes, sizes, results) in [
        (
            &*format!("scaled_dot_product_attention({heads}, {heads}, {heads})"),
            "is_causal = true",
            "1, 1, 1, 0, 0",
            heads,
        ),
        (
            &format!("scaled_dot_product_attention({heads}, {heads}, {heads}, 1x1x5x5xf32)"),
            "is_causal = false",
            "1, 1, 1, 1, 0",
            heads,
        ),
        (
            &format!("all_to_all_dispatch_metadata({heads}, {heads}, {heads}, 2x2xf32)"),
            "num_devices = 2 : i64, cluster_axis = 0 : i64",
            "1, 1, 1, 1, 0, 0, 0, 0",
            &format!("{rows}, {rows}, {rows}"),
        ),
        ("generic(2xf32, 2xf32)", &format!("program = {program}"), "2, 0", ""),
    ] {
        check_op(
            "SegmentSizes",
            &format!("{op} <{{{attributes}«¦, operandSegmentSizes = array<i32: {sizes}>»}}> : {results}"),
        );
    }
    check_op(
        "SegmentSizes",
        "distributed_rms_norm(1x64xf32, 2x32xf32, device) <{cluster_axis = 1 : ui32, \
         operandSegmentSizes = array<i32: 1, 1, 0, 0, «¦0, »1>}> : 1x64xf32",
    );
}

#[test]
fn decode_masks() {
    check_program(
        "decode masks",
        "func main(%q: 1x2x8x16xbf16, %kv: 2x2x64x16xbf16, %mask: 1x2x8x64xbf16/tiled)«¦
           %new = reshape(%mask) {shape = [2 : i32, 1 : i32, 8 : i32, 64 : i32]} : 2x1x8x64xbf16/tiled»
           %y = scaled_dot_product_attention_decode(%q, %kv, %kv, «%mask¦%new») {is_causal = false, \
           operandSegmentSizes = array<i32: 1, 1, 1, 1, 0, 0>} : 1x2x8x16xbf16«¦
           deallocate(%new)»
           return %y",
    );
}

#[test]
fn cache_updates() {
    check_program(
        "cache updates",
        "func main(%cache: 2x4x64x8xbf16, %rows: 2x4x1x8xbf16, %at: 1xi32)«¦
           %new = permute(%rows) {permutation = array<i64: 2, 1, 0, 3>} : 1x4x2x8xbf16»
           update_cache(%cache, «%rows¦%new», %at) {batch_offset = 0 : i32}«¦
           deallocate(%new)»
           return",
    );
}

#[test]
fn const_eval_marks() {
    let [old, new] = super::versions(
        r#"func.func private @f() attributes {«const_eval¦tt.function_type = "const_eval"», a.b = #«ttnn¦ttcore».topology<ring>}"#,
    );
    super::check("`const_eval` marks", &old, &new);
}

#[test]
fn the_tensor_ops_of_2025_give_the_same_values() {
    let text = "func main(%weight: 4x2xf32, %gradient: 1x1x32x2xf32, %picks: 1x32xui32)
          %steps = arange() <{start = 9 : i64, end = 0 : i64, step = -3 : i64}> : 1x1x1x3xf32/host
          %leaky = leaky_relu(%gradient, %gradient) <{parameter = 0.5 : f32, operandSegmentSizes = array<i32: 1, 1>}> : 1x1x32x2xf32
          %sums = embedding_bw(%picks, %weight, %leaky, %weight) : 4x2xf32
          return %steps, %sums";
    let outcome = upgrade(&mlir("1x1", text)).unwrap();
    for rule in ["2  destination operands", "`arange` given", "`embedding_bw` given"] {
        assert!(outcome.summary.contains(rule), "{}", outcome.summary);
    }
    let gradient = [1., -1.].repeat(32);
    let picks = [0., 2., 2., 2.].repeat(8);
    let results = outcome.program.run(&[&[&[7.]], &[&gradient], &[&picks]]).unwrap();
    assert_eq!(results, [[&[9., 6., 3.][..]], [&[8., -4., 0., 0., 24., -12., 0., 0.]]]);
}

#[test]
fn an_nnz_of_zero_is_left_out() {
    check_program(
        "`nnz = 0`",
        "func main(%a: 1x1x32x32xbf16, %b: 1x2x32x32xbf16, %mask: 1x1x1x2xbf16)
           %y = sparse_matmul(%a, %b, %mask) <{is_input_a_sparse = false«, nnz = 0 : i64¦»}> : 1x1x1x2x32x32xbf16
           return %y",
    );
}
