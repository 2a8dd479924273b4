//! Reading and printing text.

mod attributes;
mod call_stacks;
mod errors;
mod foreign;
mod hooks;
mod kinds;
mod limits;
mod mutation;
mod programs;
mod recursive;
mod self_types;
mod shared_syntax;

use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, Diagnostic};

fn open_context() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects(true);
    ctx
}

fn reprint_in(ctx: &mut Context, source: &str, options: PrintOptions) -> Result<String, Diagnostic> {
    ttnn_tests::fuzzing::keep_seed(source);
    let module = text::parse(ctx, source, &ParseOptions::new("t.mlir"))?.module;
    let mut printed = Vec::new();
    text::print(ctx, module, &options, &mut printed).unwrap();
    Ok(String::from_utf8(printed).unwrap())
}

fn reprint(source: &str) -> Result<String, Diagnostic> {
    reprint_in(&mut open_context(), source, PrintOptions::new())
}
