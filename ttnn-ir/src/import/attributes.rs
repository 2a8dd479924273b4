//! The attributes and native properties of ops.

use super::catalog::{self, Catalog};
use super::format::Syntax;
use super::records::Record;
use super::source::{Imports, quoted};
use super::{Importer, cpp, enums};
use crate::builtin::{ArrayAttr, DenseArrayAttr, IntegerAttr};
use crate::{AttrHandle, Context};

/// What the plain value of a handle is, as far as a default can be written for it.
#[derive(Clone, Copy, PartialEq)]
enum Plain {
    Integer(&'static str),
    Integers(&'static str),
    F32,
    F64,
    Bool,
    String,
    /// A list of anything else.
    List,
    Other,
}

/// A handle of `ttnn_ir`.
#[derive(PartialEq)]
pub(super) struct Builtin {
    pub(super) handle: &'static str,
    /// The record of MLIR's library that means the same.
    record: &'static str,
    /// The C++ class that means the same.
    class: &'static str,
    plain: Plain,
}

const fn row(handle: &'static str, record: &'static str, class: &'static str, plain: Plain) -> Builtin {
    Builtin { handle, record, class, plain }
}

static BUILTINS: [Builtin; 46] = [
    row("Attribute", "AnyAttr", "Attribute", Plain::Other),
    row("UnitAttr", "UnitAttr", "UnitAttr", Plain::Other),
    row("BoolAttr", "BoolAttr", "BoolAttr", Plain::Bool),
    row("IntegerAttr", "APIntAttr", "IntegerAttr", Plain::Other),
    row("IndexAttr", "IndexAttr", "", Plain::Integer("i64")),
    row("I8Attr", "I8Attr", "", Plain::Integer("i8")),
    row("I16Attr", "I16Attr", "", Plain::Integer("i16")),
    row("I32Attr", "I32Attr", "", Plain::Integer("i32")),
    row("I64Attr", "I64Attr", "", Plain::Integer("i64")),
    row("Si8Attr", "SI8Attr", "", Plain::Integer("i8")),
    row("Si16Attr", "SI16Attr", "", Plain::Integer("i16")),
    row("Si32Attr", "SI32Attr", "", Plain::Integer("i32")),
    row("Si64Attr", "SI64Attr", "", Plain::Integer("i64")),
    row("Ui8Attr", "UI8Attr", "", Plain::Integer("u8")),
    row("Ui16Attr", "UI16Attr", "", Plain::Integer("u16")),
    row("Ui32Attr", "UI32Attr", "", Plain::Integer("u32")),
    row("Ui64Attr", "UI64Attr", "", Plain::Integer("u64")),
    row("FloatAttr", "Builtin_FloatAttr", "FloatAttr", Plain::Other),
    row("F32Attr", "F32Attr", "", Plain::F32),
    row("F64Attr", "F64Attr", "", Plain::F64),
    row("StringAttr", "StrAttr", "StringAttr", Plain::String),
    row("SymbolNameAttr", "SymbolNameAttr", "", Plain::String),
    row("SymbolRefAttr", "SymbolRefAttr", "SymbolRefAttr", Plain::Other),
    row("FlatSymbolRefAttr", "FlatSymbolRefAttr", "FlatSymbolRefAttr", Plain::Other),
    row("TypeAttr", "TypeAttr", "TypeAttr", Plain::Other),
    row("FunctionTypeAttr", "", "", Plain::Other),
    row("AffineMapAttr", "AffineMapAttr", "AffineMapAttr", Plain::Other),
    row("IntegerSetAttr", "Builtin_IntegerSetAttr", "IntegerSetAttr", Plain::Other),
    row("StridedLayoutAttr", "StridedLayoutAttr", "StridedLayoutAttr", Plain::Other),
    row("Location", "LocationAttr", "LocationAttr", Plain::Other),
    row("ArrayAttr", "ArrayAttr", "ArrayAttr", Plain::List),
    row("I32ArrayAttr", "I32ArrayAttr", "", Plain::Integers("i32")),
    row("I64ArrayAttr", "I64ArrayAttr", "", Plain::Integers("i64")),
    row("F32ArrayAttr", "F32ArrayAttr", "", Plain::List),
    row("DictionaryAttr", "DictionaryAttr", "DictionaryAttr", Plain::List),
    row("DenseBoolArrayAttr", "DenseBoolArrayAttr", "DenseBoolArrayAttr", Plain::List),
    row("DenseI8ArrayAttr", "DenseI8ArrayAttr", "DenseI8ArrayAttr", Plain::Integers("i8")),
    row("DenseI16ArrayAttr", "DenseI16ArrayAttr", "DenseI16ArrayAttr", Plain::Integers("i16")),
    row("DenseI32ArrayAttr", "DenseI32ArrayAttr", "DenseI32ArrayAttr", Plain::Integers("i32")),
    row("DenseI64ArrayAttr", "DenseI64ArrayAttr", "DenseI64ArrayAttr", Plain::Integers("i64")),
    row("DenseF32ArrayAttr", "DenseF32ArrayAttr", "DenseF32ArrayAttr", Plain::List),
    row("DenseF64ArrayAttr", "DenseF64ArrayAttr", "DenseF64ArrayAttr", Plain::List),
    row("ElementsAttr", "ElementsAttr", "ElementsAttr", Plain::Other),
    row("DenseIntElementsAttr", "AnyIntElementsAttr", "DenseIntElementsAttr", Plain::Other),
    row("I64ElementsAttr", "I64ElementsAttr", "", Plain::Other),
    row("OpaqueAttr", "", "", Plain::Other),
];

pub(super) fn handle_names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|builtin| builtin.handle)
}

