//! The fused program beside the one that it came from.

use fused_op::{Fused, canonicalizer, kernels};
use ttnn_ir::prelude::*;
use ttnn_ir::rewrite::Pipeline;
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_runtime::Planner;

fn read(source: &str) -> Result<(Context, Operation), Diagnostic> {
    let mut ctx = Context::new();
    ctx.register::<Fused>();
    let module = parse(&mut ctx, source, &ParseOptions::new("test.mlir"))?.module;
    Ok((ctx, module))
}

fn run(ctx: &Context, module: Operation) -> Vec<f32> {
    let mut plan = Planner::new(ctx, module).kernels(&kernels()).plan().unwrap();
    let results = plan.run(&mut plan.seeded_arguments().unwrap()).unwrap();
    results[0].shard(1).unwrap().to_f32_vec().unwrap()
}

#[test]
fn fusion_keeps_the_values() {
    let (mut ctx, module) = read(include_str!("../feed_forward.mlir")).unwrap();
    let before = run(&ctx, module);
    Pipeline::new().then(canonicalizer()).run(&mut ctx, module).unwrap();

    let text = module.display(&ctx).to_string();
    assert!(text.contains("fused.swiglu") && !text.contains("ttnn.silu") && !text.contains("ttnn.multiply"), "{text}");
    let largest = before.iter().fold(0.0, |largest, value| value.abs().max(largest));
    assert!(before.iter().zip(run(&ctx, module)).all(|(before, after)| (before - after).abs() < 1e-5 * largest));
}

#[test]
fn the_verifier_wants_floats() {
    let source = "!t = tensor<2xsi32>  func.func @f(%x: !t) { %y = fused.swiglu %x, %x : (!t, !t) -> !t  return }";
    assert_eq!(read(source).unwrap_err().message(), "'fused.swiglu' op 'gate' must hold floats, but holds si32");
}
