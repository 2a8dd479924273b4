//! Locations.

use super::parser::{Offset, Parser, Result};
use crate::Location;
use crate::builtin::StringAttr;

/// The location after an op or an argument. Unlike any other, it may name an alias that is defined further down.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing {
    Known(Location),
    /// Where the name of the alias stands.
    Deferred(Offset),
}

impl Parser<'_> {
    /// `loc(...)`
    pub(super) fn location(&mut self) -> Result<Location> {
        self.expect("loc")?;
        self.expect("(")?;
        let location = self.location_body()?;
        self.expect(")")?;
        Ok(location)
    }

    pub(super) fn trailing_location(&mut self) -> Result<Option<Trailing>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.expect("(")?;
        let start = self.position();
        let location = match self.cursor.prefixed(b'#') {
            Some(_) => Trailing::Deferred(start),
            None => Trailing::Known(self.location_body()?),
        };
        self.expect(")")?;
        Ok(Some(location))
    }

    /// Call it once the whole file is read.
    pub(super) fn resolve_location(&self, location: Trailing) -> Result<Location> {
        let position = match location {
            Trailing::Known(location) => return Ok(location),
            Trailing::Deferred(position) => position,
        };
        let mut cursor = self.cursor;
        cursor.offset = position.0;
        let name = cursor.prefixed(b'#').unwrap_or_default();
        let alias = self.attributes.aliases.get(name);
        let alias =
            alias.ok_or_else(|| self.error_at(position, format!("location alias '#{name}' was never defined")))?;
        alias
            .value
            .cast(self.ctx())
            .ok_or_else(|| self.error_at(position, format!("expected location, but '#{name}' is not one")))
    }

    fn inner_location(&mut self) -> Result<Location> {
        self.nested(Self::location_body)
    }

    fn location_body(&mut self) -> Result<Location> {
        if self.at("#") {
            let (start, attr) = (self.position(), self.dialect_attribute(None)?);
            attr.cast(self.ctx()).ok_or_else(|| self.error_at(start, "expected location attribute"))
        } else if self.at("\"") {
            self.named_or_file_location()
        } else if self.eat("callsite") {
            self.call_site()
        } else if self.eat("fused") {
            self.fused_location()
        } else if self.eat("unknown") {
            Ok(Location::unknown(self.ctx()))
        } else {
            Err(self.expected("location instance"))
        }
    }

    fn named_or_file_location(&mut self) -> Result<Location> {
        let name = self.name("a string")?;
        if self.eat(":") {
            return self.file_location(name);
        }
        let mut child = Location::unknown(self.ctx());
        if self.eat("(") {
            child = self.inner_location()?;
            self.expect(")")?;
        }
        Ok(Location::named(self.ctx(), name, child))
    }

    /// `1`, `1:2`, `1:2 to :4` or `1:2 to 3:4`
    fn file_location(&mut self, file: StringAttr) -> Result<Location> {
        let mut numbers = smallvec::SmallVec::<[u32; 4]>::new();
        numbers.push(self.integer()?);
        if self.eat(":") {
            numbers.push(self.integer()?);
            if self.eat("to") {
                numbers.extend(self.optional_integer()?);
                self.expect(":")?;
                numbers.push(self.integer()?);
            }
        }
        Ok(Location::file_numbers(self.ctx(), file, &numbers))
    }

    fn call_site(&mut self) -> Result<Location> {
        self.expect("(")?;
        let callee = self.inner_location()?;
        self.expect("at")?;
        let caller = self.inner_location()?;
        self.expect(")")?;
        Ok(Location::call_site(self.ctx(), callee, caller))
    }

    fn fused_location(&mut self) -> Result<Location> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.attribute()?);
            self.expect(">")?;
        }
        let members = self.delimited("[", "]", Self::inner_location)?;
        Ok(Location::fused(self.ctx(), &members, metadata))
    }
}
