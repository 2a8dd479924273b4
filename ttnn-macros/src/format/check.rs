//! The rules that hold in every format: literals, optional groups and `oilist`.

use super::parse::{Node, NodeKind, parse};
use super::{Result, refuse};

/// A checked element. `F` stands for whatever shows a field.
pub(crate) enum Element<F> {
    Literal(String),
    Whitespace(Whitespace),
    Field { field: F, anchor: bool },
    Group { then: Vec<Self>, otherwise: Vec<Self> },
    Oilist(Vec<Vec<Self>>),
}

#[derive(Clone, Copy)]
pub(crate) enum Whitespace {
    /// An empty literal, which takes away the space before the next element.
    Nothing,
    Space,
    Newline,
}

/// Where a field stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// Inside an optional group or an `oilist`, so that the text may leave it out.
    pub(super) optional: bool,
    /// In a clause of an `oilist`, which is printed if any of its fields is present.
    pub(super) in_clause: bool,
    /// All that a clause of an `oilist` has after its keyword.
    pub(super) alone_in_clause: bool,
    /// First in an optional group: finding it is how a parser knows that the group is there.
    pub(super) guard: bool,
    /// Marked `^`: its presence is how a printer knows.
    pub(super) anchor: bool,
}

/// The variables and directives of one kind of format.
pub(super) trait Vocabulary {
    type Field;
    const HAS_OILIST: bool;

