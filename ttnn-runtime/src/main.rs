//! The `ttnn` command.

use std::process::ExitCode;

use ttnn_runtime::Kernels;

fn main() -> ExitCode {
    ttnn_runtime::cli::main(ttnn_dialects::register_all, &Kernels::builtin())
}
