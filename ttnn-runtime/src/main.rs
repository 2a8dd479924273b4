//! The `ttnn` command.

use std::process::ExitCode;

use ttnn_runtime::{HugePages, Kernels};

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

fn main() -> ExitCode {
    ttnn_runtime::cli::main(|_: &mut ttnn_ir::Context| {}, &Kernels::builtin())
}
