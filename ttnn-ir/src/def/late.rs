//! The part of a type or an attribute that is given after it is made, so that it can contain itself.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// A field that is set once, after its type or attribute has been made, and that takes no part in its identity.
///
/// This makes a type *identified*: its other fields, mostly a name, say which type it is. Get the handle with an unset
/// `Late`, and then [`set`](Self::set) the field of the handle's value. What is set may contain the handle itself. The
/// syntax of such a type uses [`Parser::within`](crate::text::Parser::within) and
/// [`Printer::within`](crate::text::Printer::within) to stop where it meets itself.
#[doc(alias = "MutableType")]
#[derive(Clone)]
pub struct Late<T>(OnceLock<T>);

impl<T> Late<T> {
    /// Not set yet.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The value, once it is set.
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    /// Sets the value. Setting an equal one again is fine.
    ///
    /// # Errors
    /// The earlier value, if that differs. It stays.
    pub fn set(&self, value: T) -> Result<(), &T>
    where
        T: PartialEq,
    {
        let Err(value) = self.0.set(value) else { return Ok(()) };
        match self.0.get() {
            Some(earlier) if *earlier != value => Err(earlier),
            _ => Ok(()),
        }
    }
}

impl<T> Default for Late<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> PartialEq for Late<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Late<T> {}

impl<T> Hash for Late<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T: fmt::Debug> fmt::Debug for Late<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Late").field(&self.get()).finish()
    }
}
