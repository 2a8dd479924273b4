//! Which types follow from which, by an op's traits.

use super::fields::last_name;
use super::model::{Arity, Kind, Op, TypeRule};

/// The handles of `ttnn_ir` that only one type fits.
const SINGLE_TYPES: [&str; 11] = [
    "I1Type",
    "I8Type",
    "I16Type",
    "I32Type",
    "I64Type",
    "IndexType",
    "F16Type",
    "Bf16Type",
    "F32Type",
    "F64Type",
    "NoneType",
];

impl Op<'_> {
    /// Whether the op's traits make the type of the field `to` follow from that of `from`.
    fn implies(&self, from: usize, to: usize) -> bool {
        let both_are = |kinds: &[Kind]| [from, to].iter().all(|&member| kinds.contains(&self.fields[member].kind));
        let by_rule = self.type_rules.iter().any(|rule| match rule {
            TypeRule::All(name, members) => name == "AllTypesMatch" && members.contains(&from) && members.contains(&to),
            TypeRule::TypesMatchWith { from: source, to: target, .. } => (*source, *target) == (from, to),
        });
        by_rule
            || (self.has_trait("SameTypeOperands") && both_are(&[Kind::Operand]))
            || (self.has_trait("SameOperandsAndResultType") && both_are(&[Kind::Operand, Kind::Result]))
    }

    /// `member`, and every field from whose type its own follows.
    pub(crate) fn type_sources(&self, member: usize) -> Vec<usize> {
        let mut found = vec![member];
        while let Some(from) =
            (0..self.fields.len()).find(|from| !found.contains(from) && found.iter().any(|&to| self.implies(*from, to)))
        {
            found.push(from);
        }
        found
    }

    /// Whether its result types follow from its other fields, by a hook or without one.
    pub(crate) fn can_infer(&self) -> bool {
        let is_settled = |source: usize| {
            let field = &self.fields[source];
            field.kind != Kind::Result
                || last_name(&field.ty).is_some_and(|name| SINGLE_TYPES.iter().any(|single| name == single))
        };
        let follows = |member: usize| {
            self.fields[member].arity == Arity::Single && self.type_sources(member).into_iter().any(is_settled)
        };
        let results: Vec<usize> =
            (0..self.fields.len()).filter(|&member| self.fields[member].kind == Kind::Result).collect();
        self.has_inference_hook() || (!results.is_empty() && results.into_iter().all(follows))
    }
}
