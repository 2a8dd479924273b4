//! The table of a format, and the three functions through which its interpreter reaches typed parameters.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path, Type};

use super::{Argument, Custom, DefFormat, DefaultValue, Entry, Field, Parameter};
use crate::common::{hygienic, local};
use crate::format::emit::{Rules, Spacing, emit};
use crate::format::{checked_parse, custom_functions, normalized, parsed_type};

impl DefFormat {
    /// A `Declared`. `data` is the type whose fields the parameters are.
    pub(crate) fn emit(&self, ir: &Path, data: &Type, parameters: &[Parameter]) -> TokenStream {
        // Errors in the calls of custom directives point at the format.
        let span = hygienic(self.source.span());
        let emitter = Emitter { ir, data, parameters, leaves: self.leaves(), source: self.source.span(), span };
        let source = normalized(&self.source, |_| None);
        let elements = emit(&self.elements, ir, Rules::Def, &|field| (emitter.field(field), Spacing::Word));
        let parse = emitter.parse();
        let print = emitter.print();
        let is_default = emitter.is_default();
        quote! {
            #ir::__private::format::Declared {
                source: #source, elements: #elements, parse: #parse, print: #print, is_default: #is_default,
            }
        }
    }
}

struct Emitter<'a> {
    ir: &'a Path,
    data: &'a Type,
    parameters: &'a [Parameter],
    leaves: Vec<&'a Field>,
    source: Span,
    span: Span,
}

