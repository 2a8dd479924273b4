//! The `ttnn` command again, because Cargo gives a test only the binaries of its own package.

fn main() -> std::process::ExitCode {
    ttnn_runtime::cli::main(ttnn_dialects::register_all, &ttnn_runtime::Kernels::builtin())
}
