//! The 32-bit ids behind every handle.

/// Declares a `Copy` id whose `Option` is also four bytes.
macro_rules! id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub(crate) fn from_index(index: usize) -> Self {
                let id = u32::try_from(index + 1).ok().and_then(std::num::NonZeroU32::new);
                Self(id.expect(concat!("a context holds fewer than 2^32 of `", stringify!($name), "`")))
            }

            /// A number that is unique in the context and counts up from zero, for tables on the side.
            #[inline]
            pub fn id(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.id())
            }
        }
    };
}
pub(crate) use id;
