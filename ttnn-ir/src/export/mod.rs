//! Dialects described for people and for C++ MLIR.
//!
//! ```
//! # ttnn_ir::dialect! { Toy { name: "toy" } }
//! let mut ctx = ttnn_ir::Context::new();
//! ctx.register::<Toy>();
//! assert!(ttnn_ir::export::markdown(&ctx, &["toy"])?.starts_with("# The `toy` dialect"));
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```

mod markdown;
mod outline;
mod tablegen;

use outline::Outline;

use crate::{Context, Diagnostic};

/// A reference in Markdown: every op, attribute, type and enum of the named dialects, with its fields and syntax.
///
/// With no names, it covers all that `ctx` has registered besides those that every context knows.
///
/// # Errors
/// If a name is that of no registered dialect.
pub fn markdown(ctx: &Context, dialects: &[&str]) -> Result<String, Diagnostic> {
    Ok(markdown::write(&Outline::new(ctx, dialects)?))
}

/// One file of ODS for `mlir-tblgen`, which defines the named dialects and those that they depend on. Verifiers,
/// folders and the other hooks that are written in Rust appear as declarations.
///
/// With no names, it covers all that `ctx` has registered besides those that every context knows.
///
/// # Errors
/// If a name is that of no registered dialect.
pub fn tablegen(ctx: &Context, dialects: &[&str]) -> Result<String, Diagnostic> {
    Ok(tablegen::write(&Outline::new(ctx, dialects)?))
}

/// A doc comment as Markdown: without the space after `///`, and with links to Rust items as plain code.
fn prose(doc: &str) -> String {
    let lines: Vec<&str> = doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let text = lines.join("\n");
    let (mut plain, mut rest) = (String::new(), text.trim());
    while let Some((before, link)) = rest.split_once("[`")
        && let Some((code, after)) = link.split_once("`]")
    {
        let target = after.strip_prefix('(').and_then(|target| target.split_once(')'));
        let is_web_link = target.is_some_and(|(target, _)| target.contains("://"));
        plain.extend(if is_web_link { [before, "[`", code, "`]"] } else { [before, "`", code, "`"] });
        rest = target.filter(|_| !is_web_link).map_or(after, |(_, after)| after);
    }
    plain + rest
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn links_to_rust_items_become_code() {
    let doc = " A [`Tile`] in a [`Grid`](crate::Grid).\n\n   See [`x`](https://x.org).\n";
    assert_eq!(prose(doc), "A `Tile` in a `Grid`.\n\n  See [`x`](https://x.org).");
}
