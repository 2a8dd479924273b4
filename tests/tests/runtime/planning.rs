//! What is found before any data is touched: undecodable ops, undeclared meshes, and buffers that a callee frees.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ttnn_ir::text::{ParseOptions, parse};
use ttnn_ops::ttnn::{LeakyReluOp, Ttnn};
use ttnn_runtime::{Error, Kernels, MemoryKind, Tensor};
use ttnn_tests::running::{Program, assert_fails, context, run};
use ttnn_tests::shorthand::mlir;

#[test]
fn an_op_is_decoded_once_however_often_it_runs() {
    let decodings = Arc::new(AtomicUsize::new(0));
    let counter = decodings.clone();
    let mut kernels = Kernels::builtin();
    kernels
        .op::<LeakyReluOp>()
        .decode(move |op, _| {
            counter.fetch_add(1, Ordering::Relaxed);
            if op.parameter() < 0.0 { Err(Error::new("slopes the wrong way")) } else { Ok(op.parameter()) }
        })
        .per_shard(|&slope, _, run| Tensor::from_slice(run.shape(), &[slope]));
    let program = |slope: &str| {
        let op = format!("%y = leaky_relu(%x) {{parameter = {slope} : f32}} : 1xf32");
        Program::new("1x2", &format!("func main(%x: 1xf32)\n{op}\nreturn %y"))
    };

    let good = program("0.5");
    let mut plan = good.planner().kernels(&kernels).plan().unwrap();
    for _ in 0..3 {
        assert_eq!(run(&mut plan, &[&[&[1.], &[2.]]]).unwrap(), [[[0.5], [0.5]]]);
    }
    assert_eq!(decodings.load(Ordering::Relaxed), 1);
    let bad = program("-0.5");
    assert_fails(bad.planner().kernels(&kernels).dry_run(true).plan(), &["test.mlir:2:", "slopes the wrong way"]);
}

