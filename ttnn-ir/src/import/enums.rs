//! Enums, and the values of them that C++ spells.

use super::docs::Docs;
use super::names::{Names, default_keyword, type_name};
use super::records::Record;
use super::source::{Item, Member, quoted};
use super::{Importer, cpp};

pub(super) const DERIVES_ATTR: &str = "AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug";

struct Case<'a> {
    symbol: &'a str,
    variant: String,
    keyword: &'a str,
    number: i64,
}

/// An enum that the file uses.
pub(super) struct Enum<'a> {
    record: Record<'a>,
    pub(super) name: String,
    cases: Vec<Case<'a>>,
    /// The handle of the integer attribute that holds it, if one does.
    stored_handle: Option<String>,
    pub(super) is_property: bool,
    /// Whether it is the data of a dialect's attribute, and so is written with that.
    pub(super) is_wrapped: bool,
}

pub(super) fn is_flags(record: Record<'_>) -> bool {
    record.is("BitEnumBase")
}

/// Whether a Rust enum can stand for it: it has cases, and no two share a number or a keyword.
pub(super) fn is_importable(record: Record<'_>) -> bool {
    let cases = record.records("enumerants");
    let mut numbers: Vec<_> = cases.iter().filter_map(|case| case.number("value")).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let mut keywords: Vec<_> = cases.iter().map(|case| case.text("str")).collect();
    keywords.sort_unstable();
    keywords.dedup();
    let has_separator = !is_flags(record) || matches!(record.text("separator").trim(), "|" | ",");
    !cases.is_empty() && numbers.len() == cases.len() && keywords.len() == cases.len() && has_separator
}

/// Whether an integer attribute of the derive can hold it.
pub(super) fn is_storable(record: Record<'_>) -> bool {
    is_importable(record) && matches!(record.number("bitwidth"), Some(32 | 64))
}

/// The symbols of the cases that make the value which `code` spells.
pub(super) fn symbols_of<'a>(record: Record<'a>, code: &str) -> Option<Vec<&'a str>> {
    let cases = record.records("enumerants");
    let number_of = |term: &str| {
        if let Some(case) = cases.iter().find(|case| case.text("symbol") == cpp::unqualified(term)) {
            return case.number("value");
        }
        if cpp::is_empty_value(term) {
            return Some(0);
        }
        let cast = cpp::between(term, "static_cast<", ")").and_then(|rest| rest.split_once(">("));
        cpp::integer(cast.map_or(term, |(_, digits)| digits)).map(|number| number as i64)
    };
    let mut number = 0;
    for term in cpp::bare(code).split('|') {
        number |= number_of(term)?;
    }
    if let Some(case) = cases.iter().find(|case| case.number("value") == Some(number)) {
        return Some(vec![case.text("symbol")]);
    }
    let is_member =
        |case: &&Record<'_>| case.number("value").is_some_and(|bit| bit.count_ones() == 1 && bit & number != 0);
    let members: Vec<_> = cases.iter().filter(is_member).map(|case| case.text("symbol")).collect();
    let is_whole = is_flags(record) && number != 0 && members.len() == number.count_ones() as usize;
    is_whole.then_some(members)
}

impl<'a> Importer<'a> {
    /// The enum for `record`, which is added to the file on its first use.
    pub(super) fn enumeration(&mut self, record: Record<'a>) -> &mut Enum<'a> {
        let wanted = type_name(record.text("className"));
        let prefixed = format!("{}{wanted}", self.prefix);
        self.enums.entry(record.name).or_insert_with(|| {
            let mut variants = Names::of_enum();
            let case = |case: Record<'a>| Case {
                symbol: case.text("symbol"),
                variant: variants.claim(&[&type_name(case.text("symbol"))], &[""]),
                keyword: case.text("str"),
                number: case.number("value").unwrap_or_default(),
            };
            Enum {
                record,
                name: self.names.claim(&[&wanted, &prefixed], &[""]),
                cases: record.records("enumerants").into_iter().map(case).collect(),
                stored_handle: None,
                is_property: false,
                is_wrapped: false,
            }
        })
    }

    /// The handle of the integer attribute that holds the enum.
    pub(super) fn stored_handle(&mut self, record: Record<'a>) -> String {
        let enumeration = self.enumeration(record);
        if let Some(handle) = &enumeration.stored_handle {
            return handle.clone();
        }
        let name = enumeration.name.clone();
        let handle = self.names.claim(&[&format!("{name}Attr"), &format!("{name}NumberAttr")], &[""]);
        self.enumeration(record).stored_handle = Some(handle.clone());
        handle
    }

    /// The enums that are not written with an attribute of a dialect, by name.
    pub(super) fn enum_items(&mut self) -> Vec<Item> {
        let mut enums: Vec<_> = self.enums.values().filter(|enumeration| !enumeration.is_wrapped).collect();
        enums.sort_by_key(|enumeration| &enumeration.name);
        let mut items = Vec::new();
        for enumeration in enums {
            let mut item = enumeration.item();
            match &enumeration.stored_handle {
                Some(handle) => {
                    let width = enumeration.record.number("bitwidth").unwrap_or_default();
                    item.options.insert(0, format!("storage = i{width}"));
                    if *handle != format!("{}Attr", enumeration.name) {
                        item.options.push(format!("class = {handle}"));
                    }
                    if enumeration.is_property {
                        item.tail = format!("\nimpl {} for {handle} {{}}\n", self.imports.add("", "Property"));
                    }
                }
                None => {
                    self.imports.add("", "Parameter");
                    item.derives = "Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug";
                }
            }
            items.push(item);
        }
        items
    }
}

impl Enum<'_> {
    /// A Rust expression for the cases with these symbols.
    pub(super) fn value(&self, symbols: &[&str]) -> String {
        let cases = self.cases.iter().filter(|case| symbols.contains(&case.symbol));
        let paths: Vec<_> = cases.map(|case| format!("{}::{}", self.name, case.variant)).collect();
        match paths.as_slice() {
            [only] if is_flags(self.record) => format!("{only}.into()"),
            _ => paths.join(" | "),
        }
    }

    pub(super) fn item(&self) -> Item {
        let mut options = Vec::new();
        if is_flags(self.record) {
            options.push("flags".to_owned());
            options.push(format!("separator = {}", quoted(self.record.text("separator"))));
        }
        let member = |case: &Case<'_>| {
            let is_renamed = case.keyword != default_keyword(&case.variant);
            Member {
                docs: Docs::default(),
                options: if is_renamed { vec![format!("name = {}", quoted(case.keyword))] } else { Vec::new() },
                declaration: format!("{} = {}", case.variant, case.number),
            }
        };
        Item {
            docs: self.docs(),
            derives: DERIVES_ATTR,
            key: "ttnn_attr",
            options,
            head: format!("pub enum {}", self.name),
            members: self.cases.iter().map(member).collect(),
            tail: String::new(),
        }
    }

    fn docs(&self) -> Docs {
        let summary = self.record.text("summary");
        let description = self.record.text("description");
        if !description.trim().is_empty() {
            Docs::line(description)
        } else if summary.starts_with("allowed ") || summary == self.record.text("className") {
            // ODS makes up such a summary where there is none.
            Docs::default()
        } else {
            Docs::line(summary)
        }
    }
}
