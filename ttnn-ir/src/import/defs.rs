//! The items for attributes and types.

use super::catalog::Def;
use super::docs::Docs;
use super::names::field_identifiers;
use super::parameters::{self, DefaultValue, Parameter};
use super::source::{Item, Member, quoted};
use super::{Importer, format};

/// The field in which a definition keeps syntax that is not imported.
const TEXT: &str = "text";

impl<'a> Importer<'a> {
    pub(super) fn def_item(&mut self, def: &Def<'a>) -> Item {
        let (sigil, suffix) = if def.is_type() { ('!', "Type") } else { ('#', "Attr") };
        let mut item;
        let data;
        if let Some(&record) = self.wrappers.get(def.record.name) {
            let enumeration = self.enumeration(record);
            enumeration.is_wrapped = true;
            item = enumeration.item();
            data = enumeration.name.clone();
        } else {
            let stem = def.handle.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(&def.handle);
            data = self.names.claim(&[stem, &format!("{stem}Data")], &[""]);
            item = self.struct_item(def, &data);
        }

        item.options.insert(0, format!("name = {}", quoted(&def.name)));
        if def.handle != format!("{data}{suffix}") {
            item.options.push(format!("class = {}", def.handle));
        }
        item.docs = Docs::of(def.record, &format!("`{sigil}{}`", def.name));
        match &def.obstacle {
            Some(obstacle) => {
                item.options.push("custom_format".to_owned());
                list_syntax(&mut item.docs, def, obstacle, &data);
            }
            None if def.is_bare() => {}
            None => item.options.push(format!("format = {}", quoted(&format::tidy(def.record.text("assemblyFormat"))))),
        }
        if def.record.flag("genVerifyDecl") {
            item.docs.gap(format!("Its verifier: `impl Verify for {}`, and the option `verify`.", def.handle));
        }
        if def.record.flag("genMnemonicAlias") {
            item.docs.gap("Its alias: the option `alias`.");
        }
        item
    }

    fn struct_item(&mut self, def: &Def<'a>, data: &str) -> Item {
        let mut item = Item {
            docs: Docs::default(),
            derives: if def.is_type() {
                "TypeDef, Clone, PartialEq, Eq, Hash, Debug"
            } else {
                "AttrDef, Clone, PartialEq, Eq, Hash, Debug"
            },
            key: if def.is_type() { "ttnn_type" } else { "ttnn_attr" },
            options: Vec::new(),
            head: format!("pub struct {data}"),
            members: Vec::new(),
            tail: String::new(),
        };
        match parameters::read(self.catalog, def) {
            Ok(parameters) if def.obstacle.is_none() => {
                let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
                for (parameter, identifier) in parameters.iter().zip(field_identifiers(&names)) {
                    item.members.push(self.parameter_member(parameter, &identifier));
                }
            }
            _ => {
                let declaration = format!("pub {TEXT}: {}", self.imports.add("text", "RawText"));
                item.members.push(Member {
                    docs: Docs::line("All that follows its name."),
                    options: Vec::new(),
                    declaration,
                });
                item.tail = self.raw_syntax(def, data);
            }
        }
        item
    }

    fn parameter_member(&mut self, parameter: &Parameter<'a>, identifier: &str) -> Member {
        let mut options = Vec::new();
        if identifier.trim_start_matches("r#") != parameter.name {
            options.push(format!("name = {}", quoted(parameter.name)));
        }
        match &parameter.default {
            None | Some(DefaultValue::Absent) => {}
            Some(DefaultValue::Empty) => options.push("default".to_owned()),
            Some(DefaultValue::Literal(literal)) => options.push(format!("default = {literal}")),
            Some(DefaultValue::Cases(record, symbols)) => {
                options.push(format!("default = {}", self.enumeration(*record).value(symbols)));
            }
        }
        let declaration = format!("pub {identifier}: {}", self.parameter_type(&parameter.kind));
        Member { docs: Docs::line(parameter.summary), options, declaration }
    }

    fn raw_syntax(&mut self, def: &Def<'a>, data: &str) -> String {
        self.imports.add("", "DefSyntax");
        self.imports.add("text", "Parser");
        self.imports.add("text", "Printer");
        let name = quoted(&def.name);
        format!(
            "
impl DefSyntax for {data} {{
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {{
        Ok(Self {{ {TEXT}: RawText::parse(parser, {name})? }})
    }}

    fn print(&self, printer: &mut Printer<'_>) {{
        self.{TEXT}.print(printer);
    }}
}}
"
        )
    }
}

fn list_syntax(docs: &mut Docs, def: &Def<'_>, obstacle: &str, data: &str) {
    let parameters = def.record.dag("parameters");
    // One that was imported before has this gap in its description.
    if matches!(parameters.as_slice(), [only] if only.name == TEXT)
        && docs.lines.iter().any(|line| line == super::docs::GAPS)
    {
        return;
    }
    let describe = |parameter| format!("{} {};", parameters::cpp_type(parameter).trim(), parameter.name);
    let fields: Vec<_> = parameters.iter().map(describe).collect();
    let text =
        format!("Its syntax, which {obstacle}, is kept as text. Give `{data}` its fields, and fill in `DefSyntax`.");
    let source = format!("{} {}", fields.join(" "), def.record.text("assemblyFormat"));
    if source.trim().is_empty() {
        docs.gap(text);
    } else {
        docs.gap_with_source(text, &source);
    }
}
