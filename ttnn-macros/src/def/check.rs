//! From options to a [`Def`], reporting each mistake once.

use std::fmt::Display;

use darling::error::Accumulator;
use darling::util::Override;
use heck::ToSnakeCase;
use proc_macro2::Span;
use quote::format_ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, LitStr, Type, parse_quote};

use super::model::{Case, Cases, Def, Derive, DialectDef, Storage, Syntax};
use super::parse::{FieldOptions, Options, Parsed, VariantOptions};
use crate::common::generic_argument;
use crate::format::def::{DefFormat, DefaultValue, Parameter};

pub(super) fn check<'a>(
    input: &'a DeriveInput,
    derive: Derive,
    parsed: Parsed,
    errors: &mut Accumulator,
) -> Option<Def<'a>> {
    let Parsed { options, fields, variants, incomplete } = parsed;
    let mut checker = Checker { input, derive, options: &options, errors, broken: incomplete };
    if !input.generics.params.is_empty() {
        checker.error(input.generics.span(), "attributes and types cannot be generic");
        return None;
    }

    let ident = &input.ident;
    let ir = options.ir.clone().unwrap_or_else(|| parse_quote!(::ttnn_ir));
    let cases = match &input.data {
        Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
            Some(checker.cases(data, variants)?)
        }
        _ => None,
    };
    let data: Type = match cases {
        Some(Cases { separator: Some(_), .. }) if derive != Derive::Parameter => parse_quote!(#ir::Flags<#ident>),
        _ => parse_quote!(#ident),
    };
    checker.refuse_misplaced_options(cases.is_some());
    let storage = match (derive, &options.storage, &cases) {
        (Derive::Parameter, _, Some(_)) => Storage::None,
        (Derive::Parameter, _, None) => {
            checker.error(ident.span(), "`Parameter` is derived for enums without fields; implement it by hand");
            return None;
        }
        (Derive::Attr, Some(storage), Some(_)) if storage == "i32" => Storage::Integer(32),
        (Derive::Attr, Some(storage), Some(_)) if storage == "i8" && options.flags.is_present() => Storage::Integer(8),
        (Derive::Attr, Some(storage), Some(_)) if storage == "i16" && options.flags.is_present() => {
            Storage::Integer(16)
        }
        (Derive::Attr, Some(storage), Some(_)) => {
            if storage != "i64" {
                checker.error(storage.span(), "an enum is stored as `i32` or `i64`, and flags also as `i8` or `i16`");
            }
            Storage::Integer(64)
        }
        _ => Storage::Dialect(Box::new(checker.dialect_def(fields, cases.as_ref().map(|_| &data)))),
    };

    let suffix = if derive == Derive::Type { "Type" } else { "Attr" };
    let handle = options.class.clone().unwrap_or_else(|| format_ident!("{ident}{suffix}", span = ident.span()));
    if handle == *ident {
        checker.error(handle.span(), "`class` names the handle, which needs a name of its own");
        return None;
    }
    let is_unit = matches!(&input.data, Data::Struct(data) if data.fields.is_empty());
    Some(Def {
        derive,
        ir,
        ident,
        vis: &input.vis,
        attrs: &input.attrs,
        handle,
        data,
        body: &input.data,
        is_unit,
        cases,
        storage,
    })
}

struct Checker<'a, 'b> {
    input: &'a DeriveInput,
    derive: Derive,
    options: &'b Options,
    errors: &'b mut Accumulator,
    /// Whether a mistake has been reported, after which nothing is said to be missing.
    broken: bool,
}

impl<'a> Checker<'a, '_> {
    fn error(&mut self, span: Span, message: impl Display) {
        self.broken = true;
        self.errors.push(syn::Error::new(span, message).into());
    }

    fn missing(&mut self, message: impl Display) {
        if !self.broken {
            self.error(self.input.ident.span(), message);
        }
    }

    fn refuse_misplaced_options(&mut self, is_enum: bool) {
        let options = self.options;
        let flag = |flag: &darling::util::Flag| flag.is_present().then(|| flag.span());
        let storage = options.storage.as_ref().map(Spanned::span);
        let separator = options.separator.as_ref().map(Spanned::span);
        let of_dialect = [
            ("name", options.name.as_ref().map(Spanned::span)),
            ("format", options.format.as_ref().map(Spanned::span)),
            ("custom_format", flag(&options.custom_format)),
            ("verify", flag(&options.verify)),
            ("alias", options.alias.as_ref().map(|alias| alias.0.span())),
        ];
        let of_handle = [("storage", storage), ("class", options.class.as_ref().map(Spanned::span))];
        let of_enum = [("storage", storage), ("flags", flag(&options.flags)), ("separator", separator)];
        let (misplaced, why) = match self.derive {
            Derive::Parameter => (&[&of_dialect[..], &of_handle].concat()[..], "needs `#[derive(AttrDef)]`"),
            _ if !is_enum => (&of_enum[..], "is only for enums without fields"),
            Derive::Type => (&of_enum[..1], "is only for attributes"),
            Derive::Attr if storage.is_some() => (&of_dialect[..], "does not apply to an enum stored as an integer"),
            Derive::Attr => return,
        };
        if let Some((key, Some(span))) = misplaced.iter().find(|(_, span)| span.is_some()) {
            self.error(*span, format!("`{key}` {why}"));
        }
    }

    fn cases(&mut self, data: &'a DataEnum, options: Vec<VariantOptions>) -> Option<Cases<'a>> {
        if data.variants.is_empty() {
            self.error(self.input.ident.span(), "an enum needs at least one variant");
            return None;
        }
        let is_flags = self.options.flags.is_present();
        let mut list = Vec::<Case<'_>>::new();
        for (variant, options) in data.variants.iter().zip(options) {
            let span = options.name.as_ref().map_or(variant.ident.span(), LitStr::span);
            let keyword =
                options.name.map_or_else(|| variant.ident.unraw().to_string().to_snake_case(), |name| name.value());
            if let Some(other) = list.iter().find(|case| case.keyword == keyword) {
                self.error(span, format!("`{}` is already written `{keyword}`", other.ident));
            }
            list.push(Case { ident: &variant.ident, attrs: &variant.attrs, keyword });
        }
        if let Some(variant) = data.variants.iter().find(|variant| is_flags && variant.discriminant.is_none()) {
            self.error(variant.ident.span(), format!("a flag states its bits: `{} = 1 << 0`", variant.ident));
        }
        match &self.options.separator {
            Some(separator) if !is_flags => self.error(separator.span(), "`separator` goes with `flags`"),
            Some(separator) if !matches!(separator.value().trim(), "|" | ",") => {
                self.error(separator.span(), "a separator is `|` or `,`, with any spaces around it");
            }
            _ => {}
        }
        let separator = || self.options.separator.as_ref().map_or_else(|| "|".to_owned(), LitStr::value);
        Some(Cases { list, separator: is_flags.then(separator) })
    }

    /// `value` is the type of an enum's one parameter.
    fn dialect_def(&mut self, fields: Vec<FieldOptions>, value: Option<&Type>) -> DialectDef<'a> {
        let mut def = DialectDef::default();
        let is_written = self.options.custom_format.is_present();
        match (&self.input.data, value) {
            (_, Some(ty)) => {
                def.parameters.push(Parameter {
                    name: "value".into(),
                    ident: None,
                    ty: ty.clone(),
                    default: None,
                    is_self_type: false,
                });
                def.parameter_attrs.push(&[]);
            }
            (Data::Struct(data), _) if !matches!(data.fields, Fields::Unnamed(_)) => {
                for (field, options) in data.fields.iter().zip(fields) {
                    self.field(field, options, &mut def);
                }
            }
            _ if is_written => {}
            (Data::Struct(data), _) => self.error(data.fields.span(), "a format needs fields with names"),
            _ => self.missing("an enum with fields needs `custom_format`, and an implementation of `DefSyntax`"),
        }
        def.name = self.name();
        def.syntax = self.syntax(&def.parameters, value.is_some());
        if self.broken {
            return DialectDef::default();
        }
        def.verify = self.options.verify.is_present().then(|| self.options.verify.span());
        def.alias = self.options.alias.clone().map(|alias| alias.0);
        def
    }

    fn name(&mut self) -> String {
        let Some(name) = &self.options.name else {
            let example = self.input.ident.unraw().to_string().to_snake_case();
            self.missing(format!("missing a name: add `#[{}(name = \"dialect.{example}\")]`", self.derive.key()));
            return String::new();
        };
        let text = name.value();
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
        };
        if !text.split_once('.').is_some_and(|(dialect, mnemonic)| is_word(dialect) && is_word(mnemonic)) {
            self.error(name.span(), "a name is a dialect, a dot and a mnemonic, such as \"ttnn.shape\"");
        }
        text
    }

    fn field(&mut self, field: &'a syn::Field, options: FieldOptions, def: &mut DialectDef<'a>) {
        let Some(ident) = &field.ident else { return };
        let name = options.name.as_ref().map_or_else(|| ident.unraw().to_string(), LitStr::value);
        if def.parameters.iter().any(|parameter| parameter.name == name) {
            self.error(options.name.map_or(ident.span(), |name| name.span()), format!("two fields are named `{name}`"));
        }
        let is_option = generic_argument(&field.ty, "Option").is_some();
        let is_self_type = options.self_type.is_present();
        let default = match options.default {
            _ if is_self_type => Some(self.self_type_default(options.self_type.span(), def)),
            Some(default) if is_option => {
                self.error(
                    default.span(),
                    "an `Option` is `None` when the text leaves it out, and has no other default",
                );
                None
            }
            Some(default) => Some(match &*default {
                Override::Inherit => DefaultValue::Implied(default.span()),
                Override::Explicit(expression) => DefaultValue::Given(Box::new(expression.0.clone())),
            }),
            None => is_option.then_some(DefaultValue::Absent),
        };
        def.parameters.push(Parameter {
            name,
            ident: Some(ident.clone()),
            ty: field.ty.clone(),
            default,
            is_self_type,
        });
        def.parameter_attrs.push(&field.attrs);
    }

    /// An attribute with no type after it has the type `none`.
    fn self_type_default(&mut self, span: Span, def: &DialectDef<'a>) -> DefaultValue {
        if self.derive != Derive::Attr {
            self.error(span, "`self_type` is only for attributes");
        } else if def.parameters.iter().any(|parameter| parameter.is_self_type) {
            self.error(span, "an attribute has only one `self_type`");
        }
        let ir = self.options.ir.clone().unwrap_or_else(|| parse_quote!(::ttnn_ir));
        DefaultValue::Given(Box::new(parse_quote!(|ctx| #ir::Type::from(#ir::builtin::NoneType::new(ctx)))))
    }

    fn syntax(&mut self, parameters: &[Parameter], is_enum: bool) -> Syntax {
        let implied = |format| LitStr::new(format, self.input.ident.span());
        let format = match (&self.options.format, self.options.custom_format.is_present()) {
            (Some(_), true) => {
                self.error(self.options.custom_format.span(), "give either `format` or `custom_format`, not both");
                return Syntax::Broken;
            }
            (None, true) => return Syntax::Written(self.options.custom_format.span()),
            _ if self.broken => return Syntax::Broken,
            (Some(format), false) => format.clone(),
            (None, false) if is_enum => implied("$value"),
            (None, false) if parameters.iter().all(|parameter| parameter.is_self_type) => implied(""),
            (None, false) => {
                self.missing(
                    "missing a format: add `format = \"`<` struct(params) `>`\"`, or `custom_format` to write one by hand",
                );
                return Syntax::Broken;
            }
        };
        let checked = self.errors.handle(DefFormat::check(&format, parameters));
        self.broken |= checked.is_none();
        checked.map_or(Syntax::Broken, Syntax::Declared)
    }
}
