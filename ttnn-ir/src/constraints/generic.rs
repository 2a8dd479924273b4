//! The constraints that take others as arguments.

use std::marker::PhantomData;
use std::ops::Deref;

use super::TensorType;
use crate::builtin::{ComplexType, DYNAMIC, MemRefType, RankedTensorType, ShapedType, UnrankedMemRefType, VectorType};
use crate::constraint::Joined;
use crate::types::RecordOf;
use crate::{Context, Type, TypeHandle};

/// Declares a view of `$base` with the type parameter `$argument`, whose summary is the parts joined.
macro_rules! constraint {
    (
        $(#[$doc:meta])*
        $name:ident<$argument:ident: $bound:ident>($base:ty) [$($part:expr),+] as $ods:literal if |$ctx:ident, $ty:ident| $test:expr
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name<$argument>($base, PhantomData<$argument>);

        impl<$argument> Deref for $name<$argument> {
            type Target = $base;

            fn deref(&self) -> &$base {
                &self.0
            }
        }

        impl<$argument> From<$name<$argument>> for Type {
            fn from(handle: $name<$argument>) -> Self {
                handle.0.into()
            }
        }

        impl<$argument: $bound> TypeHandle for $name<$argument> {
            const SUMMARY: &'static str = const { &Joined::new(&[$($part),+], "") }.as_str();
            const ODS_NAME: &'static str = <$base>::ODS_NAME;

            fn ods_record(record_of: RecordOf<'_>) -> String {
                format!($ods, $argument::ods_record(record_of))
            }

            #[inline]
            fn matches($ctx: &Context, ty: Type) -> bool {
                ty.cast::<$base>($ctx).is_some_and(|$ty| $test)
            }

            fn wrap(ty: Type) -> Self {
                Self(<$base>::wrap(ty), PhantomData)
            }
        }
    };
}

const OF: &str = " whose element is ";

constraint! {
    /// A tensor of `E`, with a rank or without.
    TensorOf<E: TypeHandle>(TensorType) ["a tensor", OF, E::SUMMARY] as "TensorOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// A ranked tensor of `E`.
    RankedTensorOf<E: TypeHandle>(RankedTensorType) ["a ranked tensor", OF, E::SUMMARY] as "RankedTensorOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// A tensor of `E` whose sizes are all known.
    StaticShapeTensorOf<E: TypeHandle>(RankedTensorType) ["a tensor of static shape", OF, E::SUMMARY] as "StaticShapeTensorOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx) && !ty.shape(ctx).contains(&DYNAMIC)
}

constraint! {
    /// A ranked memref of `E`.
    MemRefOf<E: TypeHandle>(MemRefType) ["a ranked memref", OF, E::SUMMARY] as "MemRefOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// A memref of `E` whose sizes are all known.
    StaticShapeMemRefOf<E: TypeHandle>(MemRefType) ["a memref of static shape", OF, E::SUMMARY] as "StaticShapeMemRefOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx) && !ty.shape(ctx).contains(&DYNAMIC)
}

constraint! {
    /// An unranked memref of `E`.
    UnrankedMemRefOf<E: TypeHandle>(UnrankedMemRefType) ["an unranked memref", OF, E::SUMMARY] as "UnrankedMemRefOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// A vector of `E`, of any rank.
    VectorOf<E: TypeHandle>(VectorType) ["a vector", OF, E::SUMMARY] as "VectorOfAnyRankOf<[{}]>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// A tensor, a memref or a vector of `E`.
    ShapedOf<E: TypeHandle>(ShapedType) ["a shaped type", OF, E::SUMMARY] as "ShapedOfElement<{}>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// A complex number whose parts are `E`.
    ComplexOf<E: TypeHandle>(ComplexType) ["a complex type", OF, E::SUMMARY] as "ComplexOfElement<{}>"
    if |ctx, ty| ty.element_type(ctx).is::<E>(ctx)
}

constraint! {
    /// An `E`, or a vector or a tensor of `E`: what an elementwise op takes.
    #[doc(alias = "TypeOrValueSemanticsContainer", alias = "FloatLike", alias = "SignlessIntegerLike")]
    Like<E: TypeHandle>(Type) [E::SUMMARY, ", or a vector or tensor of that"] as "ScalarOrContainerOf<{}>"
    if |ctx, ty| ty.is::<E>(ctx) || ty.is::<VectorOf<E>>(ctx) || ty.is::<TensorOf<E>>(ctx)
}

constraint! {
    /// Any of a tuple of constraints: `AnyTypeOf<(IndexType, SignlessIntegerType)>`.
    AnyTypeOf<S: TypeSet>(Type) [Joined::new(S::SUMMARIES, " or ").as_str()] as "AnyTypeOf<[{}]>"
    if |ctx, ty| S::any_matches(ctx, ty)
}

/// A tuple of up to eight constraints.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of MLIR types",
    note = "write the alternatives in parentheses: `AnyTypeOf<(IndexType, FloatType)>`"
)]
pub trait TypeSet: Copy + Eq + std::hash::Hash + std::fmt::Debug + Send + Sync + 'static {
    #[doc(hidden)]
    const SUMMARIES: &'static [&'static str];

    #[doc(hidden)]
    fn ods_record(record_of: RecordOf<'_>) -> String;

    #[doc(hidden)]
    fn any_matches(ctx: &Context, ty: Type) -> bool;
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first: TypeHandle, $($rest: TypeHandle),*> TypeSet for ($first, $($rest),*) {
            const SUMMARIES: &'static [&'static str] = &[$first::SUMMARY, $($rest::SUMMARY),*];

            fn ods_record(record_of: RecordOf<'_>) -> String {
                [$first::ods_record(record_of), $($rest::ods_record(record_of)),*].join(", ")
            }

            fn any_matches(ctx: &Context, ty: Type) -> bool {
                ty.is::<$first>(ctx) $(|| ty.is::<$rest>(ctx))*
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);

/// A shaped `T` whose rank is `RANK`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[doc(alias = "TensorRankOf", alias = "MemRefRankOf", alias = "HasAnyRankOfPred")]
pub struct OfRank<T, const RANK: usize>(T);

impl<T, const RANK: usize> Deref for OfRank<T, RANK> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: TypeHandle, const RANK: usize> From<OfRank<T, RANK>> for Type {
    fn from(handle: OfRank<T, RANK>) -> Self {
        handle.0.into()
    }
}

impl<T: TypeHandle, const RANK: usize> TypeHandle for OfRank<T, RANK> {
    const SUMMARY: &'static str = const { &Joined::new(&[T::SUMMARY, ", of rank "], "").with_number(RANK) }.as_str();
    const ODS_NAME: &'static str = T::ODS_NAME;

    fn ods_record(record_of: RecordOf<'_>) -> String {
        format!("TypeOfRank<{}, {RANK}>", T::ods_record(record_of))
    }

    fn matches(ctx: &Context, ty: Type) -> bool {
        let shape = ty.cast::<ShapedType>(ctx).and_then(|shaped| shaped.shape(ctx));
        shape.is_some_and(|shape| shape.len() == RANK) && ty.is::<T>(ctx)
    }

    fn wrap(ty: Type) -> Self {
        Self(T::wrap(ty))
    }
}
