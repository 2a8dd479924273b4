//! The standard traits of generated handles. Each compares, hashes and prints as its one field does.

use std::fmt;

/// Implements `Copy`, `Eq`, `Hash` and `Debug` for a struct with one field, and with `=>` a conversion to the untyped
/// handle that is that field.
#[doc(hidden)]
#[macro_export]
macro_rules! __handle {
    ($name:ident) => {
        #[allow(deprecated)]
        impl ::core::marker::Copy for $name {}

        #[automatically_derived]
        #[allow(deprecated)]
        impl ::core::clone::Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        $crate::__like_its_field!($name);
    };
    ($name:ident => $untyped:ty) => {
        $crate::__handle!($name);

        #[allow(deprecated)]
        impl ::core::convert::From<$name> for $untyped {
            #[inline]
            fn from(handle: $name) -> Self {
                handle.0
            }
        }
    };
}

/// Implements `Eq`, `Hash` and `Debug` for a struct with one field.
#[doc(hidden)]
#[macro_export]
macro_rules! __like_its_field {
    ($name:ident) => {
        #[allow(deprecated)]
        impl ::core::cmp::Eq for $name {}

        #[allow(deprecated)]
        impl ::core::cmp::PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> ::core::primitive::bool {
                self.0 == other.0
            }
        }

        #[allow(deprecated)]
        impl ::core::hash::Hash for $name {
            #[inline]
            fn hash<__H: ::core::hash::Hasher>(&self, state: &mut __H) {
                ::core::hash::Hash::hash(&self.0, state);
            }
        }

        #[allow(deprecated)]
        impl ::core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug_wrapper(f, ::core::stringify!($name), &self.0)
            }
        }
    };
}

#[doc(hidden)]
pub fn debug_wrapper(f: &mut fmt::Formatter<'_>, name: &str, field: &dyn fmt::Debug) -> fmt::Result {
    f.debug_tuple(name).field(field).finish()
}
