//! What all formats share: literals, whitespace, optional groups and `oilist`.

use crate::Diagnostic;
use crate::text::{Parser, Printer};

/// One step of a format. `F` shows a field, and `space` says whether one goes before it.
pub enum Element<F: 'static> {
    Literal { text: &'static str, space: bool },
    Space,
    Newline,
    Field { field: F, space: bool, anchor: bool },
    Group { then: &'static [Self], otherwise: &'static [Self] },
    Oilist(&'static [&'static [Self]]),
}

pub(super) trait Reader<'a, F> {
    fn parser(&mut self) -> &mut Parser<'a>;

    /// Whether the text of `field` could come next. It says yes when in doubt.
    fn is_next(&self, field: &F) -> bool;

    /// Reads `field`. As the `guard` of a group it may be missing, and the result says whether it was there.
    fn field(&mut self, field: &F, guard: bool) -> Result<bool, Diagnostic>;
}

pub(super) trait Writer<'a, F> {
    fn printer(&mut self) -> &mut Printer<'a>;
    fn newline(&mut self);
    fn field(&mut self, field: &F, space: bool);
}

/// The elements from the first one that a parser sees.
pub(super) fn skip_whitespace<F>(elements: &[Element<F>]) -> &[Element<F>] {
    let blanks = elements.iter().take_while(|element| matches!(element, Element::Space | Element::Newline));
    &elements[blanks.count()..]
}

pub(super) fn first_literal<F>(elements: &[Element<F>]) -> Option<&'static str> {
    match skip_whitespace(elements).first()? {
        Element::Literal { text, .. } => Some(text),
        _ => None,
    }
}

pub(super) fn read<'a, F>(elements: &[Element<F>], reader: &mut impl Reader<'a, F>) -> Result<(), Diagnostic> {
    for (index, element) in elements.iter().enumerate() {
        match element {
            Element::Literal { text, .. } => reader.parser().expect(text)?,
            Element::Space | Element::Newline => {}
            Element::Field { field, .. } => {
                reader.field(field, false)?;
            }
            Element::Group { then, otherwise } => {
                let then = skip_whitespace(then);
                let rest = if enter(then, &elements[index + 1..], reader)? { &then[1..] } else { otherwise };
                read(rest, reader)?;
            }
            Element::Oilist(clauses) => read_clauses(clauses, reader)?,
        }
    }
    Ok(())
}

/// Reads the first element of a group, if the group is there.
fn enter<'a, F>(
    group: &[Element<F>],
    later: &[Element<F>],
    reader: &mut impl Reader<'a, F>,
) -> Result<bool, Diagnostic> {
    let text = match group.first() {
        Some(Element::Field { field, .. }) => return reader.field(field, true),
        Some(Element::Literal { text, .. }) => *text,
        _ => return Ok(false),
    };
    let start = reader.parser().position();
    if !reader.parser().eat(text) {
        return Ok(false);
    }
    // Where what follows may begin with the same literal, the next token tells them apart.
    let fits = !may_begin_with(later, text)
        || match skip_whitespace(&group[1..]).first() {
            Some(Element::Literal { text, .. }) => reader.parser().at(text),
            Some(Element::Field { field, .. }) => reader.is_next(field),
            _ => true,
        };
    if !fits {
        reader.parser().rewind(start);
    }
    Ok(fits)
}

fn may_begin_with<F>(elements: &[Element<F>], literal: &str) -> bool {
    match skip_whitespace(elements) {
        [Element::Group { then, .. }, rest @ ..] => {
            first_literal(then) == Some(literal) || may_begin_with(rest, literal)
        }
        elements => first_literal(elements) == Some(literal),
    }
}

fn read_clauses<'a, F>(clauses: &[&[Element<F>]], reader: &mut impl Reader<'a, F>) -> Result<(), Diagnostic> {
    let mut seen = Vec::new();
    loop {
        let mut keyed = clauses.iter().filter_map(|clause| Some((first_literal(clause)?, clause)));
        let Some((keyword, clause)) = keyed.find(|(keyword, _)| reader.parser().at(keyword)) else { return Ok(()) };
        if seen.contains(&keyword) {
            return Err(reader.parser().error(format!("the `{keyword}` clause may appear only once")));
        }
        seen.push(keyword);
        read(clause, reader)?;
    }
}

/// Visits the literals, whitespace and fields that are printed, given which fields are present.
pub(super) fn for_each_shown<F>(
    elements: &[Element<F>],
    is_present: &impl Fn(&F) -> bool,
    visit: &mut impl FnMut(&Element<F>),
) {
    for element in elements {
        match element {
            Element::Group { then, otherwise } => {
                let takes_first = match anchor(then) {
                    Some(field) => is_present(field),
                    None => !anchor(otherwise).is_some_and(is_present),
                };
                for_each_shown(if takes_first { then } else { otherwise }, is_present, visit);
            }
            Element::Oilist(clauses) => {
                for clause in clauses.iter().filter(|clause| any_field(clause, is_present)) {
                    for_each_shown(clause, is_present, visit);
                }
            }
            _ => visit(element),
        }
    }
}

pub(super) fn write<'a, F>(elements: &[Element<F>], is_present: &impl Fn(&F) -> bool, writer: &mut impl Writer<'a, F>) {
    for_each_shown(elements, is_present, &mut |element| match element {
        Element::Literal { text, space } => {
            write_space(writer.printer(), *space);
            writer.printer().write(text);
        }
        Element::Space => writer.printer().write(" "),
        Element::Newline => writer.newline(),
        Element::Field { field, space, .. } => writer.field(field, *space),
        Element::Group { .. } | Element::Oilist(_) => {}
    });
}

pub(super) fn write_space(printer: &mut Printer<'_>, space: bool) {
    if space {
        printer.write(" ");
    }
}

fn anchor<F>(elements: &[Element<F>]) -> Option<&F> {
    elements.iter().find_map(|element| match element {
        Element::Field { field, anchor: true, .. } => Some(field),
        _ => None,
    })
}

fn any_field<F>(elements: &[Element<F>], test: &impl Fn(&F) -> bool) -> bool {
    elements.iter().any(|element| match element {
        Element::Field { field, .. } => test(field),
        Element::Group { then, otherwise } => any_field(then, test) || any_field(otherwise, test),
        Element::Oilist(clauses) => clauses.iter().any(|clause| any_field(clause, test)),
        Element::Literal { .. } | Element::Space | Element::Newline => false,
    })
}
