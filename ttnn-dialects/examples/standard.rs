//! A tool for the standard dialects alone.

fn main() -> std::process::ExitCode {
    ttnn_ir::cli::main(ttnn_dialects::register_all)
}
