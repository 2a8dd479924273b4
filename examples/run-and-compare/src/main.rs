//! What `ttnn run` does, through the library.
//!
//! ```sh
//! cargo run -p run-and-compare -- examples/run-and-compare/two_chips.mlir [INPUTS [EXPECTED]]
//! ```

use std::error::Error;
use std::path::{Path, PathBuf};

use ttnn_ir::Context;
use ttnn_ir::text::{ParseOptions, parse};
use ttnn_runtime::{Comparison, DType, Event, Hook, MemoryKind, Planner, TensorFile};

/// Prints each op as it starts.
struct Progress;

impl Hook for Progress {
    fn before(&mut self, event: &Event<'_>) -> ttnn_runtime::Result<()> {
        eprintln!("step {}: {}", event.step(), event.operation().name(event.ctx()));
        Ok(())
    }
}

fn run(program: &Path, inputs: Option<&Path>, expected: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let mut ctx = Context::new();
    ctx.register::<ttnn_ops::ttnn::Ttnn>();
    let options = ParseOptions::new(program.to_string_lossy());
    let module = parse(&mut ctx, &std::fs::read_to_string(program)?, &options)?.module;

    // Before its first run, a plan's profile is that of a dry run.
    let mut plan = Planner::new(&ctx, module).plan()?;
    let peak = plan.profile().peak(MemoryKind::Dram).usage;
    println!("@{} needs {} bytes of each DRAM bank on a {} mesh", plan.name(), peak.bytes_per_bank, plan.mesh());

    let mut arguments = match inputs {
        Some(path) => plan.read_arguments(&TensorFile::open(path)?)?,
        None => plan.seeded_arguments()?,
    };
    let results = plan.run_with(&mut arguments, &mut Progress)?;
    let outputs = plan.outputs(&arguments, &results)?;
    let first = plan.profile().duration();
    plan.run(&mut arguments)?;
    println!("first run {first:.1?}, second run {:.1?}", plan.profile().duration());

    let expected = expected.map(TensorFile::open).transpose()?;
    for (name, tensor) in outputs {
        println!("{name} = {tensor:?}");
        if let Some(expected) = &expected {
            let comparison = Comparison::of(&tensor, &expected.tensor(&name, DType::F32)?)?;
            println!("{name}: {comparison}");
            if comparison.relative_error > 0.05 {
                return Err(format!("{name} is not what was expected").into());
            }
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let path = |index: usize| paths.get(index).map(PathBuf::as_path);
    run(path(0).ok_or("usage: run-and-compare PROGRAM.mlir [INPUTS [EXPECTED]]")?, path(1), path(2))
}

#[test]
fn right_values_pass_and_wrong_ones_fail() -> Result<(), Box<dyn Error>> {
    use ttnn_runtime::Tensor;

    let folder = tempfile::tempdir()?;
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("two_chips.mlir");
    let inputs = folder.path().join("inputs.npz");
    let expected = folder.path().join("expected.safetensors");
    let x = Tensor::from_slice(&[2, 1, 2], &[1, 2, 3, 4])?;
    TensorFile::write(&inputs, [("arg0", &x), ("arg1", &Tensor::from_slice(&[2, 3], &[1, 0, -1, 0, 1, -1])?)])?;
    for (last, passes) in [(0, true), (-10, false)] {
        TensorFile::write(&expected, [("result0", &Tensor::from_slice(&[2, 1, 3], &[4, 6, last, 4, 6, last])?)])?;
        assert_eq!(run(&program, Some(&inputs), Some(&expected)).is_ok(), passes);
    }
    Ok(())
}
