//! The printer's state, and the tokens that all syntax is made of.

use std::fmt::{self, Write};

use foldhash::HashMap;

use super::aliases::Survey;
use crate::builtin::{DYNAMIC, FloatKind, Resource};
pub(super) use crate::text::Item;
use crate::text::cursor::is_identifier;
use crate::text::float;
use crate::{Attribute, Context};

/// The longest text that is kept for its next use. Large constants are seldom used twice.
pub(super) const LONGEST_KEPT: usize = 4096;

/// A part of `Printer::kept`.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    start: usize,
    len: u32,
    is_alias: bool,
}

/// Prints attributes, types and tokens. Hand-written syntax gets one.
///
/// Printing cannot fail, so `write!(printer, ...)` returns nothing. A hook may be called more than once for one value,
/// and must print the same each time.
pub struct Printer<'a> {
    pub(super) ctx: &'a Context,
    pub(super) out: String,
    /// The alias of each item that has one, and the text of the others that were printed.
    spellings: HashMap<Item, Spelling>,
    kept: String,
    /// Set during the first pass, which finds aliases and whose text is thrown away.
    pub(super) survey: Option<Survey<'a>>,
    /// The numbers of distinct attributes, in order of appearance.
    pub(super) distinct: HashMap<Attribute, usize>,
    /// In order of appearance, with repeats.
    pub(super) resources: Vec<Resource>,
    /// The recursive types and attributes that are being printed, outermost first.
    pub(super) open: Vec<Item>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(ctx: &'a Context) -> Self {
        Self {
            ctx,
            out: String::new(),
            spellings: HashMap::default(),
            kept: String::new(),
            survey: None,
            distinct: HashMap::default(),
            resources: Vec::new(),
            open: Vec::new(),
        }
    }

    /// The context of what is printed.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// Prints `text` as it is.
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        _ = self.out.write_fmt(arguments);
    }

    /// Prints an integer in decimal.
    pub fn integer(&mut self, value: impl Into<i128>) {
        let value = value.into();
        let mut buffer = itoa::Buffer::new();
        self.write(match i64::try_from(value) {
            Ok(narrow) => buffer.format(narrow),
            Err(_) => buffer.format(value),
        });
    }

    /// Prints a number so that it reads back exactly.
    pub fn float(&mut self, value: f64) {
        float::spell(&mut self.out, FloatKind::F64, value.to_bits().into());
    }

    /// Prints a number with the digits of an `f32`.
    pub fn float32(&mut self, value: f32) {
        float::spell(&mut self.out, FloatKind::F32, value.to_bits().into());
    }

    /// Prints a string in quotes, with escapes for all that is not printable ASCII.
    pub fn string(&mut self, text: impl AsRef<[u8]>) {
        self.out.push('"');
        for &byte in text.as_ref() {
            match byte {
                b'\\' => self.write("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.out.push('"');
    }

    /// Prints a bare word where `text` is one, and else a string.
    pub fn keyword_or_string(&mut self, text: impl AsRef<[u8]>) {
        match str::from_utf8(text.as_ref()) {
            Ok(word) if is_identifier(word.as_bytes()) => self.write(word),
            _ => self.string(text),
        }
    }

    /// Prints `@name`.
    pub fn symbol_name(&mut self, name: impl AsRef<[u8]>) {
        self.write("@");
        self.keyword_or_string(name);
    }

    /// Prints sizes as `2x?x3`.
    pub fn dimension_list(&mut self, sizes: &[i64]) {
        for (index, &size) in sizes.iter().enumerate() {
            self.write(if index > 0 { "x" } else { "" });
            self.size(size);
        }
    }

    pub(super) fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.write("?") } else { self.integer(size) }
    }

    /// Calls `print` for each item, with commas between them.
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            print(self, item);
        }
    }

    /// Runs `body` to print the contents of a [`Type`](crate::Type) or an [`Attribute`] that may contain itself. Where
    /// that is being printed already, it does nothing and returns `false`.
    #[doc(alias = "tryStartCyclicPrint")]
    pub fn within(&mut self, item: impl Into<Item>, body: impl FnOnce(&mut Self)) -> bool {
        let item = item.into();
        if self.open.contains(&item) {
            return false;
        }
        self.open.push(item);
        body(self);
        self.open.pop();
        true
    }

    /// Prints `item` by its alias, or from memory, or else by `spell_out`.
    #[inline]
    pub(super) fn item(&mut self, item: Item, spell_out: impl FnOnce(&mut Self)) {
        // Inside a recursive type the text depends on what is open, and an alias could be used before its definition.
        if !self.open.is_empty() {
            return spell_out(self);
        }
        if self.survey.is_some() {
            return self.visit(item, spell_out);
        }
        if let Some(&spelling) = self.spellings.get(&item) {
            return self.recall(spelling);
        }
        let start = self.out.len();
        spell_out(self);
        if self.out.len() - start <= LONGEST_KEPT {
            self.keep(item, start, false);
        }
    }

    /// Prints the alias of `item` if it has one. In the first pass everything counts as having one.
    pub(super) fn alias(&mut self, item: Item) -> bool {
        if !self.open.is_empty() {
            return false;
        }
        if self.survey.is_some() {
            self.visit(item, |printer| printer.spell_out(item));
            return true;
        }
        let alias = self.spellings.get(&item).copied().filter(|spelling| spelling.is_alias);
        if let Some(alias) = alias {
            self.recall(alias);
        }
        alias.is_some()
    }

    pub(super) fn spell_out(&mut self, item: Item) {
        match item {
            Item::Type(ty) => self.spell_out_type(ty),
            Item::Attribute(attr) => self.spell_out_attribute(attr, true),
        }
    }

    /// Remembers what was printed from `start` on as the text of `item`.
    pub(super) fn keep(&mut self, item: Item, start: usize, is_alias: bool) {
        let text = &self.out[start..];
        self.spellings.insert(item, Spelling { start: self.kept.len(), len: text.len() as u32, is_alias });
        self.kept.push_str(text);
    }

    #[inline]
    fn recall(&mut self, spelling: Spelling) {
        self.out.push_str(&self.kept[spelling.start..][..spelling.len as usize]);
    }

    /// Prints `sigil dialect.body` where that can be read back, and else `sigil dialect<body>`.
    pub(super) fn dialect_symbol(&mut self, sigil: &str, dialect: &str, body: impl FnOnce(&mut Self)) {
        self.out.extend([sigil, dialect, "."]);
        let start = self.out.len();
        body(self);
        let text = &self.out[start..];
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let is_simple = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && (rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')));
        if !is_simple {
            self.out.replace_range(start - 1..start, "<");
            self.write(">");
        }
    }
}