    fn field(&mut self, node: &Node<'_>, place: Place) -> Result<Self::Field>;
}

pub(super) fn check<V: Vocabulary>(format: &str, vocabulary: &mut V) -> Result<Vec<Element<V::Field>>> {
    sequence(&parse(format)?, vocabulary, Place::default())
}

fn sequence<V: Vocabulary>(nodes: &[Node<'_>], vocabulary: &mut V, mut place: Place) -> Result<Vec<Element<V::Field>>> {
    let mut elements = Vec::new();
    for node in nodes {
        let element = element(node, vocabulary, place).map_err(|mistake| mistake.at(node.text))?;
        place.guard &= matches!(element, Element::Whitespace(_));
        elements.push(element);
    }
    Ok(elements)
}

fn element<V: Vocabulary>(node: &Node<'_>, vocabulary: &mut V, place: Place) -> Result<Element<V::Field>> {
    let is_field = !matches!(node.kind, NodeKind::Literal(_) | NodeKind::Group(..) | NodeKind::Oilist(_));
    if node.anchor && !is_field {
        refuse!("only a field or a directive can be marked `^`");
    }
    if node.anchor && !place.optional {
        refuse!("`^` marks the anchor of an optional group, and this is not in one");
    }
    match &node.kind {
        NodeKind::Literal(text) => literal(text),
        NodeKind::Group(..) | NodeKind::Oilist(_) if place.guard => {
            refuse!("an optional group must begin with a literal, a field or a custom directive")
        }
        NodeKind::Group(then, otherwise) => {
            match then.iter().chain(otherwise).filter(|node| node.anchor).count() {
                0 => refuse!(
                    "an optional group needs an anchor: put `^` after the field that decides whether it is printed"
                ),
                1 => {}
                _ => refuse!("an optional group has only one anchor `^`"),
            }
            if then.iter().all(|node| matches!(node.kind, NodeKind::Literal(text) if whitespace(text).is_some())) {
                refuse!("an optional group needs something to parse");
            }
            let place = Place { optional: true, ..Place::default() };
            let then = sequence(then, vocabulary, Place { guard: true, ..place })?;
            Ok(Element::Group { then, otherwise: sequence(otherwise, vocabulary, place)? })
        }
        NodeKind::Oilist(_) if !V::HAS_OILIST => {
            refuse!("`oilist` is only for ops; `struct` takes parameters in any order")
        }
        NodeKind::Oilist(clauses) => oilist(clauses, vocabulary),
        NodeKind::Quoted(_) => refuse!("a quoted expression can only be an argument of a custom directive"),
        _ => {
            let field = vocabulary.field(node, Place { anchor: node.anchor, ..place })?;
            Ok(Element::Field { field, anchor: node.anchor })
        }
    }
}

fn oilist<V: Vocabulary>(clauses: &[Vec<Node<'_>>], vocabulary: &mut V) -> Result<Element<V::Field>> {
    let mut keywords = Vec::new();
    for clause in clauses {
        match clause.first().map(|node| &node.kind) {
            Some(NodeKind::Literal(text)) if keywords.contains(&text) => refuse!("two clauses begin with `{text}`"),
            Some(NodeKind::Literal(text)) if whitespace(text).is_none() => keywords.push(text),
            _ => refuse!("each clause of an `oilist` begins with a literal"),
        }
    }
    let place = |clause: &[Node<'_>]| Place {
        optional: true,
        in_clause: true,
        alone_in_clause: clause.len() == 2,
        ..Place::default()
    };
    clauses.iter().map(|clause| sequence(clause, vocabulary, place(clause))).collect::<Result<_>>().map(Element::Oilist)
}

fn whitespace(text: &str) -> Option<Whitespace> {
    match text {
        "" => Some(Whitespace::Nothing),
        " " => Some(Whitespace::Space),
        "\n" | "\\n" => Some(Whitespace::Newline),
        _ => None,
    }
}

fn literal<F>(text: &str) -> Result<Element<F>> {
    const PUNCTUATION: &[&str] =
        &[":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "-", "*", "/", "|", "->", "..."];
    if let Some(whitespace) = whitespace(text) {
        return Ok(Element::Whitespace(whitespace));
    }
    let is_keyword = starts_keyword(text) && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    if !is_keyword && !PUNCTUATION.contains(&text) {
        refuse!("a literal is one keyword, or one of {}", PUNCTUATION.join(" "));
    }
    Ok(Element::Literal(text.to_owned()))
}

pub(super) fn starts_keyword(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// Calls `visit` with each field, and with the elements that may come straight after it.
pub(super) fn for_each_neighbour<'a, F>(
    elements: &'a [Element<F>],
    after: &[&'a Element<F>],
    can_vanish: &impl Fn(&F) -> bool,
    visit: &mut impl FnMut(&F, &[&Element<F>]) -> Result<()>,
) -> Result<()> {
    for (index, element) in elements.iter().enumerate() {
        let mut next = openers(&elements[index + 1..], after, can_vanish);
        match element {
            Element::Field { field, .. } => visit(field, &next)?,
            Element::Group { then, otherwise } => {
                for_each_neighbour(then, &next, can_vanish, visit)?;
                for_each_neighbour(otherwise, &next, can_vanish, visit)?;
            }
            Element::Oilist(clauses) => {
                next.extend(clauses.iter().filter_map(|clause| clause.first()));
                for clause in clauses {
                    for_each_neighbour(clause, &next, can_vanish, visit)?;
                }
            }
            Element::Literal(_) | Element::Whitespace(_) => {}
        }
    }
    Ok(())
}

/// The literals and fields that the text of `elements` may begin with, or of what comes `after` if it can be empty.
fn openers<'a, F>(
    elements: &'a [Element<F>],
    after: &[&'a Element<F>],
    can_vanish: &impl Fn(&F) -> bool,
) -> Vec<&'a Element<F>> {
    let Some((first, rest)) = elements.split_first() else { return after.to_vec() };
    let later = || openers(rest, after, can_vanish);
    match first {
        Element::Whitespace(_) => later(),
        Element::Field { field, .. } if can_vanish(field) => [vec![first], later()].concat(),
        Element::Literal(_) | Element::Field { .. } => vec![first],
        Element::Group { then, otherwise } => {
            let guard = then.iter().find(|element| !matches!(element, Element::Whitespace(_)));
            guard.into_iter().chain(openers(otherwise, &later(), can_vanish)).collect()
        }
        Element::Oilist(clauses) => clauses.iter().filter_map(|clause| clause.first()).chain(later()).collect(),
    }
}

/// Every field, those in groups included.
pub(super) fn fields<'a, F>(elements: &'a [Element<F>]) -> Vec<&'a F> {
    let within = |element: &'a Element<F>| match element {
        Element::Field { field, .. } => vec![field],
        Element::Group { then, otherwise } => [fields(then), fields(otherwise)].concat(),
        Element::Oilist(clauses) => clauses.iter().flat_map(|clause| fields(clause)).collect(),
        Element::Literal(_) | Element::Whitespace(_) => Vec::new(),
    };
    elements.iter().flat_map(within).collect()
}
