//! The outline of an attribute whose grammar is no longer known: brackets, and the commas between them.

use std::ops::Range;

use ttnn_ir::text::MAX_NESTING;

/// What stands between a pair of brackets.
pub(super) struct Group<'a> {
    /// The word before the opening bracket, such as `#ttnn.shape`. It may be empty.
    pub(super) head: &'a str,
    /// Where `head` starts.
    pub(super) start: usize,
    /// Where the closing bracket is.
    pub(super) close: usize,
    pub(super) items: Vec<Item<'a>>,
}

/// What stands between two commas, without the space around it.
pub(super) struct Item<'a> {
    pub(super) text: &'a str,
    pub(super) span: Range<usize>,
    pub(super) groups: Vec<Group<'a>>,
}

impl<'a> Item<'a> {
    /// `key` and `value` in `key = value`.
    fn entry(&self) -> Option<(&'a str, &'a str)> {
        let (key, rest) = self.text.split_at(self.text.bytes().take_while(is_in_word).count());
        Some((key, rest.trim_start().strip_prefix('=')?.trim_start()))
    }

    pub(super) fn key(&self) -> Option<&'a str> {
        self.entry().map(|(key, _)| key)
    }

    /// What follows the key, or all of it if it has none.
    pub(super) fn value(&self) -> &'a str {
        self.entry().map_or(self.text, |(_, value)| value)
    }
}

impl<'a> Group<'a> {
    /// Reads the group that opens at `open`, unless it never closes or nests too deeply.
    pub(super) fn read(source: &'a str, open: usize, depth: usize) -> Option<Self> {
        let bytes = source.as_bytes();
        let start = open - bytes[..open].iter().rev().take_while(|byte| is_in_word(byte)).count();
        let mut items = Vec::new();
        let mut span: Option<Range<usize>> = None;
        let mut groups = Vec::new();
        let mut at = open + 1;
        loop {
            let end = match bytes.get(at..)? {
                [end @ (b',' | b'>' | b']' | b')' | b'}'), ..] => {
                    let groups = std::mem::take(&mut groups);
                    items.extend(span.take().map(|span| Item { text: &source[span.clone()], span, groups }));
                    if *end != b',' {
                        return Some(Self { head: &source[start..open], start, close: at, items });
                    }
                    at += 1;
                    continue;
                }
                [b' ' | b'\t' | b'\r' | b'\n', ..] | [b'/', b'/', ..] => {
                    at = end_of_token(bytes, at);
                    continue;
                }
                [b'<' | b'[' | b'(' | b'{', ..] if depth < MAX_NESTING => {
                    groups.push(Self::read(source, at, depth + 1)?);
                    groups.last()?.close + 1
                }
                [b'<' | b'[' | b'(' | b'{', ..] | [] => return None,
                _ => end_of_token(bytes, at),
            };
            span = Some(span.map_or(at, |span| span.start)..end);
            at = end;
        }
    }

    pub(super) fn field(&self, key: &str) -> Option<&Item<'a>> {
        self.items.iter().find(|item| item.key() == Some(key))
    }

    /// Whether its first item has this key. That identifies an attribute whose name was left out.
    pub(super) fn starts_with(&self, key: &str) -> bool {
        self.items.first().and_then(Item::key) == Some(key)
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.#!".contains(byte)
}

/// The end of the string, comment or arrow that starts at `at`, or else of that one byte.
pub(super) fn end_of_token(bytes: &[u8], at: usize) -> usize {
    let rest = &bytes[at..];
    at + match rest {
        [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
        [b'-', b'>', ..] => 2,
        [b'"', ..] => {
            let mut len = 1;
            while let Some(found) = rest.get(len..).and_then(|tail| memchr::memchr2(b'"', b'\\', tail)) {
                if rest[len + found] == b'"' {
                    return at + len + found + 1;
                }
                len += found + 2;
            }
            rest.len()
        }
        _ => 1,
    }
}
