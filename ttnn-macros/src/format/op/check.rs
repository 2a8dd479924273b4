//! Every operand, region and successor is shown exactly once, and the text can be read back in only one way.

use proc_macro2::Span;
use syn::LitStr;
use syn::ext::IdentExt;

use super::implied::implied_types;
use super::{Argument, Custom, Field, OpFormat, Part};
use crate::common::did_you_mean;
use crate::format::check::{Element, Place, Vocabulary, check, for_each_neighbour};
use crate::format::parse::{Node, NodeKind};
use crate::format::{Mistake, Result, quoted_expression, refuse};
use crate::op::model::{Arity, Kind, Op};

impl OpFormat {
    pub(crate) fn check(source: &LitStr, op: &Op<'_>) -> darling::Result<Self> {
        check_op(source, op).map_err(|mistake| mistake.into_error(source.span()))
    }
}

fn check_op(source: &LitStr, op: &Op<'_>) -> Result<OpFormat> {
    let mut binder = Binder {
        op,
        span: source.span(),
        bound: Vec::new(),
        hidden_properties: Vec::new(),
        attr_dict: false,
        prop_dict: false,
    };
    let elements = check(&source.value(), &mut binder)?;
    for (position, member) in op.fields.iter().enumerate() {
        let part = Part { kind: member.kind, types: false, member: Some(position) };
        if !matches!(member.kind, Kind::Attribute | Kind::Result) && !binder.is_bound(part) {
            refuse!("the format leaves out `${}`", member.name);
        }
        if member.is_property && !binder.prop_dict && !binder.is_bound(part) {
            refuse!("`attr-dict` does not show a native property: add `${}` or `prop-dict`", member.name);
        }
    }
    if let Some(&part) = binder.hidden_properties.first()
        && !binder.prop_dict
    {
        refuse!(
            "{} would be lost when its group is left out: make it the anchor, or add `prop-dict`",
            binder.spell(part)
        );
    }
    if !binder.attr_dict {
        refuse!("the format needs `attr-dict` or `attr-dict-with-keyword`, where any other attributes go");
    }
    binder.refuse_ambiguity(&elements)?;
    let implied = implied_types(op, &|part| binder.is_bound(part))?;
    Ok(OpFormat { source: source.clone(), elements, bound: binder.bound, has_prop_dict: binder.prop_dict, implied })
}

struct Binder<'a> {
    op: &'a Op<'a>,
    span: Span,
    bound: Vec<Part>,
    /// The native properties in an optional group that something else is the anchor of.
    hidden_properties: Vec<Part>,
    attr_dict: bool,
    prop_dict: bool,
}

const ALL_OF_A_KIND: [(&str, Kind); 4] = [
    ("operands", Kind::Operand),
    ("results", Kind::Result),
    ("regions", Kind::Region),
    ("successors", Kind::Successor),
];

fn overlap(a: Part, b: Part) -> bool {
    a.kind == b.kind && a.types == b.types && a.member.zip(b.member).is_none_or(|(a, b)| a == b)
}

