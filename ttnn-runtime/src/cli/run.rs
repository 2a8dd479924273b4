//! The `run` command.

use std::io::Write as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ttnn_ir::cli::write_output;
use ttnn_tensor::TensorFile;

use super::flags::{Setup, Tolerances};
use super::paths::{self, Named};
use super::progress::Progress;
use super::reports::{Reports, first_error};
use super::summary::describe;
use super::tool::TtnnTool;
use super::{job, summary};
use crate::driver::{Budget, Expectation, Inputs, LoadedProgram, Plan, Selector, Stop, Watch};
use crate::error::{Error, Result, ensure};
use crate::mesh::{MeshTensor, Transport};
use crate::model::Kernels;
use crate::report::Report;
use crate::verdict::Verdict;

/// Runs a function on an emulated mesh
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("limits").args(["tolerance", "pcc"]).multiple(true).requires("expect")))]
pub(super) struct Run {
    /// The program: text, bytecode, a .ttnn flatbuffer, an export folder or a log; - is stdin
    file: PathBuf,

    #[command(flatten)]
    setup: Setup,

    /// Write result0, result1, ... and the arguments that were updated in place to this safetensors or .npz file
    #[arg(long, value_name = "FILE")]
    outputs: Option<PathBuf>,

    /// Compare the outputs with those in this file, and fail if they differ
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,

    #[command(flatten)]
    tolerances: Tolerances,

    /// Account memory and traffic only: no tensor data, and no need for kernels
    #[arg(long, conflicts_with_all = ["inputs", "outputs", "expect", "save", "stop_at_nan"])]
    dry_run: bool,

    /// Fail if a chip's peak is above this, such as 8GiB or 90% of DRAM, or l1=40MiB; may be repeated
    #[arg(long, value_name = "SIZE")]
    memory_budget: Vec<Budget>,

    /// Run this many times on the same inputs, and print the first time and the steady one
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,

    #[command(flatten)]
    reports: Reports,

    /// Save what these ops give: all, a line, a value such as %41, a range of either, or a name; may be repeated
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

/// The command in one process, once its program is planned.
struct Session<'a> {
    flags: &'a Run,
    plan: Plan<'static>,
    watch: Watch,
    expectation: Option<&'a Expectation>,
    /// Only the first process of a job prints and writes.
    is_first_rank: bool,
    summary: String,
    verdict: Option<Verdict>,
}

impl Run {
    pub(super) fn run(&self, tool: &TtnnTool<'_>) -> Result<()> {
        let program = self.setup.load(tool, &self.file, None, self.dry_run)?;
        let expected = self.expect.as_ref().map(TensorFile::open).transpose()?;
        let expectation = expected.map(|file| Expectation::new(file, self.tolerances.limits()));
        // An input that cannot be opened still gets its report, so this error waits.
        let inputs = self.setup.inputs();
        self.check_paths(&program, inputs.as_ref().ok(), expectation.as_ref())?;
        let kernels = self.setup.kernels(tool.kernels)?;
        self.setup.on_threads(|| {
            job::with_ranks(|transport| {
                let outcome = self.run_rank(&program, &kernels, inputs, expectation.as_ref(), transport);
                outcome.map_err(|error| program.locate(error))
            })
        })
    }

    fn written(&self) -> Vec<Named<'_>> {
        let mut paths = self.reports.paths();
        paths.extend(self.save_to.as_deref().map(|path| ("--save-to", path)));
        paths.extend(self.outputs.as_deref().map(|path| ("--outputs", path)));
        paths
    }

    fn check_paths(
        &self,
        program: &LoadedProgram,
        inputs: Option<&Inputs>,
        expected: Option<&Expectation>,
    ) -> Result<()> {
        let mut read: Vec<Named<'_>> = program.path().map(|path| ("the program", path)).into_iter().collect();
        read.extend(expected.into_iter().flat_map(|it| it.file().files()).map(|path| ("--expect", path.as_path())));
        read.extend(self.setup.files(inputs));
        for written in self.written() {
            // One step's outputs may become the next step's inputs, so they may replace the one file of those.
            let may_replace = written.0 == "--outputs" && inputs.is_some_and(Inputs::is_one_file_by_position);
            let protected: Vec<_> = read.iter().copied().filter(|it| !may_replace || it.0 != "--inputs").collect();
            paths::check(&[written], &protected)?;
        }
        paths::check(&self.written(), &[])
    }

    fn run_rank(
        &self,
        program: &LoadedProgram,
        kernels: &Kernels,
        inputs: Result<Inputs>,
        expectation: Option<&Expectation>,
        transport: Option<Arc<dyn Transport>>,
    ) -> Result<()> {
        let is_first_rank = transport.as_ref().is_none_or(|transport| transport.rank() == 0);
        let planner = self.setup.planner(program)?.kernels(kernels).dry_run(self.dry_run);
        let planner = planner.record(is_first_rank && !self.reports.paths().is_empty()).transport(transport.clone());
        let plan = match planner.plan() {
            Ok(plan) => plan,
            Err(error) => return self.fail_unplanned(program, error, transport.as_deref()),
        };
        let watch = self.watch(program, &plan, expectation)?;
        let mut session =
            Session { flags: self, plan, watch, expectation, is_first_rank, summary: String::new(), verdict: None };
        let outcome = session.run(inputs);
        if is_first_rank {
            let is_stdout_taken = self.written().iter().any(|(_, path)| ttnn_output::is_stdout(path));
            if is_stdout_taken {
                _ = std::io::stderr().write_all(session.summary.as_bytes());
            } else {
                write_output(Path::new("-"), |out| out.write_all(session.summary.as_bytes()))?;
            }
        } else if let Some(transport) = transport
            && !session.plan.is_measured()
            && session.plan.profile().failure().is_some()
        {
            job::leave_error_to_first_rank(&*transport)?;
        }
        outcome
    }

    fn fail_unplanned(&self, program: &LoadedProgram, error: Error, transport: Option<&dyn Transport>) -> Result<()> {
        let outcomes = match transport {
            _ if self.reports.paths().is_empty() => Vec::new(),
            Some(transport) if transport.rank() > 0 => vec![job::leave_error_to_first_rank(transport)],
            _ => self.reports.write_unplanned(program.name(), &program.locate(error.clone())),
        };
        first_error([Err(error)].into_iter().chain(outcomes))
    }

    fn watch(&self, program: &LoadedProgram, plan: &Plan<'_>, expectation: Option<&Expectation>) -> Result<Watch> {
        let stop = if self.allow_infinity { Stop::AtNan } else { Stop::AtNanOrInfinity };
        let mut watch = Watch::new().stop(self.stop_at_nan.then_some(stop));
        for selector in &self.save {
            watch = watch.save(selector.select(program, plan)?);
        }
        Ok(match expectation {
            Some(expectation) => expectation.watch(plan, watch),
            None => watch,
        })
    }
}

