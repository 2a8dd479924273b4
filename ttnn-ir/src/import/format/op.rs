//! The formats of ops.

use super::tree::{self, MALFORMED, Node};
use crate::Arity;
use crate::import::fields::{Field, Kind};
use crate::import::traits::Traits;

/// Returns the functions of `text::directives` that the format calls.
pub(in crate::import) fn check_op(
    format: &str,
    fields: &[Field<'_>],
    traits: &Traits,
) -> Result<Vec<&'static str>, String> {
    let nodes = tree::parse(format)?;
    let mut checker =
        Checker { fields, shown: Vec::new(), dictionaries: Vec::new(), functions: Vec::new(), hides_property: false };
    checker.sequence(&nodes, Place::Always)?;
    if !checker.is_complete() || checker.is_ambiguous(&nodes) {
        return Err(MALFORMED.to_owned());
    }
    for (index, field) in fields.iter().enumerate() {
        if matches!(field.kind, Kind::Operand | Kind::Result) && !checker.has_type(index, traits) {
            return Err(format!("leaves the type of `{}` to C++", field.name));
        }
    }
    Ok(checker.functions)
}

/// A field or all of one kind, or the types of that.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    kind: Kind,
    is_type: bool,
    field: Option<usize>,
}

impl Part {
    fn overlaps(self, other: Self) -> bool {
        self.kind == other.kind
            && self.is_type == other.is_type
            && self.field.zip(other.field).is_none_or(|(a, b)| a == b)
    }

    /// Whether the text of `other` could be taken for more of this.
    fn resembles(self, other: Self) -> bool {
        self.is_type == other.is_type && (self.is_type || self.kind == other.kind)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Always,
    /// In an optional group, and not its anchor.
    Group,
    /// The anchor of a group, or in a clause of an `oilist`.
    Deciding,
}

struct Checker<'f, 'a> {
    fields: &'f [Field<'a>],
    shown: Vec<Part>,
    dictionaries: Vec<&'static str>,
    functions: Vec<&'static str>,
    /// Whether a native property is in a group that another field decides on.
    hides_property: bool,
}

impl Checker<'_, '_> {
    fn arity(&self, part: Part) -> Arity {
        part.field.map_or(Arity::Variadic, |index| self.fields[index].arity)
    }

    fn is_shown(&self, index: usize, is_type: bool) -> bool {
        let part = Part { kind: self.fields[index].kind, is_type, field: Some(index) };
        self.shown.iter().any(|shown| shown.overlaps(part))
    }

    fn members(&self, node: &Node<'_>) -> Option<Part> {
        let (kind, field) = match node {
            Node::Variable(name) => {
                let index = self.fields.iter().position(|field| field.name == *name)?;
                (self.fields[index].kind, Some(index))
            }
            Node::Directive("operands", _) => (Kind::Operand, None),
            Node::Directive("results", _) => (Kind::Result, None),
            Node::Directive("regions", _) => (Kind::Region, None),
            Node::Directive("successors", _) => (Kind::Successor, None),
            _ => return None,
        };
        Some(Part { kind, is_type: false, field })
    }

    fn types(&self, node: &Node<'_>) -> Option<Part> {
        let part = self.members(node)?;
        matches!(part.kind, Kind::Operand | Kind::Result).then_some(Part { is_type: true, ..part })
    }

    /// What `node` shows, if that is one part, and whether it is qualified.
    fn part(&self, node: &Node<'_>) -> Option<(Part, bool)> {
        match node {
            Node::Directive("qualified", arguments) if let [inner] = arguments.as_slice() => {
                let (part, is_qualified) = self.part(inner)?;
                (!is_qualified && (part.is_type || part.kind == Kind::Attribute)).then_some((part, true))
            }
            Node::Directive("type", arguments) if let [inner] = arguments.as_slice() => {
                Some((self.types(inner)?, false))
            }
            _ => self.members(node).filter(|part| part.kind != Kind::Result).map(|part| (part, false)),
        }
    }

    fn show(&mut self, part: Part, place: Place) -> Result<(), String> {
        let field = part.field.map(|index| &self.fields[index]);
        let may_be_absent = self.arity(part) != Arity::Single
            || part.kind == Kind::Region
            || field.is_some_and(|field| field.has_default);
        let fits_place = place == Place::Always || (may_be_absent && part.kind != Kind::Successor);
        if !fits_place || self.shown.iter().any(|shown| shown.overlaps(part)) {
            return Err(MALFORMED.to_owned());
        }
        self.hides_property |= place == Place::Group && field.is_some_and(|field| field.is_property);
        self.shown.push(part);
        Ok(())
    }

