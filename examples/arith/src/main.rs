//! A tool with the commands `opt`, `ops` and `export` for these dialects.

fn main() -> std::process::ExitCode {
    ttnn_ir::cli::main(|ctx: &mut ttnn_ir::Context| ctx.register::<arith::cf::Cf>())
}
