//! A dialect's own encoding of its attributes and types.

use super::{Reader, Writer, builtin_attrs, builtin_types};
use crate::{Attribute, Context, Diagnostic, Type};

/// A compact encoding for a dialect's attributes and types, given as `bytecode` to [`dialect!`](crate::dialect!).
/// Without one they are stored as their text.
///
/// A `write_` method is called more than once for a value, and must do the same each time.
#[doc(alias = "BytecodeDialectInterface")]
pub trait Encoding: Sync {
    /// Writes `attr` and returns `true`, or writes nothing and returns `false` to have it stored as text.
    fn write_attribute(&self, attr: Attribute, writer: &mut Writer<'_>) -> bool {
        let _ = (attr, writer);
        false
    }

    /// Reads what [`write_attribute`](Self::write_attribute) wrote.
    ///
    /// # Errors
    /// If the bytes are not such an attribute.
    fn read_attribute(&self, reader: &mut Reader<'_>) -> Result<Attribute, Diagnostic> {
        Err(reader.error("this dialect has no encoding for attributes"))
    }

    /// Writes `ty` and returns `true`, or writes nothing and returns `false` to have it stored as text.
    fn write_type(&self, ty: Type, writer: &mut Writer<'_>) -> bool {
        let _ = (ty, writer);
        false
    }

    /// Reads what [`write_type`](Self::write_type) wrote.
    ///
    /// # Errors
    /// If the bytes are not such a type.
    fn read_type(&self, reader: &mut Reader<'_>) -> Result<Type, Diagnostic> {
        Err(reader.error("this dialect has no encoding for types"))
    }
}

pub(super) const BUILTIN: &str = "builtin";

struct Builtin;

impl Encoding for Builtin {
    fn write_attribute(&self, attr: Attribute, writer: &mut Writer<'_>) -> bool {
        builtin_attrs::write(attr, writer)
    }

    fn read_attribute(&self, reader: &mut Reader<'_>) -> Result<Attribute, Diagnostic> {
        builtin_attrs::read(reader)
    }

    fn write_type(&self, ty: Type, writer: &mut Writer<'_>) -> bool {
        builtin_types::write(ty, writer)
    }

    fn read_type(&self, reader: &mut Reader<'_>) -> Result<Type, Diagnostic> {
        builtin_types::read(reader)
    }
}

pub(super) fn of_dialect(ctx: &Context, name: &str) -> Option<&'static dyn Encoding> {
    if name == BUILTIN {
        Some(&Builtin)
    } else {
        ctx.registry.named(name).filter_map(|dialect| dialect.bytecode).last()
    }
}
