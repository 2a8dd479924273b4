//! The `opt` command.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::expectations::{Expectations, Strictness};
use super::{Source, Tool, finish, is_standard_stream, report, write_output};
use crate::rewrite::{Cse, Pipeline};
use crate::text::{self, PrintOptions};
use crate::{Context, Diagnostic, Operation, bytecode};

const SPLIT_MARKER: &str = "// -----";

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

    /// Fold ops, apply the dialects' patterns, and remove dead code
    #[arg(long)]
    canonicalize: bool,

    /// Merge equal ops that have no effects; it runs after --canonicalize
    #[arg(long)]
    cse: bool,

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
        let succeeded = Source::open(&self.input).and_then(|source| match self.split_input_file.as_deref() {
            None | Some("") => self.whole(tool, source),
            Some(marker) => self.in_parts(tool, &source, marker),
        });
        match succeeded {
            Ok(false) => ExitCode::FAILURE,
            other => finish(other.map(drop)),
        }
    }

    fn whole(&self, tool: &dyn Tool, source: Source<'_>) -> Result<bool, Diagnostic> {
        let Outcome { output, diagnostics, failed } = self.process(tool, &source);
        diagnostics.into_iter().for_each(|diagnostic| report(&source.with_excerpt(diagnostic)));
        drop(source);
        if self.keeps_output(failed) {
            write_output(&self.output, |out| output.map_or(Ok(()), |output| self.write(&output, out)))?;
        }
        Ok(!failed)
    }

    fn in_parts(&self, tool: &dyn Tool, source: &Source<'_>, marker: &str) -> Result<bool, Diagnostic> {
        let (mut text, mut any_failed) = (Vec::new(), false);
        for (index, part) in source.split(marker).iter().enumerate() {
            let Outcome { output, diagnostics, failed } = self.process(tool, part);
            diagnostics.into_iter().for_each(|diagnostic| report(&source.with_excerpt(diagnostic)));
            any_failed |= failed;
            if index > 0 {
                text.extend([SPLIT_MARKER, "\n"].into_iter().flat_map(str::bytes));
            }
            if let Some(output) = output {
                self.write(&output, &mut text).expect("a vector takes all that is written");
            }
        }
        if self.keeps_output(any_failed) {
            write_output(&self.output, |out| out.write_all(&text))?;
        }
        Ok(!any_failed)
    }

    /// After a failure a file stays as it was, while stdout still shows the parts that were right.
    fn keeps_output(&self, failed: bool) -> bool {
        !failed || is_standard_stream(&self.output)
    }

    fn process(&self, tool: &dyn Tool, source: &Source<'_>) -> Outcome {
        let mut diagnostics = Vec::new();
        let output = self.convert(tool, source, &mut diagnostics).map_err(|error| diagnostics.push(error)).ok();
        let Some(strictness) = self.verify_diagnostics else {
            return Outcome { failed: output.is_none(), output, diagnostics };
        };
        let diagnostics = match Expectations::of(source) {
            Ok(expectations) => expectations.check(diagnostics, strictness),
            Err(error) => vec![error],
        };
        let failed = diagnostics.iter().any(|diagnostic| diagnostic.severity() == crate::Severity::Error);
        Outcome { output, diagnostics, failed }
    }

    fn convert(
        &self,
        tool: &dyn Tool,
        source: &Source<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Output, Diagnostic> {
        let mut ctx = Box::new(Context::new());
        ctx.allow_unregistered_dialects(self.allow_unregistered_dialect);
        tool.register(&mut ctx);
        let parsed = tool.read(&mut ctx, source)?;
        warnings.extend(parsed.warnings);
        self.pipeline(tool).run(&mut ctx, parsed.module)?;
        if !self.emit_bytecode {
            return Ok(Output::Text(ctx, parsed.module));
        }
        let mut options =
            bytecode::WriteOptions::new().version(self.emit_bytecode_version.unwrap_or(bytecode::VERSION));
        if let Some(producer) = &self.emit_bytecode_producer {
            options = options.producer(producer);
        }
        let (bytes, warning) = bytecode::write_lossy(&ctx, parsed.module, &options)?;
        warnings.extend(warning);
        Ok(Output::Bytecode(bytes))
    }

    fn pipeline(&self, tool: &dyn Tool) -> Pipeline {
        let mut pipeline = Pipeline::new();
        if self.canonicalize {
            pipeline = pipeline.then(tool.canonicalizer());
        }
        if self.cse {
            pipeline = pipeline.then(Cse::new());
        }
        pipeline
    }

    fn write(&self, output: &Output, out: &mut dyn Write) -> io::Result<()> {
        match output {
            Output::Bytecode(bytes) => out.write_all(bytes),
            Output::Text(ctx, module) => {
                let options = PrintOptions::new()
                    .generic(self.mlir_print_op_generic)
                    .debug_info(self.mlir_print_debuginfo)
                    .local_scope(self.mlir_print_local_scope);
                text::print(ctx, *module, &options, out)?;
                writeln!(out)
            }
        }
    }
}
