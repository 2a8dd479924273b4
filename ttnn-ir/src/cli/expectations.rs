//! `--verify-diagnostics`: comments that say which diagnostics a test must get.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Source;
use crate::{Diagnostic, Severity, bytecode};

/// Which diagnostics must have a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Strictness {
    /// An error that no comment expects is a failure
    All,
    /// Only a comment whose diagnostic does not come is a failure
    OnlyExpected,
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"expected-(error|warning|note|remark)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation<'a> {
    severity: &'a str,
    text: &'a str,
    /// For `-re`, whose text has regular expressions between `{{` and `}}`.
    pattern: Option<Regex>,
    /// The line of the comment, and its columns.
    line: u32,
    columns: Range<u32>,
    met: bool,
}

pub(super) struct Expectations<'a> {
    file: &'a str,
    /// By the line that they are about. `None` is for diagnostics with no place.
    by_line: BTreeMap<Option<i64>, Vec<Expectation<'a>>>,
}

impl<'a> Expectations<'a> {
    pub(super) fn of(source: &'a Source<'_>) -> Result<Self, Diagnostic> {
        let text = if bytecode::is_bytecode(source.bytes()) { "" } else { source.text()? };
        let mut by_line = BTreeMap::<_, Vec<_>>::new();
        // `@above` and `@below` skip over other such comments.
        let mut last_plain_line = 0;
        let mut below = Vec::new();
        for (number, line) in (source.first_line..).zip(text.lines()) {
            let Some(comment) = line.contains("expected-").then(|| COMMENT.captures(line)).flatten() else {
                last_plain_line = number.into();
                if !below.is_empty() {
                    by_line.entry(Some(last_plain_line)).or_default().append(&mut below);
                }
                continue;
            };
            let group = |index| comment.get(index).map_or("", |group| group.as_str());
            let column = comment.get(0).map_or(0, |whole| whole.start()) as u32 + 1;
            let pattern = comment.get(2).map(|_| compile(group(4))).transpose();
            let pattern =
                pattern.map_err(|message| Diagnostic::error(message).at_position(source.name(), number, column))?;
            let columns = column..line.trim_end().len() as u32 + 1;
            let expectation =
                Expectation { severity: group(1), text: group(4), pattern, line: number, columns, met: false };
            let list = match group(3) {
                "below" => &mut below,
                "above" => by_line.entry(Some(last_plain_line)).or_default(),
                "unknown" => by_line.entry(None).or_default(),
                offset => {
                    by_line.entry(Some(i64::from(number).saturating_add(offset.parse().unwrap_or(0)))).or_default()
                }
            };
            list.push(expectation);
        }
        by_line.entry(Some(i64::MAX)).or_default().append(&mut below);
        Ok(Self { file: source.name(), by_line })
    }

    /// Returns an error for each mismatch. A warning or a note needs no comment, since MLIR may not give the same ones;
    /// such a warning is passed on. Nor does an error past the one at which MLIR stops, which becomes a warning.
    pub(super) fn check(mut self, diagnostics: Vec<Diagnostic>, strictness: Strictness) -> Vec<Diagnostic> {
        let mut left = Vec::new();
        for diagnostic in diagnostics.into_iter().flat_map(Diagnostic::into_errors) {
            if self.meet_with_notes(&diagnostic) || strictness == Strictness::OnlyExpected {
                continue;
            }
            let message = diagnostic.message();
            left.push(match diagnostic.severity() {
                Severity::Error if diagnostic.is_further() => {
                    Diagnostic::warning(format!("a further error has no comment: {message}")).placed_as(&diagnostic)
                }
                Severity::Error => Diagnostic::error(format!("unexpected error: {message}")).placed_as(&diagnostic),
                _ => diagnostic,
            });
        }
        left.extend(self.unmet(Diagnostic::error));
        left
    }

    /// One diagnostic, made by `make`, for each comment that has not been ticked off.
    pub(super) fn unmet(self, make: fn(String) -> Diagnostic) -> Vec<Diagnostic> {
        let mut unmet = Vec::new();
        for Expectation { severity, text, line, columns, met, .. } in self.by_line.into_values().flatten() {
            if !met {
                let missing = make(format!("expected {severity} \"{text}\" was not produced"));
                unmet.push(missing.at_range(self.file, line, columns));
            }
        }
        unmet
    }

    /// Ticks off the comments that expect `diagnostic` and its notes, and says whether it has one.
    pub(super) fn meet_with_notes(&mut self, diagnostic: &Diagnostic) -> bool {
        for note in diagnostic.notes() {
            self.meet(note);
        }
        self.meet(diagnostic)
    }

    /// Ticks off the comment that expects `diagnostic`, if there is one.
    fn meet(&mut self, diagnostic: &Diagnostic) -> bool {
        let line = diagnostic.position().filter(|at| at.file == self.file).map(|at| at.line.into());
        let severity = diagnostic.severity().to_string();
        let message = diagnostic.message();
        let mut candidates =
            self.by_line.get_mut(&line).into_iter().flatten().filter(|expected| expected.severity == severity);
        let found = candidates.find(|expected| match &expected.pattern {
            Some(pattern) => pattern.is_match(message),
            None => message.contains(expected.text),
        });
        let Some(expected) = found else { return false };
        expected.met = true;
        true
    }
}

fn compile(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let (expression, rest) = rest.split_once("}}").ok_or("a regular expression has no closing '}}'")?;
        pattern.extend([&regex_lite::escape(literal), "(", expression, ")"]);
        text = rest;
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).map_err(|error| format!("invalid regular expression: {error}"))
}
