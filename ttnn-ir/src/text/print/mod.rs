//! Printing text.

mod affine;
mod aliases;
mod attributes;
mod lists;
mod locations;
mod names;
mod numbers;
mod ops;
mod printer;
mod regions;
mod resources;
mod types;

use std::{fmt, io};

pub use ops::OpPrinter;
pub use printer::Printer;
pub use regions::RegionStyle;

use crate::{Attribute, Context, Operation, Type};

/// How [`print()`] prints. Each option is off by default, and has the meaning of `mlir-opt`'s flag.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    generic: bool,
    debug_info: bool,
    local_scope: bool,
}

impl PrintOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Prints every op in the generic form: `--mlir-print-op-generic`.
    #[must_use]
    pub fn generic(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Prints locations: `--mlir-print-debuginfo`.
    #[must_use]
    pub fn debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Prints the op alone, with no aliases and no resources: `--mlir-print-local-scope`.
    #[must_use]
    pub fn local_scope(self, local_scope: bool) -> Self {
        Self { local_scope, ..self }
    }
}

/// Writes `op` as a file of its own. It writes in large pieces, so `out` needs no buffer.
///
/// # Errors
/// Those of `out`.
pub fn print(
    ctx: &Context,
    op: impl Into<Operation>,
    options: &PrintOptions,
    out: &mut dyn io::Write,
) -> io::Result<()> {
    let op = op.into();
    let mut outcome = Ok(());
    let mut sink = |text: &str| {
        outcome = out.write_all(text.as_bytes());
        if outcome.is_ok() { Ok(()) } else { Err(fmt::Error) }
    };
    // The cause of a failure is in `outcome`.
    _ = OpPrinter::new(ctx, *options, &mut sink).file(op, op);
    outcome
}

pub(crate) fn display(ctx: &Context, print: impl Fn(&mut Printer<'_>)) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut printer = Printer::new(ctx);
        print(&mut printer);
        f.write_str(&printer.out)
    })
}

impl Attribute {
    /// Its text, with no aliases.
    pub fn display(self, ctx: &Context) -> impl fmt::Display {
        display(ctx, move |printer| printer.attribute(self))
    }
}

impl Type {
    /// Its text, with no aliases.
    pub fn display(self, ctx: &Context) -> impl fmt::Display {
        display(ctx, move |printer| printer.ty(self))
    }
}

impl Operation {
    /// Its text, with no aliases and no locations. Values have the names that they have in the function or module
    /// around it. [`text::print`](print()) writes a whole file.
    pub fn display(self, ctx: &Context) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mut around = std::iter::once(self).chain(self.ancestors(ctx));
            let scope = around.find(|op| op.has_flag(ctx, crate::op::Flags::ISOLATED) || op.parent_op(ctx).is_none());
            let options = PrintOptions::new().local_scope(true);
            OpPrinter::new(ctx, options, &mut |text| f.write_str(text)).file(self, scope.unwrap_or(self))
        })
    }
}
