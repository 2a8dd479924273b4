//! The fields in the format of an attribute or a type.

use super::element::{self, Element, Reader, Writer, write_space};
use crate::def::{Codec, DefInfo, Erased};
use crate::diagnostic::suggestion;
use crate::text::{Offer, Parser, Printer};
use crate::{Context, Diagnostic, Parameter};

/// Reads the text of a step into the parameters that it binds, and says whether it found any.
type ReadStep<'s> = dyn FnMut(&mut Parser<'_>, usize) -> Result<bool, Diagnostic> + 's;

type IsDefault = fn(&dyn Erased, &Context, usize) -> bool;

/// A declarative format. Its functions know the types of the parameters, and the interpreter here calls them by step.
/// A step is the index of a parameter, or a later number for a custom directive.
pub struct Declared {
    pub source: &'static str,
    pub elements: &'static [Element<DefField>],
    /// Keeps a variable for each parameter, lets the reader fill them, and makes the data.
    pub parse: fn(DefSource<'_, '_>) -> Result<Box<dyn Erased>, Diagnostic>,
    pub print: fn(&dyn Erased, &mut Printer<'_>, usize),
    /// Whether the parameter with this index is at its default. Missing where none has one.
    pub is_default: Option<IsDefault>,
}

pub enum DefField {
    Parameter(usize),
    /// `params`: values in order.
    List(&'static [Entry]),
    /// `struct(..)`: `name = value` in any order.
    Struct(&'static [Entry]),
    Custom {
        /// The parameters that it reads.
        bound: &'static [usize],
        step: usize,
    },
}

/// A parameter, and the field that shows it.
type Entry = (usize, DefField);

impl Declared {
    /// The literal that its text always begins with.
    pub(crate) fn first_literal(&self) -> Option<&'static str> {
        element::first_literal(self.elements)
    }

    pub(crate) fn read(&self, info: &DefInfo, parser: &mut Parser<'_>) -> Result<Box<dyn Erased>, Diagnostic> {
        (self.parse)(DefSource { info, elements: self.elements, parser })
    }
}

fn codec(info: &DefInfo, index: usize) -> &Codec {
    info.parameters[index].codec.as_ref().expect("the derive gives a codec to each parameter that a format shows")
}

/// Text that is about to be read by a format.
pub struct DefSource<'a, 'b> {
    info: &'b DefInfo,
    elements: &'static [Element<DefField>],
    parser: &'b mut Parser<'a>,
}

impl<'a> DefSource<'a, '_> {
    pub fn ctx(&self) -> &Context {
        self.parser.ctx()
    }

    pub fn read(self, step: &mut ReadStep<'_>) -> Result<(), Diagnostic> {
        element::read(self.elements, &mut DefReader { info: self.info, parser: self.parser, step })
    }
}

/// The step of a parameter that is shown as its type says.
pub fn read_into<T: Parameter>(parser: &mut Parser<'_>, variable: &mut T) -> Result<bool, Diagnostic> {
    *variable = T::parse(parser)?;
    Ok(true)
}

/// The same, for a variable that starts as `None`.
pub fn read_some<T: Parameter>(parser: &mut Parser<'_>, variable: &mut Option<T>) -> Result<bool, Diagnostic> {
    *variable = Some(T::parse(parser)?);
    Ok(true)
}

/// The error for a `ref($name)` that has no value, since its group was left out or the pairs of a `struct` came in another order.
pub fn not_yet_read(parser: &Parser<'_>, name: &str) -> Diagnostic {
    parser.error(format!("`{name}` must be given before this"))
}

#[cold]
pub fn left_unread() -> ! {
    panic!("a checked format reads each parameter that has no default")
}

struct DefReader<'a, 'b> {
    info: &'b DefInfo,
    parser: &'b mut Parser<'a>,
    step: &'b mut ReadStep<'b>,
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

    fn offer_keys<'e>(&self, entries: impl Iterator<Item = &'e Entry>) {
        let parameters = self.info.parameters;
        self.parser.offer(|| entries.map(|(index, _)| Offer::Parameter(&parameters[*index])));
    }

    fn pairs(&mut self, entries: &[Entry]) -> Result<(), Diagnostic> {
        let parameters = self.info.parameters;
        // With nothing optional the count is known, so a comma after the last pair belongs to the format.
        let is_open_ended = entries.iter().any(|(index, _)| self.is_optional(*index));
        let mut unread: smallvec::SmallVec<[&Entry; 16]> = entries.iter().collect();
        self.offer_keys(unread.iter().copied());
        let mut more = self.parser.peek_keyword().is_some();
        while more {
            self.offer_keys(unread.iter().copied());
            let start = self.parser.position();
            let key = self.parser.keyword()?;
            let Some(found) = unread.iter().position(|(index, _)| parameters[*index].name == key) else {
                let names = || entries.iter().map(|(index, _)| parameters[*index].name);
                let message = if names().any(|name| name == key) {
                    format!("`{key}` is given twice")
                } else {
                    format!("{} has no parameter `{key}` here{}", self.info, suggestion(key, names()))
                };
                return Err(self.parser.error_at(start, message));
            };
            self.parser.expect("=")?;
            match unread.remove(found) {
                (_, DefField::Parameter(index)) => (self.step)(self.parser, *index)?,
                (_, field) => self.field(field, false)?,
            };
            more = (is_open_ended || !unread.is_empty()) && self.parser.eat(",");
        }
        match unread.iter().find(|(index, _)| !self.is_optional(*index)) {
            Some((index, _)) => {
                Err(self.parser.error(format!("{} needs `{} = ...`", self.info, parameters[*index].name)))
            }
            None => Ok(()),
        }
    }
}

impl<'a> Reader<'a, DefField> for DefReader<'a, '_> {
    fn parser(&mut self) -> &mut Parser<'a> {
        self.parser
    }

    fn is_next(&self, field: &DefField) -> bool {
        match field {
            DefField::Parameter(index) => (codec(self.info, *index).is_next)(self.parser),
            DefField::List(entries) => entries.iter().any(|(_, field)| self.is_next(field)),
            DefField::Struct(entries) => {
                self.offer_keys(entries.iter());
                entries.iter().any(|(index, _)| self.parser.at(self.info.parameters[*index].name))
            }
            DefField::Custom { .. } => true,
        }
    }

    fn field(&mut self, field: &DefField, guard: bool) -> Result<bool, Diagnostic> {
        // A parameter at its default is not printed, even outside a group.
        let may_be_absent = matches!(field, DefField::Parameter(index) if self.is_optional(*index));
        if (guard || may_be_absent) && !self.is_next(field) {
            return Ok(false);
        }
        match field {
            DefField::List(entries) => self.list(entries)?,
            DefField::Struct(entries) => self.pairs(entries)?,
            DefField::Parameter(step) | DefField::Custom { step, .. } => return (self.step)(self.parser, *step),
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

impl Shown<'_> {
    /// Whether the parameter is anything but its default.
    fn has(self, index: usize) -> bool {
        self.format.is_default.is_none_or(|is_default| !is_default(self.data, self.ctx, index))
    }

    fn is_present(self, field: &DefField) -> bool {
        match field {
            DefField::Parameter(index) => self.has(*index),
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
            DefField::Parameter(step) | DefField::Custom { step, .. } => {
                (self.shown.format.print)(self.shown.data, self.printer, step);
            }
            DefField::List(entries) => self.entries(entries, false),
            DefField::Struct(entries) => self.entries(entries, true),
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
