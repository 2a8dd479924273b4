//! Locations that stand for deep call stacks.

use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, Operation};

use super::open_context;

const DEPTH: usize = 10_000;

fn print(ctx: &Context, module: Operation, options: PrintOptions) -> String {
    let mut printed = Vec::new();
    text::print(ctx, module, &options.debug_info(true), &mut printed).unwrap();
    String::from_utf8(printed).unwrap()
}

/// Takes `location` through text with aliases and through bytecode, on a stack that recursion would overflow.
fn check(location: String) {
    let round_trip = move || {
        let mut ctx = open_context();
        let source = format!("\"x.op\"() : () -> () loc({location})");
        let module = text::parse(&mut ctx, &source, &ParseOptions::new("t.mlir")).unwrap().module;
        let with_aliases = print(&ctx, module, PrintOptions::new());

        let mut ctx = open_context();
        let module = text::parse(&mut ctx, &with_aliases, &ParseOptions::new("t.mlir")).unwrap().module;
        let bytes = bytecode::write(&ctx, module, &WriteOptions::new()).unwrap();

        let mut ctx = open_context();
        let module = bytecode::read(&mut ctx, &bytes, &ReadOptions::new("t.mlirbc")).unwrap();
        assert!(print(&ctx, module, PrintOptions::new().local_scope(true)).contains(&source));
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(round_trip).unwrap().join().unwrap();
}

#[test]
fn a_chain_of_callers() {
    let frames: String = (0..DEPTH).map(|line| format!("callsite(\"f\"(\"a.py\":{line}:1) at ")).collect();
    check(format!("{frames}unknown{}", ")".repeat(DEPTH)));
}

#[test]
fn a_chain_of_callees_and_names() {
    let callers: String = (0..DEPTH).map(|line| format!(") at \"a.py\":{line}:1)")).collect();
    check(format!("{}\"leaf\"{callers}", "callsite(\"f\"(".repeat(DEPTH)));
}
