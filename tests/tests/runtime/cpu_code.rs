//! Code in the `llvm` dialect, on the interpreter.

use ttnn_ir::pass::Pipeline;
use ttnn_runtime::{CpuProgram, ErrorKind, Result};
use ttnn_tests::programs::random_program;
use ttnn_tests::running::assert_fails;
use ttnn_tests::standard::{assert_same_lines, mlir_runner, parse, print};

const TO_LLVM: &str =
    "builtin.module(cse, lower-affine, convert-scf-to-cf, convert-to-llvm, reconcile-unrealized-casts, cse)";

fn lowered(source: &str) -> String {
    let (mut ctx, module) = parse(source).unwrap();
    Pipeline::parse(&ctx, TO_LLVM).unwrap().run(&mut ctx, module).unwrap();
    print(&ctx, module, false)
}

fn run(source: &str, configure: impl FnOnce(CpuProgram) -> CpuProgram) -> Result<String> {
    let (ctx, module) = parse(source)?;
    let mut printed = Vec::new();
    configure(CpuProgram::compile(&ctx, module, "main")?).run(&ctx, &mut printed)?;
    Ok(String::from_utf8(printed).unwrap())
}

#[test]
#[ignore = "needs mlir-runner"]
fn random_programs_print_what_compiled_code_prints() {
    for seed in 100..103 {
        let source = lowered(&random_program(seed, 40));
        assert_same_lines(&run(&source, |program| program).unwrap(), &mlir_runner(&source));
    }
}

/// Runs `body` for each `%i` below 5 and `%j` below 300, on the buffers `%a` and `%b`, and prints what they then hold.
fn nest(body: &str) -> String {
    let flat = "memref<1500xf32>";
    lowered(&format!(
        "func.func private @printF32(f32)
         func.func private @printNewline()
         func.func @main() {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %five = arith.constant 5 : index
           %seven = arith.constant 7 : index
           %width = arith.constant 300 : index
           %all = arith.constant 1500 : index
           %a = memref.alloc() : {flat}
           %b = memref.alloc() : {flat}
           scf.for %k = %zero to %all step %one {{
             %whole = arith.index_cast %k : index to i32
             %float = arith.sitofp %whole : i32 to f32
             %wave = math.sin %float : f32
             memref.store %wave, %a[%k] : {flat}
           }}
           scf.for %i = %zero to %five step %one {{
             scf.for %j = %zero to %width step %one {{
               %start = arith.muli %i, %width : index
               %at = arith.addi %start, %j : index
               %x = memref.load %a[%at] : {flat}
               {}
             }}
           }}
           scf.for %k = %zero to %all step %one {{
             %from_a = memref.load %a[%k] : {flat}
             %from_b = memref.load %b[%k] : {flat}
             func.call @printF32(%from_a) : (f32) -> ()
             func.call @printF32(%from_b) : (f32) -> ()
             func.call @printNewline() : () -> ()
           }}
           return
         }}",
        body.replace("FLAT", flat)
    ))
}

#[test]
fn batches_give_what_single_iterations_give() {
    let bodies = [
        // In place, a transpose, a sum of each row, and a last value that wins.
        "%y = arith.mulf %x, %x : f32  memref.store %y, %a[%at] : FLAT",
        "%row = arith.muli %j, %five : index  %to = arith.addi %row, %i : index  memref.store %x, %b[%to] : FLAT",
        "%sum = memref.load %b[%i] : FLAT  %new = arith.subf %x, %sum : f32  memref.store %new, %b[%i] : FLAT",
        "memref.store %x, %b[%i] : FLAT",
        // Each iteration needs the one before, or its address is not linear.
        "%less = arith.maxsi %at, %one : index  %back = arith.subi %less, %one : index
         %before = memref.load %a[%back] : FLAT  %y = arith.addf %x, %before : f32  memref.store %y, %a[%at] : FLAT",
        "%next = arith.addi %j, %one : index  memref.store %x, %a[%next] : FLAT",
        "%first = memref.load %a[%seven] : FLAT  %y = arith.addf %x, %first : f32  memref.store %y, %a[%at] : FLAT",
        "%to = arith.addi %i, %j : index  memref.store %x, %b[%to] : FLAT",
    ];
    for body in bodies {
        let source = nest(body);
        let single = run(&source, |program| program.batches(false)).unwrap();
        assert_same_lines(&run(&source, |program| program).unwrap(), &single);
    }
}

