//! The table of a format, with a pair of closures for each custom directive.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, Path, Type};

use super::{Argument, Custom, DefFormat, Entry, Field, Parameter};
use crate::format::emit::{Rules, Spacing, emit};
use crate::format::{custom_functions, normalized};

impl DefFormat {
    pub(crate) fn text(&self) -> String {
        normalized(&self.source, |_| None)
    }

    /// A `&[Element<DefField>]`. `data` is the type whose fields the parameters are.
    pub(crate) fn emit(&self, ir: &Path, data: &Type, parameters: &[Parameter]) -> TokenStream {
        let emitter = Emitter { ir, data, parameters, span: self.source.span() };
        emit(&self.elements, ir, Rules::Def, &|field| (emitter.field(field), Spacing::Word))
    }
}

struct Emitter<'a> {
    ir: &'a Path,
    data: &'a Type,
    parameters: &'a [Parameter],
    span: Span,
}

impl Emitter<'_> {
    fn field(&self, field: &Field) -> TokenStream {
        let ir = self.ir;
        let listed = |variant: TokenStream, entries: &[Entry]| {
            let (indices, fields): (Vec<usize>, Vec<_>) =
                entries.iter().map(|(index, field)| (*index, self.field(field))).unzip();
            quote!(#variant(&[#((#indices, #fields)),*]))
        };
        let variant = match field {
            Field::Parameter { index, qualified } => quote!(Parameter { index: #index, qualified: #qualified }),
            Field::List(entries) => listed(quote!(List), entries),
            Field::Struct(entries) => listed(quote!(Struct), entries),
            Field::Custom(custom) => self.custom(custom),
        };
        quote!(#ir::__private::format::DefField::#variant)
    }

    fn custom(&self, custom: &Custom) -> TokenStream {
        let Self { ir, data, .. } = self;
        // Errors in these calls point at the format, and the locals are hidden from the author's expressions.
        let span = self.span.resolved_at(Span::mixed_site());
        let bound: Vec<usize> = custom.bound().collect();
        let types: Vec<&Type> = bound.iter().map(|&index| &self.parameters[index].ty).collect();
        let locals: Vec<Ident> = bound.iter().map(|index| format_ident!("value{index}", span = span)).collect();
        let field = |index: usize| match &self.parameters[index].ident {
            Some(ident) => quote_spanned!(span=> &data.#ident),
            None => quote_spanned!(span=> data),
        };

        let (parse, print, pattern);
        if let Some(dynamic) = custom.dimension_list() {
            let fields = bound.iter().map(|&index| field(index));
            let module = quote!(#ir::__private::format);
            if bound.len() == 1 {
                parse = quote_spanned!(span=> #module::parse_dimensions(parser, #dynamic)?);
                print = quote_spanned!(span=> printer.dimension_list(#(#fields)*));
                pattern = quote!(#(#locals)*);
            } else {
                parse = quote_spanned!(span=> #module::parse_fixed_dimensions(parser, #dynamic)?);
                print = quote_spanned!(span=> #module::print_fixed_dimensions(printer, &[#(#fields),*]));
                pattern = quote!([#(#locals),*]);
            }
        } else {
            let (parse_function, print_function) = custom_functions(&custom.name, self.span);
            let lent = custom.arguments.iter().filter_map(|argument| match argument {
                Argument::Bound(_) => None,
                Argument::Borrowed(index) => {
                    let ty = &self.parameters[*index].ty;
                    Some(quote_spanned!(span=> values.get::<#ty>(#index)))
                }
                Argument::Expression(expression) => Some(quote!(#expression)),
            });
            let shown = custom.arguments.iter().map(|argument| match argument {
                Argument::Bound(index) | Argument::Borrowed(index) => field(*index),
                Argument::Expression(expression) => quote!(#expression),
            });
            parse = quote_spanned!(span=> #parse_function(parser #(, #lent)*)?);
            print = quote_spanned!(span=> #print_function(printer #(, #shown)*));
            pattern = if let [only] = locals.as_slice() { quote!(#only) } else { quote!((#(#locals),*)) };
        }

        let absent = quote_spanned!(span=> return ::core::result::Result::Ok(false));
        let read = match (custom.guard, custom.dimension_list()) {
            (false, _) => quote_spanned!(span=> let #pattern = #parse;),
            (true, None) => {
                quote_spanned!(span=> let ::core::option::Option::Some(#pattern) = #parse else { #absent };)
            }
            (true, Some(_)) => quote_spanned! {span=>
                if !#ir::__private::format::at_dimension(parser) { #absent }
                let #pattern = #parse;
            },
        };
        quote_spanned! {span=>
            Custom {
                bound: &[#(#bound),*],
                parse: |parser, values| {
                    #read
                    #(values.set::<#types>(#bound, #locals);)*
                    ::core::result::Result::Ok(true)
                },
                print: |printer, data| {
                    let data = data.get::<#data>();
                    #print;
                },
            }
        }
    }
}
