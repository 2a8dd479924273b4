//! The `opt` command.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::expectations::{Expectations, Strictness};
use super::monitor::{Monitor, MonitorFlags};
use super::passes::PassFlags;
use super::{Source, Tool, finish, is_standard_stream, report, write_output};
use crate::pass::Pipeline;
use crate::text::{self, PrintOptions};
use crate::{Context, Diagnostic, Operation, Severity, bytecode};

pub(super) const SPLIT_MARKER: &str = "// -----";
const WRONG_USAGE: u8 = 2;

/// Reads a program, verifies it, and writes it as text or bytecode.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Opt {
    /// MLIR text or bytecode, or - for stdin
    #[arg(value_name = "FILE")]
    input: PathBuf,

    /// Where to write; the file is replaced only if all goes well
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    /// Write bytecode, not text
    #[arg(long)]
    emit_bytecode: bool,

    /// The version of the bytecode, from 0 to 6
    #[arg(long, value_name = "N", requires = "emit_bytecode", value_parser = clap::value_parser!(u32).range(0..=6))]
    emit_bytecode_version: Option<u32>,

    /// The producer that the bytecode names
    #[arg(long, value_name = "TEXT", requires = "emit_bytecode")]
    emit_bytecode_producer: Option<String>,

    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,

    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,

    /// Print no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,

    /// Keep the ops, attributes and types of unknown dialects as they are
    #[arg(long)]
    allow_unregistered_dialect: bool,

    /// Treat the parts between lines of `// -----` as programs of their own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER)]
    split_input_file: Option<String>,

    /// Check the diagnostics against comments such as `// expected-error @+1 {{text}}`
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    verify_diagnostics: Option<Strictness>,

    #[command(flatten)]
    monitor: MonitorFlags,

    #[command(flatten)]
    passes: PassFlags,
}

/// What became of one program.
struct Outcome {
    output: Option<Output>,
    /// What to print on stderr.
    diagnostics: Vec<Diagnostic>,
    failed: bool,
}

enum Output {
    Text(Box<Context>, Operation),
    Bytecode(Vec<u8>),
}

impl Opt {
    /// Runs the command, and returns its exit status.
    pub fn run(&self, tool: &dyn Tool) -> ExitCode {
        let pipeline = match self.passes.pipeline(tool) {
            Ok(pipeline) => pipeline,
            Err(error) => {
                report(&error);
                return ExitCode::from(WRONG_USAGE);
            }
        };
        let monitor = Monitor::new(&self.monitor, self.print_options());
        let mut job = Job { flags: self, tool, pipeline, monitor };
        let source = super::check_output(&self.output).and_then(|()| tool.open(&self.input));
        let succeeded = source.and_then(|source| match self.split_input_file.as_deref() {
            None | Some("") => job.whole(source),
            Some(marker) => job.in_parts(&source, marker),
        });
        job.monitor.finish();
        match succeeded {
            Ok(false) => ExitCode::FAILURE,
            other => finish(other.map(drop)),
        }
    }

    /// After a failure a file stays as it was, while stdout still shows the parts that were right.
    fn keeps_output(&self, failed: bool) -> bool {
        !failed || is_standard_stream(&self.output)
    }

    fn print_options(&self) -> PrintOptions {
        PrintOptions::new()
            .generic(self.mlir_print_op_generic)
            .debug_info(self.mlir_print_debuginfo)
            .local_scope(self.mlir_print_local_scope)
    }

    fn bytecode_options(&self) -> bytecode::WriteOptions {
        let options = bytecode::WriteOptions::new().version(self.emit_bytecode_version.unwrap_or(bytecode::VERSION));
        match &self.emit_bytecode_producer {
            Some(producer) => options.producer(producer),
            None => options,
        }
    }
}

/// One run of the command.
struct Job<'a> {
    flags: &'a Opt,
    tool: &'a dyn Tool,
    pipeline: Pipeline,
    monitor: Monitor<'a>,
}

impl Job<'_> {
    fn whole(&mut self, source: Source<'_>) -> Result<bool, Diagnostic> {
        let Outcome { output, diagnostics, failed } = self.process(&source);
        for diagnostic in diagnostics {
            report(&source.with_excerpt(diagnostic));
        }
        drop(source);
        if self.flags.keeps_output(failed) {
            write_output(&self.flags.output, |out| self.write(output.as_ref(), out))?;
        }
        Ok(!failed)
    }

    fn in_parts(&mut self, source: &Source<'_>, marker: &str) -> Result<bool, Diagnostic> {
        let mut text = Vec::new();
        let mut any_failed = false;
        for (index, part) in source.split(marker).iter().enumerate() {
            let Outcome { output, diagnostics, failed } = self.process(part);
            for diagnostic in diagnostics {
                report(&source.with_excerpt(diagnostic));
            }
            any_failed |= failed;
            if index > 0 {
                text.extend_from_slice(SPLIT_MARKER.as_bytes());
                text.push(b'\n');
            }
            self.write(output.as_ref(), &mut text).expect("a vector takes all that is written");
        }
        if self.flags.keeps_output(any_failed) {
            write_output(&self.flags.output, |out| out.write_all(&text))?;
        }
        Ok(!any_failed)
    }

    fn process(&mut self, source: &Source<'_>) -> Outcome {
        let mut diagnostics = Vec::new();
        let output = match self.convert(source, &mut diagnostics) {
            Ok(output) => Some(output),
            Err(error) => {
                diagnostics.push(error);
                None
            }
        };
        let Some(strictness) = self.flags.verify_diagnostics else {
            return Outcome { failed: output.is_none(), output, diagnostics };
        };
        let diagnostics = match Expectations::of(source) {
            Ok(expectations) => expectations.check(diagnostics, strictness),
            Err(error) => vec![error],
        };
        let failed = diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error);
        Outcome { output, diagnostics, failed }
    }

    fn convert(&mut self, source: &Source<'_>, warnings: &mut Vec<Diagnostic>) -> Result<Output, Diagnostic> {
        self.monitor.rewind();
        let mut ctx = Box::new(Context::new());
        ctx.allow_unregistered_dialects(self.flags.allow_unregistered_dialect);
        self.tool.register(&mut ctx);
        let parsed = self.tool.read(&mut ctx, source)?;
        warnings.extend(parsed.warnings);
        self.monitor.lap("Parser");
        self.pipeline.run_observed(&mut ctx, parsed.module, &mut self.monitor)?;
        if !self.flags.emit_bytecode {
            return Ok(Output::Text(ctx, parsed.module));
        }
        let (bytes, warning) = bytecode::write_lossy(&ctx, parsed.module, &self.flags.bytecode_options())?;
        warnings.extend(warning);
        Ok(Output::Bytecode(bytes))
    }

    fn write(&mut self, output: Option<&Output>, out: &mut dyn Write) -> io::Result<()> {
        match output {
            Some(Output::Bytecode(bytes)) => out.write_all(bytes)?,
            Some(Output::Text(ctx, module)) => {
                text::print(ctx, *module, &self.flags.print_options(), out)?;
                writeln!(out)?;
            }
            None => return Ok(()),
        }
        self.monitor.lap("Output");
        Ok(())
    }
}
