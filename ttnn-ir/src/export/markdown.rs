//! A dialect's reference.

use super::outline::{Outline, Section, kind_of};
use super::{one_line, prose};
use crate::def::{AttrSyntax, EnumInfo, ParameterKind, Syntax};
use crate::op::TypeRule;
use crate::{Arity, DefInfo, Effect, Field, OpInfo, TraitInfo};

pub(super) fn write(outline: &Outline<'_>) -> String {
    let mut page = Page { outline, blocks: Vec::new() };
    for section in outline.dialects.iter().filter(|section| !section.is_dependency) {
        page.dialect(section);
    }
    page.finish() + "\n"
}

/// What the reference says about one op.
#[cfg(feature = "cli")]
pub(crate) fn op_entry(ctx: &crate::Context, op: &OpInfo) -> String {
    entry(ctx, |page| page.op(op))
}

/// What the reference says about one attribute or type.
#[cfg(feature = "cli")]
pub(crate) fn def_entry(ctx: &crate::Context, def: &DefInfo) -> String {
    entry(ctx, |page| page.def(def))
}

#[cfg(feature = "cli")]
fn entry(ctx: &crate::Context, write: impl FnOnce(&mut Page<'_>)) -> String {
    let outline = Outline { ctx, dialects: Vec::new() };
    let mut page = Page { outline: &outline, blocks: Vec::new() };
    write(&mut page);
    page.finish()
}

struct Page<'a> {
    outline: &'a Outline<'a>,
    /// Headings, paragraphs and tables. Empty ones are dropped.
    blocks: Vec<String>,
}

impl Page<'_> {
    fn finish(mut self) -> String {
        self.blocks.retain(|block| !block.is_empty());
        self.blocks.join("\n\n")
    }

    fn dialect(&mut self, section: &Section) {
        self.blocks.extend([format!("# The `{}` dialect", section.info.name), prose(section.info.doc)]);
        self.chapter("Ops", &section.ops, |page, op| page.op(op));
        self.chapter("Attributes", &section.attrs, |page, def| page.def(def));
        self.chapter("Types", &section.types, |page, def| page.def(def));
        self.chapter("Enums", &section.enums, |page, used| page.enumeration(used.info));
    }

    fn chapter<T>(&mut self, title: &str, items: &[T], write: fn(&mut Self, &T)) {
        if !items.is_empty() {
            self.blocks.push(format!("## {title}"));
            for item in items {
                write(self, item);
            }
        }
    }

    fn table<const N: usize>(&mut self, header: [&str; N], rows: Vec<[String; N]>) {
        let line =
            |cells: [String; N]| format!("| {} |", cells.map(|cell| one_line(&cell).replace('|', "\\|")).join(" | "));
        if !rows.is_empty() {
            let head = [line(header.map(str::to_owned)), "|---".repeat(N) + "|"];
            self.blocks.push(head.into_iter().chain(rows.into_iter().map(line)).collect::<Vec<_>>().join("\n"));
        }
    }

    fn list(&mut self, label: &str, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        if !items.is_empty() {
            self.blocks.push(format!("{label}: {}.", items.join(", ")));
        }
    }

    fn syntax(&mut self, name: &str, format: &str) {
        self.blocks.push(format!("```text\n{}\n```", format!("`{name}` {format}").trim_end()));
    }

    fn op(&mut self, op: &OpInfo) {
        self.blocks.extend([format!("### `{}` ({})", op.name, op.class), prose(op.doc)]);
        match op.format() {
            Some(format) => self.syntax(op.name, format),
            None if op.parse.is_some() => self.blocks.push("Its syntax is hand-written.".into()),
            None => {}
        }
        let rows = op.fields.iter().map(|&field| self.field(op, field)).collect();
        self.table(["Field", "Kind", "Must be", "Description"], rows);
        let rules = op.type_rules.iter().map(|rule| type_rule(op, rule));
        self.list("Traits", op.traits.iter().map(listed_trait).chain(rules));
        self.list("Interfaces", op.interfaces.iter().map(|(name, _)| format!("`{name}`")));
        self.list("Effects", op.effects.iter().map(effect));
        let hooks =
            [(op.has_verifier(), "a verifier"), (op.has_folder(), "a folder"), (op.infers_types(), "type inference")];
        self.list("Has", hooks.into_iter().filter(|(has, _)| *has).map(|(_, hook)| hook.to_owned()));
    }

    fn field(&self, op: &OpInfo, field: Field) -> [String; 4] {
        let mut notes = Vec::new();
        let (noun, arity, must_be, doc) = match field {
            Field::Operand(index) | Field::Result(index) => {
                let is_operand = matches!(field, Field::Operand(_));
                let (noun, values) =
                    if is_operand { ("operand", &op.operands[index]) } else { ("result", &op.results[index]) };
                if values.is_destination {
                    notes.push("destination".to_owned());
                }
                if let Some(slot) = values.sizes_slot {
                    notes.push(format!("in groups whose sizes are {}", code(op.attributes[slot].name)));
                }
                notes.extend(values.effects.iter().map(effect));
                (noun, values.arity, values.type_summary(), values.doc)
            }
            Field::Attribute(slot) => {
                let attr = &op.attributes[slot];
                let ctx = self.outline.ctx;
                notes.extend(
                    attr.default(ctx).map(|default| format!("default {}", code(&default.display(ctx).to_string()))),
                );
                (
                    if attr.is_property() { "property" } else { "attribute" },
                    if attr.is_optional { Arity::Optional } else { Arity::Single },
                    attr.type_summary(),
                    attr.doc,
                )
            }
            Field::Region(index) => ("region", op.regions[index].arity, "", op.regions[index].doc),
            Field::Successor(index) => ("successor", op.successors[index].arity, "", op.successors[index].doc),
        };
        let adjective = match arity {
            Arity::Single => "",
            Arity::Optional => "optional ",
            Arity::Variadic => "variadic ",
        };
        notes.insert(0, format!("{adjective}{noun}"));
        [code(op.field_name(field)), notes.join(", "), must_be.to_owned(), prose(doc)]
    }

    fn def(&mut self, def: &DefInfo) {
        self.blocks.extend([format!("### `{def}` ({})", def.class), prose(def.doc)]);
        match &def.syntax {
            Syntax::Declared(format) => self.syntax(&def.to_string(), format.source),
            Syntax::Written { .. } => self.blocks.push("Its syntax is hand-written.".into()),
        }
        let rows = def.parameters.iter().map(|parameter| {
            let default = match self.outline.default_text(parameter).as_deref() {
                None => String::new(),
                Some("") => "absent".to_owned(),
                Some(text) => code(text),
            };
            [code(parameter.name), describe(&kind_of(parameter)), default, prose(parameter.doc)]
        });
        self.table(["Parameter", "Type", "Default", "Description"], rows.collect());
    }

    fn enumeration(&mut self, info: &EnumInfo) {
        self.blocks.extend([format!("### `{}`", info.name), prose(info.doc)]);
        self.blocks
            .extend(info.separator.map(|separator| format!("These are flags, joined by `{}`.", separator.trim())));
        let rows = info.cases.iter().map(|case| [code(case.keyword), case.number.to_string(), prose(case.doc)]);
        self.table(["Keyword", "Value", "Description"], rows.collect());
    }
}

