//! One TableGen `def`, and the spelling of names and strings.

use std::collections::HashSet;
use std::fmt;

use crate::export::{one_line, prose};

pub(super) struct Record {
    name: String,
    class: String,
    /// What ODS cannot say.
    remarks: Vec<String>,
    fields: Vec<(&'static str, String)>,
    /// Fields that ODS lacks, and that an import reads.
    notes: Vec<(&'static str, String)>,
    /// Members of the generated C++ class.
    declarations: Vec<String>,
    /// The custom directives among them, each as its name and its types. C++ allows each only once.
    pub(super) overloads: HashSet<Vec<String>>,
}

impl Record {
    pub(super) fn new(name: String, class: String) -> Self {
        Self {
            name,
            class,
            remarks: Vec::new(),
            fields: Vec::new(),
            notes: Vec::new(),
            declarations: Vec::new(),
            overloads: HashSet::new(),
        }
    }

    pub(super) fn set(&mut self, field: &'static str, value: String) {
        self.fields.push((field, value));
    }

    pub(super) fn flag(&mut self, field: &'static str, on: bool) {
        if on {
            self.set(field, "1".to_owned());
        }
    }

    /// Adds a field of its own. `declaration` is its type and name.
    pub(super) fn note(&mut self, declaration: &'static str, value: String) {
        self.notes.push((declaration, value));
    }

    /// Adds a list of strings as a field of its own, unless it is empty.
    pub(super) fn note_list(&mut self, declaration: &'static str, items: &[&str]) {
        if !items.is_empty() {
            let items: Vec<_> = items.iter().map(|item| quoted(item)).collect();
            self.note(declaration, format!("[{}]", items.join(", ")));
        }
    }

    /// Sets a field to `(operator item, item, ..)`, unless there are no items.
    pub(super) fn dag(&mut self, field: &'static str, operator: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        if !items.is_empty() {
            self.set(field, format!("({operator}\n    {}\n  )", items.join(",\n    ")));
        }
    }

    /// The first paragraph is the summary, and the rest the description.
    pub(super) fn document(&mut self, doc: &str) {
        let text = prose(doc);
        let (summary, description) = text.split_once("\n\n").unwrap_or((&text, ""));
        if !summary.is_empty() {
            self.set("summary", comment(summary));
        }
        if !description.is_empty() {
            self.set("description", block(&description.lines().map(unspliced).collect::<Vec<_>>().join("\n")));
        }
    }

    pub(super) fn remark(&mut self, remark: &str) {
        self.remarks.push(one_line(remark));
    }

    pub(super) fn declare(&mut self, declaration: String) {
        if !self.declarations.contains(&declaration) {
            self.declarations.push(declaration);
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for remark in &self.remarks {
            writeln!(f, "// {remark}")?;
        }
        writeln!(f, "def {} : {} {{", self.name, self.class)?;
        for (field, value) in &self.fields {
            writeln!(f, "  let {field} = {value};")?;
        }
        for (declaration, value) in &self.notes {
            writeln!(f, "  {declaration} = {value};")?;
        }
        if !self.declarations.is_empty() {
            writeln!(f, "  let extraClassDeclaration = {};", block(&self.declarations.join("\n")))?;
        }
        writeln!(f, "}}")
    }
}

/// A string, with the escapes that TableGen and C++ have in common.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace(['\r', '\0'], " "))
}

/// A string that `mlir-tblgen` copies into a C++ comment.
pub(super) fn comment(text: &str) -> String {
    quoted(unspliced(&one_line(text)))
}

/// In C++ a backslash at the end of a comment would take in the next line.
fn unspliced(line: &str) -> &str {
    line.trim_end_matches(|c: char| c == '\\' || c.is_whitespace())
}

/// Text on lines of its own. Nothing can escape the `}]` that ends it, so a space goes between the two.
pub(super) fn block(text: &str) -> String {
    let lines: Vec<String> = text.lines().map(|line| format!("    {line}").trim_end().replace("}]", "} ]")).collect();
    format!("[{{\n{}\n  }}]", lines.join("\n"))
}

/// `my_dialect` as `MyDialect`. It begins the name of each of a dialect's records.
pub(super) fn prefix(name: &str) -> String {
    let capitalized = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
    name.split(['_', '$']).filter_map(capitalized).collect()
}

pub(super) fn namespace(dialect: &str) -> String {
    format!("::mlir::{dialect}")
}
