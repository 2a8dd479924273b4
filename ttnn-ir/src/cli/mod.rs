//! The commands of a dialect's tool, as a library.
//!
//! ```no_run
//! # ttnn_ir::dialect! { Toy { name: "toy" } }
//! fn main() -> std::process::ExitCode {
//!     ttnn_ir::cli::main(|ctx: &mut ttnn_ir::Context| ctx.register::<Toy>())
//! }
//! ```
//!
//! A tool with more commands or flags declares them with `clap`, puts [`Opt`], [`Ops`], [`Export`], [`Import`] and
//! [`Lsp`] among them, and calls [`parse_args`]. Every command exits with 0 when it is done, 1 when its input is wrong,
//! and 2 on wrong usage.

mod expectations;
mod export;
mod import;
mod lsp;
mod monitor;
mod ops;
mod opt;
mod passes;
mod source;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub use export::Export;
pub use import::Import;
pub use lsp::Lsp;
pub use ops::Ops;
pub use opt::Opt;
pub use source::Source;

use crate::rewrite::Canonicalizer;
use crate::text::Parsed;
use crate::{Context, Diagnostic, OpInfo, Operation, Type};

/// What a tool adds to the commands. A function that registers dialects is one.
pub trait Tool {
    /// Registers its dialects and passes in a new context. Each pass becomes a flag of `opt`.
    fn register(&self, ctx: &mut Context);

    /// Finds the program that the user means by `path`. A tool may take it out of a log or of a format of its own.
    ///
    /// # Errors
    /// If there is no program to be read.
    fn open<'p>(&self, path: &'p Path) -> Result<Source<'p>, Diagnostic> {
        Source::open(path)
    }

    /// Reads and verifies a program. A tool may convert it first, or add advice to the error.
    ///
    /// # Errors
    /// The faults in the program.
    fn read(&self, ctx: &mut Context, source: &Source<'_>) -> Result<Parsed, Diagnostic> {
        source.read(ctx)
    }

    /// What `opt --canonicalize` runs. A tool may add patterns to it.
    fn canonicalizer(&self) -> Canonicalizer {
        Canonicalizer::new()
    }

    /// A few words that `ops` and an editor show beside an op.
    fn remark(&self, _op: &'static OpInfo) -> Option<String> {
        None
    }

    /// Markdown that an editor shows below a type. `near` is an op close to where the type stands, for finding what its
    /// module says. The program is being edited, so no op in it need be valid.
    fn describe_type(&self, _ctx: &Context, _near: Operation, _ty: Type) -> Option<String> {
        None
    }
}

impl<F: Fn(&mut Context)> Tool for F {
    fn register(&self, ctx: &mut Context) {
        self(ctx);
    }
}

/// Works with MLIR programs in this tool's dialects.
#[derive(clap::Parser)]
enum Command {
    Opt(Opt),
    Ops(Ops),
    Export(Export),
    Import(Import),
    Lsp(Lsp),
}

/// Runs the command that the process was given.
pub fn main(tool: impl Tool) -> ExitCode {
    match parse_args(&tool) {
        Command::Opt(opt) => opt.run(&tool),
        Command::Ops(ops) => ops.run(&tool),
        Command::Export(export) => export.run(&tool),
        Command::Import(import) => import.run(),
        Command::Lsp(lsp) => lsp.run(&tool),
    }
}

/// Parses the process's arguments, with a flag for each pass of `tool`. It takes long flags with one dash as well as
/// two, as `mlir-opt` does. On wrong usage, and for `--help`, it prints and exits.
pub fn parse_args<P: clap::Parser>(tool: &dyn Tool) -> P {
    parse_args_from(tool, std::env::args_os())
}

/// As [`parse_args`], for these arguments. The first is the name of the command.
pub fn parse_args_from<P: clap::Parser>(tool: &dyn Tool, arguments: impl IntoIterator<Item = OsString>) -> P {
    let mut command = passes::with_pass_flags(P::command(), tool);
    let arguments = with_two_dashes(&command, arguments.into_iter());
    let parsed = command.try_get_matches_from_mut(arguments).and_then(|matches| P::from_arg_matches(&matches));
    parsed.unwrap_or_else(|error| error.exit())
}

fn with_two_dashes(command: &clap::Command, arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let flags = std::iter::once(command).chain(command.get_subcommands()).flat_map(clap::Command::get_arguments);
    let long_names: Vec<&str> = flags.filter_map(clap::Arg::get_long).chain(["help", "version"]).collect();
    let mut arguments: Vec<OsString> = arguments.collect();
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        let name = argument.to_str().and_then(|text| text.strip_prefix('-')?.split('=').next());
        if name.is_some_and(|name| long_names.contains(&name)) {
            *argument = OsString::from_iter(["-".as_ref(), argument.as_os_str()]);
        }
    }
    arguments
}

/// Prints a diagnostic on stderr.
pub fn report(diagnostic: &Diagnostic) {
    // With no stderr there is nowhere left to complain.
    _ = writeln!(io::stderr(), "{diagnostic}");
}

/// Reports the error, if there is one, and gives the exit status.
pub fn finish(outcome: Result<(), Diagnostic>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::FAILURE
        }
    }
}

/// Sends what `write` produces to the file at `path`, or to stdout if that is `-`.
///
/// A file is replaced whole or not at all. A reader that closes the pipe has seen all it wants, which is no error.
///
/// # Errors
/// If the output cannot be written.
pub fn write_output(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let (name, outcome) = if is_standard_stream(path) {
        let mut out = io::BufWriter::new(io::stdout().lock());
        ("<stdout>".into(), write(&mut out).and_then(|()| out.flush()))
    } else {
        (path.to_string_lossy(), ttnn_output::replace_file(path, write))
    };
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write the output: {error}")).at_position(name, 0, 0))
        }
        _ => Ok(()),
    }
}

/// Gives the error that [`write_output`] would give before its first byte, so that no work is spent in vain.
fn check_output(path: &Path) -> Result<(), Diagnostic> {
    let failed = |error| Diagnostic::io("cannot write the output", error).at_position(path.to_string_lossy(), 0, 0);
    ttnn_output::check_writable(path).map_err(failed)
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}
