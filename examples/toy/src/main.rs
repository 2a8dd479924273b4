//! The tool: `toy run program.toy`, or `toy opt program.toy --inline --symbol-dce --infer-shapes` to look inside.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ttnn_ir::cli::{Lsp, Opt, Source, Tool, parse_args, report};
use ttnn_ir::pass::Pipeline;
use ttnn_ir::text::Parsed;
use ttnn_ir::{Context, Diagnostic};
use ttnn_runtime::CpuProgram;

/// Compiles and runs programs in a small tensor language.
#[derive(clap::Parser)]
enum Command {
    Opt(Opt),
    Lsp(Lsp),
    /// Compiles a program, and runs its `main`
    Run {
        /// Source text, or MLIR in the toy dialect
        file: PathBuf,
    },
}

struct Compiler;

impl Tool for Compiler {
    fn register(&self, ctx: &mut Context) {
        toy::register(ctx);
    }

    fn read(&self, ctx: &mut Context, source: &Source<'_>) -> Result<Parsed, Diagnostic> {
        if !source.name().ends_with(".toy") {
            return source.read(ctx);
        }
        toy::language::compile(ctx, source.name(), source.text()?).map(Parsed::from)
    }
}

fn run(file: &Path) -> Result<(), Diagnostic> {
    let mut ctx = Context::new();
    Compiler.register(&mut ctx);
    let module = Compiler.read(&mut ctx, &Source::open(file)?)?.module;
    Pipeline::parse(&ctx, toy::PIPELINE)?.run(&mut ctx, module)?;
    CpuProgram::compile(&ctx, module, "main")?.run(&ctx, &mut std::io::stdout())?;
    Ok(())
}

fn main() -> ExitCode {
    match parse_args(&Compiler) {
        Command::Opt(opt) => opt.run(&Compiler),
        Command::Lsp(lsp) => lsp.run(&Compiler),
        Command::Run { file } => match run(&file) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                report(&error);
                ExitCode::FAILURE
            }
        },
    }
}
