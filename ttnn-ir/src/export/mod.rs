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

#[cfg(feature = "cli")]
pub(crate) use markdown::{def_entry, op_entry};
use outline::Outline;
#[cfg(feature = "import")]
pub(crate) use tablegen::traits::{BOOL_OF_SAME_SHAPE, RUST_ONLY_TRAITS, SHARED_TRAITS};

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
pub(crate) fn prose(doc: &str) -> String {
    let lines: Vec<&str> = doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    let mut fence = None;
    let mut plain = Vec::new();
    for line in lines {
        let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        match fence {
            None if marks.len() >= 3 => fence = Some(marks),
            Some(open) if line.starts_with(open) => fence = None,
            _ => {}
        }
        plain.push(if fence.is_some() { line.to_owned() } else { without_item_links(line) });
    }
    plain.join("\n").trim().to_owned()
}

fn without_item_links(line: &str) -> String {
    let mut plain = String::new();
    let mut rest = line;
    while let Some((before, link)) = rest.split_once("[`") {
        plain += before;
        let is_in_code = plain.matches('`').count() % 2 == 1;
        let item = link.split_once("`]").filter(|(code, _)| !code.contains(['`', ' ']));
        let target = item.and_then(|(_, after)| after.strip_prefix('(')?.split_once(')'));
        match item {
            Some((code, after))
                if !is_in_code
                    && !plain.ends_with(['\\', '`'])
                    && !target.is_some_and(|(url, _)| url.contains("://")) =>
            {
                plain += &format!("`{code}`");
                rest = target.map_or(after, |(_, after)| after);
            }
            _ => {
                plain += "[`";
                rest = link;
            }
        }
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
