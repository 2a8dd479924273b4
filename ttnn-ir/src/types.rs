//! The untyped type, and the trait of every typed view of one.

use std::fmt::Debug;
use std::hash::Hash;

use crate::builtin::storage::TypeData;
use crate::id::id;
use crate::{Context, DefInfo};

id! {
    /// The type of a value, interned in a [`Context`]: two are equal exactly when their ids are.
    Type
}

impl Type {
    /// Whether this is a `T`.
    pub fn is<T: TypeHandle>(self, ctx: &Context) -> bool {
        T::matches(ctx, self)
    }

    /// This type as a `T`, if it is one.
    pub fn cast<T: TypeHandle>(self, ctx: &Context) -> Option<T> {
        if T::matches(ctx, self) { Some(T::wrap(self)) } else { None }
    }

    pub(crate) fn intern(ctx: &Context, data: TypeData) -> Self {
        Self::from_index(ctx.types.intern(data))
    }

    #[inline]
    pub(crate) fn data(self, ctx: &Context) -> &TypeData {
        ctx.types.get(self)
    }
}

/// A typed view of a [`Type`], which is also a constraint on an operand or a result.
///
/// `#[derive(TypeDef)]` and `type_constraint!` implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an MLIR type",
    label = "not an MLIR type",
    note = "use a handle such as `RankedTensorType`, or `Type` for any type"
)]
pub trait TypeHandle: Copy + Eq + Hash + Debug + Into<Type> + Send + Sync + 'static {
    /// What the type must be, as it reads after "expected": `a ranked tensor`.
    const SUMMARY: &'static str;

    /// The record of MLIR's TableGen library that means the same, such as `AnyRankedTensor`. Empty where there is none.
    #[doc(hidden)]
    const ODS_NAME: &'static str = "";

    /// The definition that all such types have. A format then leaves out its name.
    #[doc(hidden)]
    const DEF: Option<fn() -> &'static DefInfo> = None;

    /// Makes the type, where only one type fits. A format may then leave it out.
    #[doc(hidden)]
    const BUILD: Option<fn(&Context) -> Type> = None;

    /// The same constraint in ODS. `record_of` names the record of a dialect's type, if an export has one.
    #[doc(hidden)]
    fn ods_record(record_of: RecordOf<'_>) -> String {
        plain_record(Self::ODS_NAME, Self::DEF, record_of)
    }

    #[doc(hidden)]
    fn matches(ctx: &Context, ty: Type) -> bool;

    /// Wraps without checking.
    #[doc(hidden)]
    fn wrap(ty: Type) -> Self;
}

pub(crate) type RecordOf<'a> = &'a dyn Fn(&'static DefInfo) -> Option<String>;

fn plain_record(name: &str, def: Option<fn() -> &'static DefInfo>, record_of: RecordOf<'_>) -> String {
    match def.and_then(|def| record_of(def())) {
        Some(record) => record,
        None if name.is_empty() => "AnyType".to_owned(),
        None => name.to_owned(),
    }
}

impl TypeHandle for Type {
    const SUMMARY: &'static str = "any type";
    const ODS_NAME: &'static str = "AnyType";

    fn matches(_: &Context, _: Type) -> bool {
        true
    }

    fn wrap(ty: Type) -> Self {
        ty
    }
}
