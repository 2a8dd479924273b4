//! Locations.

use smallvec::SmallVec;

use super::parser::{Offset, Parser, Result};
use super::recovery::MissingAlias;
use crate::Location;
use crate::builtin::StringAttr;

/// The location after an op or an argument. Unlike any other, it may name an alias that is defined further down.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing {
    Known(Location),
    /// Where the name of the alias stands.
    Deferred(Offset),
}

/// A location that waits for the one inside it.
enum Link {
    /// `"name"(`
    Name(StringAttr),
    /// `callsite(`
    Callee,
    /// `callsite(callee at`
    Caller { callee: Location },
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

    #[inline]
    pub(super) fn trailing_location(&mut self) -> Result<Option<Trailing>> {
        if self.eat("loc") { self.bracketed_location().map(Some) } else { Ok(None) }
    }

    fn bracketed_location(&mut self) -> Result<Trailing> {
        self.expect("(")?;
        let start = self.position();
        let location = match self.cursor.prefixed(b'#') {
            Some(_) => Trailing::Deferred(start),
            None => Trailing::Known(self.location_body()?),
        };
        self.expect(")")?;
        Ok(location)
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
        let Some(alias) = self.attributes.aliases.get(name) else {
            let error = self.error_at(position, format!("location alias '#{name}' was never defined"));
            return Err(error.caused_by(MissingAlias(format!("#{name}"))));
        };
        alias
            .value
            .cast(self.ctx())
            .ok_or_else(|| self.error_at(position, format!("expected location, but '#{name}' is not one")))
    }

    /// Names and call sites are read without recursion, so that a call stack of any depth fits.
    fn location_body(&mut self) -> Result<Location> {
        let mut open = SmallVec::<[Link; 4]>::new();
        loop {
            let mut location = self.innermost_location(&mut open)?;
            loop {
                location = match open.pop() {
                    None => return Ok(location),
                    Some(Link::Name(name)) => Location::named(self.ctx(), name, location),
                    Some(Link::Caller { callee }) => Location::call_site(self.ctx(), callee, location),
                    Some(Link::Callee) => break,
                };
                self.expect(")")?;
            }
            self.expect("at")?;
            open.push(Link::Caller { callee: location });
        }
    }

    /// Adds to `open` each name and call site that starts here, and reads the location after them.
    fn innermost_location(&mut self, open: &mut SmallVec<[Link; 4]>) -> Result<Location> {
        loop {
            if self.eat("callsite") {
                self.expect("(")?;
                open.push(Link::Callee);
            } else if self.at("\"") {
                let name = self.name("a string")?;
                if self.eat(":") {
                    return self.file_location(name);
                }
                if !self.eat("(") {
                    return Ok(Location::named(self.ctx(), name, Location::unknown(self.ctx())));
                }
                open.push(Link::Name(name));
            } else {
                return self.unlinked_location();
            }
        }
    }

    fn unlinked_location(&mut self) -> Result<Location> {
        if self.at("#") {
            let start = self.position();
            let attr = self.dialect_attribute(None)?;
            attr.cast(self.ctx()).ok_or_else(|| self.error_at(start, "expected location attribute"))
        } else if self.eat("fused") {
            self.nested(Self::fused_location)
        } else if self.eat("unknown") {
            Ok(Location::unknown(self.ctx()))
        } else {
            Err(self.expected("location instance"))
        }
    }

    /// `1`, `1:2`, `1:2 to :4` or `1:2 to 3:4`
    fn file_location(&mut self, file: StringAttr) -> Result<Location> {
        let mut numbers = SmallVec::<[u32; 4]>::new();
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

    fn fused_location(&mut self) -> Result<Location> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.attribute()?);
            self.expect(">")?;
        }
        let members = self.delimited("[", "]", Self::location_body)?;
        Ok(Location::fused(self.ctx(), &members, metadata))
    }
}
