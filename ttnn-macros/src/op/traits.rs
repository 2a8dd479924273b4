//! Resolving what `traits(..)` lists.

use darling::error::Accumulator;
use syn::ext::IdentExt;
use syn::{Expr, Ident, parse_quote};

use super::error;
use super::model::{Kind, Op, TypeRule};
use super::parse::TraitUse;
use crate::common::did_you_mean;

/// The types in `ttnn_ir::traits`.
const BUILT_IN: &[&str] = &[
    "AlwaysSpeculatable",
    "Idempotent",
    "Involution",
    "NoMemoryEffect",
    "RecursivelySpeculatable",
    "Commutative",
    "ConstantLike",
    "ForeignBody",
    "GraphRegions",
    "HasParent",
    "InferredTypesMatch",
    "IsolatedFromAbove",
    "NoRegionArguments",
    "NoTerminator",
    "Pure",
    "RecursiveMemoryEffects",
    "SameOperandsAndResultElementType",
    "SameOperandsAndResultShape",
    "SameOperandsAndResultType",
    "SameTypeOperands",
    "SameVariadicOperandSize",
    "SameVariadicResultSize",
    "SingleBlock",
    "Symbol",
    "SymbolTable",
    "Terminator",
    "Unrepeatable",
    "ViewLike",
];
const RULES: [&str; 4] = ["AllTypesMatch", "AllShapesMatch", "AllElementTypesMatch", "TypesMatchWith"];

pub(super) fn check(op: &mut Op<'_>, listed: impl Iterator<Item = TraitUse>, errors: &mut Accumulator) {
    for TraitUse { path, arguments } in listed {
        let bare = path.segments.first().filter(|_| path.segments.len() == 1).map(|segment| &segment.ident);
        let name = bare.map(Ident::to_string).unwrap_or_default();
        let needed_hook = match name.as_str() {
            "ConstantLike" => op.hooks.fold.is_none().then_some("fold"),
            "InferredTypesMatch" => (!op.has_inference_hook()).then_some("infer"),
            _ => None,
        };
        if let Some(hook) = needed_hook {
            errors.push(error(&path, format!("`{name}` rests on the op's `{hook}` hook; add `{hook}` to its options")));
        }
        match (bare.filter(|_| RULES.contains(&name.as_str())), arguments) {
            // A field that dropped out has been reported already.
            (Some(_), _) if op.lacks_fields => {}
            (Some(rule), arguments) => {
                let rule = errors.handle(type_rule(op, rule, &arguments.unwrap_or_default()));
                op.type_rules.extend(rule);
            }
            (None, Some(_)) => {
                errors.push(error(path, format!("this trait takes no fields{}", did_you_mean(&name, RULES))))
            }
            (None, None) if BUILT_IN.contains(&name.as_str()) => {
                let ir = &op.ir;
                op.traits.push(parse_quote!(#ir::traits::#path));
            }
            (None, None) => op.traits.push(path),
        }
    }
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
