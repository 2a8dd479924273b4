//! The fields in the format of an attribute or a type.

use super::element::{self, Reader, Writer, write_space};
use crate::def::{Codec, Declared, DefInfo, Erased, Values};
use crate::diagnostic::suggestion;
use crate::text::{Parser, Printer};
use crate::{Context, Diagnostic};

pub enum DefField {
    Parameter {
        index: usize,
        qualified: bool,
    },
    /// `params`: values in order.
    List(&'static [Entry]),
    /// `struct(..)`: `name = value` in any order.
    Struct(&'static [Entry]),
    Custom {
        /// The parameters that it reads.
        bound: &'static [usize],
        /// Returns whether it found its text.
        parse: fn(&mut Parser<'_>, &mut Values) -> Result<bool, Diagnostic>,
        print: fn(&mut Printer<'_>, &dyn Erased),
    },
}

/// A parameter, and the field that shows it.
type Entry = (usize, DefField);

impl Declared {
    /// The literal that its text always begins with.
    pub(crate) fn first_literal(&self) -> Option<&'static str> {
        element::first_literal(self.elements)
    }
}

fn codec(info: &DefInfo, index: usize) -> &Codec {
    info.parameters[index].codec.as_ref().expect("the derive gives a codec to each parameter that a format shows")
}

pub(crate) fn parse_def(
    info: &DefInfo,
    format: &Declared,
    parser: &mut Parser<'_>,
) -> Result<Box<dyn Erased>, Diagnostic> {
    let mut values = Values::defaults(parser.ctx(), info.parameters);
    element::read(format.elements, &mut DefReader { info, parser, values: &mut values })?;
    Ok((format.assemble)(&mut values))
}

struct DefReader<'a, 'b> {
    info: &'b DefInfo,
    parser: &'b mut Parser<'a>,
    values: &'b mut Values,
}

impl DefReader<'_, '_> {
    fn is_optional(&self, index: usize) -> bool {
        self.info.parameters[index].default.is_some()
    }

    fn list(&mut self, entries: &[Entry]) -> Result<(), Diagnostic> {
        let mut needs_comma = false;
        for (position, (index, field)) in entries.iter().enumerate() {
            if needs_comma && !self.parser.eat(",") {
                return match entries[position..].iter().find(|(index, _)| !self.is_optional(*index)) {
                    Some((index, _)) => {
                        Err(self.parser.expected(format_args!("`,` and `{}`", self.info.parameters[*index].name)))
                    }
                    None => Ok(()),
                };
            }
            needs_comma = self.field(field, self.is_optional(*index))?;
        }
        Ok(())
    }

    fn pairs(&mut self, entries: &[Entry]) -> Result<(), Diagnostic> {
        let parameters = self.info.parameters;
        // With nothing optional the count is known, so a comma after the last pair belongs to the format.
        let is_open_ended = entries.iter().any(|(index, _)| self.is_optional(*index));
        let mut unread: smallvec::SmallVec<[&Entry; 16]> = entries.iter().collect();
        let mut more = self.parser.peek_keyword().is_some();
        while more {
            let start = self.parser.position();
            let key = self.parser.keyword()?;
            let Some(found) = unread.iter().position(|(index, _)| parameters[*index].name == key) else {
                let names = || entries.iter().map(|(index, _)| parameters[*index].name);
                let message = match names().any(|name| name == key) {
                    true => format!("`{key}` is given twice"),
                    false => format!("{} has no parameter `{key}` here{}", self.info, suggestion(key, names())),
                };
                return Err(self.parser.error_at(start, message));
            };
            self.parser.expect("=")?;
            match unread.remove(found) {
                (_, DefField::Parameter { index, .. }) => self.value(*index)?,
                (_, field) => drop(self.field(field, false)?),
            }
            more = (is_open_ended || !unread.is_empty()) && self.parser.eat(",");
        }
        match unread.iter().find(|(index, _)| !self.is_optional(*index)) {
            Some((index, _)) => {
                Err(self.parser.error(format!("{} needs `{} = ...`", self.info, parameters[*index].name)))
            }
            None => Ok(()),
        }
    }

    fn value(&mut self, index: usize) -> Result<(), Diagnostic> {
        self.values.put(index, (codec(self.info, index).parse)(self.parser)?);
        Ok(())
    }
}

impl<'a> Reader<'a, DefField> for DefReader<'a, '_> {
    fn parser(&mut self) -> &mut Parser<'a> {
        self.parser
    }

    fn is_next(&self, field: &DefField) -> bool {
        match field {
            DefField::Parameter { index, .. } => (codec(self.info, *index).is_next)(self.parser),
            DefField::List(entries) => entries.iter().any(|(_, field)| self.is_next(field)),
            DefField::Struct(entries) => {
                entries.iter().any(|(index, _)| self.parser.at(self.info.parameters[*index].name))
            }
            DefField::Custom { .. } => true,
        }
    }

    fn field(&mut self, field: &DefField, guard: bool) -> Result<bool, Diagnostic> {
        // A parameter at its default is not printed, even outside a group.
        let may_be_absent = matches!(field, DefField::Parameter { index, .. } if self.is_optional(*index));
        if (guard || may_be_absent) && !self.is_next(field) {
            return Ok(false);
        }
        match field {
            DefField::Parameter { index, .. } => self.value(*index)?,
            DefField::List(entries) => self.list(entries)?,
            DefField::Struct(entries) => self.pairs(entries)?,
            DefField::Custom { parse, .. } => return parse(self.parser, self.values),
        }
        Ok(true)
    }
}

pub(crate) fn print_def(info: &DefInfo, format: &Declared, data: &dyn Erased, printer: &mut Printer<'_>) {
    let shown = Shown { ctx: printer.ctx(), info, format, data };
    element::write(format.elements, &|field| shown.is_present(field), &mut DefWriter { shown, printer });
}

/// The value that is being printed.
#[derive(Clone, Copy)]
struct Shown<'b> {
    ctx: &'b Context,
    info: &'b DefInfo,
    format: &'b Declared,
    data: &'b dyn Erased,
}

impl<'b> Shown<'b> {
    fn parameter(self, index: usize) -> &'b dyn Erased {
        (self.format.parameter)(self.data, index)
    }

