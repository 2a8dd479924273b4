//! The `run` command.

use std::fmt::Write as _;
use std::io::Write as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use ttnn_ir::cli::{Source, Tool, finish, report, write_output};
use ttnn_ir::{Context, Diagnostic, Operation};

use super::reports::Reports;
use super::tool::TtnnTool;
use super::watch::{Progress, Selector, Stop, Watch};
use super::{expect, job, summary};
use crate::driver::{Plan, Planner, stack};
use crate::error::{Error, Result, ensure};
use crate::mesh::MeshTensor;
use crate::mesh::Transport;
use crate::model::Kernels;
use crate::target::System;
use ttnn_tensor::files::TensorFile;

/// Runs a function on an emulated mesh
#[derive(clap::Args)]
pub(super) struct Run {
    /// The program, as text or bytecode; - is stdin
    file: PathBuf,

    /// The function to run [default: the one public function that no op refers to]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The machine, such as n150, n300, t3000, galaxy or p150 [default: the program's system descriptor]
    #[arg(long, value_name = "NAME")]
    system: Option<System>,

    /// Read arg0, arg1, ... from this safetensors or .npz file [default: seeded values]
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,

    /// The seed of made-up inputs and of random ops
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Write result0, result1, ... and the arguments that were updated in place to this safetensors or .npz file
    #[arg(long, value_name = "FILE")]
    outputs: Option<PathBuf>,

    /// Compare the outputs with those in this file, and fail if they differ
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,

    /// The relative L2 error that --expect allows
    #[arg(long, value_name = "ERROR", default_value_t = 0.05, value_parser = tolerance, requires = "expect")]
    tolerance: f64,

    /// Account memory and traffic only: no tensor data, and no need for kernels
    #[arg(long, conflicts_with_all = ["inputs", "outputs", "expect", "save", "stop_at_nan"])]
    dry_run: bool,

    /// Run this many times on the same inputs, and print the first time and the steady one
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,

    /// Threads to compute on; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    #[command(flatten)]
    reports: Reports,

    /// Save what these ops give: a line number, an op name, or part of a location's name
    #[arg(long, value_name = "OPS", requires = "save_to")]
    save: Vec<Selector>,

    /// The file for --save, which is written even if the run fails
    #[arg(long, value_name = "FILE", requires = "save")]
    save_to: Option<PathBuf>,

    /// Fail at the first op that gives a NaN or an infinity
    #[arg(long)]
    stop_at_nan: bool,

    /// With --stop-at-nan, let infinities pass, such as those of attention masks
    #[arg(long, requires = "stop_at_nan")]
    allow_infinity: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&tolerance| tolerance >= 0.0).ok_or("it must be a number, 0 or more")
}

impl Run {
    pub(super) fn run(&self, tool: &TtnnTool<'_>) -> ExitCode {
        finish(Source::open(&self.file).and_then(|source| self.run_source(tool, &source)))
    }

