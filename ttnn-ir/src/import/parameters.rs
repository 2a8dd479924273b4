//! The parameters of attributes and types.

use super::catalog::{self, Catalog, Def};
use super::format::Syntax;
use super::records::{Argument, Record};
use super::source::quoted;
use super::{Importer, attributes, cpp, enums, types};

pub(super) enum Kind<'a> {
    /// By its name in Rust.
    Integer(&'static str),
    Bool,
    String,
    AffineMap,
    Attribute(&'static attributes::Builtin),
    Type(&'static types::Builtin),
    /// By its handle.
    Defined(String),
    Enum(Record<'a>),
    List(Box<Self>),
    Optional(Box<Self>),
}

pub(super) enum DefaultValue<'a> {
    /// That of an `Option`.
    Absent,
    /// That of a `Vec`.
    Empty,
    Literal(String),
    Cases(Record<'a>, Vec<&'a str>),
}

pub(super) struct Parameter<'a> {
    pub(super) name: &'a str,
    pub(super) summary: &'a str,
    pub(super) kind: Kind<'a>,
    pub(super) default: Option<DefaultValue<'a>>,
    pub(super) syntax: Syntax,
}

pub(super) fn cpp_type<'a>(argument: &Argument<'a>) -> &'a str {
    argument.record.map_or(argument.text, |record| record.text("cppType"))
}

/// The parameters of `def`, or what keeps one of them from being imported.
pub(super) fn read<'a>(catalog: &Catalog<'a>, def: &Def<'a>) -> Result<Vec<Parameter<'a>>, String> {
    let mut parameters: Vec<Parameter<'a>> = Vec::new();
    for argument in def.record.dag("parameters") {
        let name = argument.name;
        if name.is_empty() || parameters.iter().any(|earlier| earlier.name == name) {
            return Err("has parameters that cannot be told apart".to_owned());
        }
        let class = cpp_type(&argument);
        let Some((mut kind, syntax)) = kind_of(catalog, def.namespace(), class) else {
            return Err(format!("has the parameter `{name}` of the C++ type `{}`", class.trim()));
        };
        let text = |field| argument.record.map_or("", |record| record.text(field).trim());
        let is_standard =
            argument.record.is_some_and(|record| record.is("EnumParameter") || record.is("StringRefParameter"));
        let has_own_syntax = !text("parser").is_empty() || !text("printer").is_empty();
        if has_own_syntax && !is_standard {
            return Err(format!("has the parameter `{name}`, whose syntax is written in C++"));
        }
        let default = match text("defaultValue") {
            "" if !matches!(kind, Kind::Optional(_)) => None,
            code => Some(default_of(&kind, code).ok_or_else(|| format!("has a default in C++ for `{name}`"))?),
        };
        if matches!(default, Some(DefaultValue::Absent)) && !matches!(kind, Kind::Optional(_)) {
            kind = Kind::Optional(Box::new(kind));
        }
        // ODS makes up the summary of an enum.
        let summary = if matches!(kind, Kind::Enum(_)) { "" } else { text("summary") };
        parameters.push(Parameter { name, summary, kind, default, syntax });
    }
    Ok(parameters)
}

fn kind_of<'a>(catalog: &Catalog<'a>, namespace: &str, class: &str) -> Option<(Kind<'a>, Syntax)> {
    let bare = cpp::bare(class);
    if let Some(element) = cpp::between(&bare, "ArrayRef<", ">").or_else(|| cpp::between(&bare, "SmallVector<", ">")) {
        let (kind, syntax) = scalar(catalog, namespace, element)?;
        return (!matches!(kind, Kind::String)).then(|| (Kind::List(Box::new(kind)), syntax));
    }
    if let Some(value) = cpp::between(&bare, "optional<", ">") {
        let (kind, syntax) = scalar(catalog, namespace, value)?;
        return matches!(kind, Kind::Integer(_) | Kind::Enum(_)).then(|| (Kind::Optional(Box::new(kind)), syntax));
    }
    scalar(catalog, namespace, class)
}

