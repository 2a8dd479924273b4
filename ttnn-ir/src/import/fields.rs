//! The fields of ops.

use std::collections::BTreeSet;

use super::attributes::{Attr, Handle};
use super::catalog::{self, Op};
use super::docs::Docs;
use super::format::Syntax;
use super::names::field_identifiers;
use super::records::{Argument, Record};
use super::source::quoted;
use super::types::{self, Constraint};
use super::{Importer, cpp, traits};
use crate::Arity;

const SEGMENT_SIZES: [&str; 4] =
    ["operandSegmentSizes", "resultSegmentSizes", "operand_segment_sizes", "result_segment_sizes"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

pub(super) struct Field<'a> {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) identifier: String,
    pub(super) summary: &'a str,
    pub(super) arity: Arity,
    /// Its whole Rust type.
    pub(super) ty: String,
    pub(super) options: Vec<String>,
    pub(super) effects: BTreeSet<&'static str>,
    /// How a format writes it or, for an operand or a result, its type.
    pub(super) syntax: Syntax,
    pub(super) has_default: bool,
    pub(super) is_property: bool,
    /// Whether only one type fits it.
    pub(super) is_buildable: bool,
    /// The handle of `ttnn_ir` that an attribute has, or nothing.
    pub(super) builtin: &'static str,
}

/// The record that constrains an argument, which `Arg` and `Res` wrap.
pub(super) fn constraint_of<'a>(argument: &Argument<'a>) -> Option<Record<'a>> {
    argument.record?.chain("constraint").last()
}

/// A field before it has a name in Rust.
struct Declared<'a> {
    kind: Kind,
    name: String,
    /// The `Arg` or `Res` around its constraint, or that itself.
    outer: Record<'a>,
    constraint: Record<'a>,
}