pub(super) fn builtin_of_class(class: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.class == class && !class.is_empty())
}

impl Builtin {
    pub(super) fn import(&self, imports: &mut Imports) -> &'static str {
        let is_in_prelude = matches!(self.handle, "Attribute" | "Location");
        imports.add(if is_in_prelude { "prelude" } else { "builtin" }, self.handle)
    }
}

#[derive(PartialEq)]
pub(super) enum Handle<'a> {
    Builtin(&'static Builtin),
    Defined(Record<'a>),
    /// An enum in an integer.
    Enum(Record<'a>),
    OneOf(Vec<Self>),
}

impl<'a> Handle<'a> {
    fn named(handle: &str) -> Self {
        Self::Builtin(BUILTINS.iter().find(|builtin| builtin.handle == handle).unwrap_or(&BUILTINS[0]))
    }

    pub(super) fn is(&self, handle: &str) -> bool {
        matches!(self, Self::Builtin(builtin) if builtin.handle == handle)
    }

    pub(super) fn stored_enums(&self) -> Vec<Record<'a>> {
        match self {
            Self::Enum(record) => vec![*record],
            Self::OneOf(choices) => choices.iter().flat_map(Self::stored_enums).collect(),
            Self::Builtin(_) | Self::Defined(_) => Vec::new(),
        }
    }
}

/// An attribute or a native property of an op.
pub(super) struct Attr<'a> {
    pub(super) handle: Handle<'a>,
    /// Whether the handle accepts no more than the record does.
    pub(super) is_exact: bool,
    pub(super) syntax: Syntax,
    pub(super) is_optional: bool,
    pub(super) is_property: bool,
    /// In C++, or empty.
    pub(super) default: &'a str,
    /// Whether the default is MLIR text in a C++ string, as an export writes some.
    is_default_text: bool,
}

impl<'a> Attr<'a> {
    pub(super) fn of(catalog: &Catalog<'a>, record: Record<'a>) -> Self {
        if record.is("Property") {
            return Self::property(record);
        }
        let mut attr = Self::classify(catalog, record, true);
        attr.is_optional = record.flag("isOptional") || attr.handle.is("UnitAttr");
        let default = record.text("defaultValue").trim();
        let is_null = matches!(cpp::bare(default).as_str(), "nullptr" | "nullopt");
        attr.is_optional |= is_null;
        attr.default = if is_null || attr.handle.is("UnitAttr") { "" } else { default };
        attr.is_default_text = record.is("DefaultParsedAttr");
        attr
    }

    fn new(handle: Handle<'a>, is_exact: bool, syntax: Syntax) -> Self {
        Self { handle, is_exact, syntax, is_optional: false, is_property: false, default: "", is_default_text: false }
    }

    fn classify(catalog: &Catalog<'a>, record: Record<'a>, may_have_choices: bool) -> Self {
        let record = record.record("parsedAttr").unwrap_or(record);
        for base in record.chain("baseAttr") {
            let is_same = base.record("predicate") == record.record("predicate");
            if let Some(builtin) = BUILTINS.iter().find(|builtin| builtin.record == base.name) {
                return Self::new(Handle::Builtin(builtin), is_same, Syntax::Same);
            }
            if base.is("EnumAttrInfo") && enums::is_storable(base) {
                return Self::new(Handle::Enum(base), is_same, Syntax::Same);
            }
            if let Some(def) = catalog.def_of(base) {
                let syntax = if def.obstacle.is_some() { Syntax::WhenQualified } else { Syntax::Same };
                return Self::new(Handle::Defined(base), is_same, syntax);
            }
            if base.is("AnyAttrOf") && may_have_choices {
                let mut attr = Self::one_of(catalog, base);
                attr.is_exact &= is_same;
                return attr;
            }
            if base.is("TypeAttrBase") && cpp::bare(base.text("returnType")) == "FunctionType" {
                return Self::new(Handle::named("FunctionTypeAttr"), is_same, Syntax::Same);
            }
        }
        Self::by_class(catalog, record)
    }

