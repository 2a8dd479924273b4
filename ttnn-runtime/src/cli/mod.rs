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

mod expect;
mod job;
mod other_files;
mod reports;
mod run;
mod summary;
mod tool;
mod watch;

use std::process::ExitCode;

use clap::CommandFactory;
use clap::error::ErrorKind;
use ttnn_ir::cli::{Export, Ops, Opt, Tool, parse_args};

use self::run::Run;
use self::tool::{Revision, TtnnTool, Upgrade};
use crate::model::Kernels;

/// Reads, checks and runs programs in Tenstorrent's TTNN dialect, with no card and no C++ toolchain.
#[derive(clap::Parser)]
#[command(name = "ttnn", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Take embedding_bw, all_reduce, arange, leaky_relu and collective_permute as they were in that year
    #[arg(long, global = true, value_name = "YEAR")]
    revision: Option<Revision>,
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
    Ops(Ops),
    Export(Export),
}

/// Runs the command that the process was given, with the dialects of `extension` beside `ttnn` and `ttcore`.
pub fn main(extension: impl Tool, kernels: &Kernels) -> ExitCode {
    let Arguments { command, revision } =
        parse_args(&TtnnTool { extension: &extension, revision: None, upgrade: Upgrade::Never, kernels });
    let upgrade = match (&command, revision) {
        // The parser cannot see this conflict when `--revision` comes before the command.
        (Command::Opt { upgrade: true, .. }, Some(_)) => {
            let message = "--upgrade gives today's dialect, so it cannot be used with --revision";
            Arguments::command().error(ErrorKind::ArgumentConflict, message).exit()
        }
        (Command::Opt { upgrade: true, .. }, None) => Upgrade::Always,
        (Command::Run(_), None) => Upgrade::IfNeeded,
        _ => Upgrade::Never,
    };
    let tool = TtnnTool { extension: &extension, revision, upgrade, kernels };
    match command {
        Command::Opt { opt, .. } => opt.run(&tool),
        Command::Run(run) => run.run(&tool),
        Command::Ops(ops) => ops.run(&tool),
        Command::Export(export) => export.run(&tool),
    }
}
