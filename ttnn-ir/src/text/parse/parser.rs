//! The parser's state, and the tokens that all syntax is made of.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Display;

use foldhash::HashMap;

use super::generic::Ending;
use super::memo::{Budget, Memo, Spellings};
use super::record::Offer;
use crate::builtin::{DYNAMIC, DistinctAttr, Resource, StringAttr};
use crate::text::Item;
use crate::text::cursor::{Cursor, LineCounter, Number, continues_suffix, string_len};
use crate::{Attribute, Context, Diagnostic, Type};

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// A place in the text that a [`Parser`] is reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offset(pub(super) usize);

/// Reading ops edits the IR. Reading an attribute or a type alone does not.
pub(super) enum Access<'a> {
    Shared(&'a Context),
    Exclusive(&'a mut Context),
}

/// Reads attributes, types and tokens. Hand-written syntax gets one.
///
/// A method whose name starts with `optional_` consumes nothing when it returns `None`.
pub struct Parser<'a> {
    pub(super) access: Access<'a>,
    pub(super) cursor: Cursor<'a>,
    pub(super) file: &'a str,
    pub(super) lines: LineCounter,
    pub(super) budget: Budget,
    pub(super) attributes: Memo<'a, Attribute>,
    pub(super) types: Memo<'a, Type>,
    pub(super) endings: Spellings<'a, Ending>,
    pub(super) distinct: HashMap<u64, DistinctAttr>,
    pub(super) resources: HashMap<Cow<'a, str>, Resource>,
    /// The recursive types and attributes that are being read, outermost first.
    open: Vec<Item>,
    /// What could follow the end of the text.
    pub(super) offers: RefCell<Vec<Offer>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(access: Access<'a>, source: &'a str, file: &'a str, first_line: u32) -> Self {
        Self {
            access,
            cursor: Cursor::new(source),
            file,
            lines: LineCounter::new(first_line),
            budget: Budget::new(source.len()),
            attributes: Memo::default(),
            types: Memo::default(),
            endings: Spellings::default(),
            distinct: HashMap::default(),
            resources: HashMap::default(),
            open: Vec::new(),
            offers: RefCell::default(),
        }
    }

    /// The context that attributes and types are made in.
    #[inline]
    pub fn ctx(&self) -> &Context {
        match &self.access {
            Access::Shared(ctx) => ctx,
            Access::Exclusive(ctx) => ctx,
        }
    }

    /// Where the next token starts.
    pub fn position(&self) -> Offset {
        Offset(self.cursor.offset)
    }

    /// Goes back to an earlier [`position`](Self::position), after looking ahead.
    pub fn rewind(&mut self, position: Offset) {
        self.cursor.offset = position.0;
        self.cursor.previous_end = self.cursor.source[..position.0].trim_ascii_end().len();
    }

    /// Runs `body` to read the contents of a [`Type`] or an [`Attribute`] that may contain itself.
    #[doc(alias = "tryStartCyclicParse")]
    pub fn within<T>(&mut self, item: impl Into<Item>, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.open.push(item.into());
        let parsed = body(self);
        self.open.pop();
        parsed
    }

    /// Whether the parser is [`within`](Self::within) this type or attribute, whose name then stands for all of it.
    pub fn is_within(&self, item: impl Into<Item>) -> bool {
        self.open.contains(&item.into())
    }

    /// The text from the next token to the end of its line, if that token is the first of the line.
    pub(crate) fn rest_of_new_line(&self) -> Option<&'a str> {
        let (before, rest) = self.cursor.source.split_at(self.cursor.offset);
        if before.trim_end_matches([' ', '\t']).ends_with('\n') { rest.lines().next() } else { None }
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.position(), message)
    }

    /// An error at an earlier [`position`](Self::position).
    #[cold]
    pub fn error_at(&self, position: Offset, message: impl Into<String>) -> Diagnostic {
        self.place(position, Diagnostic::error(message))
    }

    /// Puts `diagnostic` at `position`, unless it has a place already.
    pub fn place(&self, position: Offset, diagnostic: Diagnostic) -> Diagnostic {
        if diagnostic.position().is_some() {
            return diagnostic;
        }
        let (line, column) = { self.lines }.locate(self.cursor.source, position.0);
        diagnostic.at_position(self.file, line, column)
    }

    /// The error `expected {what}, found ...`.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let Cursor { source, offset, previous_end } = self.cursor;
        let found = match source[offset..].chars().next() {
            None => "the end of the input".to_owned(),
            Some(first) if first.is_ascii_graphic() => {
                let is_word = first.is_ascii_alphanumeric() || "_%^#!@".contains(first);
                let len = if is_word { self.cursor.run(1, continues_suffix).min(40) } else { 1 };
                format!("'{}'", &source[offset..offset + len])
            }
            Some(other) => format!("the character U+{:04X}", u32::from(other)),
        };
        // What is missing at the end of a line is reported there, and not at the next line's first token.
        let line_ended = previous_end > 0 && source[previous_end..offset].contains('\n');
        self.error_at(Offset(if line_ended { previous_end } else { offset }), format!("expected {what}, found {found}"))
    }

    pub(super) fn required<T>(&self, found: Option<T>, what: &str) -> Result<T> {
        found.ok_or_else(|| self.expected(what))
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.cursor.peek()
    }

    /// Whether the punctuation or keyword `token` is next.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        self.cursor.at(token)
    }

    /// Consumes the punctuation or keyword `token` if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        self.cursor.eat(token)
    }

    /// Consumes the punctuation or keyword `token`.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Diagnostic {
        self.expected(format_args!("'{token}'"))
    }

    /// Consumes whatever is next, for syntax that is kept without being understood: a string with its quotes, a name,
    /// or one character. `None` at the end of the input.
    pub fn token(&mut self) -> Option<&'a str> {
        Some(self.cursor.any_token()).filter(|token| !token.is_empty())
    }

    /// Whether blanks or a comment lie between the last token and the next.
    pub fn follows_space(&self) -> bool {
        !self.cursor.is_adjacent()
    }

    /// The bare word that is next, without consuming it.
    pub fn peek_keyword(&self) -> Option<&'a str> {
        self.cursor.peek_identifier()
    }

    /// A bare word, if one is next.
    pub fn optional_keyword(&mut self) -> Option<&'a str> {
        Some(self.cursor.take(self.peek_keyword()?.len()))
    }

    /// A bare word, such as `row_major`.
    pub fn keyword(&mut self) -> Result<&'a str> {
        let keyword = self.optional_keyword();
        self.required(keyword, "a keyword")
    }

    /// The bytes of a string in quotes, with its escapes decoded.
    pub(super) fn string_bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string"));
        }
        let start = self.position();
        let len = string_len(self.cursor.rest()).ok_or_else(|| self.error("expected '\"' to end this string"))?;
        let text = &self.cursor.take(len).as_bytes()[1..len - 1];
        unescape(text)
            .ok_or_else(|| self.error_at(start, r#"unknown escape in string literal: use \", \\, \n, \t or \HH"#))
    }

    /// A string in quotes.
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let start = self.position();
        let text = match self.string_bytes()? {
            Cow::Borrowed(bytes) => return Ok(Cow::Borrowed(&self.cursor.source[start.0 + 1..][..bytes.len()])),
            Cow::Owned(bytes) => String::from_utf8(bytes),
        };
        text.map(Cow::Owned).map_err(|_| self.error_at(start, "this string must be UTF-8"))
    }

    /// A string in quotes, if one is next.
    pub fn optional_string(&mut self) -> Result<Option<Cow<'a, str>>> {
        if self.at("\"") { self.string().map(Some) } else { Ok(None) }
    }

    /// A bare word, or a string in quotes.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, str>> {
        match self.optional_keyword() {
            Some(keyword) => Ok(keyword.into()),
            None if self.at("\"") => self.string(),
            None => Err(self.expected("a name")),
        }
    }

    /// A bare word or a string of any bytes.
    pub(super) fn name(&mut self, what: &str) -> Result<StringAttr> {
        let bytes = match self.optional_keyword() {
            Some(keyword) => keyword.as_bytes().into(),
            None if self.at("\"") => self.string_bytes()?,
            None => return Err(self.expected(what)),
        };
        Ok(StringAttr::from_bytes(self.ctx(), &bytes, None))
    }

    /// The name in `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<StringAttr> {
        if !self.eat("@") {
            return Err(self.expected("a symbol such as '@name'"));
        }
        if !self.cursor.is_adjacent() {
            return Err(self.expected("a name directly after '@'"));
        }
        self.name("a name after '@'")
    }

    /// The name of a symbol, if one is next.
    pub fn optional_symbol_name(&mut self) -> Result<Option<StringAttr>> {
        if self.at("@") { self.symbol_name().map(Some) } else { Ok(None) }
    }

    /// An integer that fits `T`. `true` and `false` count as 1 and 0.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = self.position();
        let value = self.wide_integer()?;
        value.and_then(|value| T::try_from(value).ok()).ok_or_else(|| {
            self.error_at(start, format!("integer value too large: it does not fit {}", std::any::type_name::<T>()))
        })
    }

    fn wide_integer(&mut self) -> Result<Option<i128>> {
        for (keyword, value) in [("true", 1), ("false", 0)] {
            if self.eat(keyword) {
                return Ok(Some(value));
            }
        }
        let before = self.cursor;
        let sign = if self.eat("-") { -1 } else { 1 };
        let magnitude = match self.cursor.number() {
            Some(Number::Decimal(digits)) => digits.parse().ok(),
            Some(Number::Hex(digits)) => i128::from_str_radix(digits, 16).ok(),
            Some(Number::Float(_)) | None => {
                self.cursor = before;
                return Err(self.expected("an integer"));
            }
        };
        Ok(magnitude.map(|magnitude| sign * magnitude))
    }

    /// An integer that fits `T`, if one is next.
    pub fn optional_integer<T: TryFrom<i128>>(&mut self) -> Result<Option<T>> {
        let is_next = self.at_digit() || self.at("-") || self.at("true") || self.at("false");
        if is_next { self.integer().map(Some) } else { Ok(None) }
    }

    pub(super) fn at_digit(&self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_digit())
    }

    /// One size of a shape, if one is next. It is always decimal, so that `0x4` is two sizes.
    pub(super) fn optional_dimension(&mut self) -> Result<Option<i64>> {
        if self.eat("?") {
            return Ok(Some(DYNAMIC));
        }
        if !self.at_digit() {
            return Ok(None);
        }
        let start = self.position();
        let digits = self.cursor.take(self.cursor.run(0, |byte| byte.is_ascii_digit()));
        digits.parse().map(Some).map_err(|_| self.error_at(start, "invalid dimension: a size must be below 2^63"))
    }

    /// Consumes the `x` between sizes, which may be the start of a longer word.
    pub(super) fn eat_times(&mut self) -> bool {
        let found = self.peek() == Some(b'x');
        if found {
            self.cursor.skip(1);
        }
        found
    }

    /// Sizes such as `2x?x3`, where `?` is [`DYNAMIC`]. There may be none.
    pub fn dimension_list(&mut self) -> Result<Vec<i64>> {
        let mut sizes = Vec::from_iter(self.optional_dimension()?);
        while !sizes.is_empty() && self.eat_times() {
            let size = self.optional_dimension()?;
            sizes.push(self.required(size, "a size")?);
        }
        Ok(sizes)
    }

    /// One or more of `item`, with commas between them.
    pub fn separated<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        separated(self, |parser| parser, item)
    }

    /// Any number of `item` between `open` and `close`, with commas between them.
    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        delimited(self, |parser| parser, open, close, item)
    }

    /// Consumes `open`, and says whether an item follows.
    #[inline(always)]
    pub(super) fn open_list(&mut self, open: &str, close: &str) -> Result<bool> {
        self.expect(open)?;
        Ok(!self.eat(close))
    }

    /// Consumes what follows an item, and says whether another follows.
    #[inline(always)]
    pub(super) fn continue_list(&mut self, close: &str) -> Result<bool> {
        if self.eat(",") {
            Ok(true)
        } else if self.eat(close) {
            Ok(false)
        } else {
            Err(self.expected(format_args!("',' or '{close}'")))
        }
    }
}

