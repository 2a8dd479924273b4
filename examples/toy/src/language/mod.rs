//! The language, read straight into the dialect.
//!
//! ```text
//! program   = function*
//! function  = "fn" name "(" names ")" "{" statement* ["return" sum] "}"
//! statement = "let" name "=" sum | "print" "(" sum ")"
//! sum       = product ("+" product)*
//! product   = factor (("*" | "@") factor)*
//! factor    = number | list | name | "(" sum ")" | name "(" sums ")"
//! ```
//!
//! `transpose(x)` and `reshape(x, sizes..)` are built in, and `#` starts a comment.

mod parser;
mod tokens;

use ttnn_ir::builtin::StringAttr;
use ttnn_ir::prelude::*;

/// The verified module for `source`, whose locations name `file`.
///
/// # Errors
/// The first mistake in the program.
pub fn compile(ctx: &mut Context, file: &str, source: &str) -> Result<Operation, Diagnostic> {
    let file = StringAttr::get(ctx, file);
    let tokens = tokens::Tokens::new(ctx, file, source);
    let module = parser::module(ctx, tokens)?;
    module.verify(ctx)?;
    Ok(module)
}
