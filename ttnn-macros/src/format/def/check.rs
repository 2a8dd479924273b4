//! Every parameter is shown exactly once, and only those that can be absent are in optional groups.

use proc_macro2::Span;
use syn::LitStr;

use super::{Argument, Custom, DefFormat, Entry, Field, Parameter};
use crate::common::did_you_mean;
use crate::format::check::{Element, Place, Vocabulary, check, for_each_neighbour};
use crate::format::parse::{Node, NodeKind};
use crate::format::{Mistake, Result, quoted_expression, refuse};

impl DefFormat {
    pub(crate) fn check(source: &LitStr, parameters: &[Parameter]) -> darling::Result<Self> {
        let bound = parameters.iter().map(|parameter| parameter.is_self_type).collect();
        let binder = Binder { parameters, bound, span: source.span() };
        let elements = binder.run(&source.value()).map_err(|mistake| mistake.into_error(source.span()))?;
        Ok(Self { source: source.clone(), elements })
    }
}

struct Binder<'a> {
    parameters: &'a [Parameter],
    bound: Vec<bool>,
    span: Span,
}

impl Binder<'_> {
    fn run(mut self, format: &str) -> Result<Vec<Element<Field>>> {
        let elements = check(format, &mut self)?;
        if let Some(index) = self.bound.iter().position(|bound| !bound) {
            refuse!("the format leaves out `${}`", self.parameters[index].name);
        }
        for_each_neighbour(&elements, &[], &|_| false, &mut |field, next| {
            let is_open_ended = matches!(field, Field::Struct(_) | Field::List(_))
                && field.bound().iter().any(|&index| self.parameters[index].default.is_some());
            if is_open_ended && next.iter().any(|next| matches!(next, Element::Literal(text) if text == ",")) {
                refuse!(
                    "a comma cannot follow `struct` or `params` with optional parameters, which would take it for its own"
                );
            }
            Ok(())
        })?;
        Ok(elements)
    }

    fn find(&self, name: &str) -> Result<usize> {
        let names = || self.parameters.iter().map(|parameter| parameter.name.as_str());
        let unknown = || Mistake::new(format!("there is no field `{name}`{}", did_you_mean(name, names())));
        names().position(|known| known == name).ok_or_else(unknown)
    }

    fn bind(&mut self, index: usize) -> Result<usize> {
        if self.parameters[index].is_self_type {
            refuse!("`${}` is the `self_type`, which is written after the format", self.parameters[index].name);
        }
        if std::mem::replace(&mut self.bound[index], true) {
            refuse!("`${}` is already in the format", self.parameters[index].name);
        }
        Ok(index)
    }

    fn all(&mut self) -> Result<Vec<Entry>> {
        let parameters = self.parameters;
        let indices = (0..parameters.len()).filter(|&index| !parameters[index].is_self_type);
        indices.map(|index| Ok((self.bind(index)?, Field::Parameter { index, qualified: false }))).collect()
    }

    fn resolve(&mut self, node: &Node<'_>, guard: bool) -> Result<Field> {
        const DIRECTIVES: [&str; 5] = ["custom", "params", "qualified", "ref", "struct"];
        if let Some(inner) = node.inside("qualified")? {
            return match self.resolve(inner, guard)? {
                Field::Parameter { index, .. } => Ok(Field::Parameter { index, qualified: true }),
                _ => refuse!("`qualified` takes a `$field`"),
            };
        }
        match &node.kind {
            NodeKind::Variable(name) => Ok(Field::Parameter { index: self.bind(self.find(name)?)?, qualified: false }),
            NodeKind::Custom(name, arguments) => self.custom(name, arguments, guard).map(Field::Custom),
            NodeKind::Directive("params", None) => self.all().map(Field::List),
            NodeKind::Directive("struct", Some(arguments)) => match arguments.as_slice() {
                [only] if only.is_word("params") => self.all().map(Field::Struct),
                _ => arguments.iter().map(|argument| self.entry(argument)).collect::<Result<_>>().map(Field::Struct),
            },
            NodeKind::Directive("struct", None) => refuse!("`struct` takes `params`, or a list of fields"),
            NodeKind::Directive("ref", _) => refuse!("`ref` can only be an argument of a custom directive"),
            NodeKind::Directive(name, _) if self.find(name).is_ok() => refuse!("a field is written `${name}`"),
            NodeKind::Directive(name, _) => {
                refuse!("attributes and types have no directive `{name}`{}", did_you_mean(name, DIRECTIVES))
            }
            _ => refuse!("expected a `$field` or a directive"),
        }
    }

    fn entry(&mut self, node: &Node<'_>) -> Result<Entry> {
        let field = self.resolve(node, false)?;
        match (&field, field.bound().as_slice()) {
            (Field::Parameter { .. } | Field::Custom(_), &[index]) => Ok((index, field)),
            _ => refuse!("each argument of `struct` shows exactly one field"),
        }
    }

    fn custom(&mut self, name: &str, nodes: &[Node<'_>], guard: bool) -> Result<Custom> {
        let arguments = nodes.iter().map(|node| self.argument(node)).collect::<Result<_>>()?;
        let custom = Custom { name: name.to_owned(), arguments, guard };
        if custom.dimension_list().is_some() && (nodes.is_empty() || custom.bound().count() != nodes.len()) {
            refuse!("`custom<{name}>` takes one `Vec<i64>` field, or several integer fields");
        }
        Ok(custom)
    }

    fn argument(&mut self, node: &Node<'_>) -> Result<Argument> {
        match (node.inside("ref")?.map(|inner| &inner.kind), &node.kind) {
            (Some(NodeKind::Variable(name)), _) => match self.find(name)? {
                index if self.bound[index] => Ok(Argument::Borrowed(index)),
                _ => refuse!("`ref(${name})` comes before `${name}` has been read"),
            },
            (None, NodeKind::Variable(name)) => self.bind(self.find(name)?).map(Argument::Bound),
            (None, NodeKind::Quoted(text)) => Ok(Argument::Expression(quoted_expression(text, self.span)?.into())),
            _ => refuse!("an argument of a custom directive is `$field`, `ref($field)` or a quoted expression"),
        }
    }
}

impl Vocabulary for Binder<'_> {
    type Field = Field;
    const HAS_OILIST: bool = false;

    fn field(&mut self, node: &Node<'_>, place: Place) -> Result<Field> {
        let field = self.resolve(node, place.guard)?;
        let bound = field.bound();
        if let Some(required) =
            bound.iter().map(|&index| &self.parameters[index]).find(|parameter| parameter.default.is_none())
            && place.optional
        {
            refuse!("`{}` is in an optional group, so it must be an `Option` or have a `default`", required.name);
        }
        if place.anchor && bound.is_empty() {
            refuse!("an anchor must show a field");
        }
        Ok(field)
    }
}
