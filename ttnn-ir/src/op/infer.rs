//! Types that follow from other fields: by a hook, by a trait that matches types, or because only one fits.

use super::{Field, OpInfo, RawAdaptor, TypeRule};
use crate::traits::{SameOperandsAndResultType, SameTypeOperands};
use crate::{Arity, Context, Diagnostic, Operation, Type, bail, ensure};

impl OpInfo {
    /// The type that the operand or result `field` must have, given the types that are `known` so far.
    ///
    /// # Errors
    /// If it would be derived from a type that breaks the constraint of its own field.
    pub(crate) fn implied_type(
        &self,
        ctx: &Context,
        field: Field,
        known: &dyn Fn(Field) -> Option<Type>,
    ) -> Result<Option<Type>, Diagnostic> {
        if let Some(build) = self.values(field).and_then(|values| values.constraint.build) {
            return Ok(Some(build(ctx)));
        }
        for rule in self.type_rules {
            match *rule {
                TypeRule::AllTypesMatch(fields) if fields.contains(&field) => {
                    if let Some(ty) = fields.iter().find_map(|&other| known(other)) {
                        return Ok(Some(ty));
                    }
                }
                TypeRule::TypesMatchWith { from, to, derive } if to == field => {
                    if let Some(source) = known(from) {
                        self.check_source(ctx, from, source)?;
                        return Ok(Some(derive(ctx, source)));
                    }
                }
                _ => {}
            }
        }
        let mut peers = self.fields.iter().filter(|other| match (field, other) {
            (Field::Operand(_), Field::Operand(_)) if self.has_trait::<SameTypeOperands>() => true,
            (_, Field::Operand(_) | Field::Result(_)) => self.has_trait::<SameOperandsAndResultType>(),
            _ => false,
        });
        Ok(peers.find_map(|&other| known(other)))
    }

    /// An author's function may rely on the constraint of the field that it derives a type from.
    fn check_source(&self, ctx: &Context, field: Field, ty: Type) -> Result<(), Diagnostic> {
        let Some(values) = self.values(field) else { return Ok(()) };
        let fits = (values.constraint.matches)(ctx, ty);
        ensure!(fits, "'{}' must be {}, but is {}", values.name, values.type_summary(), ty.display(ctx));
        Ok(())
    }
}

impl RawAdaptor<'_> {
    /// The op's result types. Hooks run once the operands and attributes have what they may rely on.
    pub(crate) fn infer(self, operands: &[Type]) -> Result<Vec<Type>, Diagnostic> {
        crate::verify::value_types(self.ctx, self.info.operand_groups(), self.slots, operands.len(), |i| operands[i])?;
        self.info.verify_slots(self.ctx, self.slots)?;
        let by_hook = match self.info.infer {
            Some(hook) => Some(hook(self, operands)),
            None => self.info.rules.iter().find_map(|(_, rule)| rule.inferred(self, operands)),
        };
        by_hook.unwrap_or_else(|| self.infer_from_traits(operands))
    }

    fn infer_from_traits(self, operands: &[Type]) -> Result<Vec<Type>, Diagnostic> {
        let fields = self.info.results;
        ensure!(fields.iter().all(|field| field.arity == Arity::Single), "cannot infer how many results it has");
        let mut results = vec![None; fields.len()];
        // One result may follow from a later one, so each round settles at least one more.
        for _ in fields {
            for index in 0..fields.len() {
                let known = |field| match field {
                    Field::Operand(group) => self.operands(operands, group).first().copied(),
                    Field::Result(other) => results[other],
                    Field::Attribute(slot) => self.slots[slot]?.ty(self.ctx),
                    Field::Region(_) | Field::Successor(_) => None,
                };
                if results[index].is_none() {
                    results[index] = self.info.implied_type(self.ctx, Field::Result(index), &known)?;
                }
            }
        }
        if let Some(unknown) = results.iter().position(Option::is_none) {
            bail!("has nothing that the type of '{}' could follow from", fields[unknown].name);
        }
        Ok(results.into_iter().flatten().collect())
    }
}

impl Operation {
    /// The result types that follow from its operands and attributes as they are now.
    ///
    /// # Errors
    /// If its definition infers none, or its operands or attributes do not fit that.
    #[doc(alias = "inferReturnTypes")]
    pub fn inferred_types(self, ctx: &Context) -> Result<Vec<Type>, Diagnostic> {
        let Some(info) = self.info(ctx) else {
            return Err(self.error(ctx, "is not registered, so it infers no types"));
        };
        let operands: Vec<Type> = self.operands(ctx).iter().map(|operand| operand.ty(ctx)).collect();
        RawAdaptor::of(ctx, self, info).infer(&operands).map_err(|error| error.for_op(ctx, self))
    }
}
