//! What becomes of the ops and properties that a registered dialect does not define.

use crate::builtin::{ArrayAttr, DenseI32ArrayAttr, DenseI64ArrayAttr, NamedAttribute};
use crate::diagnostic::suggestion;
use crate::{AttrHandle, Attribute, Context, Diagnostic, OpInfo};

impl Context {
    /// Keeps the ops that `dialect` does not define, as if it were not registered. They are read from text in the
    /// generic form, with a note for each name.
    #[doc(alias = "allowUnknownOperations")]
    pub fn allow_unknown_ops(&mut self, dialect: &'static str) {
        self.registry.open_dialects.push(dialect);
    }

    /// See [`allow_unknown_ops`](Self::allow_unknown_ops).
    pub fn allows_unknown_ops(&self, dialect: &str) -> bool {
        self.registry.open_dialects.contains(&dialect)
    }

    /// The note for an op that is kept because of [`allow_unknown_ops`](Self::allow_unknown_ops).
    #[doc(hidden)]
    pub fn unknown_op_note(&self, name: &str) -> Diagnostic {
        let near = suggestion(name, self.registry.ops.keys().copied());
        Diagnostic::note(format!("'{name}' is not defined by its dialect, so only its types are used{near}"))
    }

    /// Decides whether a property that `op` does not define can be dropped, and gives the warning if one is due.
    ///
    /// # Errors
    /// If the op might mean something else without it. Only an empty list and a retired property are safe.
    #[doc(hidden)]
    pub fn drop_property(&self, op: &OpInfo, property: NamedAttribute) -> Result<Option<Diagnostic>, Diagnostic> {
        if is_empty_list(self, property.value) {
            return Ok(None);
        }
        let name = property.name.value(self);
        let fault = format!("'{}' op has no property '{name}'", op.name());
        if self.registry.named(op.dialect()).any(|dialect| dialect.retired_properties.contains(&name)) {
            return Ok(Some(Diagnostic::warning(format!("{fault} any more, so it is dropped"))));
        }
        let near = suggestion(name, op.attributes().iter().map(|attribute| attribute.name()));
        Err(Diagnostic::error(format!("{fault}, and dropping it could change what the op means{near}")))
    }
}

fn is_empty_list(ctx: &Context, attr: Attribute) -> bool {
    attr.cast::<ArrayAttr>(ctx).is_some_and(|list| list.value(ctx).is_empty())
        || attr.cast::<DenseI32ArrayAttr>(ctx).is_some_and(|list| list.value(ctx).is_empty())
        || attr.cast::<DenseI64ArrayAttr>(ctx).is_some_and(|list| list.value(ctx).is_empty())
}
