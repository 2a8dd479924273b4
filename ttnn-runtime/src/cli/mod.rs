//! The `ttnn` command as a library, for a tool with dialects and kernels of its own.
//!
//! ```no_run
//! # ttnn_ir::dialect! { Mine { name: "mine" } }
//! fn main() -> std::process::ExitCode {
//!     let mut kernels = ttnn_runtime::Kernels::builtin();
//!     // kernels.add_per_shard::<MyOp>(..);
//!     ttnn_runtime::cli::main(|ctx: &mut ttnn_ir::Context| ctx.register::<Mine>(), &kernels)
//! }
//! ```

mod compare;
mod extract;
mod flags;
mod hover;
mod job;
mod paths;
mod progress;
mod reports;
mod run;
mod summary;
mod tool;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::CommandFactory;
use clap::error::ErrorKind;
use ttnn_ir::cli::{Export, Import, Lsp, Ops, Opt, Tool, finish, parse_args_from};

use self::compare::Compare;
use self::extract::Extract;
use self::run::Run;
use self::tool::TtnnTool;
use crate::driver::Revision;
use crate::model::Kernels;

/// Reads, checks and runs programs in Tenstorrent's TTNN dialect, with no card and no C++ toolchain.
#[derive(clap::Parser)]
#[command(name = "ttnn", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Take embedding_bw, all_reduce, arange, leaky_relu and collective_permute as they were in that year
    #[arg(long, global = true, value_name = "YEAR")]
    revision: Option<Year>,

    /// Which graph to take from a folder, a log or a file of several modules, counted from 1
    #[arg(long, global = true, value_name = "N")]
    graph: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Year {
    #[value(name = "2025")]
    Early2025,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Reads a program, verifies it, and writes it as text or bytecode
    Opt {
        #[command(flatten)]
        opt: Opt,

        /// Rewrite text from an older tt-mlir into today's dialect
        #[arg(long)]
        upgrade: bool,
    },
    Run(Box<Run>),
    Compare(Box<Compare>),
    Extract(Box<Extract>),
    Ops(Ops),
    Export(Export),
    Import(Import),
    Lsp(Lsp),
}

/// Runs the command that the process was given, with the dialects of `extension` beside `ttnn` and `ttcore`.
pub fn main(extension: impl Tool, kernels: &Kernels) -> ExitCode {
    main_with(std::env::args_os(), extension, kernels)
}

/// As [`main`], for these arguments. The first is the name of the command.
pub fn main_with(arguments: impl IntoIterator<Item = OsString>, extension: impl Tool, kernels: &Kernels) -> ExitCode {
    let mut tool = TtnnTool::new(&extension, kernels);
    let Arguments { command, revision, graph } = parse_args_from(&tool, arguments);
    tool.graph = graph.map(NonZeroUsize::get);
    tool.upgrades = matches!(command, Command::Opt { upgrade: true, .. });
    if let Some(Year::Early2025) = revision {
        // The parser cannot see this conflict when `--revision` comes before the command.
        if tool.upgrades {
            let message = "--upgrade gives today's dialect, so it cannot be used with --revision";
            Arguments::command().error(ErrorKind::ArgumentConflict, message).exit()
        }
        tool.revision = Revision::Early2025;
    }
    match command {
        Command::Opt { opt, .. } => opt.run(&tool),
        Command::Run(run) => finish(run.run(&tool).map_err(Into::into)),
        Command::Compare(compare) => finish(compare.run(&tool).map_err(Into::into)),
        Command::Extract(extract) => finish(extract.run(&tool).map_err(Into::into)),
        Command::Ops(ops) => ops.run(&tool),
        Command::Export(export) if export.covers_all() => {
            export.run(&|ctx: &mut ttnn_ir::Context| tool.register_own(ctx))
        }
        Command::Export(export) => export.run(&tool),
        Command::Import(import) => import.run(),
        Command::Lsp(lsp) => lsp.run(&tool),
    }
}
