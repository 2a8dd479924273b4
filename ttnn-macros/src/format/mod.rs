//! MLIR's declarative formats. The grammar, optional groups and spacing are shared; what a variable or a directive
//! means is up to a [`Vocabulary`](check::Vocabulary), of which there is one for attributes and types and one for ops.

mod check;
pub(crate) mod def;
mod emit;
pub(crate) mod op;
mod parse;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, Ident, Path};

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
    let text = source.value();
    let mut pieces = Vec::new();
    for (index, piece) in text.trim().split('`').enumerate() {
        let is_literal = index % 2 == 1;
        pieces.push(if is_literal { piece.replace('\n', "\\n") } else { renamed(&single_spaced(piece), &rename) });
    }
    pieces.join("`")
}

fn single_spaced(text: &str) -> String {
    let mut spaced = String::new();
    for character in text.chars() {
        if !character.is_whitespace() {
            spaced.push(character);
        } else if !spaced.ends_with(' ') {
            spaced.push(' ');
        }
    }
    spaced
}

fn renamed(text: &str, rename: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split('$');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len());
        let (name, rest) = piece.split_at(end);
        out.push('$');
        out.push_str(rename(name).as_deref().unwrap_or(name));
        out.push_str(rest);
    }
    out
}

/// A call of the author's `parse_name`, with the `?` after it. If the function gives anything but `parsed`, the
/// compiler's message names the function and both types.
fn checked_parse(ir: &Path, function: &Ident, call: &TokenStream, parsed: &TokenStream, span: Span) -> TokenStream {
    let message = format!("`{function}` must return `Result<{{Expected}}, Diagnostic>`, but returns `{{Self}}`");
    let label = format!("this format calls `{function}`");
    quote_spanned! {span=>
        {
            #[diagnostic::on_unimplemented(message = #message, label = #label)]
            trait DirectiveResult<Expected> {
                fn outcome(self) -> ::core::result::Result<Expected, #ir::Diagnostic>;
            }

            #[diagnostic::do_not_recommend]
            impl<__T, __E: ::core::convert::Into<#ir::Diagnostic>> DirectiveResult<__T> for ::core::result::Result<__T, __E> {
                fn outcome(self) -> ::core::result::Result<__T, #ir::Diagnostic> {
                    self.map_err(::core::convert::Into::into)
                }
            }

            DirectiveResult::<#parsed>::outcome(#call)
        }?
    }
}

/// What the parser of a custom directive gives: its one value or a tuple, in an `Option` where it begins a group.
fn parsed_type(values: &[TokenStream], is_guard: bool) -> TokenStream {
    let all = if let [only] = values { quote!(#only) } else { quote!((#(#values),*)) };
    if is_guard { quote!(::core::option::Option<#all>) } else { all }
}
