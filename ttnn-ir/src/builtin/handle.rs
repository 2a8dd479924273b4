//! The macros that declare the typed views of builtin attributes and types.

/// Declares a view of the attributes for which the condition holds. Without a `holds` or `borrows` clause, its plain
/// value is the handle itself.
macro_rules! attr_handle {
    ($(#[$doc:meta])* $name:ident($summary:expr, $ods:expr) if |$ctx:pat_param, $attr:pat_param| $test:expr; $($plain:tt)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name($crate::Attribute);

        impl From<$name> for $crate::Attribute {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }

        impl $crate::AttrHandle for $name {
            const SUMMARY: &'static str = $summary;
            const ODS_NAME: &'static str = $ods;

            #[inline]
            fn matches($ctx: &$crate::Context, $attr: $crate::Attribute) -> bool {
                $test
            }

            #[inline]
            fn wrap(attr: $crate::Attribute) -> Self {
                Self(attr)
            }

            attr_handle!(@plain $($plain)*);
        }
    };
    (@plain) => {
        type Value<'a> = Self;

        fn get(_: &$crate::Context, value: Self) -> Self {
            value
        }

        fn value(self, _: &$crate::Context) -> Self {
            self
        }

        fn defer(value: Self) -> $crate::attribute::Deferred {
            $crate::attribute::Deferred::Ready(value.0)
        }
    };
    (@plain holds $plain:ty; $($access:tt)*) => {
        type Value<'a> = $plain;
        attr_handle!(@access $($access)*);

        fn defer(value: $plain) -> $crate::attribute::Deferred {
            $crate::attribute::Deferred::later(move |ctx| Self::get(ctx, value))
        }
    };
    (@plain borrows $plain:ty; $($access:tt)*) => {
        type Value<'a> = &'a $plain;
        attr_handle!(@access $($access)*);

        fn defer(value: &$plain) -> $crate::attribute::Deferred {
            let value = value.to_owned();
            $crate::attribute::Deferred::later(move |ctx| Self::get(ctx, &value))
        }
    };
    (@access
        get |$get_ctx:pat_param, $value:pat_param| $get:expr;
        value |$value_ctx:pat_param, $attr:pat_param| $read:expr;
    ) => {
        fn get($get_ctx: &$crate::Context, $value: Self::Value<'_>) -> Self {
            Self($get.into())
        }

        #[inline]
        fn value(self, $value_ctx: &$crate::Context) -> Self::Value<'_> {
            let $attr = self.0;
            $read
        }
    };
}

/// Declares a view of the types whose data match the pattern. `only` builds the type, where just one fits.
macro_rules! type_handle {
    ($(#[$doc:meta])* $name:ident($summary:expr, $ods:expr) is $pattern:pat $(, only $build:expr)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name($crate::Type);

        impl From<$name> for $crate::Type {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }

        impl $crate::TypeHandle for $name {
            const SUMMARY: &'static str = $summary;
            const ODS_NAME: &'static str = $ods;
            $(const BUILD: Option<fn(&$crate::Context) -> $crate::Type> = Some(|ctx| $build(ctx).into());)?

            #[inline]
            fn matches(ctx: &$crate::Context, ty: $crate::Type) -> bool {
                matches!(ty.data(ctx), $pattern)
            }

            #[inline]
            fn wrap(ty: $crate::Type) -> Self {
                Self(ty)
            }
        }
    };
}

/// Lets narrower views convert to a wider one of the same module.
macro_rules! upcast {
    ($($narrow:ty),+ => $wide:ty) => {$(
        impl From<$narrow> for $wide {
            fn from(handle: $narrow) -> Self {
                Self(handle.into())
            }
        }
    )+};
}

/// Takes apart the data that a handle's constraint guarantees.
macro_rules! unpack {
    ($data:expr, $($pattern:pat => $value:expr),+ $(,)?) => {
        match $data {
            $($pattern => $value,)+
            other => $crate::builtin::handle::wrong_kind(other),
        }
    };
}

#[cold]
#[track_caller]
pub(super) fn wrong_kind(found: &dyn std::fmt::Debug) -> ! {
    panic!("a typed handle refers to a value of another kind: {found:?}")
}

pub(super) use {attr_handle, type_handle, unpack, upcast};
