//! Taking those of a field's options that suit it, with an error for each of the others.

use darling::error::Accumulator;
use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, RangeLimits};

use super::error;
use super::model::{Arity, BlockCount, Field, Kind};
use super::parse::FieldOptions;

pub(super) fn apply(field: &mut Field<'_>, options: FieldOptions, errors: &mut Accumulator) {
    let noun = field.kind.noun();
    let article = if noun.starts_with(['a', 'o']) { "an" } else { "a" };
    let is_what = format!("`{}` is {article} {noun}", field.ident.unraw());
    let misplaced = |span: Span, rule: &str| syn::Error::new(span, format!("{rule}, and {is_what}")).into();

    match options.default.map(|default| default.0) {
        Some(default) if field.is_flag => errors.push(error(default, "a flag has no default: it is off unless given")),
        Some(default) if field.kind == Kind::Attribute => field.default = Some(as_plain_value(default)),
        Some(default) => errors.push(error(default, format!("only an attribute can have a default, and {is_what}"))),
        None => {}
    }
    if options.dps_init.is_present() {
        match field.kind {
            Kind::Operand => field.is_destination = true,
            _ => errors.push(misplaced(options.dps_init.span(), "only an operand can be a destination")),
        }
    }
    if let Some(first) = options.effect.first() {
        match field.kind {
            Kind::Operand | Kind::Result => field.effects = super::check::effects(options.effect, errors),
            _ => errors.push(misplaced(first.span(), "only an operand or a result can have an effect")),
        }
    }
    if options.property.is_present() {
        let span = options.property.span();
        match field.kind {
            Kind::Attribute if field.arity == Arity::Optional && field.default.is_some() => {
                errors.push(syn::Error::new(span, "a property is an `Option` or has a default, not both").into());
            }
            Kind::Attribute => field.is_property = true,
            _ => errors.push(misplaced(span, "only an attribute can be stored as a native property")),
        }
    }
    if let Some(blocks) = options.blocks {
        match field.kind {
            Kind::Region => field.blocks = errors.handle(block_count(&blocks.0)),
            _ => errors.push(misplaced(blocks.0.span(), "only a region has blocks")),
        }
    }
}

/// The plain value of a list or a struct is a reference, which an author need not spell out.
fn as_plain_value(default: Expr) -> Expr {
    match default {
        Expr::Group(group) => as_plain_value(*group.expr),
        Expr::Array(_) | Expr::Repeat(_) | Expr::Struct(_) => syn::parse_quote_spanned!(default.span()=> &#default),
        other => other,
    }
}

fn block_count(count: &Expr) -> darling::Result<BlockCount> {
    const FORMS: &str = "write a number of blocks or a range of them: `1`, `0..=1` or `1..`";
    let number = |bound: &Expr| match bound {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => Ok(number.base10_parse::<usize>()?),
        _ => Err(error(bound, FORMS)),
    };
    match count {
        Expr::Group(group) => block_count(&group.expr),
        Expr::Range(range) => {
            let min = range.start.as_deref().map_or(Ok(0), number)?;
            let max = range.end.as_deref().map(number).transpose()?;
            let is_inclusive = matches!(range.limits, RangeLimits::Closed(_));
            if max.is_some_and(|max| !is_inclusive || max < min) {
                return Err(error(range, FORMS));
            }
            Ok(BlockCount { min, max })
        }
        exact => number(exact).map(|count| BlockCount { min: count, max: Some(count) }),
    }
}
