//! Constraints of an author's own, on attributes and types.

/// Declares an attribute that is another one with a condition on its plain value.
///
/// ```
/// use ttnn_ir::builtin::I32Attr;
/// use ttnn_ir::prelude::*;
///
/// attr_constraint! {
///     /// A count of something.
///     pub struct CountAttr(I32Attr): "a positive i32" = |_ctx, count| count > 0
/// }
///
/// let ctx = Context::new();
/// assert!(Attribute::from(I32Attr::get(&ctx, 2)).is::<CountAttr>(&ctx));
/// assert!(!Attribute::from(I32Attr::get(&ctx, 0)).is::<CountAttr>(&ctx));
/// ```
#[macro_export]
macro_rules! attr_constraint {
    ($(#[$meta:meta])* $vis:vis struct $name:ident($base:ty): $summary:literal = $test:expr $(;)?) => {
        $crate::__wrapper! { $(#[$meta])* $vis $name($crate::Attribute) }

        impl $crate::AttrHandle for $name {
            type Value<'a> = $crate::Plain<'a, $base>;
            const SUMMARY: &'static str = $summary;
            const SYNTAX: $crate::__private::def::AttrSyntax = <$base as $crate::AttrHandle>::SYNTAX;

            #[inline]
            fn get(ctx: &$crate::Context, value: Self::Value<'_>) -> Self {
                Self(<$base as $crate::AttrHandle>::get(ctx, value).into())
            }

            #[inline]
            fn value(self, ctx: &$crate::Context) -> Self::Value<'_> {
                $crate::AttrHandle::value(<$base as $crate::AttrHandle>::wrap(self.0), ctx)
            }

            #[inline]
            fn matches(ctx: &$crate::Context, attr: $crate::Attribute) -> bool {
                let test: for<'a> fn(&'a $crate::Context, Self::Value<'a>) -> bool = $test;
                attr.is::<$base>(ctx) && test(ctx, $crate::AttrHandle::value(Self(attr), ctx))
            }

            #[inline]
            fn wrap(attr: $crate::Attribute) -> Self {
                Self(attr)
            }

            #[inline]
            fn defer(value: Self::Value<'_>) -> $crate::__private::Deferred {
                <$base as $crate::AttrHandle>::defer(value)
            }
        }
    };
}

/// Declares an attribute that is one of several, and the enum that is its plain value. The first that fits wins.
///
/// ```
/// use ttnn_ir::builtin::{F32Attr, I32Attr};
/// use ttnn_ir::prelude::*;
///
/// attr_one_of! {
///     /// A number of either kind.
///     pub struct ScalarAttr;
///     /// What a [`ScalarAttr`] holds.
///     pub enum Scalar {
///         /// An `f32`.
///         Float(F32Attr),
///         /// An `i32`.
///         Integer(I32Attr),
///     }
/// }
///
/// let ctx = Context::new();
/// let two = Attribute::from(I32Attr::get(&ctx, 2)).cast::<ScalarAttr>(&ctx).unwrap();
/// assert_eq!(two.value(&ctx), Scalar::Integer(2));
/// ```
#[macro_export]
macro_rules! attr_one_of {
    (
        $(#[$meta:meta])* $vis:vis struct $name:ident;
        $(#[$enum_meta:meta])* $enum_vis:vis enum $plain:ident { $($(#[$case_meta:meta])* $case:ident($base:ty)),+ $(,)? }
    ) => {
        $crate::__wrapper! { $(#[$meta])* $vis $name($crate::Attribute) }

        $(#[$enum_meta])*
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::fmt::Debug)]
        $enum_vis enum $plain<'a> {
            $($(#[$case_meta])* $case($crate::Plain<'a, $base>)),+
        }

        impl $crate::AttrHandle for $name {
            type Value<'a> = $plain<'a>;
            const SYNTAX: $crate::__private::def::AttrSyntax =
                $crate::__private::def::AttrSyntax::OneOf(&[$(<$base as $crate::AttrHandle>::SYNTAX),+]);
            const SUMMARY: &'static str = {
                const PARTS: &[&str] = &[$(<$base as $crate::AttrHandle>::SUMMARY),+];
                const JOINED: $crate::__private::Joined = $crate::__private::Joined::new(PARTS, " or ");
                JOINED.as_str()
            };

            #[inline]
            fn get(ctx: &$crate::Context, value: $plain<'_>) -> Self {
                Self(match value {
                    $($plain::$case(value) => <$base as $crate::AttrHandle>::get(ctx, value).into()),+
                })
            }

            #[inline]
            fn value(self, ctx: &$crate::Context) -> $plain<'_> {
                $(if let ::core::option::Option::Some(attr) = self.0.cast::<$base>(ctx) {
                    return $plain::$case($crate::AttrHandle::value(attr, ctx));
                })+
                ::core::panic!("expected {}, but found {}", <Self as $crate::AttrHandle>::SUMMARY, self.0.display(ctx))
            }

            #[inline]
            fn matches(ctx: &$crate::Context, attr: $crate::Attribute) -> bool {
                $(attr.is::<$base>(ctx))||+
            }

            #[inline]
            fn wrap(attr: $crate::Attribute) -> Self {
                Self(attr)
            }

            #[inline]
            fn defer(value: $plain<'_>) -> $crate::__private::Deferred {
                match value {
                    $($plain::$case(value) => <$base as $crate::AttrHandle>::defer(value)),+
                }
            }
        }
    };
}

/// Declares a type that is another one with a condition. It has the methods of that type, through `Deref`.
///
/// Where just one type fits, end with `, only |ctx| ..` to make it. A format may then leave it out.
///
/// ```
/// use ttnn_ir::builtin::RankedTensorType;
/// use ttnn_ir::prelude::*;
///
/// type_constraint! {
///     /// A tensor of rank 2.
///     pub struct MatrixType(RankedTensorType): "a matrix" = |ctx, tensor| tensor.rank(ctx) == 2
/// }
///
/// let ctx = Context::new();
/// let ty = ttnn_ir::text::parse_type(&ctx, "tensor<2x3xf32>")?;
/// assert_eq!(ty.cast::<MatrixType>(&ctx).unwrap().shape(&ctx), [2, 3]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[macro_export]
macro_rules! type_constraint {
    ($(#[$meta:meta])* $vis:vis struct $name:ident($base:ty): $summary:literal = $test:expr $(, only $build:expr)? $(;)?) => {
        $crate::__wrapper! { $(#[$meta])* $vis $name($base) => $crate::Type }

        impl ::core::ops::Deref for $name {
            type Target = $base;

            #[inline]
            fn deref(&self) -> &$base {
                &self.0
            }
        }

        $crate::__type_parameter!($name);

        impl $crate::TypeHandle for $name {
            const SUMMARY: &'static str = $summary;
            const ODS_NAME: &'static str = <$base as $crate::TypeHandle>::ODS_NAME;
            const DEF: ::core::option::Option<fn() -> &'static $crate::DefInfo> = <$base as $crate::TypeHandle>::DEF;
            $(const BUILD: ::core::option::Option<fn(&$crate::Context) -> $crate::Type> = ::core::option::Option::Some(|ctx| {
                let build: fn(&$crate::Context) -> $base = $build;
                ::core::convert::Into::into(build(ctx))
            });)?

            #[inline]
            fn matches(ctx: &$crate::Context, ty: $crate::Type) -> bool {
                let test: fn(&$crate::Context, $base) -> bool = $test;
                ty.cast::<$base>(ctx).is_some_and(|base| test(ctx, base))
            }

            #[inline]
            fn wrap(ty: $crate::Type) -> Self {
                Self(<$base as $crate::TypeHandle>::wrap(ty))
            }
        }
    };
}

/// Declares a handle around another, which converts to the untyped one.
#[doc(hidden)]
#[macro_export]
macro_rules! __wrapper {
    ($(#[$meta:meta])* $vis:vis $name:ident($inner:ty)) => {
        $crate::__wrapper! { $(#[$meta])* $vis $name($inner) => $inner }
    };
    ($(#[$meta:meta])* $vis:vis $name:ident($inner:ty) => $untyped:ty) => {
        $(#[$meta])*
        $vis struct $name($inner);

        $crate::__handle!($name);

        impl ::core::convert::From<$name> for $untyped {
            #[inline]
            fn from(handle: $name) -> Self {
                ::core::convert::Into::into(handle.0)
            }
        }
    };
}

/// Summaries joined at compile time.
#[doc(hidden)]
pub struct Joined {
    bytes: [u8; 1024],
    len: usize,
}

impl Joined {
    pub const fn new(mut parts: &[&str], separator: &str) -> Self {
        let mut joined = Self { bytes: [0; 1024], len: 0 };
        while let [first, rest @ ..] = parts {
            joined.push(first);
            joined.push(if rest.is_empty() { "" } else { separator });
            parts = rest;
        }
        joined
    }

    pub(crate) const fn with_number(mut self, number: usize) -> Self {
        if number >= 10 {
            self = self.with_number(number / 10);
        }
        self.bytes[self.len] = b'0' + (number % 10) as u8;
        self.len += 1;
        self
    }

    const fn push(&mut self, text: &str) {
        self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
