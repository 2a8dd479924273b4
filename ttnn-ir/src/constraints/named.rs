//! The common constraints that take no argument.

use crate::builtin::{
    FloatKind, FloatType, IntegerType, MemRefType, RankedTensorType, ShapedType, Signedness, UnrankedMemRefType,
    UnrankedTensorType,
};
use crate::{Context, Type, TypeHandle};

/// Declares a narrower view of `$base`. `only` builds the type, where just one fits.
macro_rules! narrow {
    ($(#[$doc:meta])* $name:ident($base:ty, $summary:literal, $ods:literal) if $test:expr $(, only $build:expr)?) => {
        crate::__wrapper! { $(#[$doc])* pub $name($base) => Type }
        crate::__type_parameter!($name);

        impl std::ops::Deref for $name {
            type Target = $base;

            fn deref(&self) -> &$base {
                &self.0
            }
        }

        impl TypeHandle for $name {
            const SUMMARY: &'static str = $summary;
            const ODS_NAME: &'static str = $ods;
            $(const BUILD: Option<fn(&Context) -> Type> = Some(|ctx| $build(ctx).into());)?

            #[inline]
            fn matches(ctx: &Context, ty: Type) -> bool {
                let test: fn(&Context, $base) -> bool = $test;
                ty.cast(ctx).is_some_and(|base| test(ctx, base))
            }

            fn wrap(ty: Type) -> Self {
                Self(<$base>::wrap(ty))
            }
        }
    };
}

macro_rules! integer {
    ($name:ident, $width:literal, $summary:literal, $ods:literal) => {
        narrow! {
            #[doc = $summary]
            $name(IntegerType, $summary, $ods) if |ctx, ty| is_signless(ctx, ty) && ty.width(ctx) == $width, only Self::new
        }

        impl $name {
            /// The type.
            pub fn new(ctx: &Context) -> Self {
                Self(IntegerType::signless(ctx, $width))
            }
        }
    };
}

macro_rules! float {
    ($name:ident, $kind:ident, $summary:literal, $ods:literal) => {
        narrow! {
            #[doc = $summary]
            $name(FloatType, $summary, $ods) if |ctx, ty| ty.kind(ctx) == FloatKind::$kind, only Self::new
        }

        impl $name {
            /// The type.
            pub fn new(ctx: &Context) -> Self {
                Self(FloatType::new(ctx, FloatKind::$kind))
            }
        }
    };
}

fn is_signless(ctx: &Context, ty: IntegerType) -> bool {
    ty.signedness(ctx) == Signedness::Signless
}

integer!(I8Type, 8, "`i8`", "I8");
integer!(I16Type, 16, "`i16`", "I16");
integer!(I32Type, 32, "`i32`", "I32");
integer!(I64Type, 64, "`i64`", "I64");
float!(F16Type, F16, "`f16`", "F16");
float!(Bf16Type, BF16, "`bf16`", "BF16");
float!(F32Type, F32, "`f32`", "F32");
float!(F64Type, F64, "`f64`", "F64");

narrow! {
    /// `iN`, of any width.
    SignlessIntegerType(IntegerType, "a signless integer", "AnySignlessInteger") if is_signless
}

narrow! {
    /// A tensor, with a rank or without.
    TensorType(ShapedType, "a tensor", "AnyTensor")
    if |ctx, ty| Type::from(ty).is::<RankedTensorType>(ctx) || Type::from(ty).is::<UnrankedTensorType>(ctx)
}

narrow! {
    /// A memref, with a rank or without.
    BaseMemRefType(ShapedType, "a memref of any rank", "AnyRankedOrUnrankedMemRef")
    if |ctx, ty| Type::from(ty).is::<MemRefType>(ctx) || Type::from(ty).is::<UnrankedMemRefType>(ctx)
}
