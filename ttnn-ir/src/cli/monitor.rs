//! Showing on stderr what each pass does, and how long it takes.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crate::pass::{Observer, Pass};
use crate::text::{self, PrintOptions};
use crate::{Context, Operation};

#[derive(clap::Args, Debug)]
#[group(skip)]
pub(super) struct MonitorFlags {
    /// Print the IR on stderr before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,

    /// Print the IR on stderr after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,

    /// Print on stderr how long reading, each pass and writing took
    #[arg(long)]
    mlir_timing: bool,
}

pub(super) struct Monitor<'a> {
    flags: &'a MonitorFlags,
    print_options: PrintOptions,
    started: Instant,
    /// When the stage that is running began.
    lap_started: Instant,
    laps: Vec<(String, Duration)>,
    /// The stage that the next lap is counted for. Each part of a split file goes through the same ones.
    stage: usize,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(flags: &'a MonitorFlags, print_options: PrintOptions) -> Self {
        let now = Instant::now();
        Self { flags, print_options, started: now, lap_started: now, laps: Vec::new(), stage: 0 }
    }

    /// Goes back to the first stage, for another program.
    pub(super) fn rewind(&mut self) {
        self.stage = 0;
    }

    /// Counts the time since the last stage for the one called `name`.
    pub(super) fn lap(&mut self, name: &str) {
        let known = self.laps.iter().skip(self.stage).position(|(stage, _)| stage == name);
        self.stage = known.map_or(self.laps.len(), |skipped| self.stage + skipped);
        if known.is_none() {
            self.laps.push((name.to_owned(), Duration::ZERO));
        }
        self.laps[self.stage].1 += self.lap_started.elapsed();
        self.stage += 1;
        self.lap_started = Instant::now();
    }

    /// Prints the times, if they were asked for.
    pub(super) fn finish(self) {
        if self.flags.mlir_timing {
            // With no stderr there is nowhere left to complain.
            _ = self.write_times(&mut io::stderr().lock());
        }
    }

    fn write_times(&self, out: &mut dyn Write) -> io::Result<()> {
        let total = self.started.elapsed();
        let rest = total.saturating_sub(self.laps.iter().map(|(_, time)| *time).sum());
        let stages = self.laps.iter().map(|(name, time)| (name.as_str(), *time));
        writeln!(out, "Execution time report\n   Seconds   Share  Stage")?;
        for (name, time) in stages.chain([("Rest", rest), ("Total", total)]) {
            let share = 100.0 * time.div_duration_f64(total);
            writeln!(out, "{:10.4} {share:6.1}%  {name}", time.as_secs_f64())?;
        }
        Ok(())
    }

    fn dump(&self, ctx: &Context, when: &str, pass: &dyn Pass, roots: &[Operation]) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stderr().lock());
        for &root in roots {
            writeln!(out, "// -----// IR Dump {when} {} //----- //", pass.name())?;
            text::print(ctx, root, &self.print_options, &mut out)?;
            writeln!(out, "\n")?;
        }
        out.flush()
    }
}

impl Observer for Monitor<'_> {
    fn before(&mut self, ctx: &Context, pass: &dyn Pass, roots: &[Operation]) {
        if self.flags.mlir_print_ir_before_all {
            _ = self.dump(ctx, "Before", pass, roots);
        }
        self.lap_started = Instant::now();
    }

    fn after(&mut self, ctx: &Context, pass: &dyn Pass, roots: &[Operation]) {
        self.lap(pass.name());
        if self.flags.mlir_print_ir_after_all {
            _ = self.dump(ctx, "After", pass, roots);
        }
        self.lap_started = Instant::now();
    }
}
