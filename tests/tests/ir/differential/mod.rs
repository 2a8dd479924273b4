//! Seeded random modules give the same text and the same bytecode here as in `mlir-opt` 22.
//!
//! `TTNN_SEEDS=100..400` runs other seeds.

mod modules;
mod values;

use std::ffi::CStr;
use std::ops::Range;
use std::path::Path;

pub use modules::module;
use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, Operation};
pub use values::Random;

/// What `mlir-opt` calls its standard input.
const FILE: &str = "<stdin>";

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("TTNN_SEEDS") else { return 0..8 };
    let (start, end) = range.split_once("..").expect("TTNN_SEEDS is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects(true);
    ctx
}

fn parse(source: &str) -> (Context, Operation) {
    let mut ctx = context();
    let module = text::parse(&mut ctx, source, &ParseOptions::new(FILE)).unwrap().module;
    (ctx, module)
}

fn print(ctx: &Context, module: Operation, options: PrintOptions) -> Vec<u8> {
    let mut out = Vec::new();
    text::print(ctx, module, &options, &mut out).unwrap();
    out
}

fn reference(tool: &Path, input: &[u8], flags: &[&str]) -> Vec<u8> {
    let mut file = tempfile::tempfile().unwrap();
    std::io::Write::write_all(&mut file, input).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    let mut command = std::process::Command::new(tool);
    let output = command
        .args(["--allow-unregistered-dialect", "--mlir-disable-threading"])
        .args(flags)
        .stdin(file)
        .output()
        .unwrap();
    assert!(output.status.success(), "mlir-opt {flags:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[track_caller]
fn assert_same(ours: &[u8], theirs: &[u8], what: &str) {
    let at = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let around = |bytes: &[u8]| bytes[at.saturating_sub(80)..bytes.len().min(at + 80)].escape_ascii().to_string();
    assert!(ours == theirs, "{what} differs at byte {at}\n    ours: {}\nmlir-opt: {}", around(ours), around(theirs));
}

#[test]
#[ignore = "needs mlir-opt"]
fn text_matches_mlir_opt() {
    let tool = ttnn_tests::mlir_opt();
    let plain = PrintOptions::new();
    for seed in seeds() {
        let source = module(seed, true);
        let (ctx, module) = parse(&source);
        for (options, flags) in [
            (plain, &[][..]),
            (plain.generic(true).debug_info(true), &["--mlir-print-op-generic", "--mlir-print-debuginfo"]),
            (plain.local_scope(true).debug_info(true), &["--mlir-print-local-scope", "--mlir-print-debuginfo"]),
        ] {
            let theirs = reference(&tool, source.as_bytes(), flags);
            assert_same(
                print(&ctx, module, options).trim_ascii_end(),
                theirs.trim_ascii_end(),
                &format!("seed {seed}, {flags:?},"),
            );
        }
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn bytecode_matches_mlir_opt_at_every_version() {
    let tool = ttnn_tests::mlir_opt();
    for (seed, version) in seeds().flat_map(|seed| (0..=bytecode::VERSION).map(move |version| (seed, version))) {
        let what = format!("seed {seed}, version {version},");
        let source = module(seed, version >= 5);
        let theirs =
            reference(&tool, source.as_bytes(), &["--emit-bytecode", &format!("--emit-bytecode-version={version}")]);
        let producer = CStr::from_bytes_until_nul(&theirs[b"ML\xefR".len() + 1..]).unwrap().to_str().unwrap();
        let options = WriteOptions::new().version(version).producer(producer);
        let (ctx, module) = parse(&source);
        assert_same(&bytecode::write(&ctx, module, &options).unwrap(), &theirs, &what);

        let mut ctx = context();
        let copy = bytecode::read(&mut ctx, &theirs, &ReadOptions::new(FILE)).unwrap();
        let ours = print(&ctx, copy, PrintOptions::new().generic(true).debug_info(true));
        let expected = reference(&tool, &theirs, &["--mlir-print-op-generic", "--mlir-print-debuginfo"]);
        assert_same(ours.trim_ascii_end(), expected.trim_ascii_end(), &format!("what was read of {what}"));
    }
}
