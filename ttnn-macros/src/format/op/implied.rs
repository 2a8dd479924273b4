//! The types that a format leaves out must follow from something.

use super::Part;
use crate::format::{Result, refuse};
use crate::op::model::{Arity, Kind, Op};

/// An operand or a result whose type is not in the text.
pub(super) struct Implied {
    pub(super) member: usize,
    /// Where neither traits nor the `infer` hook give the type: the fields of which one must have a single possible
    /// type. Only the compiler can tell whether one does.
    pub(super) buildable_from: Vec<usize>,
}

pub(super) fn implied_types(op: &Op<'_>, is_bound: &dyn Fn(Part) -> bool) -> Result<Vec<Implied>> {
    let fields = &op.fields;
    let is_value = |member: usize| matches!(fields[member].kind, Kind::Operand | Kind::Result);
    let is_shown = |member: usize| is_bound(Part { kind: fields[member].kind, types: true, member: Some(member) });
    let is_known = |&member: &usize| is_shown(member) || fields[member].kind == Kind::Attribute;
    let infers = op.has_inference_hook() && !is_bound(Part { kind: Kind::Result, types: true, member: None });

    let mut implied = Vec::new();
    for member in (0..fields.len()).filter(|&member| is_value(member) && !is_shown(member)) {
        let field = &fields[member];
        let is_result = field.kind == Kind::Result;
        if is_result && field.arity != Arity::Single && !infers {
            refuse!("nothing says how many `{0}` there are: add `type(${0})`, or the `infer` hook", field.name);
        }
        let sources = op.type_sources(member);
        let is_settled = (is_result && infers) || sources.iter().any(is_known);
        implied.push(Implied { member, buildable_from: if is_settled { Vec::new() } else { sources } });
    }
    Ok(implied)
}
