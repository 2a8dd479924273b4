//! Resolving what `traits(..)` lists.

use darling::error::Accumulator;
use syn::ext::IdentExt;
use syn::{Expr, Ident, Path};

use super::error;
use super::model::{Kind, Op, TypeRule};
use super::parse::TraitUse;
use crate::common::did_you_mean;

const RULES: [&str; 6] = [
    "AllTypesMatch",
    "AllShapesMatch",
    "AllElementTypesMatch",
    "AllRanksMatch",
    "AllElementCountsMatch",
    "TypesMatchWith",
];

/// The traits of ODS that are written in another way here.
const RESPELLED: [(&str, &str); 6] = [
    ("AttrSizedOperandSegments", "remove it: two optional or variadic operands imply segment sizes"),
    ("AttrSizedResultSegments", "remove it: two optional or variadic results imply segment sizes"),
    ("ParentOneOf", "write `HasParent<(FirstOp, SecondOp)>`"),
    ("MemoryEffects", "write the option `effects(Read, Write)`, or `interfaces(MemoryEffects)`"),
    ("InferTypeOpInterface", "write the option `infer`, and implement `InferTypes`"),
    ("DestinationStyleOpInterface", "mark each destination with `#[ttnn_op(dps_init)]`"),
];

pub(super) fn check(op: &mut Op<'_>, listed: impl Iterator<Item = TraitUse>, errors: &mut Accumulator) {
    for TraitUse { path, arguments } in listed {
        let bare = if path.segments.len() == 1 { Some(&path.segments[0].ident) } else { None };
        let name = bare.map(Ident::to_string).unwrap_or_default();
        if let Some((_, advice)) = RESPELLED.iter().find(|(ods, _)| *ods == name) {
            errors.push(error(&path, format!("`{name}` is not a trait here; {advice}")));
        } else if let Some(rule) = bare
            && RULES.contains(&name.as_str())
        {
            // A field that dropped out has been reported already.
            if !op.lacks_fields {
                let rule = errors.handle(type_rule(op, rule, &arguments.unwrap_or_default()));
                op.type_rules.extend(rule);
            }
        } else if arguments.is_some() {
            errors.push(error(path, format!("this trait takes no fields{}", did_you_mean(&name, RULES))));
        } else {
            op.traits.push(path);
        }
    }
    for path in &op.traits {
        errors.handle(check_premise(op, path));
    }
}

/// Refuses a built-in trait that the rest of the definition does not bear out.
fn check_premise(op: &Op<'_>, path: &Path) -> darling::Result<()> {
    let hook = if path.is_ident("ConstantLike") && op.hooks.fold.is_none() {
        "fold"
    } else if path.is_ident("InferredTypesMatch") && !op.can_infer() {
        "infer"
    } else {
        return Ok(());
    };
    let name = &path.segments[0].ident;
    Err(error(path, format!("`{name}` rests on the op's `{hook}` hook; add `{hook}` to its options")))
}

fn type_rule(op: &Op<'_>, rule: &Ident, arguments: &[Expr]) -> darling::Result<TypeRule> {
    match arguments {
        [from, to, derive] if rule == "TypesMatchWith" => {
            Ok(TypeRule::TypesMatchWith { from: field(op, from)?, to: field(op, to)?, derive: derive.clone().into() })
        }
        _ if rule == "TypesMatchWith" => {
            Err(error(rule, "write `TypesMatchWith(from, to, function)`, with a `fn(&Context, Type) -> Type`"))
        }
        [] | [_] => Err(error(rule, format!("name two fields or more: `{rule}(lhs, rhs)`"))),
        _ => Ok(TypeRule::All(rule.clone(), arguments.iter().map(|name| field(op, name)).collect::<Result<_, _>>()?)),
    }
}

/// The position of the field that `name` names, which must have a type.
fn field(op: &Op<'_>, name: &Expr) -> darling::Result<usize> {
    let wanted = syn::parse2::<Ident>(quote::quote!(#name)).map_err(|_| error(name, "expected the name of a field"))?;
    let wanted = wanted.unraw().to_string();
    let known: Vec<String> = op.fields.iter().map(|field| field.ident.unraw().to_string()).collect();
    let Some(position) = known.iter().position(|field| *field == wanted) else {
        let hint = did_you_mean(&wanted, known.iter().map(String::as_str));
        return Err(error(name, format!("this op has no field `{wanted}`{hint}")));
    };
    match op.fields[position].kind {
        kind @ (Kind::Region | Kind::Successor) => Err(error(name, format!("a {} has no type", kind.noun()))),
        _ => Ok(position),
    }
}