    fn by_class(catalog: &Catalog<'a>, record: Record<'a>) -> Self {
        let class = cpp::bare(record.text("storageType"));
        let test = record.record("predicate").map(|predicate| cpp::bare(predicate.text("predExpr")));
        let is_exact = test.is_none_or(|test| test == "(true)" || test == format!("(isa<{class}>($_self))"));
        if let Some(builtin) = builtin_of_class(if class.is_empty() { "Attribute" } else { &class }) {
            // A format leaves out a type that the record implies, and the wider handle does not.
            let has_implied_type = record.record("valueType").is_some() && builtin.handle != "StringAttr";
            let syntax = if has_implied_type { Syntax::Different } else { Syntax::Same };
            return Self::new(Handle::Builtin(builtin), is_exact, syntax);
        }
        let syntax = match cpp::look_up(&catalog.classes, "", &class) {
            Some(found) if found.is("AttrInterface") || (found.is("AttrDef") && catalog::is_bare(found)) => {
                Syntax::Same
            }
            _ if record.chain("baseAttr").any(|base| base.is("EnumAttrInfo")) => Syntax::Different,
            _ => Syntax::WhenQualified,
        };
        Self::new(Handle::named("Attribute"), false, syntax)
    }

    fn one_of(catalog: &Catalog<'a>, record: Record<'a>) -> Self {
        // The summaries of the choices are joined in a buffer of fixed size.
        const MOST: usize = 8;
        let mut choices = Vec::new();
        let mut is_exact = true;
        for choice in record.records("allowedAttributes") {
            let choice = Self::classify(catalog, choice, false);
            is_exact &= choice.is_exact;
            if !choices.contains(&choice.handle) {
                choices.push(choice.handle);
            }
        }
        if !(2..=MOST).contains(&choices.len()) || choices.iter().any(|choice| choice.is("Attribute")) {
            return Self::new(Handle::named("Attribute"), false, Syntax::Same);
        }
        Self::new(Handle::OneOf(choices), is_exact, Syntax::Same)
    }

    fn property(record: Record<'a>) -> Self {
        let wrappers: Vec<_> = record.chain("baseProperty").collect();
        let base = wrappers[wrappers.len() - 1];
        let optionals = wrappers.iter().filter(|wrapper| wrapper.is("OptionalProp")).count();
        let handle = match cpp::bare(base.text("storageType")).as_str() {
            _ if optionals > 1 || base.flag("storeInCustomAttribute") => None,
            _ if base.is("_cls_UnitProp") => (optionals == 0).then(|| Handle::named("UnitAttr")),
            _ if base.is("EnumProp") => base.record("enum").filter(|&info| enums::is_storable(info)).map(Handle::Enum),
            "bool" if base.is("IntProp") => Some(Handle::named("BoolAttr")),
            "int32_t" if base.is("IntProp") => Some(Handle::named("I32Attr")),
            "int64_t" if base.is("IntProp") => Some(Handle::named("I64Attr")),
            "string" if base.is("_cls_StringProp") => Some(Handle::named("StringAttr")),
            "SmallVector<int32_t>" if base.is("IntArrayProp") => Some(Handle::named("DenseI32ArrayAttr")),
            "SmallVector<int64_t>" if base.is("IntArrayProp") => Some(Handle::named("DenseI64ArrayAttr")),
            _ => None,
        };
        let Some(handle) = handle else {
            return Self { is_optional: true, ..Self::new(Handle::named("Attribute"), false, Syntax::Different) };
        };
        let is_optional = optionals == 1 || handle.is("UnitAttr");
        let is_exact = !wrappers.iter().any(|wrapper| wrapper.is("ConfinedProp"));
        let syntax = if base.text("mnemonic").is_empty() { Syntax::Same } else { Syntax::Different };
        let default = if is_optional { "" } else { record.text("defaultValue").trim() };
        Self { is_optional, is_property: true, default, ..Self::new(handle, is_exact, syntax) }
    }
}