    fn sequence(&mut self, nodes: &[Node<'_>], place: Place) -> Result<(), String> {
        for node in nodes {
            let place = if matches!(node, Node::Anchor(_)) { Place::Deciding } else { place };
            self.node(node.unanchored(), place)?;
        }
        Ok(())
    }

    fn node(&mut self, node: &Node<'_>, place: Place) -> Result<(), String> {
        match node {
            Node::Literal(_) | Node::Whitespace => {}
            Node::Group(then, otherwise) => {
                self.sequence(then, Place::Group)?;
                self.sequence(otherwise, Place::Group)?;
            }
            Node::Oilist(clauses) => {
                for clause in clauses {
                    self.sequence(clause, Place::Deciding)?;
                }
            }
            Node::Directive(name @ ("attr-dict" | "attr-dict-with-keyword" | "prop-dict"), _) => {
                let dictionary = if *name == "prop-dict" { "prop-dict" } else { "attr-dict" };
                if place != Place::Always || self.dictionaries.contains(&dictionary) {
                    return Err(MALFORMED.to_owned());
                }
                self.dictionaries.push(dictionary);
            }
            Node::Directive("functional-type", arguments) if arguments.len() == 2 => {
                for argument in arguments {
                    self.show(self.types(argument).ok_or(MALFORMED)?, place)?;
                }
            }
            Node::Custom(name, arguments) => self.custom(name, arguments, place)?,
            _ => {
                let (part, is_qualified) = self.part(node).ok_or(MALFORMED)?;
                if let Some(field) = part.field.map(|index| &self.fields[index])
                    && (part.is_type || part.kind == Kind::Attribute)
                {
                    field.syntax.check(&field.name, is_qualified)?;
                }
                self.show(part, place)?;
            }
        }
        Ok(())
    }

    /// Two of MLIR's custom directives come built in.
    fn custom(&mut self, name: &str, arguments: &[Node<'_>], place: Place) -> Result<(), String> {
        let parts: Vec<_> = arguments.iter().filter_map(|argument| self.members(argument)).collect();
        let field = |part: &Part| part.field.map(|index| &self.fields[index]);
        let is_numbers = |part| field(part).is_some_and(|field| field.ty == "DenseI64ArrayAttr");
        let is_values = |part| field(part).is_some_and(|field| field.ty.starts_with("Vec<Operand"));
        match (name, parts.as_slice()) {
            _ if place != Place::Always || parts.len() != arguments.len() => return Err(tree::needs_directive(name)),
            ("DimensionList", [sizes]) if is_numbers(sizes) => {}
            ("DynamicIndexList", [values, numbers]) if is_values(values) && is_numbers(numbers) => {
                self.functions.extend(["parse_dynamic_index_list", "print_dynamic_index_list"]);
            }
            _ => return Err(tree::needs_directive(name)),
        }
        parts.into_iter().try_for_each(|part| self.show(part, place))
    }

    fn is_complete(&self) -> bool {
        let has_prop_dict = self.dictionaries.contains(&"prop-dict");
        let is_covered = |(index, field): (usize, &Field<'_>)| match field.kind {
            Kind::Result => true,
            Kind::Attribute => !field.is_property || has_prop_dict || self.is_shown(index, false),
            Kind::Operand | Kind::Region | Kind::Successor => self.is_shown(index, false),
        };
        self.dictionaries.contains(&"attr-dict")
            && (has_prop_dict || !self.hides_property)
            && self.fields.iter().enumerate().all(is_covered)
    }

    /// Whether a parser could not tell where one element ends and the next begins.
    fn is_ambiguous(&self, nodes: &[Node<'_>]) -> bool {
        let list_runs_on = |window: &[Node<'_>]| match (self.part(&window[0]), &window[1], self.part(&window[2])) {
            (Some((list, _)), Node::Literal(","), Some((next, _))) => {
                self.arity(list) == Arity::Variadic && list.resembles(next)
            }
            _ => false,
        };
        let can_vanish = |node: &Node<'_>| match node {
            Node::Directive("attr-dict" | "attr-dict-with-keyword" | "prop-dict", _) => true,
            _ => self.part(node).is_some_and(|(part, _)| self.arity(part) != Arity::Single),
        };
        let runs_on = |&(node, next): &(&Node<'_>, &Node<'_>)| {
            let following = self.part(next).map(|(part, _)| part);
            match (node, self.part(node)) {
                (Node::Directive("attr-dict", _), _) => {
                    matches!(next, Node::Literal("{")) || following.is_some_and(|part| part.kind == Kind::Region)
                }
                (_, Some((Part { kind: Kind::Attribute, field: Some(index), .. }, is_qualified))) => {
                    matches!(next, Node::Literal(":")) && (is_qualified || self.fields[index].builtin == "Attribute")
                }
                (_, Some((part, _))) => {
                    self.arity(part) != Arity::Single && following.is_some_and(|next| part.resembles(next))
                }
                _ => false,
            }
        };
        nodes.windows(3).any(list_runs_on) || tree::neighbours(nodes, &can_vanish).iter().any(runs_on)
    }

    /// Whether the type of an operand or a result is shown, or follows from what is.
    fn has_type(&self, index: usize, traits: &Traits) -> bool {
        if self.is_shown(index, true) {
            return true;
        }
        if self.fields[index].kind == Kind::Result && self.fields[index].arity != Arity::Single {
            return false;
        }
        let implies = |from: usize, to: usize| {
            let both_are =
                |kinds: &[Kind]| kinds.contains(&self.fields[from].kind) && kinds.contains(&self.fields[to].kind);
            traits.implications.contains(&(from, to))
                || (traits.plain.contains("SameTypeOperands") && both_are(&[Kind::Operand]))
                || (traits.plain.contains("SameOperandsAndResultType") && both_are(&[Kind::Operand, Kind::Result]))
        };
        let mut sources = vec![index];
        let mut pending = vec![index];
        while let Some(to) = pending.pop() {
            let found: Vec<_> =
                (0..self.fields.len()).filter(|&from| !sources.contains(&from) && implies(from, to)).collect();
            sources.extend(&found);
            pending.extend(found);
        }
        let is_known = |&source: &usize| {
            self.fields[source].kind == Kind::Attribute
                || self.fields[source].is_buildable
                || self.is_shown(source, true)
        };
        sources.iter().any(is_known)
    }
}
