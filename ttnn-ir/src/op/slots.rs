//! Property slots, read through an op's table.

use super::{AttrInfo, OpInfo};
use crate::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use crate::diagnostic::suggestion;
use crate::{AttrHandle, Attribute, Context, Diagnostic, bail, ensure};

impl AttrInfo {
    #[inline]
    pub(crate) fn check(&self, ctx: &Context, value: Attribute) -> Result<(), Diagnostic> {
        if (self.constraint.matches)(ctx, value) { Ok(()) } else { Err(self.misfit(ctx, value)) }
    }

    #[cold]
    fn misfit(&self, ctx: &Context, value: Attribute) -> Diagnostic {
        let found = crate::diagnostic::abridged(value.display(ctx));
        Diagnostic::error(format!("attribute '{}' must be {}, but is {found}", self.name, self.constraint.summary))
    }
}

impl OpInfo {
    /// The slot of an attribute. As in MLIR, a native property is none, so its name is free for a discardable one.
    pub(crate) fn slot_of(&self, name: &str) -> Option<usize> {
        self.attributes.iter().position(|attr| attr.name == name && !attr.is_property())
    }

    /// The slot of an attribute or a native property.
    pub(crate) fn property_slot(&self, name: &str) -> Option<usize> {
        self.attributes.iter().position(|attr| attr.name == name)
    }

    /// What to say about a property that the op does not have.
    #[doc(hidden)]
    pub fn no_such_attribute(&self, name: &str) -> String {
        format!("has no attribute '{name}'{}", suggestion(name, self.attributes.iter().map(|attr| attr.name)))
    }

    /// Stores `value` under `name`, once both are checked.
    pub(crate) fn set_slot(
        &self,
        ctx: &Context,
        slots: &mut [Option<Attribute>],
        name: &str,
        value: Attribute,
    ) -> Result<(), Diagnostic> {
        let Some(slot) = self.property_slot(name) else { bail!("{}", self.no_such_attribute(name)) };
        self.attributes[slot].check(ctx, value)?;
        slots[slot] = Some(value);
        Ok(())
    }

    pub(crate) fn slots_from_attr(
        &self,
        ctx: &Context,
        attr: Attribute,
        slots: &mut [Option<Attribute>],
    ) -> Result<(), Diagnostic> {
        let Some(entries) = attr.cast::<DictionaryAttr>(ctx) else {
            bail!("properties must be a dictionary, but are {}", crate::diagnostic::abridged(attr.display(ctx)))
        };
        for entry in entries.value(ctx) {
            let name = entry.name.value(ctx);
            let Some(slot) = self.property_slot(name) else { bail!("{}", self.no_such_attribute(name)) };
            match self.attributes[slot].stored_form(ctx, entry.value)? {
                Some(value) => self.set_slot(ctx, slots, name, value)?,
                None => slots[slot] = None,
            }
        }
        Ok(())
    }

    pub(crate) fn slots_to_attr(&self, ctx: &Context, slots: &[Option<Attribute>]) -> Option<DictionaryAttr> {
        let named = |(attr, value): (&AttrInfo, &Option<Attribute>)| {
            attr.generic_form(ctx, *value).map(|value| NamedAttribute { name: StringAttr::get(ctx, attr.name), value })
        };
        let entries: Vec<_> = self.attributes.iter().zip(slots).filter_map(named).collect();
        (!entries.is_empty()).then(|| DictionaryAttr::get(ctx, &entries))
    }

    /// The attributes among `slots`, without the native properties.
    pub(crate) fn inherent_attrs(&self, ctx: &Context, slots: &[Option<Attribute>]) -> Vec<NamedAttribute> {
        let attributes = self.attributes.iter().zip(slots).filter(|(attr, _)| !attr.is_property());
        attributes.filter_map(|(attr, &value)| Some(NamedAttribute::new(ctx, attr.name, value?))).collect()
    }

    /// Whether a reader that is told nothing of the native properties would get one of them wrong.
    pub(crate) fn has_telling_property(&self, ctx: &Context, slots: &[Option<Attribute>]) -> bool {
        let mut fields = self.attributes.iter().zip(slots);
        fields.any(|(attr, &value)| attr.is_property() && value.is_some() && value != attr.default(ctx))
    }

    /// An attribute that is optional as well as defaulted stays absent, as in MLIR.
    pub(crate) fn populate_defaults(&self, ctx: &Context, slots: &mut [Option<Attribute>]) {
        for (attr, slot) in self.attributes.iter().zip(slots) {
            if slot.is_none() && !attr.is_optional {
                *slot = attr.default(ctx);
            }
        }
    }

    pub(crate) fn verify_slots(&self, ctx: &Context, slots: &[Option<Attribute>]) -> Result<(), Diagnostic> {
        for (attr, value) in self.attributes.iter().zip(slots) {
            match *value {
                Some(value) => attr.check(ctx, value)?,
                None => ensure!(attr.is_optional, "requires attribute '{}', {}", attr.name, attr.constraint.summary),
            }
        }
        Ok(())
    }
}
