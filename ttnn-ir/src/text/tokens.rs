//! Text as a row of tokens, for when its grammar is broken or does not matter.

use std::ops::Range;

use super::cursor::{Cursor, continues_identifier, starts_identifier, string_len};
use super::parse::bracketed_len;

/// How far to look for the bracket that ends a type or an attribute.
const LONGEST_EXTENT: usize = 4096;

/// A name with its sigil, a word, a string, `->` or one character. It is never empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) start: usize,
    pub(crate) text: &'a str,
}

impl Token<'_> {
    pub(crate) fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether it is `sigil` and a name.
    pub(crate) fn has_sigil(self, sigil: char) -> bool {
        self.text.len() > 1 && self.text.starts_with(sigil)
    }

    pub(crate) fn is_string(self) -> bool {
        self.has_sigil('"')
    }

    pub(crate) fn is_word(self) -> bool {
        starts_identifier(self.text.as_bytes()[0])
    }

    pub(crate) fn is_number(self) -> bool {
        self.text.as_bytes()[0].is_ascii_digit()
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn next_token(&mut self) -> Option<Token<'a>> {
        let start = self.offset;
        match *self.rest() {
            [] => return None,
            [sigil @ (b'%' | b'^' | b'#' | b'!'), ..] => {
                if self.prefixed(sigil).is_none() {
                    self.skip(1);
                }
            }
            [b'@', b'"', ..] => self.skip(1 + string_len(&self.rest()[1..]).unwrap_or(0)),
            [b'@', ..] => self.skip(self.run(1, continues_identifier)),
            [b'-', b'>', ..] => self.skip(2),
            _ => drop(self.any_token()),
        }
        Some(Token { start, text: self.since(start) })
    }

    /// The tokens from here on, which it does not consume.
    pub(super) fn ahead(mut self) -> impl Iterator<Item = Token<'a>> + Clone {
        std::iter::from_fn(move || self.next_token())
    }
}

/// The tokens of `source` from the offset `from` on.
pub(crate) fn tokens(source: &str, from: usize) -> impl Iterator<Item = Token<'_>> + Clone {
    let mut cursor = Cursor { source, offset: from, previous_end: from };
    cursor.skip(0);
    cursor.ahead()
}

/// Where the thing ends that starts at `start`: a token with the `<...>` that touches it, or a bracket with all it
/// holds. It stays on its line, and is empty between tokens.
pub(crate) fn extent(source: &str, start: usize) -> usize {
    let Some(token) = tokens(source, start).next().filter(|token| token.start == start) else { return start };
    let bytes = source.as_bytes();
    let bracket = match token.text {
        "<" | "(" | "[" | "{" => start,
        _ if bytes.get(token.end()) == Some(&b'<') && token.text.len() > 1 => token.end(),
        _ => return token.end(),
    };
    let rest = &bytes[bracket..bytes.len().min(bracket + LONGEST_EXTENT)];
    let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
    bracketed_len(line).map_or(token.end(), |len| bracket + len)
}

/// Whether `name` needs no quotes after `@`.
#[cfg(feature = "cli")]
pub(crate) fn is_bare_name(name: &str) -> bool {
    super::cursor::is_identifier(name.as_bytes())
}

/// Whether all of `name` may follow `%`, `^`, `#` or `!`.
#[cfg(feature = "cli")]
pub(crate) fn is_suffix_name(name: &str) -> bool {
    Cursor::new(&format!("%{name}")).prefixed(b'%') == Some(name)
}
