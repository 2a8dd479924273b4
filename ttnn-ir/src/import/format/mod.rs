//! Which declarative formats can be imported.
//!
//! The derives refuse a format that they cannot read back, and a custom directive needs Rust of its own. So that an
//! import always compiles, a format is taken only if it passes the checks here, which are at least as strict. Each
//! answers with the obstacle, as it reads after "its syntax".

mod def;
mod op;
mod tree;

pub(super) use def::check_def;
pub(super) use op::check_op;

/// Whether a format here writes a field as MLIR's does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Same,
    /// Only in full. MLIR leaves out its name elsewhere, which takes a definition that the import lacks.
    WhenQualified,
    Different,
}

impl Syntax {
    fn check(self, name: &str, is_qualified: bool) -> Result<(), String> {
        match self {
            Self::Same => Ok(()),
            Self::WhenQualified if is_qualified => Ok(()),
            _ => Err(format!("writes `{name}` in a way that needs C++ or another dialect")),
        }
    }
}

/// `format` on one line, with one space wherever it has blanks outside a literal.
pub(super) fn tidy(format: &str) -> String {
    let mut tidy = String::new();
    for (index, part) in format.trim().split('`').enumerate() {
        if index % 2 == 1 {
            tidy += &format!("`{}`", part.replace('\n', "\\n"));
            continue;
        }
        for c in part.chars() {
            if !c.is_whitespace() {
                tidy.push(c);
            } else if !tidy.ends_with(' ') {
                tidy.push(' ');
            }
        }
    }
    tidy
}
