//! The attributes of a function's arguments and results, such as `llvm.noalias`.

use ttnn_ir::builtin::{IntegerAttr, IntegerType, NamedAttribute, TypeAttr, UnitAttr};
use ttnn_ir::prelude::*;

use crate::llvm::{ConstantRangeAttr, PointerType, VoidType, is_compatible};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Argument,
    Result,
}

/// What an attribute's value is.
#[derive(Clone, Copy)]
enum Holds {
    Nothing,
    Integer,
    Type,
    Range,
}

/// The values that an attribute can be about.
#[derive(Clone, Copy)]
enum About {
    Anything,
    Pointer,
    Integer,
}

/// Each attribute that is checked, and whether a result can have it too.
const KNOWN: [(&str, Holds, About, bool); 26] = [
    ("llvm.align", Holds::Integer, About::Pointer, true),
    ("llvm.alignstack", Holds::Integer, About::Anything, false),
    ("llvm.allocalign", Holds::Nothing, About::Integer, false),
    ("llvm.allocptr", Holds::Nothing, About::Pointer, false),
    ("llvm.byref", Holds::Type, About::Pointer, false),
    ("llvm.byval", Holds::Type, About::Pointer, false),
    ("llvm.dereferenceable", Holds::Integer, About::Pointer, true),
    ("llvm.dereferenceable_or_null", Holds::Integer, About::Pointer, true),
    ("llvm.elementtype", Holds::Type, About::Pointer, true),
    ("llvm.inalloca", Holds::Type, About::Pointer, false),
    ("llvm.inreg", Holds::Nothing, About::Anything, true),
    ("llvm.nest", Holds::Nothing, About::Pointer, false),
    ("llvm.noalias", Holds::Nothing, About::Pointer, true),
    ("llvm.nocapture", Holds::Nothing, About::Pointer, false),
    ("llvm.nofree", Holds::Nothing, About::Pointer, false),
    ("llvm.nonnull", Holds::Nothing, About::Pointer, true),
    ("llvm.noundef", Holds::Nothing, About::Anything, true),
    ("llvm.preallocated", Holds::Type, About::Pointer, false),
    ("llvm.range", Holds::Range, About::Anything, true),
    ("llvm.readnone", Holds::Nothing, About::Pointer, false),
    ("llvm.readonly", Holds::Nothing, About::Pointer, false),
    ("llvm.returned", Holds::Nothing, About::Anything, false),
    ("llvm.signext", Holds::Nothing, About::Integer, true),
    ("llvm.sret", Holds::Type, About::Pointer, false),
    ("llvm.writeonly", Holds::Nothing, About::Pointer, false),
    ("llvm.zeroext", Holds::Nothing, About::Integer, true),
];

/// Checks the attributes of an argument or a result of the type `ty`.
pub(super) fn verify_parameter_attrs(
    ctx: &Context,
    role: Role,
    ty: Type,
    attrs: &[NamedAttribute],
) -> Result<(), Diagnostic> {
    for attr in attrs {
        let name = attr.name.value(ctx);
        let Some(&(_, holds, about, fits_results)) = KNOWN.iter().find(|known| known.0 == name) else { continue };
        if role == Role::Result {
            ensure!(fits_results && !ty.is::<VoidType>(ctx), "cannot have '{name}' on its result");
        }
        let (is_right, expected) = match holds {
            Holds::Nothing => (attr.value.is::<UnitAttr>(ctx), "no value"),
            Holds::Integer => (attr.value.is::<IntegerAttr>(ctx), "an integer"),
            Holds::Type => (attr.value.is::<TypeAttr>(ctx), "a type"),
            Holds::Range => (attr.value.is::<ConstantRangeAttr>(ctx), "a #llvm.constant_range"),
        };
        ensure!(is_right, "needs {expected} for '{name}'");
        let applies = match about {
            About::Anything => true,
            About::Pointer => ty.is::<PointerType>(ctx),
            About::Integer => ty.is::<IntegerType>(ctx),
        };
        // A type of another dialect may yet be converted to one that fits.
        ensure!(applies || !is_compatible(ctx, ty), "cannot have '{name}' on a value of type '{}'", ty.display(ctx));
    }
    Ok(())
}
