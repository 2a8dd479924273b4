//! The options of a pass, as text.

use std::fmt::Display;
use std::str::FromStr;

use crate::{Diagnostic, bail, ensure};

/// The options that a pass was given, such as `limit=3 verbose names={a,b}`.
#[derive(Clone, Debug, Default)]
pub struct PassOptions {
    entries: Vec<(String, String)>,
}

impl PassOptions {
    /// Reads `name=value` pairs between spaces. A value may be in quotes or braces, and a name alone is `name=true`.
    pub(super) fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut entries = Vec::new();
        for item in split_outside_brackets(text, char::is_whitespace)? {
            let (name, value) = item.split_once('=').unwrap_or((item, "true"));
            entries.push((name.to_owned(), unwrapped(value).to_owned()));
        }
        Ok(Self { entries })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(name, _)| name.as_str())
    }

    /// The value of `name` as it was written, if it was given. Of several, the last counts.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.entries.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// The value of `name`, if it was given.
    ///
    /// # Errors
    /// If it is no `T`.
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Diagnostic> {
        self.text(name).map(|text| parse_value(name, text)).transpose()
    }

    /// Whether `name` was given alone, or as `true` or `1`.
    ///
    /// # Errors
    /// If it has a value that is not one of those, `false` or `0`.
    pub fn flag(&self, name: &str) -> Result<bool, Diagnostic> {
        match self.text(name) {
            Some("true" | "1") => Ok(true),
            Some("false" | "0") | None => Ok(false),
            Some(other) => bail!("'{name}' is '{other}', expected true or false"),
        }
    }

    /// The values of `name` between commas. There are none if it was not given.
    ///
    /// # Errors
    /// If one is no `T`.
    pub fn list<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Vec<T>, Diagnostic> {
        let items = split_outside_brackets(self.text(name).unwrap_or_default(), |c| c == ',')?;
        items.into_iter().map(|item| parse_value(name, unwrapped(item))).collect()
    }
}

fn parse_value<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T, Diagnostic> {
    text.parse().map_err(|error| Diagnostic::error(format!("'{name}' cannot be '{text}': {error}")))
}

/// `value` without the quotes or braces around the whole of it.
fn unwrapped(value: &str) -> &str {
    let is_one_item = split_outside_brackets(value, |c| c == ',').is_ok_and(|items| items.len() == 1);
    let pairs = [('"', '"'), ('\'', '\''), ('{', '}')];
    match pairs.into_iter().find_map(|(open, close)| value.strip_prefix(open)?.strip_suffix(close)) {
        Some(inner) if is_one_item => inner,
        _ => value,
    }
}

/// The parts of `text` that are not blank, trimmed. It does not split inside quotes, braces or parentheses.
pub(super) fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>, Diagnostic> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut awaited = Vec::new();
    for (position, c) in text.char_indices() {
        if awaited.last() == Some(&c) {
            awaited.pop();
            continue;
        }
        if matches!(awaited.last(), Some('"' | '\'')) {
            continue;
        }
        match c {
            '"' | '\'' => awaited.push(c),
            '{' => awaited.push('}'),
            '(' => awaited.push(')'),
            '}' | ')' => bail!("unexpected '{c}' after '{}'", text[start..position].trim()),
            _ if awaited.is_empty() && is_separator(c) => {
                parts.push(text[start..position].trim());
                start = position + c.len_utf8();
            }
            _ => {}
        }
    }
    let last = text[start..].trim();
    ensure!(awaited.is_empty(), "expected '{}' after '{last}'", String::from_iter(awaited.last()));
    parts.push(last);
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}
