//! From checked elements to the table that `ttnn-ir` reads. Where spaces go is settled here, by MLIR's rules.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use super::check::{Element, Whitespace, starts_keyword};

/// How a field takes part in spacing.
pub(super) enum Spacing {
    /// Like a keyword, it is set apart from its neighbours.
    Word,
    /// It writes its own leading space, if it writes anything.
    Own,
    /// It never writes anything.
    Silent,
}

/// MLIR spaces the two kinds of format a little differently.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Def,
    Op,
}

pub(super) fn emit<F>(
    elements: &[Element<F>],
    ir: &Path,
    rules: Rules,
    field: &dyn Fn(&F) -> (TokenStream, Spacing),
) -> TokenStream {
    let element = quote!(#ir::__private::format::Element);
    Emitter { element, rules, field, last: Last::WORD }.sequence(elements)
}

struct Emitter<'a, F> {
    element: TokenStream,
    rules: Rules,
    field: &'a dyn Fn(&F) -> (TokenStream, Spacing),
    last: Last,
}

/// What the element before the next one was.
#[derive(Clone, Copy)]
struct Last {
    wants_space: bool,
    is_punctuation: bool,
}

impl Last {
    const WORD: Self = Self { wants_space: true, is_punctuation: false };
}

impl<F> Emitter<'_, F> {
    fn sequence(&mut self, elements: &[Element<F>]) -> TokenStream {
        let element = self.element.clone();
        let variants = elements.iter().filter_map(|element| self.variant(element));
        quote!(&[#(#element::#variants),*])
    }

    fn variant(&mut self, element: &Element<F>) -> Option<TokenStream> {
        Some(match element {
            Element::Literal(text) => {
                let space = self.space_before_literal(text);
                quote!(Literal { text: #text, space: #space })
            }
            Element::Whitespace(whitespace) => return self.whitespace(*whitespace),
            Element::Field { field, anchor } => {
                let (field, spacing) = (self.field)(field);
                let space = self.space_before_field(&spacing);
                quote!(Field { field: #field, space: #space, anchor: #anchor })
            }
            Element::Group { then, otherwise } => {
                let before = self.last;
                let then = self.sequence(then);
                if self.rules == Rules::Def {
                    self.last = before;
                }
                let otherwise = self.sequence(otherwise);
                quote!(Group { then: #then, otherwise: #otherwise })
            }
            Element::Oilist(clauses) => {
                let clauses = clauses.iter().map(|clause| self.sequence(clause));
                quote!(Oilist(&[#(#clauses),*]))
            }
        })
    }

    fn space_before_literal(&mut self, text: &str) -> bool {
        let hugs = if self.last.is_punctuation { ">)}]," } else { "<>(){}[]," };
        let is_one_of = |marks: &str| text.len() == 1 && marks.contains(text);
        let space = self.last.wants_space && !is_one_of(hugs);
        self.last.wants_space = !is_one_of("<({[");
        self.last.is_punctuation = !starts_keyword(text);
        space
    }

    fn space_before_field(&mut self, spacing: &Spacing) -> bool {
        match spacing {
            Spacing::Word => {
                let space = self.last.wants_space || !self.last.is_punctuation;
                self.last = Last::WORD;
                space
            }
            Spacing::Own => {
                self.last.is_punctuation = false;
                false
            }
            Spacing::Silent => false,
        }
    }

    fn whitespace(&mut self, whitespace: Whitespace) -> Option<TokenStream> {
        match (whitespace, self.rules) {
            (Whitespace::Nothing, _) => self.last = Last { wants_space: false, is_punctuation: true },
            (Whitespace::Space, Rules::Op) => self.last = Last { wants_space: false, is_punctuation: false },
            (Whitespace::Newline, Rules::Op) => {}
            (_, Rules::Def) => self.last.wants_space = false,
        }
        match whitespace {
            Whitespace::Nothing => None,
            Whitespace::Space => Some(quote!(Space)),
            Whitespace::Newline => Some(quote!(Newline)),
        }
    }
}
