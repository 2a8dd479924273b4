//! The records that `llvm-tblgen --dump-json` prints. A field that is unset or of another kind reads as empty.

use serde_json::{Map, Value};

use crate::{Diagnostic, bail};

pub(super) struct Records(Map<String, Value>);

impl Records {
    pub(super) fn parse(json: &str, file: &str) -> Result<Self, Diagnostic> {
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        let root: Map<String, Value> = serde_json::from_str(json).map_err(|error| {
            let text = error.to_string();
            let cause = text.split(" at line ").next().unwrap_or_default();
            let message = format!("this is not what `llvm-tblgen --dump-json` prints: {cause}");
            Diagnostic::error(message).at_position(file, error.line() as u32, error.column() as u32)
        })?;
        if !root.get("!instanceof").is_some_and(Value::is_object) {
            bail!("this is not what `llvm-tblgen --dump-json` prints: it has no \"!instanceof\"");
        }
        Ok(Self(root))
    }

    fn get(&self, name: &str) -> Option<Record<'_>> {
        let (name, fields) = self.0.get_key_value(name)?;
        Some(Record { all: self, name, fields })
    }

    /// Every record that derives from `class`.
    pub(super) fn of_class(&self, class: &str) -> Vec<Record<'_>> {
        let names = self.0["!instanceof"][class].as_array().into_iter().flatten();
        names.filter_map(|name| self.get(name.as_str()?)).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    all: &'a Records,
    pub(super) name: &'a str,
    fields: &'a Value,
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// One argument of a DAG: `I32:$x`, or `"int":$x`.
#[derive(Clone, Copy)]
pub(super) struct Argument<'a> {
    pub(super) record: Option<Record<'a>>,
    pub(super) text: &'a str,
    pub(super) name: &'a str,
}

impl<'a> Record<'a> {
    pub(super) fn is(self, class: &str) -> bool {
        self.texts("!superclasses").any(|own| own == class)
    }

    /// The class that it derives from directly.
    pub(super) fn class(self) -> &'a str {
        self.texts("!superclasses").last().unwrap_or_default()
    }

    pub(super) fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub(super) fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub(super) fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub(super) fn record(self, field: &str) -> Option<Self> {
        self.reference(&self.fields[field])
    }

    pub(super) fn records(self, field: &str) -> Vec<Self> {
        self.list(field).iter().filter_map(|item| self.reference(item)).collect()
    }

    pub(super) fn texts(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.list(field).iter().filter_map(Value::as_str)
    }

    pub(super) fn dag(self, field: &str) -> Vec<Argument<'a>> {
        let argument = |pair: &'a Value| Argument {
            record: self.reference(&pair[0]),
            text: pair[0].as_str().unwrap_or_default(),
            name: pair[1].as_str().unwrap_or_default(),
        };
        self.fields[field]["args"].as_array().into_iter().flatten().map(argument).collect()
    }

    /// This record, the one in its `field`, the one in that one's, and so on.
    pub(super) fn chain(self, field: &'static str) -> impl Iterator<Item = Self> {
        // TableGen writes no cycles, but a file may have been edited.
        const LONGEST: usize = 32;
        std::iter::successors(Some(self), move |record| record.record(field)).take(LONGEST)
    }

    fn list(self, field: &str) -> &'a [Value] {
        self.fields[field].as_array().map_or(&[], Vec::as_slice)
    }

    fn reference(self, value: &Value) -> Option<Self> {
        self.all.get(value["def"].as_str()?)
    }
}
