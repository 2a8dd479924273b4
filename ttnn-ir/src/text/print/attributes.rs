//! Attributes.

use super::printer::{Item, Printer};
use crate::builtin::storage::{AttrData, TypeData};
use crate::builtin::{FloatKind, NamedAttribute, Signedness, UnitAttr};
use crate::def::DialectValue;
use crate::text::float;
use crate::{AttrHandle, Attribute, Location};

impl Printer<'_> {
    /// Prints an attribute, by its alias if it has one.
    pub fn attribute(&mut self, attr: impl Into<Attribute>) {
        let attr = attr.into();
        self.item(Item::Attribute(attr), |printer| printer.spell_out_attribute(attr, true));
    }

    /// Prints an attribute without the `: type` after it, for syntax in which the type is known.
    pub fn attribute_without_type(&mut self, attr: impl Into<Attribute>) {
        let attr = attr.into();
        if attr.ty(self.ctx).is_some() { self.spell_out_attribute(attr, false) } else { self.attribute(attr) }
    }

    /// Prints the alias of `attr` and returns `true`, or else prints nothing. It is for syntax that shortens the
    /// attribute.
    pub fn attribute_alias(&mut self, attr: impl Into<Attribute>) -> bool {
        self.alias(Item::Attribute(attr.into()))
    }

    /// Prints an attribute as in an array, where a number goes without the type that it has by default.
    pub(super) fn element_attribute(&mut self, attr: Attribute) {
        let ctx = self.ctx;
        match *attr.data(ctx) {
            AttrData::Integer { ty, bits }
                if matches!(ty.data(ctx), TypeData::Integer { width: 64, signedness: Signedness::Signless }) =>
            {
                self.integer(bits as i64);
            }
            AttrData::Float { ty, bits: [bits, _] } if ty.kind(ctx) == FloatKind::F64 => {
                if !float::spell(&mut self.out, FloatKind::F64, bits.into()) {
                    self.write(" : f64");
                }
            }
            _ => self.attribute(attr),
        }
    }

    /// Prints `{a = 1, b}`.
    pub fn dictionary(&mut self, entries: &[NamedAttribute]) {
        let ctx = self.ctx;
        self.entries(entries.iter().map(|entry| (entry.name.bytes(ctx), entry.value)));
    }

    pub(super) fn entries<'n>(&mut self, entries: impl Iterator<Item = (&'n [u8], Attribute)>) {
        self.write("{");
        self.separated(entries, |printer, (name, value)| {
            printer.keyword_or_string(name);
            if !value.is::<UnitAttr>(printer.ctx) {
                printer.write(" = ");
                printer.attribute(value);
            }
        });
        self.write("}");
    }

    pub(super) fn spell_out_attribute(&mut self, attr: Attribute, with_type: bool) {
        let ctx = self.ctx;
        match *attr.data(ctx) {
            AttrData::Unit => self.write("unit"),
            AttrData::Integer { ty, bits } if ty.is::<crate::builtin::I1Type>(ctx) => {
                return self.write(if bits == 0 { "false" } else { "true" });
            }
            AttrData::Integer { ty, bits } => self.number(ty, &bits.to_le_bytes()),
            AttrData::WideInteger { ty, ref words } => self.number(ty, bytemuck::cast_slice(words)),
            AttrData::Float { ty, ref bits } => self.number(ty.into(), bytemuck::cast_slice(bits)),
            AttrData::String(ref text) => self.string(&**text),
            AttrData::UnusualString(ref string) => self.string(&string.bytes),
            AttrData::Type(ty) => self.ty(ty),
            AttrData::Array(ref elements) => {
                self.write("[");
                self.separated(elements.iter().copied(), Self::element_attribute);
                self.write("]");
            }
            AttrData::Dictionary(ref entries) => self.dictionary(entries),
            AttrData::SymbolRef { root, ref nested } => {
                self.symbol_name(root.bytes(ctx));
                for symbol in nested {
                    self.write("::");
                    self.symbol_name(symbol.name(ctx).bytes(ctx));
                }
            }
            AttrData::AffineMap(ref map) => self.angled("affine_map", |printer| printer.affine_map(map)),
            AttrData::IntegerSet(ref set) => self.angled("affine_set", |printer| printer.integer_set(set)),
            AttrData::StridedLayout { offset, ref strides } => {
                self.angled("strided", |printer| printer.strides(strides, offset))
            }
            AttrData::DenseArray { element, ref data } => {
                self.angled("array", |printer| printer.dense_array(element, data))
            }
            AttrData::DenseElements { .. } | AttrData::DenseStrings { .. } => {
                self.angled("dense", |printer| printer.dense_elements(attr, true));
            }
            AttrData::DenseResource { resource, .. } => self.resource(resource),
            AttrData::Sparse { indices, values, .. } => {
                self.angled("sparse", |printer| printer.sparse_elements(indices, values))
            }
            AttrData::Distinct { referenced, .. } => self.distinct(attr, referenced),
            AttrData::Opaque { dialect, ref body, .. } => {
                self.dialect_symbol("#", dialect.value(ctx), |printer| printer.write(body))
            }
            AttrData::Dialect(ref value) => self.defined("#", value),
            AttrData::UnknownLoc
            | AttrData::FileLoc(_)
            | AttrData::NameLoc { .. }
            | AttrData::CallSiteLoc { .. }
            | AttrData::FusedLoc { .. } => self.inline_location(Location::wrap(attr)),
        }
        if with_type && let Some(ty) = attr.ty(ctx) {
            self.write(" : ");
            self.ty(ty);
        }
    }

    /// An attribute or type of a registered dialect.
    pub(super) fn defined(&mut self, sigil: &str, value: &DialectValue) {
        self.dialect_symbol(sigil, value.info.dialect(), |printer| {
            printer.write(value.info.mnemonic());
            value.print(printer);
        });
    }

    fn strides(&mut self, strides: &[i64], offset: i64) {
        self.write("[");
        self.separated(strides.iter().copied(), Self::size);
        self.write("]");
        if offset != 0 {
            self.write(", offset: ");
            self.size(offset);
        }
    }

    fn distinct(&mut self, attr: Attribute, referenced: Attribute) {
        let next = self.distinct.len();
        let number = *self.distinct.entry(attr).or_insert(next);
        write!(self, "distinct[{number}]<");
        if !referenced.is::<UnitAttr>(self.ctx) {
            self.attribute(referenced);
        }
        self.write(">");
    }
}
