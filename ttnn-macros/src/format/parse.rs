//! From the text of a format to a tree, with no knowledge of fields.

use super::{Mistake, Result, refuse};

/// One element, with the text that it was written as.
pub(super) struct Node<'a> {
    pub(super) kind: NodeKind<'a>,
    /// Whether `^` follows.
    pub(super) anchor: bool,
    pub(super) text: &'a str,
}

pub(super) enum NodeKind<'a> {
    /// What stands between backticks, whitespace included.
    Literal(&'a str),
    Variable(&'a str),
    Quoted(&'a str),
    /// `name` or `name(arguments)`.
    Directive(&'a str, Option<Vec<Node<'a>>>),
    /// `custom<Name>(arguments)`.
    Custom(&'a str, Vec<Node<'a>>),
    /// `(then)?` or `(then):(otherwise)?`.
    Group(Vec<Node<'a>>, Vec<Node<'a>>),
    Oilist(Vec<Vec<Node<'a>>>),
}

impl<'a> Node<'a> {
    /// What is inside `directive(..)`, if this is that directive.
    pub(super) fn inside(&self, directive: &str) -> Result<Option<&Node<'a>>> {
        match &self.kind {
            NodeKind::Directive(name, arguments) if *name == directive => match arguments.as_deref() {
                Some([only]) => Ok(Some(only)),
                _ => refuse!("`{directive}` takes one argument"),
            },
            _ => Ok(None),
        }
    }

    pub(super) fn is_word(&self, word: &str) -> bool {
        matches!(self.kind, NodeKind::Directive(name, None) if name == word)
    }
}

pub(super) fn parse(format: &str) -> Result<Vec<Node<'_>>> {
    let mut reader = Reader { rest: format.trim_start() };
    let nodes = reader.sequence()?;
    match reader.rest {
        "" => Ok(nodes),
        _ => Err(reader.unexpected("a literal in backticks, a `$field` or a directive")),
    }
}

/// Rests on the first character of a token.
struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: char) -> bool {
        let found = self.rest.starts_with(token);
        if found {
            self.take(1);
        }
        found
    }

    fn expect(&mut self, token: char) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        match self.rest {
            "" => Mistake::new(format!("expected {expected}, but the format ends")),
            rest => Mistake::new(format!("expected {expected}")).at(&rest.chars().take(30).collect::<String>()),
        }
    }

    fn word(&mut self, also: &[char], what: &str) -> Result<&'a str> {
        let continues = |c: char| c.is_ascii_alphanumeric() || c == '_' || also.contains(&c);
        match self.rest.find(|c| !continues(c)).unwrap_or(self.rest.len()) {
            0 => Err(self.unexpected(what)),
            len => Ok(self.take(len)),
        }
    }

    fn enclosed(&mut self, quote: char) -> Result<&'a str> {
        let Some(len) = self.rest[1..].find(quote) else {
            return Err(self.unexpected(&format!("a closing {quote}")));
        };
        Ok(&self.take(len + 2)[1..=len])
    }

    fn sequence(&mut self) -> Result<Vec<Node<'a>>> {
        let mut nodes = Vec::new();
        while self.rest.starts_with(|c: char| c.is_ascii_alphabetic() || "`$(\"".contains(c)) {
            nodes.push(self.node()?);
        }
        Ok(nodes)
    }

    /// Reads items up to a `)`, whose `(` has been read.
    fn list<T>(&mut self, separator: char, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        self.expect(')')?;
        Ok(items)
    }

    fn node(&mut self) -> Result<Node<'a>> {
        let start = self.rest;
        let kind = if self.rest.starts_with('`') {
            NodeKind::Literal(self.enclosed('`')?)
        } else if self.rest.starts_with('"') {
            NodeKind::Quoted(self.enclosed('"')?)
        } else if self.eat('$') {
            NodeKind::Variable(self.word(&[], "a field's name after `$`")?)
        } else if self.eat('(') {
            self.group()?
        } else {
            self.directive()?
        };
        let anchor = self.eat('^');
        Ok(Node { kind, anchor, text: &start[..start.len() - self.rest.len()] })
    }

    fn group(&mut self) -> Result<NodeKind<'a>> {
        let then = self.sequence()?;
        self.expect(')')?;
        let mut otherwise = Vec::new();
        if self.eat(':') {
            self.expect('(')?;
            otherwise = self.sequence()?;
            self.expect(')')?;
        }
        if !self.eat('?') {
            return Err(self.unexpected("`?` after an optional group"));
        }
        Ok(NodeKind::Group(then, otherwise))
    }

    fn directive(&mut self) -> Result<NodeKind<'a>> {
        // These take no arguments, so a `(` after one opens a group.
        const BARE: &[&str] = &[
            "attr-dict",
            "attr-dict-with-keyword",
            "prop-dict",
            "operands",
            "results",
            "regions",
            "successors",
            "params",
        ];
        Ok(match self.word(&['-'], "a `$field` or a directive")? {
            "custom" => {
                self.expect('<')?;
                let name = self.word(&[], "the custom directive's name")?;
                self.expect('>')?;
                self.expect('(')?;
                NodeKind::Custom(name, if self.eat(')') { Vec::new() } else { self.list(',', Self::node)? })
            }
            "oilist" => {
                self.expect('(')?;
                NodeKind::Oilist(self.list('|', Self::sequence)?)
            }
            name if !BARE.contains(&name) && self.eat('(') => {
                NodeKind::Directive(name, Some(self.list(',', Self::node)?))
            }
            name => NodeKind::Directive(name, None),
        })
    }
}
