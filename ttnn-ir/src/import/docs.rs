//! Doc comments from descriptions. They stay text: no block of code becomes a doctest, and nothing becomes HTML.
//!
//! Cleaning a clean text changes nothing, so docs survive an export and another import.

use super::records::Record;

/// The heading under which a definition lists what it lacks.
pub(super) const GAPS: &str = "# Not imported";

/// A doc comment, and what its definition has in C++ but not in Rust.
#[derive(Default)]
pub(super) struct Docs {
    pub(super) lines: Vec<String>,
    pub(super) gaps: Vec<String>,
}

impl Docs {
    /// From the record's summary, or else `fallback`, and its description.
    pub(super) fn of(record: Record<'_>, fallback: &str) -> Self {
        let summary = one_line(record.text("summary"));
        let mut docs = Self::line(if summary.is_empty() { fallback } else { &summary });
        let description = markdown(record.text("description"));
        if !description.is_empty() {
            docs.lines.push(String::new());
            docs.lines.extend(description);
        }
        docs
    }

    pub(super) fn line(text: &str) -> Self {
        let line = one_line(text);
        Self { lines: if line.is_empty() { Vec::new() } else { vec![line] }, gaps: Vec::new() }
    }

    /// Lists something that is left to write, unless the description lists it already. Returns whether it is new.
    pub(super) fn gap(&mut self, text: impl AsRef<str>) -> bool {
        let text = one_line(text.as_ref());
        let item = format!("- {text}");
        if self.lines.contains(&item) {
            return false;
        }
        if !self.lines.iter().any(|line| line == GAPS) {
            self.lines.extend([String::new(), GAPS.to_owned()]);
        }
        if !self.lines.last().is_some_and(|last| last.starts_with("- ")) {
            self.lines.push(String::new());
        }
        self.lines.push(item);
        self.gaps.push(text);
        true
    }

    /// A [`gap`](Self::gap), with the source that it is about.
    pub(super) fn gap_with_source(&mut self, text: impl AsRef<str>, source: &str) {
        if self.gap(text) {
            let source = printable(source).split_whitespace().collect::<Vec<_>>().join(" ");
            let fence = "`".repeat(3.max(longest_run(&source, '`') + 1));
            self.lines.extend([String::new(), format!("{fence}text"), line_end(&source), fence]);
        }
    }
}

fn longest_run(text: &str, mark: char) -> usize {
    text.split(|c| c != mark).map(str::len).max().unwrap_or(0)
}

/// Without the characters that a Rust comment may not hold, or that hide what it says.
fn printable(text: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if c != '\n' && is_hidden(c) { ' ' } else { c }).collect()
}

/// TableGen cannot hold `}]` in a description, nor C++ a backslash at the end of one of its lines.
fn line_end(line: &str) -> String {
    line.trim_end_matches(|c: char| c == '\\' || c.is_whitespace()).replace("}]", "} ]")
}

/// One line of prose, in which only code spans, emphasis and links to the web are markup.
fn one_line(text: &str) -> String {
    let mut text = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    for (fence, shorter) in [("```", "``"), ("~~~", "~~")] {
        while text.contains(fence) {
            text = text.replace(fence, shorter);
        }
    }
    let mut line = String::new();
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let markup = match first {
            '\\' => Some(rest.chars().take(2).map(char::len_utf8).sum()),
            '`' => code_span(rest),
            '[' => web_link(rest),
            '<' | ']' => None,
            _ => Some(first.len_utf8()),
        };
        if markup.is_none() {
            line.push('\\');
        }
        let (taken, later) = rest.split_at(markup.unwrap_or(1));
        line.push_str(taken);
        rest = later;
    }
    line_end(&line)
}

/// The length of the code span that `text` begins with.
fn code_span(text: &str) -> Option<usize> {
    let run_at = |start: usize| text[start..].bytes().take_while(|&byte| byte == b'`').count();
    let opening = run_at(0);
    let mut position = opening;
    loop {
        position += text[position..].find('`')?;
        let run = run_at(position);
        position += run;
        if run == opening {
            return Some(position);
        }
    }
}

/// The length of the `[words](https://..)` that `text` begins with.
fn web_link(text: &str) -> Option<usize> {
    let close = text[1..].find(['[', ']', '<', '`', '\\'])? + 1;
    let target = text[close..].strip_prefix("](https://")?;
    let end = target.find([')', '(', '[', '<', '`', ' ', '\\'])?;
    target[end..].starts_with(')').then_some(text.len() - target.len() + end + 1)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn markdown(description: &str) -> Vec<String> {
    // Markdown reads a line that is indented further as code, and rustdoc as Rust.
    const DEEPEST_PROSE: usize = 3;
    let description = printable(description);
    // The first line follows the opening bracket, so its indentation says nothing.
    let indented = description.lines().skip(1).filter(|line| !line.trim().is_empty());
    let margin = indented.map(indentation).min().unwrap_or(0);

    let mut lines: Vec<String> = Vec::new();
    let mut open: Option<(&str, usize)> = None;
    for line in description.lines() {
        let text = line.trim();
        let indent = indentation(line);
        match open {
            Some((fence, _)) if text.starts_with(fence) => {
                lines.push(fence.to_owned());
                open = None;
            }
            Some((_, fence_indent)) => lines.push(line_end(&line[indent.min(fence_indent)..])),
            None if let Some((fence, language)) = opening_fence(text) => {
                lines.push(format!("{fence}{}", if language == "mlir" { "mlir" } else { "text" }));
                open = Some((fence, indent));
            }
            None => {
                let prose = one_line(text);
                let indent = if lines.is_empty() { 0 } else { indent.saturating_sub(margin).min(DEEPEST_PROSE) };
                if !prose.is_empty() {
                    lines.push(" ".repeat(indent) + &prose);
                } else if lines.last().is_some_and(|last| !last.is_empty()) {
                    lines.push(String::new());
                }
            }
        }
    }
    lines.extend(open.map(|(fence, _)| fence.to_owned()));
    lines.pop_if(|last| last.is_empty());
    lines
}

/// The fence that `line` opens, and its language.
fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let language = line.trim_start_matches(mark);
    let fence = &line[..line.len() - language.len()];
    (fence.len() >= 3 && !language.contains('`')).then_some((fence, language.trim()))
}
