//! Reading, verifying and writing large programs.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use ttnn_tests::cpp::run;
use ttnn_tests::mlir_opt;

use crate::measure::{Cost, best_of, once};
use crate::{TTNN, corpus, table};

const RESNET: &str = "models/resnet50_xla.mlir";
const LLAMA: &str = "models/llama_3_2_1b_prefill_layer.mlir";
const OPS: usize = 200_000;
const GENERIC: &str = "--mlir-print-op-generic";

pub fn opt(input: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(TTNN);
    command.arg("opt").arg(input).args(flags);
    command
}

pub fn peer(input: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(mlir_opt());
    command.args(["--mlir-disable-threading", "--allow-unregistered-dialect"]).arg(input).args(flags);
    command
}

fn converted(input: &Path, name: &str, flags: &[&str]) -> PathBuf {
    let output = input.with_file_name(name);
    once(opt(input, flags).arg("-o").arg(&output));
    output
}

/// Copies of a model in generic form, with at least `ops` ops of TTNN.
fn copies(model: &str, ops: usize, folder: &Path) -> PathBuf {
    let text = run(&mut opt(&corpus().join(model), &[GENERIC]));
    let (aliases, module) = text.split_at(text.find("\"builtin.module\"").unwrap());
    let path = folder.join("copies.mlir");
    let mut file = BufWriter::new(File::create(&path).unwrap());
    write!(file, "{aliases}").unwrap();
    for copy in 0..ops.div_ceil(module.matches("\"ttnn.").count()) {
        let (first_line, rest) = module.split_once('\n').unwrap();
        writeln!(file, "{}\n{rest}", first_line.replace("sym_name = \"", &format!("sym_name = \"{copy}"))).unwrap();
    }
    file.flush().unwrap();
    // Printing it again numbers the values through the whole file, as in a real dump.
    converted(&path, &format!("{ops}.mlir"), &[GENERIC])
}

/// One block of `ops` ops that all use its argument.
fn one_value(ops: usize, folder: &Path) -> PathBuf {
    let path = folder.join(format!("one-value-{ops}.mlir"));
    let mut file = BufWriter::new(File::create(&path).unwrap());
    let layout = "(d0) -> (0, d0), <1x1>, memref<1x8xf32, #ttnn.buffer_type<dram>>, <interleaved>";
    writeln!(file, "!t = tensor<8xf32, #ttnn.ttnn_layout<{layout}>>\nfunc.func @main(%x: !t) {{").unwrap();
    for index in 0..ops {
        writeln!(file, "  %{index} = \"ttnn.add\"(%x, %x) : (!t, !t) -> !t").unwrap();
    }
    writeln!(file, "  return\n}}").unwrap();
    file.flush().unwrap();
    path
}

pub fn against_mlir() {
    for (name, model) in [("ResNet-50", RESNET), ("Llama", LLAMA)] {
        let folder = tempfile::tempdir().unwrap();
        let text = copies(model, OPS, folder.path());
        let [ours, theirs] = best_of(9, [opt(&text, &[GENERIC]), peer(&text, &[GENERIC])]);
        let work = format!("200,000 ops of {name}");
        table::cost(&format!("{work} as text: CPU time"), "`mlir-opt`", "s", ours.cpu_seconds, theirs.cpu_seconds);
        table::cost(&format!("{work} as text: peak memory"), "`mlir-opt`", "MiB", ours.peak_mib, theirs.peak_mib);

        // From version 5 on, MLIR cannot read the properties of ops that it does not know.
        let current = ["--emit-bytecode"];
        let old = ["--emit-bytecode", "--emit-bytecode-version=4"];
        let inputs = [converted(&text, "current.mlirbc", &current), converted(&text, "old.mlirbc", &old)];
        let [ours, theirs] = best_of(9, [opt(&inputs[0], &current), peer(&inputs[1], &old)]);
        table::cost(&format!("{work} as bytecode: CPU time"), "`mlir-opt`", "s", ours.cpu_seconds, theirs.cpu_seconds);
    }
}

pub fn scaling() {
    let folder = tempfile::tempdir().unwrap();
    let sizes = [OPS, 10 * OPS];
    let rows = |work: &str, [small, large]: [Cost; 2]| {
        let work = format!("2,000,000 ops {work}");
        table::multiple(&format!("{work}: CPU time"), "200,000", "s", large.cpu_seconds, small.cpu_seconds);
        table::multiple(&format!("{work}: peak memory"), "200,000", "MiB", large.peak_mib, small.peak_mib);
    };
    let texts = sizes.map(|ops| copies(RESNET, ops, folder.path()));
    rows("as text", best_of(3, texts.each_ref().map(|text| opt(text, &[GENERIC]))));
    let bytecode = [0, 1].map(|index| converted(&texts[index], &format!("{index}.mlirbc"), &["--emit-bytecode"]));
    rows("as bytecode", best_of(3, bytecode.map(|file| opt(&file, &["--emit-bytecode"]))));
    rows("that use one value", best_of(3, sizes.map(|ops| opt(&one_value(ops, folder.path()), &[GENERIC]))));
}
