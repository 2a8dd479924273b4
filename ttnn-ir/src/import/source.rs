//! Rust source as text. All that comes from a record enters it as a checked name, a quoted string or a doc comment.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use super::docs::Docs;

const WIDTH: usize = 120;

/// A string literal.
pub(super) fn quoted(text: &str) -> String {
    format!("{text:?}")
}

/// `open`, `items` and `close` on one line if they fit, and else on as few as it takes.
pub(super) fn list(indent: usize, open: &str, items: &[String], close: &str) -> String {
    let margin = " ".repeat(indent);
    let line = format!("{margin}{open}{}{close}\n", items.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    let mut text = format!("{margin}{open}\n");
    let mut line = format!("{margin}   ");
    for item in items {
        if line.len() + item.len() + 2 > WIDTH && !line.trim().is_empty() {
            text += &format!("{line}\n");
            line = format!("{margin}   ");
        }
        line += &format!(" {item},");
    }
    format!("{text}{line}\n{margin}{close}\n")
}

pub(super) fn doc_comment(indent: usize, docs: &Docs) -> String {
    let line = |line: &String| format!("{:indent$}/// {line}", "").trim_end().to_owned() + "\n";
    docs.lines.iter().map(line).collect()
}

/// A field or a variant.
pub(super) struct Member {
    pub(super) docs: Docs,
    pub(super) options: Vec<String>,
    /// `pub x: T`, or `Variant = 1`.
    pub(super) declaration: String,
}

/// A struct or an enum with a derive.
pub(super) struct Item {
    pub(super) docs: Docs,
    pub(super) derives: &'static str,
    /// The attribute that holds options.
    pub(super) key: &'static str,
    pub(super) options: Vec<String>,
    /// `pub struct Name`.
    pub(super) head: String,
    pub(super) members: Vec<Member>,
    /// Any `impl` blocks.
    pub(super) tail: String,
}

impl Item {
    /// As many options to an attribute as fit a line.
    fn write_options(&self, f: &mut Formatter<'_>, indent: usize, options: &[String]) -> fmt::Result {
        let mut lines: Vec<String> = Vec::new();
        for option in options {
            match lines.last_mut() {
                Some(line) if indent + self.key.len() + line.len() + option.len() + 7 <= WIDTH => {
                    *line += &format!(", {option}")
                }
                _ => lines.push(option.clone()),
            }
        }
        for line in lines {
            writeln!(f, "{:indent$}#[{}({line})]", "", self.key)?;
        }
        Ok(())
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", doc_comment(0, &self.docs))?;
        writeln!(f, "#[derive({})]", self.derives)?;
        self.write_options(f, 0, &self.options)?;
        if self.members.is_empty() {
            writeln!(f, "{};", self.head)?;
        } else {
            writeln!(f, "{} {{", self.head)?;
            for member in &self.members {
                write!(f, "{}", doc_comment(4, &member.docs))?;
                self.write_options(f, 4, &member.options)?;
                writeln!(f, "    {},", member.declaration)?;
            }
            writeln!(f, "}}")?;
        }
        f.write_str(&self.tail)
    }
}

/// The names that the file takes from `ttnn_ir`, by module.
#[derive(Default)]
pub(super) struct Imports(BTreeMap<&'static str, BTreeSet<&'static str>>);

impl Imports {
    /// Returns `name`, to use. The module `prelude` is always there, and the empty one is the crate's root.
    pub(super) fn add(&mut self, module: &'static str, name: &'static str) -> &'static str {
        if module != "prelude" {
            self.0.entry(module).or_default().insert(name);
        }
        name
    }
}

impl Display for Imports {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "use ttnn_ir::prelude::*;")?;
        for (module, names) in &self.0 {
            let path = if module.is_empty() { "ttnn_ir".to_owned() } else { format!("ttnn_ir::{module}") };
            let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
            match names.as_slice() {
                [only] => writeln!(f, "use {path}::{only};")?,
                _ => f.write_str(&list(0, &format!("use {path}::{{"), &names, "};"))?,
            }
        }
        Ok(())
    }
}
