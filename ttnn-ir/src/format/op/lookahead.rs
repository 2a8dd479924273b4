//! Telling an op's last, optional parts from the start of what follows the op.

use crate::text::Parser;

/// Whether the next token begins a line, and an op or a block: `%a, %b:2 =`, `"name"(` or `^label:`.
pub(super) fn at_next_statement(parser: &Parser<'_>) -> bool {
    let Some(line) = parser.rest_of_new_line() else { return false };
    match line.as_bytes().first() {
        Some(b'%') => {
            let in_result_list = |c: char| c.is_ascii_alphanumeric() || "%$._-,: \t".contains(c);
            let names = &line[..line.find(|c| !in_result_list(c)).unwrap_or(line.len())];
            // A colon here is followed by a count of results, and never by a type.
            let has_type =
                names.split(':').skip(1).any(|after| !after.trim_start().starts_with(|c: char| c.is_ascii_digit()));
            !has_type && line[names.len()..].starts_with('=')
        }
        Some(b'"') => line[1..].split_once('"').is_some_and(|(_, after)| after.trim_start().starts_with('(')),
        Some(b'^') => {
            let label =
                line[1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "$._-".contains(c)).trim_start();
            let code = label.split_once("//").map_or(label, |(code, _)| code);
            label.starts_with(':') || (label.starts_with('(') && code.trim_end().ends_with(':'))
        }
        _ => false,
    }
}
