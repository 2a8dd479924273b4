//! Splits source text into words, numbers and signs.

use ttnn_ir::builtin::StringAttr;
use ttnn_ir::prelude::*;

/// The tokens of a file that have not been read. The last is an empty one for the end.
pub(super) struct Tokens<'s> {
    tokens: Vec<(&'s str, Location)>,
    next: usize,
}

fn length_of_token(rest: &str) -> usize {
    let run =
        |fits: fn(char) -> bool| rest.char_indices().skip(1).find(|&(_, c)| !fits(c)).map_or(rest.len(), |end| end.0);
    match rest.chars().next() {
        Some('0'..='9' | '-') => run(|c| c.is_ascii_digit() || c == '.'),
        Some(first) if first.is_alphabetic() => run(|c| c.is_alphanumeric() || c == '_'),
        _ => run(|_| false),
    }
}

impl<'s> Tokens<'s> {
    pub(super) fn new(ctx: &Context, file: StringAttr, source: &'s str) -> Self {
        let mut tokens = Vec::new();
        let mut end = Location::file_line_column(ctx, file, 1, 1);
        for (number, line) in (1..).zip(source.lines()) {
            let code = line.split_once('#').map_or(line, |(code, _)| code);
            let place =
                |rest: &str| Location::file_line_column(ctx, file, number, (code.len() - rest.len()) as u32 + 1);
            let mut rest = code.trim_start();
            while !rest.is_empty() {
                let (token, after) = rest.split_at(length_of_token(rest));
                tokens.push((token, place(rest)));
                rest = after.trim_start();
            }
            end = place("");
        }
        tokens.push(("", end));
        Self { tokens, next: 0 }
    }

    pub(super) fn peek(&self) -> &'s str {
        self.tokens[self.next].0
    }

    pub(super) fn location(&self) -> Location {
        self.tokens[self.next].1
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.next += usize::from(is_next);
        is_next
    }

    pub(super) fn expect(&mut self, ctx: &Context, token: &str) -> Result<(), Diagnostic> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(ctx, &format!("'{token}'"))) }
    }

    pub(super) fn name(&mut self, ctx: &Context) -> Result<&'s str, Diagnostic> {
        let name = self.peek();
        if !name.starts_with(char::is_alphabetic) {
            return Err(self.expected(ctx, "a name"));
        }
        self.next += 1;
        Ok(name)
    }

    pub(super) fn number<N: std::str::FromStr>(&mut self, ctx: &Context, what: &str) -> Result<N, Diagnostic> {
        let number = self.peek().parse().map_err(|_| self.expected(ctx, what))?;
        self.next += 1;
        Ok(number)
    }

    fn expected(&self, ctx: &Context, what: &str) -> Diagnostic {
        let found = match self.peek() {
            "" => "the end of the file".to_owned(),
            token => format!("'{token}'"),
        };
        Diagnostic::error(format!("expected {what}, found {found}")).at(ctx, self.location())
    }
}