/// The fields of `op`, or why no struct can have them.
fn declared(op: Record<'_>) -> Result<Vec<Declared<'_>>, String> {
    let lists = [
        ("arguments", Kind::Operand, "operand"),
        ("results", Kind::Result, "result"),
        ("regions", Kind::Region, "region"),
        ("successors", Kind::Successor, "successor"),
    ];
    let mut taken: BTreeSet<String> =
        lists.iter().flat_map(|(list, ..)| op.dag(list)).map(|argument| argument.name.to_owned()).collect();
    let mut fields: Vec<Declared<'_>> = Vec::new();
    for (list, kind, noun) in lists {
        for argument in op.dag(list) {
            let Some((outer, constraint)) = argument.record.zip(constraint_of(&argument)) else {
                return Err(format!("one of its {list} is no record"));
            };
            let is_attribute = kind == Kind::Operand && (constraint.is("Attr") || constraint.is("Property"));
            let mut name = argument.name.to_owned();
            if name.is_empty() {
                let stem = if constraint.is("Variadic") { format!("{noun}s") } else { noun.to_owned() };
                let numbered = (1..).map(|number| format!("{stem}{number}"));
                name = std::iter::once(stem.clone())
                    .chain(numbered)
                    .find(|name| taken.insert(name.clone()))
                    .unwrap_or_default();
            }
            if fields.iter().any(|earlier| earlier.name == name) || SEGMENT_SIZES.contains(&name.as_str()) {
                return Err(format!("the name `{name}` is used twice"));
            }
            let is_variadic_part =
                |earlier: &Declared<'_>| earlier.kind == kind && is_variadic_part(earlier.constraint);
            if fields.iter().any(is_variadic_part) {
                return Err(format!("a {noun} follows a variadic one"));
            }
            fields.push(Declared { kind: if is_attribute { Kind::Attribute } else { kind }, name, outer, constraint });
        }
    }
    // The sizes of a list of lists are kept for it, so they are no field.
    let mut sizes = BTreeSet::new();
    for field in fields.iter().filter(|field| field.constraint.is("VariadicOfVariadic")) {
        let name = field.constraint.text("segmentAttrName");
        let is_declared = fields.iter().any(|other| other.kind == Kind::Attribute && other.name == name);
        if field.kind != Kind::Operand || !is_declared || !sizes.insert(name) {
            return Err(format!("`{}` has no attribute of its own for its sizes", field.name));
        }
    }
    fields.retain(|field| !sizes.contains(field.name.as_str()));
    Ok(fields)
}

fn is_variadic_part(constraint: Record<'_>) -> bool {
    constraint.is("VariadicRegion") || constraint.is("VariadicSuccessor")
}

/// Why `op` cannot be a struct, if it cannot.
pub(super) fn check(op: Record<'_>) -> Result<(), String> {
    declared(op).map(drop)
}

fn wrapped(arity: Arity, ty: &str) -> String {
    match arity {
        Arity::Single => ty.to_owned(),
        Arity::Optional => format!("Option<{ty}>"),
        Arity::Variadic => format!("Vec<{ty}>"),
    }
}

impl<'a> Importer<'a> {
    pub(super) fn fields(&mut self, op: &Op<'a>, docs: &mut Docs) -> Vec<Field<'a>> {
        let declared = declared(op.record).unwrap_or_default();
        let names: Vec<_> = declared.iter().map(|field| field.name.as_str()).collect();
        let mut fields = Vec::new();
        for (declared, identifier) in declared.iter().zip(field_identifiers(&names)) {
            let is_wrapped = declared.outer != declared.constraint;
            let mut field = Field {
                kind: declared.kind,
                name: declared.name.clone(),
                identifier,
                summary: if is_wrapped { declared.outer.text("summary") } else { "" },
                arity: Arity::Single,
                ty: String::new(),
                options: Vec::new(),
                effects: declared.outer.records("decorators").into_iter().filter_map(traits::effect).collect(),
                syntax: Syntax::Same,
                has_default: false,
                is_property: false,
                is_buildable: false,
                builtin: "",
            };
            if field.identifier.trim_start_matches("r#") != field.name {
                field.options.push(format!("name = {}", quoted(&field.name)));
            }
            let is_exact = match field.kind {
                Kind::Operand | Kind::Result => self.fill_value(&mut field, op, declared.constraint),
                Kind::Attribute => self.fill_attribute(&mut field, declared.constraint, docs),
                Kind::Region | Kind::Successor => fill_part(&mut field, declared.constraint),
            };
            if !is_exact {
                let summary = declared.constraint.text("summary").trim().trim_start_matches("variadic of ");
                let summary = if summary.is_empty() { "as its predicate in C++ says" } else { summary };
                docs.gap(format!("A check, for `impl Verify for {}`: `{}` must be {summary}.", op.handle, field.name));
            }
            fields.push(field);
        }
        fields
    }

    fn fill_value(&mut self, field: &mut Field<'a>, op: &Op<'a>, record: Record<'a>) -> bool {
        let namespace = op.record.text("cppNamespace");
        let constraint = Constraint::of(self.catalog, record, namespace);
        if record.is("Variadic") {
            field.arity = Arity::Variadic;
        } else if record.is("Optional") {
            field.arity = Arity::Optional;
        }
        let wrapper = if field.kind == Kind::Operand { "Operand" } else { "OpResult" };
        field.ty = match constraint.spell(&mut self.imports).as_str() {
            "Type" => wrapped(field.arity, wrapper),
            ty => wrapped(field.arity, &format!("{wrapper}<{ty}>")),
        };
        if record.is("VariadicOfVariadic") {
            field.ty = format!("Vec<{}>", field.ty);
            field.options.push(format!("sizes = {}", quoted(record.text("segmentAttrName"))));
        }
        if op.record.texts("destinationOperands").any(|name| name == field.name) && field.kind == Kind::Operand {
            field.options.push("dps_init".to_owned());
        }

        let def = self.catalog.defs.iter().find(|def| Some(def.handle.as_str()) == constraint.defined());
        field.is_buildable = constraint.is_one_builtin() || def.is_some_and(|def| def.is_bare());
        // Both sides leave out the name of a type whose definition they know, so they must know the same one.
        let class = record.text("cppType");
        let theirs = cpp::look_up(&self.catalog.classes, namespace, class);
        let is_same = match (def, theirs) {
            (Some(def), _) => def.is_bare() || (theirs == Some(def.record) && def.obstacle.is_none()),
            (None, Some(theirs)) => !theirs.is("TypeDef") || catalog::is_bare(theirs),
            (None, None) => !cpp::bare(class).contains("::") || types::builtin_of_class(&cpp::bare(class)).is_some(),
        };
        if !is_same && field.arity != Arity::Variadic {
            field.syntax = Syntax::WhenQualified;
        }
        constraint.is_exact
    }

    fn fill_attribute(&mut self, field: &mut Field<'a>, record: Record<'a>, docs: &mut Docs) -> bool {
        let mut attr = Attr::of(self.catalog, record);
        let ty = self.attr_type(&attr.handle);
        if record.is("Property") && !attr.is_property {
            docs.gap(format!("The native property `{}`, which bytecode needs: a handle with `impl Property`, and the option `property`.", field.name));
            attr.is_exact = true;
        }
        if !attr.default.is_empty() {
            match self.attr_default(&attr) {
                Some(value) => {
                    field.options.push(format!("default = {value}"));
                    field.has_default = true;
                }
                None => {
                    docs.gap(format!("The default of `{}`, for the option `default`: `{}`.", field.name, attr.default));
                    // An optional property would be stored in another way.
                    attr.is_optional |= !attr.is_property;
                    attr.syntax = Syntax::Different;
                }
            }
        }
        if attr.is_property {
            field.options.push("property".to_owned());
            if let Handle::Enum(enumeration) = attr.handle {
                self.enumeration(enumeration).is_property = true;
            }
        }
        if attr.is_optional {
            field.arity = Arity::Optional;
        }
        if let Handle::Builtin(builtin) = attr.handle {
            field.builtin = builtin.handle;
        }
        field.ty = wrapped(field.arity, &ty);
        field.syntax = attr.syntax;
        field.is_property = attr.is_property;
        attr.is_exact
    }
}

fn fill_part(field: &mut Field<'_>, record: Record<'_>) -> bool {
    if is_variadic_part(record) {
        field.arity = Arity::Variadic;
    }
    field.ty = wrapped(field.arity, if field.kind == Kind::Region { "Region" } else { "Successor" });
    let Some(predicate) = record.record("predicate") else { return true };
    let tests = if predicate.class() == "And" { predicate.records("children") } else { vec![predicate] };
    let mut least = 0;
    let mut most = None;
    for test in tests {
        let code = cpp::bare(test.text("predExpr"));
        let count = |function: &str| cpp::between(&code, &format!("({function}($_self,"), "))")?.parse::<u32>().ok();
        if let Some(count) = count("hasNItems") {
            least = count;
            most = Some(count);
        } else if let Some(count) = count("hasNItemsOrMore") {
            least = count;
        } else if let Some(count) = count("hasNItemsOrLess") {
            most = Some(count);
        } else if code != "(true)" {
            return false;
        }
    }
    match most {
        _ if field.kind != Kind::Region => {}
        None if least == 0 => {}
        None => field.options.push(format!("blocks = {least}..")),
        Some(most) if most == least => field.options.push(format!("blocks = {least}")),
        Some(most) if most > least => field.options.push(format!("blocks = {least}..={most}")),
        Some(_) => return false,
    }
    true
}