#[test]
fn a_dry_run_refuses_attributes_that_no_kernel_honours() {
    let check = |op: &str, cause: &str| {
        let text = format!("func main(%x: 2x2xf32)\n%device = get_device() : device\n%y = {op} : 2x2xf32\nreturn %y");
        assert_fails(Program::new("1x1", &text).dry_run(), &["test.mlir:3:", cause]);
    };
    check(r#"matmul(%x, %x) {activation = "swoosh"}"#, "swoosh");
    check("scatter(%x, %x, %x) {dim = 0 : si32, scatter_reduce_type = #ttcore.reduce_type<std>}", "std");
}

/// `op` in a module that says nothing of a mesh.
fn without_mesh(op: &str) -> Program {
    let text = mlir("1x1", &format!("func main(%x: 2x2xf32)\n%y = {op}\nreturn %y"));
    let (_, body) = text.split_once("]>} ").unwrap();
    let mut ctx = context::<Ttnn>();
    let module = parse(&mut ctx, &format!("module {body}"), &ParseOptions::new("test.mlir")).unwrap().module;
    Program { ctx, module }
}

#[test]
fn a_collective_needs_a_mesh_that_was_declared() {
    for op in [
        "all_reduce(%x) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 2x2xf32",
        "all_gather(%x) {cluster_axis = 1 : ui32, all_gather_dim = 0 : si32} : 4x2xf32",
        "mesh_partition(%x) {dim = 0 : si32} : 2x2xf32",
    ] {
        assert_fails(without_mesh(op).dry_run(), &["test.mlir:2:", "--mesh RxC"]);
        assert_fails(without_mesh(op).run(&[&[&[1.]]]), &["test.mlir:2:", "--mesh RxC"]);
    }
    assert_eq!(without_mesh("neg(%x) : 2x2xf32").run(&[&[&[1.]]]).unwrap(), [[[-1.; 4]]]);
}

#[test]
fn all_reduce_joins_a_line_of_400_chips() {
    let op = "all_reduce(%x) {cluster_axis = 1 : ui32, reduce_type = #ttcore.reduce_type<sum>} : 1xf32";
    let program = Program::new("1x400", &format!("func main(%x: 1xf32)\n%y = {op}\nreturn %y"));
    let values: Vec<f32> = (0..400_u16).map(f32::from).collect();
    let shards: Vec<_> = values.chunks(1).collect();
    assert_eq!(program.run(&[&shards]).unwrap(), [[[79_800.]; 400]]);
}

/// `@free` deallocates its first argument, and `@pass_on` hands its own to `@free`. `main` starts on line 7.
fn calling(body: &str) -> Program {
    let text = format!(
        "func free(%x: 2xf32, %other: 2xf32)
           deallocate(%x)
           return
         func pass_on(%x: 2xf32, %other: 2xf32)
           func.call(%x, %other) {{callee = @free}}
           return
         func main(%a: 2xf32, %b: 2xf32)
         {body}"
    );
    Program::new("1x1", &text)
}

#[test]
fn what_a_callee_deallocates_is_gone_for_its_caller() {
    for call in [
        "func.call(%a, %b) {callee = @free}",
        "func.call(%a, %a) {callee = @free}",
        "func.call(%a, %b) {callee = @pass_on}",
        "ttcore.load_cached(%a, %b) {callee = @free}",
    ] {
        let program = calling(&format!("{call}\n%y = neg(%a) : 2xf32\nreturn %y"));
        assert_fails(program.dry_run(), &["test.mlir:9:", "deallocated by a function", "test.mlir:2:"]);
    }
}

#[test]
fn a_caller_may_deallocate_again_and_keeps_its_other_values() {
    let program = calling(
        "func.call(%a, %b) {callee = @pass_on}
         %y = neg(%b) : 2xf32
         deallocate(%a)
         return %y",
    );
    assert_eq!(program.run(&[&[&[1.]], &[&[2.]]]).unwrap(), [[[-2.; 2]]]);
    let peak = program.dry_run().unwrap().profile().peak(MemoryKind::Dram).usage.bytes_per_bank;
    assert_eq!(peak, 2 * 32, "the result takes the room that the callee freed");
}

#[test]
fn the_layout_decides_the_element_type() {
    let memref = "memref<1x2xbf16, #ttnn.buffer_type<dram>>";
    let ty = format!("tensor<1x2xf32, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, {memref}, <interleaved>>>");
    let text = format!(
        "func main()
           %device = get_device() : device
           %y = full(%device) {{fill_value = 257.0 : f32, shape = #ttnn.shape<1x2>}} : {ty}
           return %y"
    );
    assert_eq!(Program::new("1x1", &text).run(&[]).unwrap(), [[[256.; 2]]]);
}

#[test]
fn an_op_that_changes_nothing_returns_its_operands_buffer() {
    for op in [
        "to_memory_config(%x)",
        "to_layout(%x)",
        "transpose(%x) {dim0 = 0 : si32, dim1 = 0 : si32}",
        "slice_static(%x) {begins = [0 : i32, 0 : i32], ends = [2 : i32, 2 : i32], step = [1 : i32, 1 : i32]}",
        "concat(%x) {dim = 0 : si32}",
    ] {
        let program = |force: bool| {
            let body = format!("%y = {op} : 2x2xf32\ndeallocate(%x) {{force = {force}}}\nreturn %y");
            Program::new("1x1", &format!("func main(%x: 2x2xf32)\n{body}"))
        };
        assert_fails(program(true).dry_run(), &["test.mlir:4:", "deallocated by force", "test.mlir:3:"]);
        assert_eq!(program(false).dry_run().unwrap().profile().buffers().len(), 1, "{op}");
        assert_eq!(program(false).run(&[&[&[1., 2., 3., 4.]]]).unwrap(), [[[1., 2., 3., 4.]]]);
    }
}

#[test]
fn a_dry_run_refuses_results_that_an_op_cannot_give() {
    let check = |op: &str| {
        let program = Program::new("1x1", &format!("func main(%a: 4xf32, %b: 5xf32)\n%y = {op}\nreturn %y"));
        assert_fails(program.dry_run(), &["test.mlir:2:"]);
    };
    check("add(%a, %b) : 7xf32");
    check("neg(%a) : 5xf32");
    check("reshape(%a) {shape = [2 : i32, 2 : i32]} : 2x2xf32/tiled");
}
