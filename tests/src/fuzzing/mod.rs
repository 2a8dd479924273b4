//! What must hold for any input. The fuzzers under `fuzz/` and the seeded mutation tests both call these checks.
//!
//! Each check panics if its property fails, and says whether the input was accepted.

mod files;
mod mutate;
mod seeds;
mod standard;

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::bytecode::{self, ReadOptions, WriteOptions};
use ttnn_ir::rewrite::{Canonicalizer, Cse, Pipeline};
use ttnn_ir::text::{self, ParseOptions, PrintOptions};
use ttnn_ir::{Context, Diagnostic, Operation};
use ttnn_ops::ttnn::Ttnn;
use ttnn_ops::upgrade;
use ttnn_ops::v2025::V2025;
use ttnn_runtime::{ErrorKind, Plan, Planner};

pub use self::files::{FileKind, check_file};
pub use self::mutate::mutate;
pub use self::seeds::{keep_file_seed, keep_seed, keep_standard_seed};
pub use self::standard::{check_cpu_code, check_standard};

fn context() -> Context {
    let mut ctx = crate::running::context::<Ttnn>();
    ctx.allow_unregistered_dialects(true);
    ctx
}

fn parse(mut ctx: Context, source: &str) -> Result<(Context, Operation), Diagnostic> {
    let module = text::parse(&mut ctx, source, &ParseOptions::new("input"))?.module;
    Ok((ctx, module))
}

fn print(ctx: &Context, module: Operation, options: PrintOptions) -> String {
    let mut printed = Vec::new();
    text::print(ctx, module, &options, &mut printed).unwrap();
    String::from_utf8(printed).unwrap()
}

/// What was accepted may be past a limit in another form, which has more levels, fewer aliases or no foreign syntax.
fn unless_past_a_limit<T>(outcome: Result<T, Diagnostic>, input: &str) -> Option<T> {
    match outcome {
        Err(error) if ["nested", "expand", "kept as text"].iter().any(|word| error.message().contains(word)) => None,
        outcome => Some(outcome.unwrap_or_else(|error| panic!("{error}\nin:\n{input}"))),
    }
}

fn check_bytecode_round_trip(context: fn() -> Context, ctx: &Context, module: Operation, printed: &str) {
    let Some(bytes) = unless_past_a_limit(bytecode::write(ctx, module, &WriteOptions::new()), printed) else { return };
    unless_past_a_limit(bytecode::read(&mut context(), &bytes, &ReadOptions::new("copy")), printed);
}

/// Text is refused with a place, or else reads back from each of its printed forms and survives simplification.
pub fn check_text(source: &str) -> bool {
    check_text_in(context, source).is_some()
}

/// As [`check_text`], with the dialects of `context`. Gives the simplified program.
fn check_text_in(context: fn() -> Context, source: &str) -> Option<(Context, Operation)> {
    let (mut ctx, module) = match parse(context(), source) {
        Ok(program) => program,
        Err(error) => {
            assert!(error.with_source("input", source.as_bytes()).position().is_some());
            let tolerant = ParseOptions::new("input").max_errors(100);
            assert!(text::parse(&mut context(), source, &tolerant).is_err(), "reading on after an error lost it");
            return None;
        }
    };
    let plain = print(&ctx, module, PrintOptions::new());
    for printed in [&plain, &print(&ctx, module, PrintOptions::new().generic(true).debug_info(true))] {
        if let Some((ctx, module)) = unless_past_a_limit(parse(context(), printed), printed) {
            let again = print(&ctx, module, PrintOptions::new());
            // As in MLIR, the maps of `affine`'s ops may become simpler each time that they are read.
            assert!(again == plain || plain.contains("affine."), "{again}\nis not\n{plain}");
        }
    }
    check_bytecode_round_trip(context, &ctx, module, &plain);
    unless_past_a_limit(Pipeline::new().then(Canonicalizer::new()).then(Cse::new()).run(&mut ctx, module), &plain);
    Some((ctx, module))
}

/// Bytecode is refused, or else prints, and is accepted when it is written again.
pub fn check_bytecode(bytes: &[u8]) -> bool {
    let mut ctx = context();
    let Ok(module) = bytecode::read(&mut ctx, bytes, &ReadOptions::new("input")) else { return false };
    check_bytecode_round_trip(context, &ctx, module, &print(&ctx, module, PrintOptions::new().debug_info(true)));
    true
}

/// Old text is refused, or else becomes text that is read strictly and needs no second upgrade.
pub fn check_upgrade(source: &str) -> bool {
    let mut ctx = context();
    let options = ParseOptions::new("input");
    let Ok(upgraded) = upgrade::parse(&mut ctx, source, &options) else { return false };
    let printed = print(&ctx, upgraded.parsed.module, PrintOptions::new().debug_info(true));
    unless_past_a_limit(parse(context(), &printed), &printed);
    if let Some(again) = unless_past_a_limit(upgrade::parse(&mut context(), &printed, &options), &printed) {
        assert!(again.changes.is_empty(), "{}\nin:\n{printed}", again.changes);
    }
    true
}

/// A program that verifies ends in results or an error: in a dry run, and with data if it is small.
pub fn check_run(source: &str) -> bool {
    let of_2025 = |_| parse(crate::running::context::<V2025>(), source);
    let Ok((ctx, module)) = parse(context(), source).or_else(of_2025) else { return false };
    let Ok(mut dry) = Planner::new(&ctx, module).dry_run(true).record(true).plan() else { return false };
    // A run with data goes on past what a card would refuse.
    if dry.run(&mut []).is_err_and(|error| error.kind() != ErrorKind::Refused) {
        return false;
    }
    let Ok(plan) = Planner::new(&ctx, module).plan() else { return false };
    if !is_small(&plan, module) {
        return false;
    }
    let run = |mut plan: Plan<'_>| {
        let mut arguments = plan.seeded_arguments()?;
        // The second run finds cached results and captured traces.
        plan.run(&mut arguments)?;
        let results = plan.run(&mut arguments)?;
        plan.outputs(&arguments, &results).map(drop)
    };
    run(plan).is_ok()
}

fn is_small(plan: &Plan<'_>, module: Operation) -> bool {
    let ctx = plan.ctx();
    let values = module.walk(ctx).flat_map(|op| op.operands(ctx).iter().chain(op.results(ctx)));
    let types = values.filter_map(|value| value.ty(ctx).cast::<RankedTensorType>(ctx));
    let elements = |ty: RankedTensorType| ty.shape(ctx).iter().map(|&size| size.max(1) as f64).product::<f64>();
    let argument_bytes = plan.arguments().iter().map(|port| port.spec().footprint().data_bytes as f64);
    let size = types.map(elements).chain(argument_bytes).sum::<f64>() * plan.mesh().chips() as f64;
    size <= 200_000.0 && plan.profile().step_count() <= 1000
}