    /// Whether the parameter is anything but its default.
    fn has(self, index: usize) -> bool {
        self.info.parameters[index].default.is_none_or(|default| *default(self.ctx) != *self.parameter(index))
    }

    fn is_present(self, field: &DefField) -> bool {
        match field {
            DefField::Parameter { index, .. } => self.has(*index),
            DefField::List(entries) | DefField::Struct(entries) => entries.iter().any(|(index, _)| self.has(*index)),
            DefField::Custom { bound, .. } => bound.iter().any(|index| self.has(*index)),
        }
    }
}

struct DefWriter<'a, 'b> {
    shown: Shown<'b>,
    printer: &'b mut Printer<'a>,
}

impl DefWriter<'_, '_> {
    fn entries(&mut self, entries: &[Entry], named: bool) {
        let mut separator = "";
        for (index, field) in entries {
            if self.shown.has(*index) {
                self.printer.write(std::mem::replace(&mut separator, ", "));
                if named {
                    self.printer.write(self.shown.info.parameters[*index].name);
                    self.printer.write(" = ");
                }
                self.show(field);
            }
        }
    }

    fn show(&mut self, field: &DefField) {
        match *field {
            DefField::Parameter { index, qualified } => {
                (codec(self.shown.info, index).print)(self.shown.parameter(index), self.printer, qualified);
            }
            DefField::List(entries) => self.entries(entries, false),
            DefField::Struct(entries) => self.entries(entries, true),
            DefField::Custom { print, .. } => print(self.printer, self.shown.data),
        }
    }
}

impl<'a> Writer<'a, DefField> for DefWriter<'a, '_> {
    fn printer(&mut self) -> &mut Printer<'a> {
        self.printer
    }

    fn newline(&mut self) {
        self.printer.write("\n");
    }

    fn field(&mut self, field: &DefField, space: bool) {
        if matches!(field, DefField::Custom { .. }) || self.shown.is_present(field) {
            write_space(self.printer, space);
            self.show(field);
        }
    }
}
