//! Dividing an op's flat lists of operands and results into the groups that its fields name.

use std::ops::Range;

use super::{Arity, Layout, OpInfo, ValueInfo};
use crate::builtin::DenseI32ArrayAttr;
use crate::diagnostic::counted;
use crate::{AttrHandle, Attribute, Context, Diagnostic, bail, ensure};

/// The operand groups of an op, or its result groups.
#[derive(Clone, Copy)]
pub(crate) struct Groups {
    pub(crate) info: &'static OpInfo,
    pub(crate) fields: &'static [ValueInfo],
    pub(crate) layout: Layout,
    pub(crate) noun: &'static str,
}

/// How many values the groups of a well-formed op have.
#[derive(Clone, Copy)]
pub(crate) enum Division<'c> {
    /// Each that is not single has this many.
    Equal(usize),
    Listed(&'c [i32]),
}

impl Division<'_> {
    /// How many values `field` has, which is number `group`.
    #[inline]
    pub(crate) fn len_of(self, group: usize, field: &ValueInfo) -> usize {
        match self {
            _ if field.arity == Arity::Single => 1,
            Self::Equal(share) => share,
            Self::Listed(sizes) => sizes[group] as usize,
        }
    }
}

impl OpInfo {
    #[inline]
    pub(crate) fn operand_groups(&'static self) -> Groups {
        Groups { info: self, fields: self.operands, layout: self.operand_layout, noun: "operand" }
    }

    #[inline]
    pub(crate) fn result_groups(&'static self) -> Groups {
        Groups { info: self, fields: self.results, layout: self.result_layout, noun: "result" }
    }
}

pub(super) fn sizes<'c>(ctx: &'c Context, slots: &[Option<Attribute>], slot: usize) -> Option<&'c [i32]> {
    Some(slots[slot]?.cast::<DenseI32ArrayAttr>(ctx)?.value(ctx))
}

fn count_variable(fields: &[ValueInfo]) -> usize {
    fields.iter().filter(|field| field.arity != Arity::Single).count()
}

impl Groups {
    /// Where `group` lies among `total` values, unless the op is malformed.
    fn try_span(self, ctx: &Context, slots: &[Option<Attribute>], group: usize, total: usize) -> Option<Range<usize>> {
        let field = self.fields.get(group)?;
        let (start, len) = match self.layout {
            Layout::Fixed => (group, 1),
            Layout::Shared => {
                let variable = count_variable(self.fields);
                let before = count_variable(&self.fields[..group]);
                let share = total.checked_sub(self.fields.len() - variable)? / variable;
                (group - before + before * share, if field.arity == Arity::Single { 1 } else { share })
            }
            Layout::Segments(slot) => {
                let sizes = sizes(ctx, slots, slot)?.get(..=group)?;
                let start = sizes[..group].iter().map(|&size| usize::try_from(size).ok()).sum::<Option<usize>>()?;
                (start, usize::try_from(sizes[group]).ok()?)
            }
        };
        (start + len <= total && (len == 1 || field.arity != Arity::Single)).then_some(start..start + len)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn span(self, ctx: &Context, slots: &[Option<Attribute>], group: usize, total: usize) -> Range<usize> {
        if self.layout == Layout::Fixed && group < total.min(self.fields.len()) {
            return group..group + 1;
        }
        match self.try_span(ctx, slots, group, total) {
            Some(span) => span,
            None => self.malformed(ctx, slots, group, total),
        }
    }

    #[cold]
    #[track_caller]
    fn malformed(self, ctx: &Context, slots: &[Option<Attribute>], group: usize, total: usize) -> ! {
        let op = self.info.name;
        match (self.fields.get(group), self.divide(ctx, slots, total)) {
            (Some(field), Err(cause)) => {
                panic!("cannot reach '{}' of this '{op}' op: it {}", field.name, cause.message())
            }
            _ => panic!("'{op}' has no {} group {group}", self.noun),
        }
    }

    /// Divides `total` values into the groups, or says why they do not fit.
    #[inline]
    pub(crate) fn divide<'c>(
        &self,
        ctx: &'c Context,
        slots: &[Option<Attribute>],
        total: usize,
    ) -> Result<Division<'c>, Diagnostic> {
        match self.layout {
            Layout::Fixed if total == self.fields.len() => Ok(Division::Equal(1)),
            Layout::Fixed => Err(self.wrong_count("", self.fields.len(), total)),
            Layout::Shared => self.share(total).map(Division::Equal),
            Layout::Segments(slot) => self.segments(sizes(ctx, slots, slot), slot, total).map(Division::Listed),
        }
    }

    #[cold]
    fn wrong_count(&self, bound: &str, expected: usize, total: usize) -> Diagnostic {
        let names: Vec<_> = self.fields.iter().map(|field| field.name).collect();
        let names = if names.is_empty() { String::new() } else { format!(" ({})", names.join(", ")) };
        Diagnostic::error(format!("takes {bound}{}{names}, but has {total}", counted(expected, self.noun)))
    }

    fn share(&self, total: usize) -> Result<usize, Diagnostic> {
        let variable = count_variable(self.fields);
        let Some(rest) = total.checked_sub(self.fields.len() - variable) else {
            return Err(self.wrong_count("at least ", self.fields.len() - variable, total));
        };
        if rest > variable && self.fields.iter().any(|field| field.arity == Arity::Optional) {
            return Err(self.wrong_count("at most ", self.fields.len(), total));
        }
        ensure!(rest % variable == 0, "cannot share {} equally among {variable} groups", counted(rest, self.noun));
        Ok(rest / variable)
    }

    fn segments<'c>(&self, sizes: Option<&'c [i32]>, slot: usize, total: usize) -> Result<&'c [i32], Diagnostic> {
        let attr = self.info.attributes[slot].name;
        let noun = self.noun;
        let groups = self.fields.len();
        let Some(sizes) = sizes else { bail!("requires attribute '{attr}', an array<i32> of {groups} sizes") };
        ensure!(sizes.len() == groups, "has {} in '{attr}', but {groups} {noun} groups", counted(sizes.len(), "size"));
        for (field, &size) in self.fields.iter().zip(sizes) {
            let (allowed, expected) = match field.arity {
                Arity::Single => (1..=1, "1"),
                Arity::Optional => (0..=1, "0 or 1"),
                Arity::Variadic => (0..=i32::MAX, "0 or more"),
            };
            ensure!(allowed.contains(&size), "has size {size} for '{}' in '{attr}', expected {expected}", field.name);
        }
        let sum: usize = sizes.iter().map(|&size| size as usize).sum();
        ensure!(sum == total, "has {}, but '{attr}' adds up to {sum}", counted(total, noun));
        Ok(sizes)
    }

    /// The only sizes that `total` values can have, if there is just one possibility.
    pub(crate) fn only_sizes(self, total: usize) -> Option<Vec<i32>> {
        let variable = count_variable(self.fields);
        let share = match total.checked_sub(self.fields.len() - variable)? {
            0 => 0,
            rest if rest == variable && self.fields.iter().all(|field| field.arity != Arity::Variadic) => 1,
            _ => return None,
        };
        Some(self.fields.iter().map(|field| if field.arity == Arity::Single { 1 } else { share }).collect())
    }
}
