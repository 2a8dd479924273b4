//! `--canonicalize` and `--cse` on TTNN.

use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::{Canonicalizer, Cse, Pipeline};
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ops::ttnn::Ttnn;
use ttnn_runtime::{Planner, TensorFile};

fn read(ctx: &mut Context, source: &str) -> Operation {
    ctx.register::<Ttnn>();
    parse(ctx, source, &ParseOptions::new("test.mlir")).unwrap().module
}

fn simplify(ctx: &mut Context, module: Operation) {
    Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(ctx, module).unwrap();
}

/// `body` has `%x: !a` and returns `%r`. `left` names the `ttnn` ops that remain.
#[track_caller]
fn check(body: &str, result: &str, left: &[&str]) -> String {
    let source = format!(
        "#rows = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<2x3xbf16, #ttnn.buffer_type<dram>>, <interleaved>>
        #tiles = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, bf16>, #ttnn.buffer_type<dram>>, <interleaved>>
        !a = tensor<2x3xbf16>  !flat = tensor<6xbf16>  !turned = tensor<3x2xbf16>  !wide = tensor<2x3xf32>
        !rows = tensor<2x3xbf16, #rows>  !tiles = tensor<2x3xbf16, #tiles>
        ttcore.device @default_device = <workerGrid = #ttcore.grid<8x8, virt_to_physical_map = (d0, d1) -> (0, d0, d1),
            physical_to_virt_map = (d0, d1, d2) -> (d1, d2)>, dramGrid = #ttcore.grid<1x12>,
            l1Map = (d0, d1, d2)[s0] -> (0, d0, d1, d2 + s0), dramMap = (d0, d1, d2)[s0] -> (0, 0, d1, d2),
            meshShape = 1x2, chipIds = [0, 1]>
        func.func @f(%x: !a, %y: !a, %w: !wide, %rows: !rows, %other: !rows) -> {result} {{ {body} return %r : {result} }}"
    );
    let mut ctx = Context::new();
    let module = read(&mut ctx, &source);
    simplify(&mut ctx, module);
    let text = module.display(&ctx).to_string();
    let names: Vec<_> = module.walk(&ctx).filter_map(|op| op.name(&ctx).strip_prefix("ttnn.")).collect();
    assert_eq!(names, left, "{text}");
    text
}

const FLATTEN: &str = r#"%f = "ttnn.reshape"(%x) <{shape = [6 : i32]}> : (!a) -> !flat"#;
const RESTORE: &str = r#"%r = "ttnn.reshape"(%f) <{shape = [2 : i32, 3 : i32]}> : (!flat) -> !a"#;

