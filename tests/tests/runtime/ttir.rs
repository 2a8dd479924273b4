//! TTIR as a program of its own, in composites, and in the CPU module.

use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ops::ttir::Ttir;
use ttnn_ops::ttnn::Ttnn;
use ttnn_runtime::{MemoryKind, Result, Tensor};
use ttnn_tests::running::{Program, assert_fails, context};
use ttnn_tests::shorthand::mlir_type;

fn ttir(mesh: &str, text: &str) -> Program {
    Program::read(context::<Ttir>(), mesh, text).unwrap()
}

#[test]
fn integers_and_floats_keep_all_64_bits() {
    let program = ttir(
        "1x1",
        "func main(%n: tensor<1xi64>, %x: tensor<1xf64>)
           %square = ttir.multiply(%n, %n) : tensor<1xi64>
           %sum = ttir.add(%x, %x) : tensor<1xf64>
           return %square, %sum",
    );
    let n = Tensor::from_slice(&[1], &[3_000_000_001_i64]).unwrap();
    let x = Tensor::from_slice(&[1], &[0.1_f64]).unwrap();
    let results = program.planner().plan().unwrap().run(&mut [n.into(), x.into()]).unwrap();
    assert_eq!(results[0].shard(0).unwrap().as_slice::<i64>().unwrap(), [9_000_000_006_000_000_001]);
    assert_eq!(results[1].shard(0).unwrap().as_slice::<f64>().unwrap(), [0.2]);
}

#[test]
fn there_is_no_device_memory_to_run_out_of() {
    let huge = "tensor<1048576x1048576xf32>";
    let program = ttir("1x1", &format!("func main(%x: {huge})\n%y = ttir.neg(%x) : {huge}\nreturn %y"));
    assert_eq!(program.dry_run().unwrap().profile().peak(MemoryKind::Dram).usage.bytes_per_bank, 0);
}

#[test]
fn a_value_lives_until_its_last_use_and_a_callee_updates_its_callers_cache() {
    let program = ttir(
        "1x1",
        "func fill(%cache: tensor<1x1x2x1xf32>, %row: tensor<1x1x1x1xf32>)
           ttir.fill_cache(%cache, %row) {batch_offset = 0 : i32}
           return
         func main(%row: tensor<1x1x1x1xf32>)
           %cache = ttir.ones() {shape = array<i32: 1, 1, 2, 1>} : tensor<1x1x2x1xf32>
           %before = ttir.reshape(%cache) {shape = [2 : i32]} : tensor<2xf32>
           func.call(%cache, %row) {callee = @fill}
           %after = ttir.add(%cache, %cache) : tensor<1x1x2x1xf32>
           return %before, %after",
    );
    assert_eq!(program.run(&[&[&[5.]]]).unwrap(), [[[1., 1.]], [[10., 2.]]]);
}

