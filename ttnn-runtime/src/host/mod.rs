//! Runs code in the `llvm` dialect on this machine, with every access checked.
//!
//! Functions are compiled to instructions on 64-bit registers. An address is `allocation << 40 | offset`, so it survives
//! a round trip through an integer. Nests of counted loops run many iterations at a time, with the results that running
//! them one by one would give.

mod batch;
mod code;
mod compile;
mod convention;
mod copy;
mod globals;
mod interpret;
mod layout;
mod library;
mod loops;
mod memory;
mod plan;
mod scalar;
mod select;

use std::fmt;
use std::io::Write;

use ttnn_ir::{Context, Operation};

use self::code::Code;
pub(crate) use self::convention::check_passable;
use self::interpret::Interpreter;
use crate::error::Result;

/// A call that takes this many steps is taken for an endless loop. That is half a minute of instructions.
const MAX_STEPS: u64 = 8_000_000_000;

/// A function of the `llvm` dialect and all that it calls, ready to run.
///
/// It may call `malloc`, `free`, `memcpy` and their kin, the functions of libm, and `printI64`, `printF64`,
/// `printComma` and `printNewline` of MLIR's runner library.
///
/// ```
/// use ttnn_ir::text::{ParseOptions, parse};
/// use ttnn_runtime::CpuProgram;
///
/// let source = "
///     llvm.func @printI64(i64)
///     llvm.func @main() {
///       %answer = llvm.mlir.constant(42 : i64) : i64
///       llvm.call @printI64(%answer) : (i64) -> ()
///       llvm.return
///     }";
/// let mut ctx = ttnn_ir::Context::new();
/// ttnn_dialects::register_all(&mut ctx);
/// let module = parse(&mut ctx, source, &ParseOptions::new("main.mlir"))?.module;
/// let mut printed = Vec::new();
/// CpuProgram::compile(&ctx, module, "main")?.run(&ctx, &mut printed)?;
/// assert_eq!(printed, b"42");
/// # Ok::<(), ttnn_runtime::Error>(())
/// ```
pub struct CpuProgram {
    code: Code,
    max_steps: u64,
    batches: bool,
}

impl CpuProgram {
    /// Compiles the `llvm.func` called `entry` in `module`.
    ///
    /// # Errors
    /// If there is none, or it needs an op, a type or a function that cannot run here.
    pub fn compile(ctx: &Context, module: Operation, entry: &str) -> Result<Self> {
        Ok(Self { code: compile::compile(ctx, module, entry)?, max_steps: MAX_STEPS, batches: true })
    }

    /// Gives up on a call after this many steps, in place of 8 billion. An instruction is a step, and so is an
    /// iteration of a short loop that runs in batches.
    #[must_use]
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// Whether loops run in batches. They do by default, and no result depends on it.
    #[must_use]
    pub fn batches(self, batches: bool) -> Self {
        Self { batches, ..self }
    }

    /// Calls a function that takes no arguments. What it prints goes to `out`.
    ///
    /// # Errors
    /// At the op that faults: one that touches memory it does not have, divides by zero, or is past the last step.
    pub fn run(&self, ctx: &Context, out: &mut dyn Write) -> Result<()> {
        self.check_parameters(ctx, 0)?;
        Interpreter::new(ctx, self, out)?.call(0, &[])?;
        Ok(())
    }

    fn check_parameters(&self, ctx: &Context, count: usize) -> Result<()> {
        let entry = &self.code.functions[0];
        let found = entry.parameters.len();
        if found != count {
            return Err(entry.op.error(ctx, format!("takes {found} arguments, but is called with {count}")).into());
        }
        Ok(())
    }
}

impl fmt::Debug for CpuProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CpuProgram({} functions)", self.code.functions.len())
    }
}