/// The number that `code` spells, if the Rust type `ty` can hold it.
pub(super) fn integer_literal(ty: &str, code: &str) -> Option<String> {
    let bits: u32 = ty[1..].parse().ok()?;
    let range = if ty.starts_with('i') { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1i128 << bits };
    let number = cpp::integer(code)?;
    range.contains(&number).then(|| number.to_string())
}

/// The C++ for a list of integers, or an empty one, that is given as MLIR text in a C++ string.
fn list_of_text(code: &str) -> Option<String> {
    let ctx = Context::new();
    let text = cpp::string(code)?;
    let attr = crate::text::parse_attribute(&ctx, &text).ok()?;
    if text == "{}" || attr.cast::<DenseArrayAttr>(&ctx).is_some_and(|array| array.element_count(&ctx) == 0) {
        return Some("{}".to_owned());
    }
    let mut numbers = Vec::new();
    for element in attr.cast::<ArrayAttr>(&ctx)?.value(&ctx) {
        numbers.push(element.cast::<IntegerAttr>(&ctx)?.to_i64(&ctx).to_string());
    }
    Some(format!("{{{}}}", numbers.join(",")))
}

fn literal(plain: Plain, code: &str) -> Option<String> {
    match plain {
        Plain::Integer(ty) => integer_literal(ty, code),
        Plain::Integers(ty) => {
            let items: Option<Vec<_>> = cpp::list(code)?.iter().map(|item| integer_literal(ty, item)).collect();
            Some(format!("[{}]", items?.join(", ")))
        }
        Plain::F32 => {
            Some(cpp::float(code)? as f32).filter(|number| number.is_finite()).map(|number| format!("{number:?}"))
        }
        Plain::F64 => Some(format!("{:?}", cpp::float(code)?)),
        Plain::Bool => Some(code.parse::<bool>().ok()?.to_string()),
        Plain::String if cpp::is_empty_value(code) => Some(quoted("")),
        Plain::String => Some(quoted(&cpp::string(code)?)),
        Plain::List => cpp::is_empty_value(code).then(|| "[]".to_owned()),
        Plain::Other => None,
    }
}

impl<'a> Importer<'a> {
    pub(super) fn attr_type(&mut self, handle: &Handle<'a>) -> String {
        match handle {
            Handle::Builtin(builtin) => builtin.import(&mut self.imports).to_owned(),
            Handle::Defined(record) => self.catalog.def_of(*record).map(|def| def.handle.clone()).unwrap_or_default(),
            Handle::Enum(record) => self.stored_handle(*record),
            Handle::OneOf(choices) => {
                let choices = choices.iter().map(|choice| self.attr_type(choice)).collect();
                self.one_of(choices)
            }
        }
    }

    /// The handle of an attribute that is one of these, which is declared on its first use.
    fn one_of(&mut self, choices: Vec<String>) -> String {
        if let Some((name, _)) = self.one_ofs.get(&choices) {
            return format!("{name}Attr");
        }
        let mut variants = super::names::Names::of_enum();
        let variant = |handle: &String| {
            let stem = handle.strip_suffix("Attr").filter(|stem| !stem.is_empty());
            variants.claim(&[stem.unwrap_or(handle)], &[""])
        };
        let variants: Vec<_> = choices.iter().map(variant).collect();
        let name = self.names.claim(&[&variants.join("Or")], &["", "Attr"]);
        let mut source = format!("attr_one_of! {{\n    pub struct {name}Attr;\n    pub enum {name} {{\n");
        for (variant, handle) in variants.iter().zip(&choices) {
            source += &format!("        {variant}({handle}),\n");
        }
        source += "    }\n}\n";
        self.one_ofs.insert(choices, (name.clone(), source));
        format!("{name}Attr")
    }

    /// A Rust expression for the default of `attr`, if its C++ is plain enough.
    pub(super) fn attr_default(&mut self, attr: &Attr<'a>) -> Option<String> {
        let enumeration = match &attr.handle {
            Handle::Builtin(builtin) if attr.is_default_text => {
                return literal(builtin.plain, &list_of_text(attr.default)?);
            }
            Handle::Builtin(builtin) => return literal(builtin.plain, attr.default),
            Handle::Enum(record) => *record,
            Handle::Defined(record) => *self.wrappers.get(record.name)?,
            Handle::OneOf(_) => return None,
        };
        let symbols = enums::symbols_of(enumeration, attr.default)?;
        Some(self.enumeration(enumeration).value(&symbols))
    }
}
