//! The checks of the standard dialects, and of the interpreter of CPU code.

use ttnn_ir::pass::Pipeline;
use ttnn_ir::{Context, Operation};
use ttnn_runtime::CpuProgram;

use super::{check_text_in, parse};
use crate::standard::context;

const TO_LLVM: &str = "builtin.module(lower-affine, convert-scf-to-cf, convert-to-llvm, reconcile-unrealized-casts)";
const MAX_STEPS: u64 = 100_000;

fn lower(ctx: &mut Context, module: Operation) -> bool {
    Pipeline::parse(ctx, TO_LLVM).unwrap().run(ctx, module).is_ok()
}

/// As [`check_text`](super::check_text) for the standard dialects, and lowering ends in a program or an error.
pub fn check_standard(source: &str) -> bool {
    let Some((mut ctx, module)) = check_text_in(context, source) else { return false };
    lower(&mut ctx, module);
    true
}

/// A `@main` that can be lowered ends in an error, or else prints the same with and without batches.
pub fn check_cpu_code(source: &str) -> bool {
    let Ok((mut ctx, module)) = parse(context(), source) else { return false };
    if !lower(&mut ctx, module) {
        return false;
    }
    let run = |batches: bool| {
        let program = CpuProgram::compile(&ctx, module, "main").ok()?.max_steps(MAX_STEPS).batches(batches);
        let mut printed = Vec::new();
        program.run(&ctx, &mut printed).ok()?;
        // Which operand a NaN has its sign from is up to the compiler, in each loop anew.
        Some(String::from_utf8_lossy(&printed).replace("-nan", "nan"))
    };
    // A batch counts as fewer steps, so only one of the two may reach the limit.
    let (Some(batched), Some(single)) = (run(true), run(false)) else { return false };
    assert_eq!(batched, single);
    true
}
