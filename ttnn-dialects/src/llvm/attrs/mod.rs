//! The dialect's attributes.

mod aliasing;
mod calling_convention;
mod constants;
mod debug_info;
mod enums;
mod functions;
mod loops;
mod module_flags;
mod properties;

pub use aliasing::*;
pub use calling_convention::*;
pub use constants::*;
pub use debug_info::*;
pub use enums::*;
pub use functions::*;
pub use loops::*;
pub use module_flags::*;
pub use properties::*;
use ttnn_ir::builtin::{ArrayAttr, DictionaryAttr, FlatSymbolRefAttr, I32Attr, StringAttr, TypeAttr};
use ttnn_ir::prelude::*;

use super::FuncType;

fn all_are<A: AttrHandle>(ctx: &Context, elements: &[Attribute]) -> bool {
    elements.iter().all(|element| element.is::<A>(ctx))
}

attr_constraint! {
    /// One dictionary for each argument or result.
    pub struct DictionariesAttr(ArrayAttr): "an array of dictionaries" = all_are::<DictionaryAttr>
}

attr_constraint! {
    /// An array of strings.
    pub struct StringsAttr(ArrayAttr): "an array of strings" = all_are::<StringAttr>
}

attr_constraint! {
    /// An array of symbols.
    pub struct SymbolsAttr(ArrayAttr): "an array of symbols" = all_are::<FlatSymbolRefAttr>
}

attr_constraint! {
    /// An array of [`ModuleFlag`]s.
    pub struct ModuleFlagsAttr(ArrayAttr): "an array of module flags" = all_are::<ModuleFlagAttr>
}

attr_constraint! {
    /// The debug information of a global.
    pub struct GlobalExpressionsAttr(ArrayAttr): "an array of #llvm.di_global_variable_expression" =
        all_are::<DiGlobalVariableExpressionAttr>
}

attr_constraint! {
    /// A [`FuncType`] as an attribute.
    pub struct FuncTypeAttr(TypeAttr): "an LLVM function type" = |ctx, ty| ty.is::<FuncType>(ctx)
}

attr_constraint! {
    /// The number of an address space.
    pub struct SpaceNumberAttr(I32Attr): "an i32 that is not negative" = |_, number| number >= 0
}
