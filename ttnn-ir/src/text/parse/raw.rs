//! The syntax of an attribute or a type, kept as it is written.

use super::parser::{Offset, Parser, Result};
use crate::Context;
use crate::builtin::DistinctAttr;
use crate::nested::Nested;
use crate::text::Printer;
use crate::text::cursor::{continues_identifier, continues_suffix, string_len};

/// All that follows the name of an attribute or a type, as text. It serves a [`DefSyntax`](crate::DefSyntax) whose real
/// parser is not written yet. Aliases in it are resolved, so it means the same in any file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RawText {
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Piece {
    Text(String),
    Alias(Nested),
}

impl RawText {
    /// Reads what follows the name of the definition `name`, such as `async.value`: text in angle brackets, or in
    /// `!async<value ...>` all up to the closing one.
    ///
    /// # Errors
    /// If its brackets or quotes do not match.
    pub fn parse(parser: &mut Parser<'_>, name: &str) -> Result<Self> {
        let is_enclosed = parser
            .cursor
            .since(0)
            .strip_suffix(&name.replacen('.', "<", 1))
            .is_some_and(|before| before.ends_with(['#', '!']));
        let mut raw = Self::default();
        if !is_enclosed && !parser.at("<") {
            return Ok(raw);
        }
        if is_enclosed && !parser.cursor.is_adjacent() && !parser.at(">") {
            raw.push_text(" ");
        }
        let start = parser.cursor.offset;
        let (len, aliases) = scan(parser.cursor.rest(), is_enclosed)
            .map_err(|(at, message)| parser.error_at(Offset(start + at), message))?;
        let text = parser.cursor.take(len);
        let mut copied = 0;
        for range in aliases {
            let (sigil, alias) = text[range.clone()].split_at(1);
            // Any other such word is the dialect's own syntax.
            let value = match sigil {
                "#" if let Some(&value) = parser.attributes.aliases.get(alias) => {
                    Nested::Attribute(parser.spend(value)?)
                }
                "!" if let Some(&value) = parser.types.aliases.get(alias) => Nested::Type(parser.spend(value)?),
                _ => continue,
            };
            raw.push_text(&text[copied..range.start]);
            raw.push_alias(parser.ctx(), value);
            copied = range.end;
        }
        raw.push_text(text[copied..].trim_end());
        Ok(raw)
    }

    /// An alias becomes the text that it stands for, so that both ways to write a value give the same one. Only what
    /// holds a distinct attribute cannot, since the printer numbers those.
    fn push_alias(&mut self, ctx: &Context, value: Nested) {
        let is_distinct = |part: Nested| part.attribute().is_some_and(|attr| attr.is::<DistinctAttr>(ctx));
        match value {
            _ if value.walk(ctx).any(is_distinct) => self.pieces.push(Piece::Alias(value)),
            Nested::Attribute(attr) => self.push_text(&attr.display(ctx).to_string()),
            Nested::Type(ty) => self.push_text(&ty.display(ctx).to_string()),
        }
    }

    fn push_text(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n");
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => *last += &text,
            _ => self.pieces.push(Piece::Text(text)),
        }
    }

    /// Prints what [`parse`](Self::parse) read.
    pub fn print(&self, printer: &mut Printer<'_>) {
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => printer.write(text),
                Piece::Alias(Nested::Attribute(attr)) => printer.attribute(*attr),
                Piece::Alias(Nested::Type(ty)) => printer.ty(*ty),
            }
        }
    }
}

type Scanned = (usize, Vec<std::ops::Range<usize>>);

/// The length of the body that `text` begins with, and the words in it that may be aliases. An enclosed body ends
/// before the first `>` that it did not open, and any other after its first bracket closes.
fn scan(text: &[u8], is_enclosed: bool) -> std::result::Result<Scanned, (usize, &'static str)> {
    let mut closers = Vec::new();
    let mut aliases = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let mut len = 1;
        match byte {
            b'<' => closers.push(b'>'),
            b'[' => closers.push(b']'),
            b'(' => closers.push(b')'),
            b'{' => closers.push(b'}'),
            b'-' if text.get(at + 1) == Some(&b'>') => len = 2,
            b'"' => len = string_len(&text[at..]).ok_or((at, "this string has no end"))?,
            0 => return Err((at, "unexpected NUL")),
            b'>' if is_enclosed && closers.is_empty() => return Ok((at, aliases)),
            b'>' | b']' | b')' | b'}' if closers.pop() != Some(byte) => {
                return Err((at, "this bracket closes nothing"));
            }
            b'>' if !is_enclosed && closers.is_empty() => return Ok((at + 1, aliases)),
            b'#' | b'!' => {
                let is_in_name = |&(index, &byte): &(usize, &u8)| {
                    continues_identifier(byte) || (continues_suffix(byte) && text.get(index + 1) != Some(&b'>'))
                };
                len += text.iter().enumerate().skip(at + 1).take_while(is_in_name).count();
                if text.get(at + len) != Some(&b'<') {
                    aliases.push(at..at + len);
                }
            }
            _ => {}
        }
        at += len;
    }
    Err((0, "this text has no closing '>'"))
}
