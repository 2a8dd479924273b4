//! The `ttnn` command again, because Cargo gives a test only the binaries of its own package.

#[global_allocator]
static ALLOCATOR: ttnn_runtime::HugePages = ttnn_runtime::HugePages;

fn main() -> std::process::ExitCode {
    ttnn_runtime::cli::main(|_: &mut ttnn_ir::Context| {}, &ttnn_runtime::Kernels::builtin())
}