/// Lists are read alike by a [`Parser`] and by what wraps one. `tokens` reaches the former.
pub(super) fn separated<'a, P, T>(
    parser: &mut P,
    tokens: impl Fn(&mut P) -> &mut Parser<'a>,
    mut item: impl FnMut(&mut P) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = vec![item(parser)?];
    while tokens(parser).eat(",") {
        items.push(item(parser)?);
    }
    Ok(items)
}

pub(super) fn delimited<'a, P, T>(
    parser: &mut P,
    tokens: impl Fn(&mut P) -> &mut Parser<'a>,
    open: &str,
    close: &str,
    mut item: impl FnMut(&mut P) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    let mut more = tokens(parser).open_list(open, close)?;
    while more {
        items.push(item(parser)?);
        more = tokens(parser).continue_list(close)?;
    }
    Ok(items)
}

fn unescape(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if memchr::memchr(b'\\', text).is_none() {
        return Some(text.into());
    }
    let mut decoded = Vec::with_capacity(text.len());
    let mut bytes = text.iter().copied();
    let digit = |byte: u8| char::from(byte).to_digit(16);
    while let Some(byte) = bytes.next() {
        decoded.push(match byte {
            b'\\' => match bytes.next()? {
                b'n' => b'\n',
                b't' => b'\t',
                same @ (b'"' | b'\\') => same,
                high => (digit(high)? * 16 + digit(bytes.next()?)?) as u8,
            },
            plain => plain,
        });
    }
    Some(decoded.into())
}