impl Emitter<'_> {
    fn step(&self, field: &Field) -> Literal {
        Literal::usize_unsuffixed(match field {
            Field::Parameter { index, .. } => *index,
            _ => self.parameters.len() + self.leaves.iter().take_while(|leaf| !std::ptr::eq(**leaf, field)).count(),
        })
    }

    fn field(&self, field: &Field) -> TokenStream {
        let ir = self.ir;
        let step = self.step(field);
        let listed = |variant: TokenStream, entries: &[Entry]| {
            let (indices, fields): (Vec<usize>, Vec<_>) =
                entries.iter().map(|(index, field)| (*index, self.field(field))).unzip();
            quote!(#variant(&[#((#indices, #fields)),*]))
        };
        let variant = match field {
            Field::Parameter { .. } => quote!(Parameter(#step)),
            Field::List(entries) => listed(quote!(List), entries),
            Field::Struct(entries) => listed(quote!(Struct), entries),
            Field::Custom(custom) => {
                let bound = custom.bound();
                quote!(Custom { bound: &[#(#bound),*], step: #step })
            }
        };
        quote!(#ir::__private::format::DefField::#variant)
    }

    /// What holds a parameter while the text is read. It is an `Option` unless the parameter has a default.
    fn variable(&self, index: usize) -> Ident {
        format_ident!("variable{index}", span = hygienic(self.parameters[index].ty.span()))
    }

    /// A reference to a parameter of the value that is printed.
    fn stored(&self, index: usize) -> TokenStream {
        let span = hygienic(self.parameters[index].ty.span());
        match &self.parameters[index].ident {
            Some(ident) => quote_spanned!(span=> &data.#ident),
            None => quote_spanned!(span=> data),
        }
    }

    fn parse(&self) -> TokenStream {
        let Self { ir, data, span, .. } = *self;
        let source = local("source");
        let variables = self.parameters.iter().enumerate().map(|(index, parameter)| {
            let variable = self.variable(index);
            let ty = &parameter.ty;
            let start = parameter.default_value(&quote!(#source.ctx()));
            let start = start.unwrap_or_else(|| quote!(::core::option::Option::None::<#ty>));
            quote!(let mut #variable = #start;)
        });
        let steps = self.leaves.iter().map(|field| self.step(field));
        let reads = self.leaves.iter().map(|field| match field {
            Field::Custom(custom) => self.read_custom(custom),
            _ => {
                let index = field.bound()[0];
                let variable = self.variable(index);
                let Parameter { ty, default, .. } = &self.parameters[index];
                let read = match default {
                    None => quote!(read_some::<#ty>),
                    Some(DefaultValue::Absent) => quote!(read_some),
                    Some(_) => quote!(read_into::<#ty>),
                };
                quote_spanned!(variable.span()=> #ir::__private::format::#read(parser, &mut #variable))
            }
        });
        let required = self.parameters.iter().enumerate().filter(|(_, parameter)| parameter.default.is_none());
        let required = required.map(|(index, _)| self.variable(index));
        let unwrapped = required.map(|variable| {
            quote!(let ::core::option::Option::Some(#variable) = #variable else { #ir::__private::format::left_unread() };)
        });
        let value = match self.parameters {
            [Parameter { ident: None, .. }] => {
                let only = self.variable(0);
                quote!(#only)
            }
            _ => {
                let fields = self.parameters.iter().map(|parameter| &parameter.ident);
                let values = (0..self.parameters.len()).map(|index| self.variable(index));
                quote!(#data { #(#fields: #values),* })
            }
        };
        quote_spanned! {span=>
            |#source| {
                #(#variables)*
                #source.read(&mut |parser, step| match step {
                    #(#steps => #reads,)*
                    _ => ::core::result::Result::Ok(false),
                })?;
                #(#unwrapped)*
                ::core::result::Result::Ok(::std::boxed::Box::new(#value))
            }
        }
    }

    fn read_custom(&self, custom: &Custom) -> TokenStream {
        let Self { ir, span, .. } = *self;
        let module = quote!(#ir::__private::format);
        let values: Vec<Ident> = custom.bound().map(|index| format_ident!("value{index}", span = span)).collect();
        let (parse, pattern) = match (custom.dimension_list(), values.as_slice()) {
            (Some(dynamic), [only]) => {
                (quote_spanned!(span=> #module::parse_dimensions(parser, #dynamic)?), quote!(#only))
            }
            (Some(dynamic), _) => {
                (quote_spanned!(span=> #module::parse_fixed_dimensions(parser, #dynamic)?), quote!([#(#values),*]))
            }
            (None, _) => {
                let (function, _) = custom_functions(&custom.name, self.source);
                let lent = custom.arguments.iter().filter_map(|argument| match argument {
                    Argument::Bound(_) => None,
                    Argument::Borrowed(index) => Some(self.lend(*index)),
                    Argument::Expression(expression) => Some(quote!(#expression)),
                });
                let pattern = if let [only] = values.as_slice() { quote!(#only) } else { quote!((#(#values),*)) };
                let types: Vec<_> = custom.bound().map(|index| self.parameters[index].ty.to_token_stream()).collect();
                let call = quote_spanned!(span=> #function(parser #(, #lent)*));
                (checked_parse(ir, &function, &call, &parsed_type(&types, custom.guard), span), pattern)
            }
        };
        let absent = quote_spanned!(span=> return ::core::result::Result::Ok(false));
        let read = match (custom.guard, custom.dimension_list()) {
            (false, _) => quote_spanned!(span=> let #pattern = #parse;),
            (true, None) => {
                quote_spanned!(span=> let ::core::option::Option::Some(#pattern) = #parse else { #absent };)
            }
            (true, Some(_)) => quote_spanned! {span=>
                if !#module::at_dimension(parser) { #absent }
                let #pattern = #parse;
            },
        };
        let stores = custom.bound().zip(&values).map(|(index, value)| {
            let variable = self.variable(index);
            match self.parameters[index].default {
                Some(_) => quote_spanned!(span=> #variable = #value;),
                None => quote_spanned!(span=> #variable = ::core::option::Option::Some(#value);),
            }
        });
        quote_spanned!(span=> { #read #(#stores)* ::core::result::Result::Ok(true) })
    }

    /// A reference to a parameter that has been read.
    fn lend(&self, index: usize) -> TokenStream {
        let ir = self.ir;
        let variable = self.variable(index);
        let Parameter { name, default, .. } = &self.parameters[index];
        match default {
            Some(_) => quote_spanned!(self.span=> &#variable),
            None => {
                quote_spanned!(self.span=> #variable.as_ref().ok_or_else(|| #ir::__private::format::not_yet_read(parser, #name))?)
            }
        }
    }

    fn print(&self) -> TokenStream {
        let Self { ir, data, span, .. } = *self;
        // An export asks for the keyword of an enum, whatever its format.
        let is_hidden_enum = matches!(self.parameters, [Parameter { ident: None, .. }])
            && !self.leaves.iter().any(|leaf| matches!(leaf, Field::Parameter { .. }));
        let keyword = is_hidden_enum.then_some(&Field::Parameter { index: 0, qualified: false });
        let arms = self.leaves.iter().copied().chain(keyword).map(|field| {
            let print = match field {
                Field::Custom(custom) => self.print_custom(custom),
                _ => {
                    let index = field.bound()[0];
                    let value = self.stored(index);
                    let span = self.variable(index).span();
                    let is_qualified = matches!(field, Field::Parameter { qualified: true, .. });
                    let method = Ident::new(if is_qualified { "print_qualified" } else { "print" }, span);
                    let ty = &self.parameters[index].ty;
                    quote_spanned!(span=> <#ty as #ir::Parameter>::#method(#value, printer))
                }
            };
            let step = self.step(field);
            quote!(#step => { #print; })
        });
        quote_spanned! {span=>
            |data, printer, step| {
                let data = data.get::<#data>();
                match step { #(#arms)* _ => {} }
            }
        }
    }

    fn print_custom(&self, custom: &Custom) -> TokenStream {
        let Self { ir, span, .. } = *self;
        let shown = custom.arguments.iter().map(|argument| match argument {
            Argument::Bound(index) | Argument::Borrowed(index) => self.stored(*index),
            Argument::Expression(expression) => quote!(#expression),
        });
        match (custom.dimension_list(), custom.arguments.len()) {
            (Some(_), 1) => quote_spanned!(span=> printer.dimension_list(#(#shown)*)),
            (Some(_), _) => {
                quote_spanned!(span=> #ir::__private::format::print_fixed_dimensions(printer, &[#(#shown),*]))
            }
            (None, _) => {
                let (_, function) = custom_functions(&custom.name, self.source);
                quote_spanned!(span=> #function(printer #(, #shown)*))
            }
        }
    }

    fn is_default(&self) -> TokenStream {
        let data = self.data;
        let ctx = local("ctx");
        let arm = |(index, parameter): (usize, &Parameter)| {
            let value = self.stored(index);
            let index = Literal::usize_unsuffixed(index);
            Some(match parameter.default.as_ref()? {
                DefaultValue::Absent => quote!(#index => ::core::option::Option::is_none(#value),),
                _ => {
                    let default = parameter.default_value(&quote!(#ctx));
                    quote!(#index => *#value == #default,)
                }
            })
        };
        let arms: Vec<_> = self.parameters.iter().enumerate().filter_map(arm).collect();
        if arms.is_empty() {
            return quote!(::core::option::Option::None);
        }
        quote_spanned! {self.span=>
            ::core::option::Option::Some(|data, #ctx, index| {
                let data = data.get::<#data>();
                match index { #(#arms)* _ => false }
            })
        }
    }
}