impl Session<'_> {
    fn run(&mut self, inputs: Result<Inputs>) -> Result<()> {
        let first = self.first_run(inputs);
        let mut outcomes = vec![first.as_ref().map(drop).map_err(Clone::clone)];
        if first.is_ok() && self.is_first_rank {
            outcomes.extend(self.verdict.as_ref().map(Verdict::to_result));
            outcomes.extend(self.flags.memory_budget.iter().map(|budget| budget.check(&self.plan)));
        }
        if self.is_first_rank && !self.flags.reports.paths().is_empty() {
            let mut report = Report::of(&self.plan)?;
            if let Some(error) = outcomes.iter().find_map(|outcome| outcome.as_ref().err()) {
                report.note_error(error);
            }
            if let Some(verdict) = &self.verdict {
                report.note_verdict(verdict);
            }
            outcomes.extend(self.flags.reports.write(&report));
        }
        if let (Ok(arguments), Some(count)) = (first, self.flags.repeat) {
            let first_time = self.plan.profile().duration();
            let times = self.plan.time_runs(&arguments, count.get() - 1)?;
            self.summary += &summary::of_times(first_time, times);
        }
        first_error(outcomes)
    }

    /// Gives the arguments as they were before the run, if later runs need them.
    fn first_run(&mut self, inputs: Result<Inputs>) -> Result<Vec<MeshTensor>> {
        let flags = self.flags;
        let mut arguments = Vec::new();
        if !flags.dry_run {
            let read = inputs?.read(&self.plan)?;
            for warning in &read.warnings {
                self.say(&warning.to_string());
            }
            arguments = read.tensors;
        }
        let originals = if flags.repeat.is_some() { arguments.clone() } else { Vec::new() };
        let results = self.execute(&mut arguments)?;
        let outputs = if flags.dry_run { Vec::new() } else { self.plan.output_stacks(&arguments, &results)? };

        if let Some(path) = &flags.outputs
            && self.is_first_rank
        {
            TensorFile::write_stacks(path, outputs.iter().cloned())?;
        }
        if let Some(expectation) = self.expectation {
            let verdict = expectation.judge(&self.plan, &outputs, &self.watch)?;
            self.summary += &verdict.to_string();
            self.verdict = Some(verdict);
        } else if flags.outputs.is_none() {
            for (name, stack) in &outputs {
                self.summary += &summary::of_tensor(name, stack);
            }
            self.summary += &summary::of_figures(&self.plan);
        }
        Ok(originals)
    }

    fn execute(&mut self, arguments: &mut [MeshTensor]) -> Result<Vec<MeshTensor>> {
        let outcome = if self.is_first_rank && !self.flags.dry_run && Progress::can_be_seen() {
            let steps = self.plan.profile().step_count();
            self.plan.run_with(arguments, &mut Progress::new(steps, &mut self.watch))
        } else if self.watch.is_idle() {
            self.plan.run(arguments)
        } else {
            self.plan.run_with(arguments, &mut self.watch)
        };
        for line in summary::of_warnings(self.plan.profile()) {
            self.say(&line);
        }
        if outcome.is_ok() {
            self.say(&summary::of_run(&self.plan));
        }
        let Some(path) = &self.flags.save_to else { return outcome };
        if outcome.is_ok() {
            self.save(path)?;
        } else if self.plan.is_whole() {
            // The run's error is the one to tell. In a job, the other ranks may never come to send their shards.
            _ = self.save(path);
        }
        outcome
    }

    fn save(&self, path: &Path) -> Result<()> {
        const LISTED: usize = 20;
        let saved = self.watch.saved(&self.plan)?;
        if !self.is_first_rank {
            return Ok(());
        }
        ensure!(!saved.is_empty(), "none of the ops that --save matches gave a tensor in this run");
        for (name, op, _) in saved.iter().take(LISTED) {
            self.say(&format!("saving {name}, from {}", describe(self.plan.ctx(), *op)));
        }
        if saved.len() > LISTED {
            self.say(&format!("saving {} more", saved.len() - LISTED));
        }
        TensorFile::write_stacks(path, saved.into_iter().map(|(name, _, stack)| (name, stack)))
    }

    /// Prints a line on stderr, if there is one.
    fn say(&self, line: &str) {
        if self.is_first_rank {
            _ = writeln!(std::io::stderr(), "{line}");
        }
    }
}
