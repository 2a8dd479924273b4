//! The grammar of formats, and the rules that hold in all of them.

use crate::import::names::is_keyword;

pub(super) const MALFORMED: &str = "the derives do not accept";

pub(super) enum Node<'a> {
    Literal(&'a str),
    Whitespace,
    Variable(&'a str),
    /// A directive and its arguments, if it takes any.
    Directive(&'a str, Vec<Self>),
    Custom(&'a str, Vec<Self>),
    Anchor(Box<Self>),
    Group(Vec<Self>, Vec<Self>),
    Oilist(Vec<Vec<Self>>),
}

impl Node<'_> {
    pub(super) fn unanchored(&self) -> &Self {
        match self {
            Self::Anchor(node) => node,
            node => node,
        }
    }
}

pub(super) fn parse(format: &str) -> Result<Vec<Node<'_>>, String> {
    let mut reader = Reader { rest: format.trim_start(), depth: 0 };
    match reader.sequence(false) {
        Some(nodes) if reader.rest.is_empty() => Ok(nodes),
        _ if format.contains("custom<") => Err(custom_obstacle(format)),
        _ => Err(MALFORMED.to_owned()),
    }
}

fn custom_obstacle(format: &str) -> String {
    let name = format.split("custom<").nth(1).and_then(|rest| rest.split('>').next());
    needs_directive(name.unwrap_or_default())
}

pub(super) fn needs_directive(name: &str) -> String {
    format!("needs two functions for `custom<{name}>`")
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: char) -> bool {
        let is_next = self.rest.starts_with(token);
        if is_next {
            self.take(1);
        }
        is_next
    }

    fn expect(&mut self, token: char) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn word(&mut self, also: char) -> Option<&'a str> {
        let len =
            self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != also).unwrap_or(self.rest.len());
        (len > 0).then(|| self.take(len))
    }

    fn sequence(&mut self, may_have_anchor: bool) -> Option<Vec<Node<'a>>> {
        let mut nodes = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let node = self.node()?;
            let is_field = matches!(node, Node::Variable(_) | Node::Directive(..) | Node::Custom(..));
            nodes.push(if may_have_anchor && is_field && self.eat('^') { Node::Anchor(Box::new(node)) } else { node });
        }
        Some(nodes)
    }

    fn node(&mut self) -> Option<Node<'a>> {
        const DEEPEST: usize = 16;
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let node = if self.rest.starts_with('`') {
            self.literal()
        } else if self.eat('$') {
            self.word('_').map(Node::Variable)
        } else if self.eat('(') {
            self.group()
        } else {
            self.directive()
        };
        self.depth -= 1;
        node
    }

    fn literal(&mut self) -> Option<Node<'a>> {
        const PUNCTUATION: &str = ": , = < > ( ) { } [ ] ? + - * / | -> ...";
        let len = self.rest[1..].find('`')?;
        let text = &self.take(len + 2)[1..=len];
        if matches!(text, "" | " " | "\n" | "\\n") {
            return Some(Node::Whitespace);
        }
        (is_keyword(text) || PUNCTUATION.split(' ').any(|mark| mark == text)).then_some(Node::Literal(text))
    }

    fn group(&mut self) -> Option<Node<'a>> {
        let then = self.sequence(true)?;
        self.expect(')')?;
        let mut otherwise = Vec::new();
        if self.eat(':') {
            self.expect('(')?;
            otherwise = self.sequence(true)?;
            self.expect(')')?;
        }
        self.expect('?')?;
        let anchors = then.iter().chain(&otherwise).filter(|node| matches!(node, Node::Anchor(_))).count();
        let is_guarded = !matches!(guard(&then)?, Node::Group(..) | Node::Oilist(_));
        (anchors == 1 && is_guarded).then_some(Node::Group(then, otherwise))
    }

    fn directive(&mut self) -> Option<Node<'a>> {
        match self.word('-')? {
            "custom" => {
                self.expect('<')?;
                let name = self.word('_')?;
                self.expect('>')?;
                Some(Node::Custom(name, self.arguments()?))
            }
            "oilist" => self.oilist(),
            name @ ("type" | "functional-type" | "qualified" | "struct" | "ref") => {
                Some(Node::Directive(name, self.arguments()?))
            }
            name => Some(Node::Directive(name, Vec::new())),
        }
    }

    fn arguments(&mut self) -> Option<Vec<Node<'a>>> {
        self.expect('(')?;
        let mut arguments = vec![self.node()?];
        while self.eat(',') {
            arguments.push(self.node()?);
        }
        self.expect(')')?;
        Some(arguments)
    }

    fn oilist(&mut self) -> Option<Node<'a>> {
        self.expect('(')?;
        let mut clauses = Vec::new();
        let mut keywords = Vec::new();
        while clauses.is_empty() || self.eat('|') {
            let clause = self.sequence(false)?;
            match clause.first() {
                Some(&Node::Literal(keyword)) if !keywords.contains(&keyword) => keywords.push(keyword),
                _ => return None,
            }
            clauses.push(clause);
        }
        self.expect(')')?;
        Some(Node::Oilist(clauses))
    }
}

/// The element by which a parser finds a group.
fn guard<'n, 'a>(group: &'n [Node<'a>]) -> Option<&'n Node<'a>> {
    group.iter().find(|node| !matches!(node, Node::Whitespace)).map(Node::unanchored)
}

/// Each literal and field, with those that may come straight after it. `can_vanish` says which may print as nothing.
pub(super) fn neighbours<'n, 'a>(
    nodes: &'n [Node<'a>],
    can_vanish: &dyn Fn(&Node<'a>) -> bool,
) -> Vec<(&'n Node<'a>, &'n Node<'a>)> {
    let mut pairs = Vec::new();
    link(nodes, Vec::new(), can_vanish, &mut pairs);
    pairs
}

/// Goes through `nodes` from the end, where one of `next` follows. Returns what their text may begin with.
fn link<'n, 'a>(
    nodes: &'n [Node<'a>],
    mut next: Vec<&'n Node<'a>>,
    can_vanish: &dyn Fn(&Node<'a>) -> bool,
    pairs: &mut Vec<(&'n Node<'a>, &'n Node<'a>)>,
) -> Vec<&'n Node<'a>> {
    for node in nodes.iter().rev().map(Node::unanchored) {
        match node {
            Node::Whitespace => {}
            Node::Group(then, otherwise) => {
                link(then, next.clone(), can_vanish, pairs);
                next = link(otherwise, next, can_vanish, pairs);
                next.extend(guard(then));
            }
            Node::Oilist(clauses) => {
                next.extend(clauses.iter().filter_map(|clause| clause.first()));
                for clause in clauses {
                    link(clause, next.clone(), can_vanish, pairs);
                }
            }
            _ => {
                pairs.extend(next.iter().map(|&follower| (node, follower)));
                if !can_vanish(node) {
                    next.clear();
                }
                next.push(node);
            }
        }
    }
    next
}