impl Binder<'_> {
    fn is_bound(&self, part: Part) -> bool {
        self.bound.iter().any(|&bound| overlap(bound, part))
    }

    /// How a format writes `part`.
    fn spell(&self, part: Part) -> String {
        let all = || ALL_OF_A_KIND.iter().find(|(_, kind)| *kind == part.kind).map_or("", |(word, _)| word).to_owned();
        let name = part.member.map_or_else(all, |member| format!("${}", self.op.fields[member].name));
        if part.types { format!("`type({name})`") } else { format!("`{name}`") }
    }

    fn is_property(&self, part: Part) -> bool {
        part.member.is_some_and(|member| self.op.fields[member].is_property)
    }

    fn may_be_absent(&self, part: Part) -> bool {
        let has_default = part.member.is_some_and(|member| self.op.fields[member].default.is_some());
        self.op.arity(part) != Arity::Single || has_default || part.kind == Kind::Region
    }

    fn bind(&mut self, part: Part, place: Place) -> Result<Part> {
        if let Some(&earlier) = self.bound.iter().find(|&&bound| overlap(bound, part)) {
            refuse!("{} is already in the format", self.spell(earlier));
        }
        if place.optional && part.kind == Kind::Successor {
            refuse!("a successor cannot be in an optional group");
        }
        // An attribute whose group is left out goes in a dictionary, so only an anchor must be able to be absent.
        let has_other_place = part.kind == Kind::Attribute && !place.anchor && !place.in_clause;
        if place.optional && !self.may_be_absent(part) && !has_other_place {
            let remedy = if part.kind == Kind::Attribute { "have a `default`" } else { "a `Vec`" };
            refuse!("{} is in an optional group, so its field must be an `Option` or {remedy}", self.spell(part));
        }
        if place.optional && !place.anchor && !place.in_clause && self.is_property(part) {
            self.hidden_properties.push(part);
        }
        self.bound.push(part);
        Ok(part)
    }

    /// A field, or all of one kind.
    fn members(&self, node: &Node<'_>) -> Result<Part> {
        const DIRECTIVES: &str = "attr-dict attr-dict-with-keyword custom functional-type oilist operands prop-dict \
                                  qualified ref regions results successors type";
        let fields = &self.op.fields;
        let find = |name: &str| {
            let by_mlir_name = || fields.iter().position(|field| field.name == name);
            fields.iter().position(|field| field.ident.unraw() == name).or_else(by_mlir_name)
        };
        if let Some(&(_, kind)) = ALL_OF_A_KIND.iter().find(|(word, _)| node.is_word(word)) {
            return Ok(Part { kind, types: false, member: None });
        }
        match node.kind {
            NodeKind::Variable(name) => match find(name) {
                Some(member) => Ok(Part { kind: fields[member].kind, types: false, member: Some(member) }),
                None => {
                    refuse!("there is no field `{name}`{}", did_you_mean(name, fields.iter().map(|field| &*field.name)))
                }
            },
            NodeKind::Directive(name, None) if find(name).is_some() => refuse!("a field is written `${name}`"),
            NodeKind::Directive("ref", _) => refuse!("`ref` can only be an argument of a custom directive"),
            NodeKind::Directive(name, _) if DIRECTIVES.split(' ').any(|known| known == name) => {
                refuse!("`{name}` cannot be used in this way")
            }
            NodeKind::Directive(name, _) => {
                refuse!("ops have no directive `{name}`{}", did_you_mean(name, DIRECTIVES.split(' ')))
            }
            _ => refuse!("expected a `$field` or a directive"),
        }
    }

    fn types(&self, node: &Node<'_>) -> Result<Part> {
        match self.members(node)? {
            part @ Part { kind: Kind::Operand | Kind::Result, .. } => Ok(Part { types: true, ..part }),
            part => refuse!("{} has no type: it is neither an operand nor a result", self.spell(part)),
        }
    }

    fn part(&self, node: &Node<'_>) -> Result<Part> {
        if let Some(inner) = node.inside("type")? {
            return self.types(inner);
        }
        match self.members(node)? {
            part @ Part { kind: Kind::Result, .. } => {
                refuse!("a format shows only the type of a result: write {}", self.spell(Part { types: true, ..part }))
            }
            part => Ok(part),
        }
    }

    fn dictionary(seen: &mut bool, name: &str, place: Place) -> Result<()> {
        if place.optional {
            refuse!("`{name}` cannot be in an optional group");
        }
        if std::mem::replace(seen, true) {
            refuse!("`{name}` is already in the format");
        }
        Ok(())
    }

    fn argument(&mut self, node: &Node<'_>, place: Place) -> Result<Argument> {
        if let Some(inner) = node.inside("ref")? {
            if inner.is_word("attr-dict") {
                if !self.attr_dict {
                    refuse!("`ref` comes before `attr-dict` has been read");
                }
                return Ok(Argument::BorrowedAttrDict);
            }
            return match self.part(inner)? {
                part if self.bound.contains(&part) => Ok(Argument::Borrowed(part)),
                part => refuse!("`ref` comes before {} has been read", self.spell(part)),
            };
        }
        match node.kind {
            NodeKind::Quoted(text) => Ok(Argument::Expression(quoted_expression(text, self.span)?.into())),
            NodeKind::Directive("attr-dict", None) => {
                Self::dictionary(&mut self.attr_dict, "attr-dict", place).map(|()| Argument::AttrDict)
            }
            NodeKind::Directive("prop-dict", None) => {
                Self::dictionary(&mut self.prop_dict, "prop-dict", place).map(|()| Argument::PropDict)
            }
            _ => self.bind(self.part(node)?, place).map(Argument::Bound),
        }
    }

    fn refuse_ambiguity(&self, elements: &[Element<Field>]) -> Result<()> {
        let is_open_ended = |part: Part| part.kind != Kind::Attribute && self.op.arity(part) != Arity::Single;
        let look_alike = |a: Part, b: Part| if a.types { b.types } else { !b.types && a.kind == b.kind };
        let can_vanish = |field: &Field| match field {
            Field::Part { part, .. } => self.op.arity(*part) != Arity::Single,
            Field::Flag(_) | Field::AttrDict { .. } | Field::PropDict => true,
            Field::FunctionalType(..) | Field::Custom(_) => false,
        };
        let unclear = |a, b| {
            Mistake::new(format!("a reader cannot tell where {} ends and {} begins", self.spell(a), self.spell(b)))
        };
        for window in elements.windows(3) {
            if let (Some(a), Element::Literal(comma), Some(b)) = (shown(&window[0]), &window[1], shown(&window[2]))
                && comma == ","
                && self.op.arity(a) == Arity::Variadic
                && look_alike(a, b)
            {
                return Err(unclear(a, b));
            }
        }
        for_each_neighbour(elements, &[], &can_vanish, &mut |field, next| {
            let is_next =
                |literal: &str| next.iter().any(|next| matches!(next, Element::Literal(text) if text == literal));
            let mut parts = next.iter().filter_map(|next| shown(next));
            match *field {
                Field::AttrDict { keyword: false } if parts.any(|part| part.kind == Kind::Region) || is_next("{") => {
                    refuse!("a `{{` after `attr-dict` would be read as attributes: use `attr-dict-with-keyword`")
                }
                Field::Part { part, qualified }
                    if part.kind == Kind::Attribute
                        && is_next(":")
                        && (qualified || self.op.is_attribute(part, "Attribute")) =>
                {
                    refuse!("a `:` after {} would be read as the start of that attribute's type", self.spell(part))
                }
                Field::Part { part, .. } if is_open_ended(part) => parts
                    .find(|&next| next != part && look_alike(part, next))
                    .map_or(Ok(()), |next| Err(unclear(part, next))),
                _ => Ok(()),
            }
        })
    }
}