/// A code span, with more backticks around it than any run inside it.
fn code(text: &str) -> String {
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn effect(effect: &Effect) -> String {
    match effect {
        Effect::Read => "read",
        Effect::Write => "write",
        Effect::Allocate => "allocate",
        Effect::Free => "free",
    }
    .to_owned()
}

fn listed_trait(listed: &TraitInfo) -> String {
    let ops: Vec<_> = listed.ops().iter().map(|op| op.name).collect();
    if ops.is_empty() { code(listed.name()) } else { code(&format!("{}<{}>", listed.name(), ops.join(", "))) }
}

fn type_rule(op: &OpInfo, rule: &TypeRule) -> String {
    let (name, fields) = rule.name_and_fields();
    format!("`{name}({})`", fields.iter().map(|&field| op.field_name(field)).collect::<Vec<_>>().join(", "))
}

fn describe(kind: &ParameterKind) -> String {
    match kind {
        ParameterKind::Integer { signed, width } => format!("`{}{width}`", if *signed { 'i' } else { 'u' }),
        ParameterKind::Bool => "`true` or `false`".into(),
        ParameterKind::String => "a string".into(),
        ParameterKind::AffineMap => "an affine map".into(),
        ParameterKind::Attribute(AttrSyntax::Defined(info)) | ParameterKind::Type { def: Some(info), .. } => {
            code(&info().to_string())
        }
        ParameterKind::Enum(info) | ParameterKind::Attribute(AttrSyntax::Keyword(info, _)) => code(info.name),
        ParameterKind::Attribute(AttrSyntax::OneOf(choices)) => {
            choices.iter().map(|&choice| describe(&ParameterKind::Attribute(choice))).collect::<Vec<_>>().join(" or ")
        }
        ParameterKind::Attribute(AttrSyntax::Builtin(record)) => code(super::tablegen::attr_class(record)),
        ParameterKind::Type { record, .. } => code(super::tablegen::type_class(record)),
        ParameterKind::List(element) => format!("a list of {}", describe(element)),
        ParameterKind::Optional(value) => describe(value),
        ParameterKind::Other => "custom".into(),
    }
}
