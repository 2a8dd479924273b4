//! The 32-bit ids behind every handle.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// Tells one table of a context from every other. It is empty in a release build, where the check costs nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(#[cfg(debug_assertions)] u32);

impl Default for Stamp {
    #[cfg(debug_assertions)]
    fn default() -> Self {
        use std::sync::atomic::{AtomicU32, Ordering};
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    #[cfg(not(debug_assertions))]
    fn default() -> Self {
        Self()
    }
}

impl Stamp {
    /// The index of the entry at `position` in the table with this stamp.
    #[inline]
    pub(crate) fn index(self, position: usize) -> StampedIndex {
        let number = u32::try_from(position + 1).ok().and_then(NonZeroU32::new);
        StampedIndex { number: number.expect("a context holds fewer than 2^32 things of one kind"), stamp: self }
    }

    /// The position that `index` stands for in the table with this stamp.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn position(self, index: StampedIndex) -> usize {
        assert!(index.stamp == self, "this handle belongs to another context");
        index.position()
    }
}

/// A position in a table, and which table that is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct StampedIndex {
    number: NonZeroU32,
    stamp: Stamp,
}

impl StampedIndex {
    #[inline(always)]
    pub(crate) fn position(self) -> usize {
        self.number.get() as usize - 1
    }
}

/// A handle that `id!` declares.
pub(crate) trait Id: Copy {
    fn wrap_index(index: StampedIndex) -> Self;
    fn stamped_index(self) -> StampedIndex;
}

/// Declares a `Copy` id whose `Option` is four bytes in a release build.
macro_rules! id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name($crate::id::StampedIndex);

        impl $name {
            #[inline]
            pub(crate) fn from_index(index: $crate::id::StampedIndex) -> Self {
                Self(index)
            }

            /// A number that is unique in the context and counts up from zero, for tables on the side.
            #[inline]
            pub fn id(self) -> usize {
                self.0.position()
            }
        }

        impl $crate::id::Id for $name {
            #[inline]
            fn wrap_index(index: $crate::id::StampedIndex) -> Self {
                Self::from_index(index)
            }

            #[inline(always)]
            fn stamped_index(self) -> $crate::id::StampedIndex {
                self.0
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

/// A table that only grows, and whose entries the handles `H` name.
pub(crate) struct Arena<H, T> {
    entries: Vec<T>,
    stamp: Stamp,
    handle: PhantomData<H>,
}

impl<H, T> Default for Arena<H, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), stamp: Stamp::default(), handle: PhantomData }
    }
}

impl<H: Id, T> Arena<H, T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The handle of the entry at `position`, which may be that of the next one to come.
    #[inline]
    pub(crate) fn handle(&self, position: usize) -> H {
        H::wrap_index(self.stamp.index(position))
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: T) -> H {
        let handle = self.handle(self.len());
        self.entries.push(entry);
        handle
    }
}

impl<H: Id, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, handle: H) -> &T {
        &self.entries[self.stamp.position(handle.stamped_index())]
    }
}

impl<H: Id, T> IndexMut<H> for Arena<H, T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.entries[self.stamp.position(handle.stamped_index())]
    }
}
