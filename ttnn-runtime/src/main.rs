//! The `ttnn` command.

use std::process::ExitCode;

use ttnn_ir::Context;
use ttnn_runtime::Kernels;

fn main() -> ExitCode {
    ttnn_runtime::cli::main(|_: &mut Context| {}, &Kernels::builtin())
}
