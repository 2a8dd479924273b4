//! Types.

use super::printer::{Item, Printer};
use crate::builtin::storage::TypeData;
use crate::builtin::{AffineMapAttr, Signedness};
use crate::{AttrHandle, Attribute, Type};

impl Printer<'_> {
    /// Prints a type, by its alias if it has one.
    pub fn ty(&mut self, ty: impl Into<Type>) {
        let ty = ty.into();
        self.item(Item::Type(ty), |printer| printer.spell_out_type(ty));
    }

    /// Prints the alias of `ty` and returns `true`, or else prints nothing. It is for syntax that shortens the type.
    pub fn type_alias(&mut self, ty: impl Into<Type>) -> bool {
        self.alias(Item::Type(ty.into()))
    }

    /// Prints types with commas between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.separated(types, Self::ty);
    }

    /// Prints `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>) {
        self.write("(");
        self.types(inputs);
        self.write(")");
        self.arrow_types(results);
    }

    pub(super) fn spell_out_type(&mut self, ty: Type) {
        let ctx = self.ctx;
        match *ty.data(ctx) {
            TypeData::Integer { width, signedness } => {
                self.write(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.integer(width);
            }
            TypeData::Index => self.write("index"),
            TypeData::Float(kind) => self.write(kind.name()),
            TypeData::None => self.write("none"),
            TypeData::Complex(part) => self.angled("complex", |printer| printer.ty(part)),
            TypeData::Tuple(ref members) => self.angled("tuple", |printer| printer.types(members.iter().copied())),
            TypeData::Function { ref inputs, ref results } => {
                self.function_type(inputs.iter().copied(), results.iter().copied());
            }
            TypeData::RankedTensor { ref shape, element, encoding } => self.angled("tensor", |printer| {
                printer.shape_and_element(Some(shape), element);
                if let Some(encoding) = encoding {
                    printer.write(", ");
                    printer.attribute(encoding);
                }
            }),
            TypeData::UnrankedTensor { element } => {
                self.angled("tensor", |printer| printer.shape_and_element(None, element))
            }
            TypeData::MemRef { ref shape, element, layout, memory_space } => {
                // An identity map is not printed even if it has symbols.
                let is_identity = |map: AffineMapAttr| map.value(ctx).is_identity();
                let layout = layout.filter(|layout| !layout.cast(ctx).is_some_and(is_identity));
                self.memref(Some(shape), element, [layout, memory_space]);
            }
            TypeData::UnrankedMemRef { element, memory_space } => self.memref(None, element, [None, memory_space]),
            TypeData::Vector { ref shape, element, ref scalable } => self.angled("vector", |printer| {
                for (size, &scalable) in shape.iter().zip(scalable) {
                    if scalable { write!(printer, "[{size}]x") } else { write!(printer, "{size}x") }
                }
                printer.ty(element);
            }),
            TypeData::Opaque { dialect, ref body } => {
                self.dialect_symbol("!", dialect.value(ctx), |printer| printer.write(body))
            }
            TypeData::Dialect(ref value) => self.defined("!", value),
        }
    }

    /// Prints `keyword<body>`.
    pub(super) fn angled(&mut self, keyword: &str, body: impl FnOnce(&mut Self)) {
        self.out.extend([keyword, "<"]);
        body(self);
        self.write(">");
    }

    fn shape_and_element(&mut self, shape: Option<&[i64]>, element: Type) {
        match shape {
            None => self.write("*x"),
            Some([]) => {}
            Some(shape) => {
                self.dimension_list(shape);
                self.write("x");
            }
        }
        self.ty(element);
    }

    fn memref(&mut self, shape: Option<&[i64]>, element: Type, attributes: [Option<Attribute>; 2]) {
        self.angled("memref", |printer| {
            printer.shape_and_element(shape, element);
            for attr in attributes.into_iter().flatten() {
                printer.write(", ");
                printer.element_attribute(attr);
            }
        });
    }
}
