//! What starts with `#` or `!`: aliases, and the attributes and types of dialects.

use std::borrow::Cow;

use foldhash::HashMap;

use super::parser::{Offset, Parser, Result};
use super::recovery::MissingAlias;
use crate::builtin::{OpaqueAttr, OpaqueType};
use crate::diagnostic::suggestion;
use crate::text::cursor::{continues_identifier, string_len};
use crate::{Attribute, DefInfo, Diagnostic, ErrorKind, Type};

/// `#name`, `#dialect.mnemonic` or the start of `#dialect<mnemonic ...>`.
struct Head<'a> {
    start: Offset,
    sigil: char,
    name: &'a str,
    /// Whether a `<` follows with no space before it.
    has_body: bool,
}

impl<'a> Head<'a> {
    fn dialect(&self) -> &'a str {
        self.name.split_once('.').map_or(self.name, |(dialect, _)| dialect)
    }

    fn has_mnemonic(&self) -> bool {
        self.name.contains('.')
    }
}

impl<'a> Parser<'a> {
    fn head(&mut self, sigil: char) -> Result<Head<'a>> {
        let start = self.position();
        let name = self.cursor.prefixed(sigil as u8);
        let name = name.ok_or_else(|| self.error(format!("expected a name after '{sigil}'")))?;
        Ok(Head { start, sigil, name, has_body: self.cursor.is_adjacent() && self.at("<") })
    }

    pub(super) fn dialect_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let head = self.head('#')?;
        if !head.has_body && !head.has_mnemonic() {
            let alias = self.attributes.aliases.get(head.name).copied();
            return self.spend(alias.ok_or_else(|| self.undefined_alias(&head))?);
        }
        if self.is_opaque(&head, &self.ctx().registry.attrs) {
            let body = self.opaque_body(&head)?;
            let ty = self.trailing_type(None)?.or(ty);
            return Ok(OpaqueAttr::new(self.ctx(), head.dialect(), &body, ty).into());
        }
        let attr = self.defined(&head, |p| &p.ctx().registry.attrs, DefInfo::read)?;
        // MLIR reads a type after any dialect's attribute, whether or not that has a use for it.
        let ty = self.trailing_type(None)?.or(ty);
        attr.into_attr(self, ty)
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let head = self.head('!')?;
        if !head.has_body && !head.has_mnemonic() {
            let alias = self.types.aliases.get(head.name).copied();
            return self.spend(alias.ok_or_else(|| self.undefined_alias(&head))?);
        }
        if self.is_opaque(&head, &self.ctx().registry.types) {
            let body = self.opaque_body(&head)?;
            return Ok(OpaqueType::new(self.ctx(), head.dialect(), &body).into());
        }
        self.defined(&head, |p| &p.ctx().registry.types, DefInfo::parse_type)
    }

    /// Whether its dialect is unregistered, or keeps what it does not define and has no such entry in `table`.
    fn is_opaque(&self, head: &Head<'a>, table: &HashMap<&'static str, &'static DefInfo>) -> bool {
        match self.ctx().registry.named(head.dialect()).last() {
            None => true,
            Some(dialect) if dialect.keeps_unknown != Some(true) => false,
            Some(_) if head.has_mnemonic() => !table.contains_key(head.name),
            Some(_) => {
                let body = self.cursor.rest()[1..].trim_ascii_start();
                let len = body.iter().take_while(|&&byte| continues_identifier(byte)).count();
                !table.contains_key(&*format!("{}.{}", head.name, String::from_utf8_lossy(&body[..len])))
            }
        }
    }

    fn undefined_alias(&self, head: &Head<'_>) -> Diagnostic {
        let error = self.error_at(head.start, format!("undefined symbol alias id '{}'", head.name));
        error.caused_by(MissingAlias(format!("{}{}", head.sigil, head.name)))
    }

    fn defined<T>(
        &mut self,
        head: &Head<'a>,
        table: for<'p> fn(&'p Self) -> &'p HashMap<&'static str, &'static DefInfo>,
        parse: fn(&'static DefInfo, &mut Parser<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut name = Cow::Borrowed(head.name);
        if !head.has_mnemonic() {
            self.expect("<")?;
            name = format!("{name}.{}", self.keyword()?).into();
        }
        let Some(&info) = table(self).get(&*name) else {
            let kind = if head.sigil == '#' { "attribute" } else { "type" };
            let near = suggestion(&name, table(self).keys().copied());
            let message = format!("unknown {kind} '{name}' in dialect '{}'{near}", head.dialect());
            return Err(self.error_at(head.start, message).with_kind(ErrorKind::Undefined(name.into_owned())));
        };
        let value = parse(info, self).map_err(|error| self.place(head.start, error))?;
        if !head.has_mnemonic() {
            self.expect(">")?;
        }
        Ok(value)
    }

    pub(super) fn unregistered_dialect(&self, position: Offset, what: &str, dialect: &str) -> Diagnostic {
        let near = suggestion(dialect, self.ctx().registry.dialects.iter().map(|known| known.name));
        let advice = if near.is_empty() { "; to keep it as it is, use --allow-unregistered-dialect" } else { &near };
        let error =
            self.error_at(position, format!("'{what}' belongs to the unregistered dialect '{dialect}'{advice}"));
        error.with_kind(ErrorKind::UnregisteredDialect(dialect.to_owned()))
    }

    /// All that follows the name of the dialect, for what stays opaque.
    fn opaque_body(&mut self, head: &Head<'a>) -> Result<Cow<'a, str>> {
        let dialect = head.dialect();
        if !self.ctx().allows_unregistered_dialects() && !self.ctx().has_dialect(dialect) {
            return Err(self.unregistered_dialect(head.start, &format!("{}{}", head.sigil, head.name), dialect));
        }
        if !dialect.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') || dialect.contains('-') {
            return Err(self.error_at(head.start, format!("invalid dialect namespace '{dialect}'")));
        }
        if head.has_body {
            let len = bracketed_len(self.cursor.rest()).map_err(|(at, message)| {
                self.error_at(Offset(self.cursor.offset + at), format!("{message} in pretty dialect name"))
            })?;
            // Bytecode stores this text up to its first NUL.
            if let Some(at) = memchr::memchr(0, &self.cursor.rest()[..len]) {
                return Err(self.error_at(Offset(self.cursor.offset + at), "unexpected NUL in pretty dialect name"));
            }
            self.cursor.skip(len);
        }
        let text = &self.cursor.since(head.start.0)[dialect.len() + 2..];
        let body = if head.has_mnemonic() { text } else { &text[..text.len() - 1] };
        Ok(if body.contains('\r') { body.replace("\r\n", "\n").into() } else { body.into() })
    }

    /// `#name = attribute` or `!name = type`
    pub(super) fn alias_definition(&mut self, sigil: char) -> Result<()> {
        let Head { start, name, .. } = self.head(sigil)?;
        if name.contains('.') {
            return Err(self.error_at(start, "names with a '.' are reserved for dialect-defined names"));
        }
        self.expect("=")?;
        let (kind, is_new) = if sigil == '#' {
            let value = self.alias_value(Self::attribute)?;
            ("attribute", self.attributes.aliases.insert(name, value).is_none())
        } else {
            let value = self.alias_value(Self::ty)?;
            ("type", self.types.aliases.insert(name, value).is_none())
        };
        if is_new { Ok(()) } else { Err(self.error_at(start, format!("redefinition of {kind} alias id '{name}'"))) }
    }
}

/// The length of the bracketed text that `text` begins with, or where and why its brackets do not match.
pub(in crate::text) fn bracketed_len(text: &[u8]) -> std::result::Result<usize, (usize, String)> {
    let mut open = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let unbalanced = |at| (at, format!("unbalanced '{}' character", char::from(text[at])));
        match byte {
            b'<' => open.push((at, b'>')),
            b'[' => open.push((at, b']')),
            b'(' => open.push((at, b')')),
            b'{' => open.push((at, b'}')),
            b'-' if text.get(at + 1) == Some(&b'>') => at += 1,
            b'"' => at += string_len(&text[at..]).ok_or_else(|| unbalanced(at))? - 1,
            b'>' | b']' | b')' | b'}' => match open.pop() {
                Some((start, close)) if close != byte => return Err(unbalanced(start)),
                _ if open.is_empty() => return Ok(at + 1),
                _ => {}
            },
            _ => {}
        }
        at += 1;
    }
    Err((0, "unbalanced '<' character".to_owned()))
}