fn shown(element: &Element<Field>) -> Option<Part> {
    match element {
        Element::Field { field: Field::Part { part, .. }, .. } => Some(*part),
        _ => None,
    }
}

impl Vocabulary for Binder<'_> {
    type Field = Field;
    const HAS_OILIST: bool = true;

    fn field(&mut self, node: &Node<'_>, place: Place) -> Result<Field> {
        if let Some(inner) = node.inside("qualified")? {
            return match self.part(inner)? {
                part if part.types || part.kind == Kind::Attribute => {
                    Ok(Field::Part { part: self.bind(part, place)?, qualified: true })
                }
                _ => refuse!("`qualified` takes an attribute or a `type(..)`"),
            };
        }
        match &node.kind {
            NodeKind::Directive(name @ ("attr-dict" | "attr-dict-with-keyword"), None) => {
                Self::dictionary(&mut self.attr_dict, "attr-dict", place)?;
                Ok(Field::AttrDict { keyword: *name != "attr-dict" })
            }
            NodeKind::Directive("prop-dict", None) => {
                Self::dictionary(&mut self.prop_dict, "prop-dict", place).map(|()| Field::PropDict)
            }
            NodeKind::Directive("functional-type", arguments) => {
                let Some([inputs, outputs]) = arguments.as_deref() else {
                    refuse!("`functional-type` takes two arguments, such as `operands, results`")
                };
                let inputs = self.bind(self.types(inputs)?, place)?;
                Ok(Field::FunctionalType(inputs, self.bind(self.types(outputs)?, place)?))
            }
            NodeKind::Custom(name, nodes) => {
                let arguments = nodes.iter().map(|node| self.argument(node, place)).collect::<Result<_>>()?;
                let custom = Custom { name: (*name).to_owned(), arguments, guard: place.guard };
                if place.anchor && custom.bound().next().is_none() {
                    refuse!("an anchor must show a field");
                }
                Ok(Field::Custom(custom))
            }
            _ => {
                let part = self.bind(self.part(node)?, place)?;
                let is_flag = self.op.is_attribute(part, "UnitAttr") && (place.anchor || place.alone_in_clause);
                Ok(if is_flag && !place.guard { Field::Flag(part) } else { Field::Part { part, qualified: false } })
            }
        }
    }
}
