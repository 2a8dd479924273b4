//! The `ttnn` command.

use std::process::ExitCode;

use ttnn_runtime::Kernels;

fn main() -> ExitCode {
    ttnn_runtime::cli::main(|_: &mut ttnn_ir::Context| {}, &Kernels::builtin())
}
