//! A place in the source, and the shapes of MLIR's tokens.
//!
//! There is no token stream: the parser asks for what it expects next. That suits a grammar in which `0x4` is a
//! number in one place and a shape in another.

use memchr::{memchr, memchr_iter, memchr2, memchr3, memrchr};

pub(super) fn starts_identifier(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

const CONTINUES_IDENTIFIER: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        byte += 1;
    }
    table
};

pub(super) fn continues_identifier(byte: u8) -> bool {
    CONTINUES_IDENTIFIER[usize::from(byte)]
}

/// Whether `byte` may be part of the name after `%`, `^`, `#` or `!`.
pub(super) fn continues_suffix(byte: u8) -> bool {
    continues_identifier(byte) || byte == b'-'
}

pub(super) fn is_identifier(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| starts_identifier(first)) && text.iter().all(|&byte| continues_identifier(byte))
}

/// A number as it was written, without its sign.
#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Decimal(&'a str),
    /// The digits after `0x`.
    Hex(&'a str),
    Float(&'a str),
}

/// Between calls it rests on the first byte of a token, or at the end.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) source: &'a str,
    pub(super) offset: usize,
    /// Where the token before `offset` ends.
    pub(super) previous_end: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let mut cursor = Self { source, offset: 0, previous_end: 0 };
        cursor.take(0);
        cursor
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.offset..]
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.offset).copied()
    }

    /// Consumes `len` bytes, and the blanks and comments after them.
    #[inline]
    pub(super) fn take(&mut self, len: usize) -> &'a str {
        let taken = &self.source[self.offset..self.offset + len];
        self.skip(len);
        taken
    }

    #[inline]
    pub(super) fn skip(&mut self, len: usize) {
        self.offset += len;
        self.previous_end = self.offset;
        // Blanks, and the slash of a comment.
        if self.peek().is_some_and(|byte| byte <= b' ' || byte == b'/') {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        let bytes = self.source.as_bytes();
        let mut at = self.offset;
        loop {
            match bytes.get(at) {
                Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
                Some(b'/') if bytes.get(at + 1) == Some(&b'/') => at = comment_end(bytes, at),
                _ => break,
            }
        }
        self.offset = at;
    }

    /// What was consumed since `start`.
    pub(super) fn since(&self, start: usize) -> &'a str {
        &self.source[start..self.previous_end.max(start)]
    }

    /// Whether the next token touches the one before it.
    pub(super) fn is_adjacent(&self) -> bool {
        self.offset == self.previous_end
    }

    /// How far the next token is indented, if it is the first of its line.
    pub(super) fn indentation(&self) -> Option<usize> {
        let before = self.source[..self.offset].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| self.offset - before.len())
    }

    /// The offset in `rest` at which the bytes from `from` on stop passing `test`.
    #[inline]
    pub(super) fn run(&self, from: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest();
        rest[from..].iter().position(|&byte| !test(byte)).map_or(rest.len(), |len| from + len)
    }

    /// Whether the next token is `token`, and not a longer one that begins the same.
    #[inline(always)]
    pub(super) fn at(&self, token: &str) -> bool {
        // Byte by byte, since most tokens have one and a call to compare them would take longer.
        let Some((next, after)) = self.rest().split_at_checked(token.len()) else { return false };
        if next.iter().zip(token.as_bytes()).any(|(found, wanted)| found != wanted) {
            return false;
        }
        match token.as_bytes() {
            b"-" => !after.starts_with(b">"),
            b"{" => !after.starts_with(b"-#"),
            [.., last] if continues_identifier(*last) => !after.first().is_some_and(|&next| continues_identifier(next)),
            _ => true,
        }
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.skip(token.len());
        }
        found
    }

    pub(super) fn peek_identifier(&self) -> Option<&'a str> {
        starts_identifier(self.peek()?).then(|| &self.source[self.offset..][..self.run(1, continues_identifier)])
    }

    /// Reads a name such as `%0` or `#loc`, if one with that sigil is next. The sigil is left off.
    #[inline(always)]
    pub(super) fn prefixed(&mut self, sigil: u8) -> Option<&'a str> {
        let len = match *self.rest() {
            [first, ..] if first != sigil => return None,
            [_, b'0'..=b'9', ..] => self.run(1, |byte| byte.is_ascii_digit()),
            [b'#', b'-', b'}', ..] => return None,
            [_, second, ..] if continues_suffix(second) => self.run(1, continues_suffix),
            _ => return None,
        };
        Some(&self.take(len)[1..])
    }

    /// Reads a string, a name or one character, whichever is next.
    pub(super) fn any_token(&mut self) -> &'a str {
        let len = match self.source[self.offset..].chars().next() {
            Some('"') => string_len(self.rest()).unwrap_or(1),
            Some('%' | '^' | '#' | '!' | '@') => self.run(1, continues_suffix),
            Some(first) if first.is_ascii_alphanumeric() || first == '_' => self.run(1, continues_identifier),
            other => other.map_or(0, char::len_utf8),
        };
        self.take(len)
    }

    pub(super) fn number(&mut self) -> Option<Number<'a>> {
        let rest = self.rest();
        if let [b'0', b'x', digit, ..] = rest
            && digit.is_ascii_hexdigit()
        {
            return Some(Number::Hex(&self.take(self.run(2, |byte| byte.is_ascii_hexdigit()))[2..]));
        }
        let digits = |from| self.run(from, |byte| byte.is_ascii_digit());
        let whole = digits(0);
        if whole == 0 {
            return None;
        }
        if rest.get(whole) != Some(&b'.') {
            return Some(Number::Decimal(self.take(whole)));
        }
        let fraction = digits(whole + 1);
        let len = match rest[fraction..] {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(fraction + 2),
            _ => fraction,
        };
        Some(Number::Float(self.take(len)))
    }
}

#[cold]
fn comment_end(text: &[u8], start: usize) -> usize {
    memchr2(b'\n', b'\r', &text[start..]).map_or(text.len(), |len| start + len)
}

/// The length, with both quotes, of the string that `text` begins with. `None` if it is not closed on its line.
pub(super) fn string_len(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

/// Turns offsets into lines and columns, at a cost that grows with the distance from the last one asked for.
#[derive(Clone, Copy)]
pub(super) struct LineCounter {
    line: usize,
    line_start: usize,
    /// Where the line's newline is, once that was looked for. The last line ends at `usize::MAX`.
    line_end: Option<usize>,
}

impl LineCounter {
    pub(super) fn new(first_line: u32) -> Self {
        Self { line: first_line as usize, line_start: 0, line_end: None }
    }

    pub(super) fn locate(&mut self, source: &str, offset: usize) -> (u32, u32) {
        let bytes = source.as_bytes();
        if offset < self.line_start {
            self.line -= memchr_iter(b'\n', &bytes[offset..self.line_start]).count();
            self.line_start = memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1);
            self.line_end = None;
        }
        loop {
            let find_end = || memchr(b'\n', &bytes[self.line_start..]).map_or(usize::MAX, |len| self.line_start + len);
            let line_end = *self.line_end.get_or_insert_with(find_end);
            if offset <= line_end {
                break;
            }
            *self = Self { line: self.line + 1, line_start: line_end + 1, line_end: None };
        }
        let narrow = |number| u32::try_from(number).unwrap_or(u32::MAX);
        (narrow(self.line), narrow(offset - self.line_start + 1))
    }
}
