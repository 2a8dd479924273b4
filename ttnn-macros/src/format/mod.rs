//! MLIR's declarative formats. The grammar, optional groups and spacing are shared; what a variable or a directive
//! means is up to a [`Vocabulary`](check::Vocabulary), of which there is one for attributes and types and one for ops.

mod check;
pub(crate) mod def;
mod emit;
pub(crate) mod op;
mod parse;

use proc_macro2::Span;
use quote::format_ident;
use syn::{Expr, Ident};

/// What is wrong with a format, and the part of it that is.
struct Mistake {
    message: String,
    part: Option<String>,
}

impl Mistake {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), part: None }
    }

    /// Stable Rust cannot point inside a string, so the message quotes the part instead.
    fn at(mut self, part: &str) -> Self {
        self.part.get_or_insert_with(|| part.split_whitespace().collect::<Vec<_>>().join(" "));
        self
    }

    fn into_error(self, span: Span) -> darling::Error {
        let message = match self.part {
            Some(part) => format!("{}\nin this part of the format: {part}", self.message),
            None => self.message,
        };
        syn::Error::new(span, message).into()
    }
}

type Result<T> = std::result::Result<T, Mistake>;

macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::format::Mistake::new(format!($($message)+)))
    };
}
use refuse;

/// The author's two functions behind `custom<Name>`: `parse_name` and `print_name`.
fn custom_functions(name: &str, span: Span) -> (Ident, Ident) {
    let name = heck::AsSnakeCase(name);
    (format_ident!("parse_{name}", span = span), format_ident!("print_{name}", span = span))
}

/// The Rust expression in a quoted argument of a custom directive.
fn quoted_expression(text: &str, span: Span) -> Result<Expr> {
    syn::LitStr::new(text, span).parse().map_err(|_| Mistake::new(format!("\"{text}\" is not a Rust expression")))
}

/// A format as exports show it: on one line, and with each `$name` as `rename` gives it.
fn normalized(source: &syn::LitStr, rename: impl Fn(&str) -> Option<String>) -> String {
    let rename_leading = |text: &str| {
        let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        format!("${}{rest}", rename(name).as_deref().unwrap_or(name))
    };
    let outside_literals = |text: &str| {
        let mut spaced = text.replace(char::is_whitespace, " ").chars().collect::<Vec<_>>();
        spaced.dedup_by(|next, last| *next == ' ' && *last == ' ');
        let spaced = String::from_iter(spaced);
        let mut pieces = spaced.split('$');
        pieces.next().map(str::to_owned).into_iter().chain(pieces.map(rename_leading)).collect::<String>()
    };
    let text = source.value();
    let pieces = text.trim().split('`').enumerate();
    let pieces =
        pieces.map(|(index, text)| if index % 2 == 0 { outside_literals(text) } else { text.replace('\n', "\\n") });
    pieces.collect::<Vec<_>>().join("`")
}
