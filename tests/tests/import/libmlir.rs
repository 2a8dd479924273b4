//! Imports MLIR's own dialects, and builds a tool from them that depends on `ttnn-ir` alone.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use ttnn_tests::cpp::{Mlir, run};

use super::{assert_same_source, imported};

/// Each dialect, the struct that it becomes, and its file under `mlir/Dialect`.
const DIALECTS: [(&str, &str, &str); 14] = [
    ("affine", "Affine", "Affine/IR/AffineOps.td"),
    ("arith", "Arith", "Arith/IR/ArithOps.td"),
    ("async", "Async", "Async/IR/AsyncOps.td"),
    ("cf", "Cf", "ControlFlow/IR/ControlFlowOps.td"),
    ("complex", "Complex", "Complex/IR/ComplexOps.td"),
    ("emitc", "Emitc", "EmitC/IR/EmitC.td"),
    ("index", "Index", "Index/IR/IndexOps.td"),
    ("math", "Math", "Math/IR/MathOps.td"),
    ("memref", "Memref", "MemRef/IR/MemRefOps.td"),
    ("pdl", "Pdl", "PDL/IR/PDLOps.td"),
    ("scf", "Scf", "SCF/IR/SCFOps.td"),
    ("shape", "Shape", "Shape/IR/ShapeOps.td"),
    ("tensor", "Tensor", "Tensor/IR/TensorOps.td"),
    ("ub", "Ub", "UB/IR/UBOps.td"),
];

/// Uses the dialects that the corpus does not.
const PROGRAM: &str = r#"
func.func @f(%x: f32, %t: tensor<?x2xf32>) -> !async.value<complex<f32>> {
  %token, %value = async.execute -> !async.value<complex<f32>> {
    %z = complex.create %x, %x : complex<f32>
    %w = complex.mul %z, %z fastmath<fast> : complex<f32>
    async.yield %w : complex<f32>
  }
  %shape = shape.shape_of %t : tensor<?x2xf32> -> !shape.shape
  %size = shape.num_elements %shape : !shape.shape -> !shape.size
  %cell = "emitc.variable"() <{value = #emitc.opaque<"NULL">}> : () -> !emitc.lvalue<!emitc.ptr<i8>>
  %row = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.array<2x3xf32>
  return %value : !async.value<complex<f32>>
}
pdl.pattern : benefit(1) {
  %operands = pdl.operands
  %root = pdl.operation "toy.op"(%operands : !pdl.range<value>)
  pdl.rewrite %root with "rewriter"
}
"#;

fn definition(file: &str) -> PathBuf {
    Mlir::find().headers().join("mlir/Dialect").join(file)
}

/// Builds the tool, and returns its path. Its folder is kept, so that a second run is quick.
fn build_tool() -> PathBuf {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("imported");
    std::fs::create_dir_all(folder.join("src")).unwrap();
    let mut main = "#![deny(warnings)]\n".to_owned();
    let mut registrations = String::new();
    for (name, dialect, file) in DIALECTS {
        std::fs::write(folder.join(format!("src/{name}.rs")), imported(&definition(file), name)).unwrap();
        writeln!(main, "pub mod r#{name};").unwrap();
        writeln!(registrations, "ctx.register::<r#{name}::{dialect}>();").unwrap();
    }
    writeln!(main, "fn main() -> std::process::ExitCode {{ ttnn_ir::cli::main(|ctx: &mut ttnn_ir::Context| {{ {registrations} }}) }}").unwrap();
    std::fs::write(folder.join("src/main.rs"), main).unwrap();
    let manifest = format!(
        "[package]\nname = \"imported\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n\
         [dependencies]\nttnn-ir = {{ path = {:?}, features = [\"cli\"] }}\n",
        workspace.join("ttnn-ir")
    );
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    std::fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    run(Command::new(env!("CARGO")).args(["build", "--offline", "--target-dir", "target"]).current_dir(&folder));
    folder.join("target/debug/imported")
}

/// The generic form of the corpus programs whose ops are all defined in ODS.
fn corpus_programs() -> Vec<String> {
    let lines = std::fs::read_to_string(ttnn_tests::corpus().join("standard.jsonl")).unwrap();
    let generic = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["generic"].as_str().unwrap().trim_end().to_owned()
    };
    lines
        .lines()
        .map(generic)
        .filter(|program| !program.contains("affine.dma_") && !program.contains("llvm."))
        .collect()
}

#[test]
#[ignore = "needs llvm-tblgen, MLIR's headers, mlir-opt and the corpus"]
fn imported_dialects_compile_read_the_generic_form_and_survive_an_export() {
    let tool = build_tool();
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("programs.mlir");
    std::fs::write(&input, PROGRAM).unwrap();
    let own = run(Command::new(ttnn_tests::mlir_opt()).arg("--mlir-print-op-generic").arg(&input));

    let mut programs = corpus_programs();
    assert!(programs.len() > 2000);
    programs.push(own.trim_end().to_owned());
    std::fs::write(&input, programs.join("\n// -----\n")).unwrap();
    let flags = ["opt", "--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic"];
    let printed = run(Command::new(&tool).args(flags).arg(&input));
    let printed: Vec<_> = printed.split("// -----\n").collect();
    assert_eq!(printed.len(), programs.len());
    // MLIR itself simplifies some affine maps further when it reads them again.
    let ops = |text: &str| text.trim().lines().filter(|line| !line.starts_with("#map")).collect::<Vec<_>>().join("\n");
    for (found, expected) in printed.iter().zip(&programs) {
        assert_same_source(&ops(found), &ops(expected));
    }

    for (name, _, file) in DIALECTS {
        let exported = folder.path().join(format!("{name}.td"));
        run(Command::new(&tool).args(["export", "tablegen", name, "-o"]).arg(&exported));
        assert_same_source(&imported(&exported, name), &imported(&definition(file), name));
    }
}
