//! The formats of attributes and types.

use super::tree::{self, MALFORMED, Node};
use crate::import::parameters::{Kind, Parameter};

pub(in crate::import) fn check_def(format: &str, parameters: &[Parameter<'_>]) -> Result<(), String> {
    if format.trim().is_empty() && !parameters.is_empty() {
        return Err("is written in C++".to_owned());
    }
    let nodes = tree::parse(format)?;
    let mut checker = Checker { parameters, shown: vec![false; parameters.len()] };
    checker.sequence(&nodes, false)?;
    // With optional parameters, these would take a comma after them for their own.
    let has_optional = parameters.iter().any(|parameter| parameter.default.is_some());
    let takes_comma =
        |pair: &(&Node<'_>, &Node<'_>)| matches!(pair, (Node::Directive("struct" | "params", _), Node::Literal(",")));
    if checker.shown.contains(&false) || (has_optional && tree::neighbours(&nodes, &|_| false).iter().any(takes_comma))
    {
        return Err(MALFORMED.to_owned());
    }
    Ok(())
}

struct Checker<'p, 'a> {
    parameters: &'p [Parameter<'a>],
    shown: Vec<bool>,
}

impl<'p, 'a> Checker<'p, 'a> {
    fn sequence(&mut self, nodes: &[Node<'_>], is_optional: bool) -> Result<(), String> {
        for node in nodes {
            match node.unanchored() {
                Node::Literal(_) | Node::Whitespace => {}
                Node::Group(then, otherwise) => {
                    self.sequence(then, true)?;
                    self.sequence(otherwise, true)?;
                }
                Node::Directive("params", _) => self.all(is_optional)?,
                Node::Directive("struct", arguments)
                    if matches!(arguments.as_slice(), [Node::Directive("params", _)]) =>
                {
                    self.all(is_optional)?;
                }
                Node::Directive("struct", arguments) => {
                    for argument in arguments {
                        self.field(argument, is_optional)?;
                    }
                }
                Node::Custom("DimensionList" | "DynamicDimensionList", arguments) if !is_optional => {
                    self.dimensions(arguments)?
                }
                node => _ = self.field(node, is_optional)?,
            }
        }
        Ok(())
    }

    fn all(&mut self, is_optional: bool) -> Result<(), String> {
        if self.parameters.is_empty() {
            return Err(MALFORMED.to_owned());
        }
        for parameter in self.parameters {
            self.field(&Node::Variable(parameter.name), is_optional)?;
        }
        Ok(())
    }

    fn field(&mut self, node: &Node<'_>, is_optional: bool) -> Result<&'p Parameter<'a>, String> {
        let (name, is_qualified) = match node {
            Node::Variable(name) => (name, false),
            Node::Directive("qualified", arguments) if let [Node::Variable(name)] = arguments.as_slice() => {
                (name, true)
            }
            Node::Custom(name, _) => return Err(tree::needs_directive(name)),
            _ => return Err(MALFORMED.to_owned()),
        };
        let index = self.parameters.iter().position(|parameter| parameter.name == *name).ok_or(MALFORMED)?;
        let parameter = &self.parameters[index];
        if std::mem::replace(&mut self.shown[index], true) || (is_optional && parameter.default.is_none()) {
            return Err(MALFORMED.to_owned());
        }
        parameter.syntax.check(name, is_qualified)?;
        Ok(parameter)
    }

    /// The directive takes one list of `i64`, or several integers.
    fn dimensions(&mut self, arguments: &[Node<'_>]) -> Result<(), String> {
        for argument in arguments {
            let fits = match &self.field(argument, false)?.kind {
                Kind::List(element) => arguments.len() == 1 && matches!(**element, Kind::Integer("i64")),
                Kind::Integer(_) => arguments.len() > 1,
                _ => false,
            };
            if !fits || !matches!(argument, Node::Variable(_)) {
                return Err(tree::needs_directive("DimensionList"));
            }
        }
        Ok(())
    }
}
