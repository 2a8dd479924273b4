//! Replacing what the attributes and types of a dialect hold.

use super::value::Candidate;
use super::{DefKind, DialectValue};
use crate::Context;
use crate::nested::{Nested, Parts};

impl DialectValue {
    /// This value with the parts that `parts` gives it, unless those are the same.
    pub(crate) fn rebuild(&self, ctx: &Context, parts: &mut Parts<'_>) -> Result<Option<Nested>, String> {
        let Some(visit_parts) = self.info.visit_parts else { return Ok(None) };
        let data = Candidate::Owned(visit_parts(&*self.data, parts));
        if !parts.changed() {
            return Ok(None);
        }
        let (rebuilt, verdict) = match self.info.kind {
            DefKind::Attribute { verify, .. } => {
                let attr = self.info.store_attr(ctx, data);
                (Nested::Attribute(attr), verify.map(|verify| verify(ctx, attr)))
            }
            DefKind::Type { verify, .. } => {
                let ty = self.info.store_type(ctx, data);
                (Nested::Type(ty), verify.map(|verify| verify(ctx, ty)))
            }
        };
        match verdict {
            Some(Err(error)) => Err(error.message().to_owned()),
            _ => Ok(Some(rebuilt)),
        }
    }
}