#[test]
fn a_counted_loop_runs_in_batches() {
    let source = lowered(
        "func.func @main() {
           %a = memref.alloc() : memref<100x100xf32>
           affine.for %i = 0 to 100 { affine.for %j = 0 to 100 {
             %x = affine.load %a[%i, %j] : memref<100x100xf32>
             %y = arith.mulf %x, %x : f32
             affine.store %y, %a[%i, %j] : memref<100x100xf32>
           } }
           return
         }",
    );
    assert_eq!(run(&source, |program| program.max_steps(30_000)).unwrap(), "");
    assert_fails(run(&source, |program| program.max_steps(30_000).batches(false)), &["limit of 30000 steps"]);
}

#[test]
fn each_fault_names_its_op() {
    let cases = [
        (
            "%q = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32  llvm.load %q : !llvm.ptr -> i32",
            "offset 8 of an allocation of 8",
        ),
        (
            "%q = llvm.getelementptr %p[-1] : (!llvm.ptr) -> !llvm.ptr, i64  llvm.store %n, %q : i64, !llvm.ptr",
            "offset -8",
        ),
        (
            "llvm.call @free(%p) : (!llvm.ptr) -> ()  llvm.load %p : !llvm.ptr -> i32",
            "'llvm.load' op reads memory that was freed",
        ),
        ("llvm.call @free(%p) : (!llvm.ptr) -> ()  llvm.call @free(%p) : (!llvm.ptr) -> ()", "a second time"),
        ("%q = llvm.mlir.zero : !llvm.ptr  llvm.load %q : !llvm.ptr -> i32", "at the address 0x0"),
        ("%q = llvm.mlir.addressof @table : !llvm.ptr  llvm.store %n, %q : i64, !llvm.ptr", "writes to a constant"),
        ("%z = llvm.mlir.zero : i64  llvm.sdiv %n, %z : i64", "'llvm.sdiv' op divides by zero"),
        ("llvm.call @elsewhere() : () -> ()", "calls 'elsewhere'"),
        ("llvm.call @main() : () -> ()", "200 calls"),
        ("llvm.br ^again  ^again: llvm.br ^again  ^after:", "endless loop"),
    ];
    for (body, message) in cases {
        let source = format!(
            "llvm.func @malloc(i64) -> !llvm.ptr  llvm.func @free(!llvm.ptr)  llvm.func @elsewhere()
             llvm.mlir.global private constant @table(dense<1> : tensor<2xi64>) : !llvm.array<2 x i64>
             llvm.func @main() {{ %n = llvm.mlir.constant(8 : i64) : i64  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
               {body}
               llvm.return
             }}"
        );
        assert_fails(run(&source, |program| program.max_steps(100_000)), &["<stdin>:4:", message]);
    }
}

#[test]
fn a_batch_that_would_fault_does_so_at_its_op() {
    let error =
        run(&nest("%next = arith.addi %at, %one : index  memref.store %x, %b[%next] : FLAT"), |it| it).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
    assert!(error.to_string().contains("'llvm.store' op writes out of bounds: 4 bytes at offset 6000"), "{error}");
}

#[test]
fn each_chip_calls_the_helper_and_keeps_its_input() {
    let source = r#"
        #host = #ttnn.ttnn_layout<(d0) -> (0, d0), <1x1>, memref<1x2xf32, #ttnn.buffer_type<system_memory>>>
        !pair = tensor<2xf32, #host>
        ttcore.device_module {
          builtin.module attributes {ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x2>]>} {
            func.func @main(%x: !pair) -> (!pair, !pair) {
              %y = call @negate_first(%x) : (!pair) -> !pair
              return %x, %y : !pair, !pair
            }
            func.func private @negate_first(!pair) -> !pair
          }
        }
        ttcore.cpu_module {
          builtin.module {
            llvm.func @negate_first() { llvm.return }
            llvm.func @negate_first_helper(%inputs: !llvm.ptr) -> !llvm.ptr {
              %data = llvm.load %inputs : !llvm.ptr -> !llvm.ptr
              %first = llvm.load %data : !llvm.ptr -> f32
              %negated = llvm.fneg %first : f32
              llvm.store %negated, %data : f32, !llvm.ptr
              llvm.return %inputs : !llvm.ptr
            }
          }
        }"#;
    let program = ttnn_runtime::Loader::new().load_bytes("hoisted.mlir", source).unwrap();
    let mut plan = program.planner().plan().unwrap();
    let results = ttnn_tests::running::run(&mut plan, &[&[&[1., 2.], &[3., 4.]]]).unwrap();
    assert_eq!(results, [[[1., 2.], [3., 4.]], [[-1., 2.], [-3., 4.]]]);
}