fn scalar<'a>(catalog: &Catalog<'a>, namespace: &str, class: &str) -> Option<(Kind<'a>, Syntax)> {
    if let Some(record) = cpp::look_up(&catalog.classes, namespace, class) {
        let untyped = || {
            if record.is("Type") {
                types::builtin_of_class("Type").map(Kind::Type)
            } else {
                attributes::builtin_of_class("Attribute").map(Kind::Attribute)
            }
        };
        return Some(match catalog.def_of(record) {
            Some(def) if def.obstacle.is_some() => (Kind::Defined(def.handle.clone()), Syntax::WhenQualified),
            Some(def) => (Kind::Defined(def.handle.clone()), Syntax::Same),
            None if record.is("EnumInfo") => (Kind::Enum(record), Syntax::Same),
            None if record.is("AttrOrTypeDef") && !catalog::is_bare(record) => (untyped()?, Syntax::WhenQualified),
            None => (untyped()?, Syntax::Same),
        });
    }
    let bare = cpp::bare(class);
    let kind = match bare.as_str() {
        "int16_t" => Kind::Integer("i16"),
        "int" | "int32_t" => Kind::Integer("i32"),
        "int64_t" => Kind::Integer("i64"),
        "uint16_t" => Kind::Integer("u16"),
        "unsigned" | "unsignedint" | "uint32_t" => Kind::Integer("u32"),
        "size_t" | "uint64_t" => Kind::Integer("u64"),
        "bool" => Kind::Bool,
        "StringRef" | "string" => Kind::String,
        "AffineMap" => Kind::AffineMap,
        "DistinctAttr" | "FusedLoc" => Kind::Attribute(attributes::builtin_of_class("Attribute")?),
        class if let Some(builtin) = attributes::builtin_of_class(class) => Kind::Attribute(builtin),
        class => Kind::Type(types::builtin_of_class(class)?),
    };
    Some((kind, Syntax::Same))
}

fn default_of<'a>(kind: &Kind<'a>, code: &str) -> Option<DefaultValue<'a>> {
    let is_empty = cpp::is_empty_value(code);
    let literal = match kind {
        Kind::Integer(_) if is_empty => "0".to_owned(),
        Kind::Integer(ty) => attributes::integer_literal(ty, code)?,
        Kind::Bool if is_empty => "false".to_owned(),
        Kind::Bool => code.parse::<bool>().ok()?.to_string(),
        Kind::String if is_empty => quoted(""),
        Kind::String => quoted(&cpp::string(code)?),
        Kind::Enum(record) => return Some(DefaultValue::Cases(*record, enums::symbols_of(*record, code)?)),
        Kind::List(_) => return is_empty.then_some(DefaultValue::Empty),
        _ => return is_empty.then_some(DefaultValue::Absent),
    };
    Some(DefaultValue::Literal(literal))
}

impl<'a> Importer<'a> {
    pub(super) fn parameter_type(&mut self, kind: &Kind<'a>) -> String {
        match kind {
            Kind::Integer(name) => (*name).to_owned(),
            Kind::Bool => "bool".to_owned(),
            Kind::String => "String".to_owned(),
            Kind::AffineMap => self.imports.add("builtin", "AffineMap").to_owned(),
            Kind::Attribute(builtin) => builtin.import(&mut self.imports).to_owned(),
            Kind::Type(builtin) => builtin.import(&mut self.imports).to_owned(),
            Kind::Defined(handle) => handle.clone(),
            Kind::Enum(record) if enums::is_flags(*record) => {
                format!("{}<{}>", self.imports.add("", "Flags"), self.enumeration(*record).name)
            }
            Kind::Enum(record) => self.enumeration(*record).name.clone(),
            Kind::List(element) => format!("Vec<{}>", self.parameter_type(element)),
            Kind::Optional(value) => format!("Option<{}>", self.parameter_type(value)),
        }
    }
}
