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
mod run;
mod summary;
mod tool;
mod watch;

use std::process::ExitCode;

use ttnn_ir::cli::{Export, Ops, Opt, Tool, parse_args};

use self::run::Run;
use self::tool::{Revision, TtnnTool};
use crate::kernels::Kernels;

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
    Opt(Opt),
    Run(Run),
    Ops(Ops),
    Export(Export),
}

/// Runs the command that the process was given, with the dialects of `extension` beside `ttnn` and `ttcore`.
pub fn main(extension: impl Tool, kernels: &Kernels) -> ExitCode {
    let Arguments { command, revision } = parse_args();
    let tool = TtnnTool { extension: &extension, revision, kernels };
    match command {
        Command::Opt(opt) => opt.run(&tool),
        Command::Run(run) => run.run(&tool),
        Command::Ops(ops) => ops.run(&tool),
        Command::Export(export) => export.run(&tool),
    }
}