    fn run_source(&self, tool: &TtnnTool<'_>, source: &Source<'_>) -> Result<(), Diagnostic> {
        let mut ctx = Context::new();
        tool.register(&mut ctx);
        if self.dry_run {
            ctx.allow_unregistered_dialects(true);
            ctx.allow_unknown_ops("ttnn");
        }
        let parsed = tool.read(&mut ctx, source).map_err(|error| source.with_excerpt(error))?;
        super::other_files::refuse_earlier_stage(&ctx, parsed.module).map_err(|error| source.with_excerpt(error))?;
        parsed.warnings.into_iter().for_each(|warning| report(&source.with_excerpt(warning)));

        let (module, kernels) = (parsed.module, tool.kernels);
        let placed = |error: Error| {
            let error = Diagnostic::from(error);
            if error.position().is_some() { source.with_excerpt(error) } else { error.at_position(source.name(), 0, 0) }
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .stack_size(8 << 20)
            .build();
        let pool = pool.map_err(|error| Diagnostic::error(format!("cannot start the threads: {error}")))?;
        pool.install(|| job::with_ranks(|transport| self.run_module(&ctx, module, kernels, transport).map_err(placed)))
    }

    fn run_module(
        &self,
        ctx: &Context,
        module: Operation,
        kernels: &Kernels,
        transport: Option<Arc<dyn Transport>>,
    ) -> Result<()> {
        let is_first_rank = transport.as_ref().is_none_or(|transport| transport.rank() == 0);
        let mut plan = Planner::new(ctx, module)
            .entry(self.entry.as_deref())
            .system(self.system)
            .kernels(kernels)
            .seed(self.seed)
            .dry_run(self.dry_run)
            .record(is_first_rank && self.reports.are_wanted())
            .transport(transport.clone())
            .plan()?;
        for selector in &self.save {
            ensure!(module.walk(ctx).any(|op| selector.matches(ctx, op)), "no op matches --save {}", selector.0);
        }
        let mut lines = String::new();
        let outcome = self.run_plan(&mut plan, is_first_rank, &mut lines);
        if is_first_rank {
            write_output(Path::new("-"), |out| out.write_all(lines.as_bytes()))?;
        } else if let Some(transport) = transport.filter(|_| !plan.is_measured() && plan.profile().failure().is_some())
        {
            job::leave_error_to_first_rank(&*transport)?;
        }
        outcome
    }

    /// Adds what is meant for stdout to `lines`.
    fn run_plan(&self, plan: &mut Plan<'_>, is_first_rank: bool, lines: &mut String) -> Result<()> {
        // Opened first, so that a wrong name does not cost a whole run.
        let expected = self.expect.as_ref().map(TensorFile::open).transpose()?;
        let first = self.arguments(plan).and_then(|mut arguments| {
            // The outputs are those of the first run, so later runs update copies of the arguments.
            let originals = self.repeat.map(|_| arguments.clone());
            let results = self.first_run(plan, &mut arguments, is_first_rank)?;
            Ok((arguments, originals, results))
        });
        let (arguments, originals, results) = if is_first_rank { self.reports.write(plan, first) } else { first }?;
        let figures = summary::of_figures(plan);
        let timing = originals.map(|originals| self.later_runs(plan, originals)).transpose()?;

        if self.outputs.is_some() || expected.is_some() {
            let outputs = plan.outputs(&arguments, &results)?;
            if let Some(path) = self.outputs.as_ref().filter(|_| is_first_rank) {
                TensorFile::write(path, outputs.iter().map(|(name, tensor)| (name, tensor)))?;
            }
            lines.extend(timing);
            return expected
                .filter(|_| is_first_rank)
                .map_or(Ok(()), |file| expect::check(&outputs, &file, self.tolerance, lines));
        }
        for (port, tensor) in plan.output_ports(&arguments, &results).filter(|_| !self.dry_run) {
            if let Some(tensor) = plan.gather(tensor)? {
                _ = writeln!(lines, "{}", summary::of_tensor(port, &tensor, plan.mesh().chips()));
            }
        }
        lines.extend([figures].into_iter().chain(timing));
        Ok(())
    }

    fn arguments(&self, plan: &Plan<'_>) -> Result<Vec<MeshTensor>> {
        match &self.inputs {
            _ if self.dry_run => Ok(Vec::new()),
            Some(path) => plan.read_arguments(&TensorFile::open(path)?),
            None => plan.seeded_arguments(),
        }
    }

    fn first_run(
        &self,
        plan: &mut Plan<'_>,
        arguments: &mut [MeshTensor],
        is_first_rank: bool,
    ) -> Result<Vec<MeshTensor>> {
        let stop = self.stop_at_nan.then_some(if self.allow_infinity { Stop::AtNan } else { Stop::AtNanOrInfinity });
        let progress = Progress::on_terminal(plan.profile().step_count()).filter(|_| is_first_rank && !self.dry_run);
        let mut watch = Watch { selectors: &self.save, stop, progress, saved: Vec::new() };
        let outcome = if watch.is_idle() { plan.run(arguments) } else { plan.run_with(arguments, &mut watch) };
        watch.progress = None;
        if is_first_rank && outcome.is_ok() {
            say(&summary::of_run(plan));
        }
        // After a failure the other ranks may never come to send their shards.
        if let Some(path) =
            self.save_to.as_ref().filter(|_| outcome.is_ok() || (plan.is_whole() && !watch.saved.is_empty()))
        {
            let written = save(plan, path, &watch.saved);
            return outcome.and_then(|results| written.map(|()| results));
        }
        outcome
    }

    /// Runs the rest of `--repeat`, and says how long the runs took.
    fn later_runs(&self, plan: &mut Plan<'_>, mut arguments: Vec<MeshTensor>) -> Result<String> {
        let first = plan.profile().duration();
        let mut times = Vec::new();
        for _ in 1..self.repeat.map_or(1, NonZeroUsize::get) {
            plan.run(&mut arguments)?;
            times.push(plan.profile().duration());
        }
        times.sort_unstable();
        let steady = times
            .get(times.len() / 2)
            .map(|median| format!("steady run: {median:.3?} (the median of {})\n", times.len()));
        Ok(format!("first run: {first:.3?}\n{}", steady.unwrap_or_default()))
    }
}

fn save(plan: &Plan<'_>, path: &Path, saved: &[(String, Operation, MeshTensor)]) -> Result<()> {
    let mut tensors = Vec::new();
    for (name, op, tensor) in saved {
        if let Some(tensor) = plan.gather(tensor)? {
            say(&format!("saving {name}, from {}", summary::describe(plan.ctx(), *op)));
            tensors.push((name, stack(&tensor, plan.mesh().chips())?));
        }
    }
    ensure!(!saved.is_empty(), "none of the ops that --save matches gave a tensor in this run");
    if tensors.is_empty() {
        Ok(())
    } else {
        TensorFile::write(path, tensors.iter().map(|(name, tensor)| (name, tensor)))
    }
}

/// Prints a line on stderr, if there is one.
fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}