#[test]
fn steps_that_undo_each_other_go() {
    check(&format!("{FLATTEN} {RESTORE}"), "!a", &[]);
    let turn = "\"ttnn.permute\"(%x) <{permutation = array<i64: 1, 0>}>";
    check(&format!("%t = {turn} : (!a) -> !turned  %r = {} : (!turned) -> !a", turn.replace("%x", "%t")), "!a", &[]);
    for op in ["ttnn.to_layout", "ttnn.to_tensor_spec"] {
        check(&format!(r#"%t = "{op}"(%rows) : (!rows) -> !tiles  %r = "{op}"(%t) : (!tiles) -> !rows"#), "!rows", &[]);
    }
}

#[test]
fn permutations_compose() {
    let body = r#"%v = "ttnn.reshape"(%x) <{shape = [1 : i32, 2 : i32, 3 : i32]}> : (!a) -> tensor<1x2x3xbf16>
        %t = "ttnn.permute"(%v) <{permutation = array<i64: 1, 0, 2>}> : (tensor<1x2x3xbf16>) -> tensor<2x1x3xbf16>
        %r = "ttnn.permute"(%t) <{permutation = array<i64: 0, 2, 1>}> : (tensor<2x1x3xbf16>) -> tensor<2x3x1xbf16>"#;
    assert!(check(body, "tensor<2x3x1xbf16>", &["reshape", "permute"]).contains("array<i64: 1, 2, 0>"));
}

#[test]
fn a_cast_that_rounds_stays() {
    check(r#"%t = "ttnn.typecast"(%x) : (!a) -> !wide  %r = "ttnn.typecast"(%t) : (!wide) -> !a"#, "!a", &[]);
    let narrowing = r#"%t = "ttnn.typecast"(%w) : (!wide) -> !a  %r = "ttnn.typecast"(%t) : (!a) -> !wide"#;
    check(narrowing, "!wide", &["typecast", "typecast"]);
}

#[test]
fn a_slice_of_a_concatenation() {
    let body = |begin: i32| {
        format!(
            r#"%c = "ttnn.concat"(%x, %y) <{{dim = 0 : si32}}> : (!a, !a) -> tensor<4x3xbf16>
            %r = "ttnn.slice_static"(%c) <{{begins = [{begin} : i32, 0 : i32], ends = [{} : i32, 3 : i32],
                step = [1 : i32, 1 : i32]}}> : (tensor<4x3xbf16>) -> !a"#,
            begin + 2
        )
    };
    assert!(check(&body(2), "!a", &[]).contains("return %arg1"));
    check(&body(1), "!a", &["concat", "slice_static"]);
}

#[test]
fn a_collective_among_one_chip_goes() {
    let sum = |axis| {
        format!(
            r#"%r = "ttnn.all_reduce"(%x) <{{cluster_axis = {axis} : ui32, reduce_type = #ttcore.reduce_type<sum>}}> : (!a) -> !a"#
        )
    };
    check(&sum(0), "!a", &[]);
    check(&sum(1), "!a", &["all_reduce"]);
}

#[test]
fn deallocation_and_writes_are_respected() {
    let free = |force| format!(r#""ttnn.deallocate"(%x) <{{force = {force}}}> : (!a) -> ()"#);
    check(&format!("{FLATTEN} {} {RESTORE}", free(false)), "!a", &[]);
    check(&format!("{FLATTEN} {RESTORE} {}", free(true)), "!a", &["reshape", "reshape", "deallocate"]);
    let convert = r#"%t = "ttnn.to_layout"(%rows) : (!rows) -> !tiles"#;
    let write = r#""ttnn.copy"(%other, %rows) : (!rows, !rows) -> ()"#;
    let back = r#"%r = "ttnn.to_layout"(%t) : (!tiles) -> !rows"#;
    check(&format!("{convert} {write} {back}"), "!rows", &["to_layout", "copy", "to_layout"]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_computes_the_same_afterwards() {
    let corpus = ttnn_tests::corpus();
    let mut cases = 0;
    let mut removed = 0;
    for line in std::fs::read_to_string(corpus.join("runs.tsv")).unwrap().lines() {
        let ["ops", name, entry, "stored", ..] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let inputs = TensorFile::open(corpus.join(format!("ops/{name}.{entry}.inputs.safetensors"))).unwrap();
        let outputs = |ctx: &Context, module: Operation| {
            let mut plan = Planner::new(ctx, module).entry(entry).plan().unwrap();
            let mut arguments = plan.read_arguments(&inputs).unwrap();
            let results = plan.run(&mut arguments).unwrap_or_else(|error| panic!("{name}:{entry}: {error}"));
            let bits = |values: Vec<f32>| values.into_iter().map(f32::to_bits).collect::<Vec<_>>();
            let outputs = plan.outputs(&arguments, &results).unwrap().into_iter();
            outputs.map(|(key, tensor)| (key, bits(tensor.to_f32_vec().unwrap()))).collect::<Vec<_>>()
        };
        let mut ctx = Context::new();
        let module = read(&mut ctx, &std::fs::read_to_string(corpus.join(format!("ops/{name}.mlir"))).unwrap());
        let before = outputs(&ctx, module);
        let size = module.walk(&ctx).count();
        simplify(&mut ctx, module);
        assert!(outputs(&ctx, module) == before, "{name}:{entry} changed");
        cases += 1;
        removed += size - module.walk(&ctx).count();
    }
    assert!(cases > 0 && removed > 0, "{removed} ops removed in {cases} cases");
}
