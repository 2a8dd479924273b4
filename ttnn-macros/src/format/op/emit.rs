//! The table of an op's format, with a pair of closures for each custom directive.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::implied::Implied;
use super::{Argument, Custom, Field, OpFormat, Part};
use crate::format::emit::{Rules, Spacing, emit};
use crate::format::{checked_parse, custom_functions, normalized, parsed_type};
use crate::op::model::{Arity, Kind, Op};

impl OpFormat {
    /// The format on one line, with the MLIR name of each field.
    pub(crate) fn text(&self, op: &Op<'_>) -> String {
        let named = |name: &str| op.fields.iter().find(|field| field.ident.unraw() == name);
        normalized(&self.source, |name| named(name).map(|field| field.name.clone()))
    }

    /// A reference to an `OpFormat`.
    pub(crate) fn emit(&self, op: &Op<'_>) -> TokenStream {
        let ir = &op.ir;
        let source = &self.source;
        let module = quote!(#ir::__private::format);
        let emitter = Emitter { op, module: &module, span: source.span() };
        let elements = emit(&self.elements, ir, Rules::Op, &|field| emitter.field(field));
        let implied = self.implied.iter().map(|implied| {
            let kind = op.fields[implied.member].kind;
            emitter.part(Part { kind, types: true, member: Some(implied.member) })
        });
        let ungrouped = self.bound.iter().filter(|part| part.member.is_none()).map(|&part| emitter.part(part));
        let assertions = self.implied.iter().filter_map(|implied| emitter.assert_buildable(implied));
        let source = self.text(op);
        let has_prop_dict = self.has_prop_dict;
        quote! {
            {
                #(#assertions)*
                &#module::OpFormat {
                    source: #source,
                    elements: #elements,
                    implied: &[#(#implied),*],
                    ungrouped: &[#(#ungrouped),*],
                    has_prop_dict: #has_prop_dict,
                }
            }
        }
    }
}

struct Emitter<'a> {
    op: &'a Op<'a>,
    module: &'a TokenStream,
    span: Span,
}

impl Emitter<'_> {
    fn assert_buildable(&self, implied: &Implied) -> Option<TokenStream> {
        let Op { ir, fields, .. } = self.op;
        let types = implied.buildable_from.iter().map(|&member| &fields[member].ty);
        let message = format!(
            "the format does not give the type of `{0}`, and nothing implies it: add `type(${0})`",
            fields[implied.member].name
        );
        (!implied.buildable_from.is_empty()).then(|| {
            quote_spanned! {self.span=>
                const _: () = ::core::assert!(#(<#types as #ir::TypeHandle>::BUILD.is_some())||*, #message);
            }
        })
    }

    fn part(&self, part: Part) -> TokenStream {
        let module = self.module;
        let sort = match (part.kind, part.types) {
            (Kind::Operand, false) => quote!(Operands),
            (Kind::Operand, true) => quote!(OperandTypes),
            (Kind::Result, _) => quote!(ResultTypes),
            (Kind::Attribute, _) => quote!(Attribute),
            (Kind::Region, _) => quote!(Regions),
            (Kind::Successor, _) => quote!(Successors),
        };
        match part.member.map(|member| self.op.fields[member].index) {
            Some(index) => quote!(#module::Part { sort: #module::Sort::#sort, index: #index }),
            None => quote!(#module::Part { sort: #module::Sort::#sort, index: #module::Part::ALL }),
        }
    }

    fn field(&self, field: &Field) -> (TokenStream, Spacing) {
        let (variant, spacing) = match field {
            Field::Part { part, qualified } => {
                let part = self.part(*part);
                (quote!(Part { part: #part, qualified: #qualified }), Spacing::Word)
            }
            Field::Flag(part) => {
                let part = self.part(*part);
                (quote!(Flag(#part)), Spacing::Silent)
            }
            Field::FunctionalType(inputs, outputs) => {
                let inputs = self.part(*inputs);
                let outputs = self.part(*outputs);
                (quote!(FunctionalType([#inputs, #outputs])), Spacing::Word)
            }
            Field::AttrDict { keyword } => (quote!(AttrDict { keyword: #keyword }), Spacing::Own),
            Field::PropDict => (quote!(PropDict), Spacing::Own),
            Field::Custom(custom) => (self.custom(custom), Spacing::Word),
        };
        let module = self.module;
        (quote!(#module::OpField::#variant), spacing)
    }

    /// Errors in the calls of a custom directive point at the format, and its locals are hidden from the author.
    fn local_span(&self) -> Span {
        self.span.resolved_at(Span::mixed_site())
    }

    fn handle(&self, part: Part) -> Option<&syn::Type> {
        let field = &self.op.fields[part.member?];
        (field.kind == Kind::Attribute).then_some(&field.ty)
    }

    /// All the items of `part` as one list, from the `parts` that are being parsed or printed.
    fn items(&self, part: Part) -> TokenStream {
        let span = self.local_span();
        let selector = self.part(part);
        match (self.handle(part), part.types, part.kind) {
            (Some(handle), ..) => quote_spanned!(span=> parts.attrs::<#handle>(#selector)),
            (None, true, _) => quote_spanned!(span=> parts.types(#selector)),
            (None, _, Kind::Region) => quote_spanned!(span=> parts.regions(#selector)),
            (None, _, Kind::Successor) => quote_spanned!(span=> parts.successors(#selector)),
            (None, ..) => quote_spanned!(span=> parts.operands(#selector)),
        }
    }

    /// The value of `part` as the author's functions take it.
    fn load(&self, part: Part, side: Side) -> TokenStream {
        let span = self.local_span();
        let module = self.module;
        let selector = self.part(part);
        let list = self.items(part);
        match self.op.arity(part) {
            // No generic function wraps these, or the compiler would blame it for a wrong type, and not the author's.
            Arity::Single => match side {
                Side::Parser => {
                    let name = part.member.map(|member| &self.op.fields[member].name);
                    quote_spanned!(span=> #list.first().copied().ok_or_else(|| #module::not_yet_read(parser, #name))?)
                }
                Side::Printer => quote_spanned!(span=> #list[0]),
            },
            Arity::Optional => quote_spanned!(span=> #list.first().copied()),
            Arity::Variadic if !self.op.is_nested(part) => quote_spanned!(span=> &#list[..]),
            Arity::Variadic => match side {
                Side::Parser => quote_spanned!(span=> &parts.lists(parser.ctx(), #selector, &#list)[..]),
                Side::Printer if part.types => quote_spanned!(span=> &parts.type_lists(#selector)[..]),
                Side::Printer => quote_spanned!(span=> &parts.operand_lists(#selector)[..]),
            },
        }
    }

    /// The type that the author's parser gives for `part`.
    fn parsed(&self, part: Part) -> TokenStream {
        let ir = &self.op.ir;
        let item = match (self.handle(part), part.types, part.kind) {
            (Some(handle), ..) => quote!(#handle),
            (None, true, _) => quote!(#ir::Type),
            (None, _, Kind::Region) => quote!(#ir::Region),
            (None, _, Kind::Successor) => quote!(#ir::Block),
            (None, ..) => quote!(#ir::text::OperandName),
        };
        match self.op.arity(part) {
            Arity::Single => item,
            Arity::Optional => quote!(::core::option::Option<#item>),
            Arity::Variadic if self.op.is_nested(part) => quote!(::std::vec::Vec<::std::vec::Vec<#item>>),
            Arity::Variadic => quote!(::std::vec::Vec<#item>),
        }
    }

    fn store(&self, part: Part, local: &syn::Ident) -> TokenStream {
        let span = self.local_span();
        let selector = self.part(part);
        let items = match self.op.arity(part) {
            Arity::Single => quote!([#local]),
            _ if self.op.is_nested(part) => quote_spanned!(span=> parts.joined(parser.ctx(), #selector, #local)),
            _ => quote!(#local),
        };
        let method = match (self.handle(part), part.types, part.kind) {
            (Some(handle), ..) => quote_spanned!(span=> add_attrs::<#handle>),
            (None, true, _) => quote_spanned!(span=> add_types),
            (None, _, Kind::Region) => quote_spanned!(span=> add_regions),
            (None, _, Kind::Successor) => quote_spanned!(span=> add_successors),
            (None, ..) => quote_spanned!(span=> add_operands),
        };
        quote_spanned!(span=> let items = #items; parts.#method(#selector, items);)
    }

    fn calls(&self, custom: &Custom) -> Calls {
        let span = self.local_span();
        let ir = &self.op.ir;
        let dictionary = quote!(::std::vec::Vec<#ir::builtin::NamedAttribute>);
        let mut calls = Calls::default();
        for (position, argument) in custom.arguments.iter().enumerate() {
            let local = format_ident!("value{position}", span = span);
            match argument {
                Argument::Bound(part) => {
                    calls.stores.push(self.store(*part, &local));
                    calls.types.push(self.parsed(*part));
                    calls.locals.push(local);
                    calls.shown.push(self.load(*part, Side::Printer));
                }
                Argument::AttrDict => {
                    calls.stores.push(quote_spanned!(span=> parts.add_dictionary(#local);));
                    calls.types.push(dictionary.clone());
                    calls.locals.push(local);
                    calls.shown.push(quote_spanned!(span=> &parts.dictionary()));
                }
                Argument::PropDict => {
                    calls.stores.push(quote_spanned!(span=> parts.add_properties(parser.ctx(), &#local)?;));
                    calls.types.push(dictionary.clone());
                    calls.locals.push(local);
                    calls.shown.push(quote_spanned!(span=> &parts.unshown()));
                }
                Argument::Borrowed(part) => {
                    let value = self.load(*part, Side::Parser);
                    calls.loads.push(quote_spanned!(span=> let #local = #value;));
                    calls.lent.push(quote!(#local));
                    calls.shown.push(self.load(*part, Side::Printer));
                }
                Argument::BorrowedAttrDict => {
                    calls.lent.push(quote_spanned!(span=> &parts.dictionary()));
                    calls.shown.push(quote_spanned!(span=> &parts.dictionary()));
                }
                Argument::Expression(expression) => {
                    calls.lent.push(quote!(#expression));
                    calls.shown.push(quote!(#expression));
                }
            }
        }
        calls
    }

    fn custom(&self, custom: &Custom) -> TokenStream {
        let span = self.local_span();
        let module = self.module;
        let (parse, print) = custom_functions(&custom.name, self.span);
        let prefix = (custom.name == "DimensionList").then(|| quote!(#module::));
        let Calls { locals, types, stores, loads, lent, shown } = self.calls(custom);
        let pattern = if let [only] = locals.as_slice() { quote!(#only) } else { quote!((#(#locals),*)) };
        let call = quote_spanned!(span=> #prefix #parse(parser #(, #lent)*));
        let call = checked_parse(&self.op.ir, &parse, &call, &parsed_type(&types, custom.guard), span);
        let read = if custom.guard {
            quote!(let ::core::option::Option::Some(#pattern) = #call else { return ::core::result::Result::Ok(false) };)
        } else {
            quote!(let #pattern = #call;)
        };
        let bound = custom.bound().map(|part| self.part(part));
        quote_spanned! {span=>
            Custom {
                bound: &[#(#bound),*],
                parse: |parser, parts| {
                    #(#loads)*
                    #read
                    #(#stores)*
                    ::core::result::Result::Ok(true)
                },
                print: |printer, parts| #prefix #print(printer #(, #shown)*),
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Side {
    Parser,
    Printer,
}

/// What passes between a format and the two functions of a custom directive.
#[derive(Default)]
struct Calls {
    /// What the parser returns.
    locals: Vec<syn::Ident>,
    /// The type of each.
    types: Vec<TokenStream>,
    /// The statements that keep them.
    stores: Vec<TokenStream>,
    /// The statements that fetch what was read earlier.
    loads: Vec<TokenStream>,
    /// The parser's arguments.
    lent: Vec<TokenStream>,
    /// The printer's arguments.
    shown: Vec<TokenStream>,
}