#[test]
fn only_a_result_that_mesh_shard_joined_is_one_for_the_mesh() {
    let program = ttir(
        "1x2",
        "func main(%x: tensor<1xf32>)
           %all = ttir.mesh_shard(%x) {shard_type = #ttcore.shard_type<devices>, shard_direction = #ttcore.shard_direction<shard_to_full>, shard_shape = array<i64: 2>, shard_dims = array<i64: -1, 0>} : tensor<2xf32>
           %mixed = ttir.add(%all, %x) : tensor<2xf32>
           return %all, %mixed",
    );
    let plan = program.planner().plan().unwrap();
    assert_eq!(plan.results().iter().map(|port| port.is_aggregated()).collect::<Vec<_>>(), [true, false]);
    assert_eq!(program.run(&[&[&[1.], &[2.]]]).unwrap(), [[[1., 2.], [1., 2.]], [[2., 3.], [3., 4.]]]);
}

/// A composite whose decomposition gives zeros.
fn composite(name: &str, entries: &str, operands: &[(&str, &[f32])], results: &[&str]) -> Result<Vec<Vec<f32>>> {
    let names: Vec<_> = (0..operands.len()).map(|index| format!("%x{index}")).collect();
    let parameters: Vec<_> =
        names.iter().zip(operands).map(|(name, (ty, _))| format!("{name}: tensor<{ty}>")).collect();
    let parameters = parameters.join(", ");
    let types: Vec<_> = results.iter().map(|ty| format!("tensor<{ty}>")).collect();
    let stubs: Vec<_> =
        types.iter().enumerate().map(|(index, ty)| format!("%y{index} = ttir.empty() : {ty}")).collect();
    let returned = (0..results.len()).map(|index| format!("%y{index}")).collect::<Vec<_>>().join(", ");
    let attributes =
        format!("composite_name = \"{name}\", decomposition = @stub, composite_attributes = {{{entries}}}");
    let text = format!(
        "func stub({parameters})\n{}\nreturn {returned}
         func main({parameters})\n{returned} = ttcore.composite({}) {{{attributes}}} : {}\nreturn {returned}",
        stubs.join("\n"),
        names.join(", "),
        types.join(", ")
    );
    let shards: Vec<_> = operands.iter().map(|(_, values)| std::slice::from_ref(values)).collect();
    Ok(ttir("1x1", &text).run(&shards)?.concat())
}

#[test]
fn four_composites_run_their_kernels_and_others_their_decompositions() {
    let row = "1x1x1x2xf32";
    let rotated = [(row, &[1., 2.][..]), (row, &[3.]), (row, &[10.])];
    assert_eq!(composite("rotary_embedding", "", &rotated, &[row]).unwrap(), [[-17., 16.]]);
    assert_eq!(composite("something_else", "", &rotated, &[row]).unwrap(), [[0., 0.]]);
    assert_fails(composite("rotary_embedding", "", &rotated[..2], &[row]), &["has 2 operands, expected 3"]);

    let square = "1x1x2x2xf32";
    let column = "1x1x2x1xf32";
    let latent = [(square, &[0.][..]), (square, &[4., 99., 8., 99.])];
    assert_eq!(composite("flash_mla_prefill", "head_dim_v = 1 : ui32", &latent, &[column]).unwrap(), [[4., 6.]]);

    let scored = [(column, &[1., 2.][..]), (column, &[3., 4.]), (column, &[10., 1.])];
    let scores = composite("indexer_score_dsa", "chunk_start_idx = 1 : ui32", &scored, &[square]);
    assert_eq!(scores.unwrap(), [[30., 40., 6., 8.]]);

    let routed = [("1x1xf32", &[1.][..]), ("1x3xf32", &[0., 0., 5.]), ("1x3xf32", &[0.])];
    let chosen = composite("topk_router_gpt", "k = 1 : i32", &routed, &["1x1xui16", "1x1xf32"]);
    assert_eq!(chosen.unwrap(), [[2.], [1.]]);
}

/// A TTNN program on two chips that calls a function with this body, from `%x` and `%n` to `%y`, on the CPU.
fn hoisting(body: &str) -> Program {
    let floats = mlir_type("2xf32/host");
    let integers = mlir_type("2xui32/host");
    let text = format!(
        r#"module attributes {{ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>}} {{
          ttcore.device_module {{ builtin.module {{
            func.func @main(%x: {floats}, %n: {integers}) -> {integers} {{
              %y = call @hoisted(%x, %n) : ({floats}, {integers}) -> {integers}
              return %y : {integers}
            }}
            func.func private @hoisted({floats}, {integers}) -> {integers}
          }} }}
          ttcore.cpu_module {{ builtin.module {{
            func.func @hoisted(%x: tensor<2xf32>, %n: tensor<2xi32>) -> tensor<2xi32> {{
              {body}
              return %y : tensor<2xi32>
            }}
          }} }}
        }}"#
    );
    let mut ctx = context::<Ttnn>();
    ctx.register::<Ttir>();
    let module = parse(&mut ctx, &text, &ParseOptions::new("test.mlir")).unwrap().module;
    Program { ctx, module }
}

#[test]
fn a_hoisted_function_runs_on_each_chips_shard_and_rounds_its_casts() {
    let program = hoisting(
        r#"%whole = "ttir.typecast"(%x) : (tensor<2xf32>) -> tensor<2xi32>
           %y = "ttir.add"(%whole, %n) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>"#,
    );
    assert_eq!(program.run(&[&[&[1.5, 2.5], &[3.75, -1.]], &[&[10.]]]).unwrap(), [[[12., 12.], [14., 9.]]]);
}

#[test]
fn a_hoisted_function_in_another_dialect_is_named_and_still_dry_runs() {
    let program = hoisting(r#"%y = "stablehlo.add"(%n, %n) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>"#);
    let causes = ["test.mlir:4:", "stablehlo", "enable-cpu-hoisted-const-eval", "enable_const_eval_on_cpu"];
    assert_fails(program.planner().plan(), &causes);
    program.dry_run().unwrap();
}
