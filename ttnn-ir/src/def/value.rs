//! An author's plain data, stored without its Rust type.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use super::DefInfo;

trait Erased: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);
}

impl<T: Any + Debug + Eq + Hash + Send + Sync> Erased for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        self.type_id().hash(&mut state);
        self.hash(&mut state);
    }
}

#[derive(Debug)]
pub(crate) struct DialectValue {
    pub(crate) info: &'static DefInfo,
    value: Box<dyn Erased>,
}

impl DialectValue {
    pub(crate) fn new<T: Any + Debug + Eq + Hash + Send + Sync>(info: &'static DefInfo, value: T) -> Self {
        Self { info, value: Box::new(value) }
    }

    pub(crate) fn downcast<T: Any>(&self) -> Option<&T> {
        (&*self.value as &dyn Any).downcast_ref()
    }
}

impl PartialEq for DialectValue {
    fn eq(&self, other: &Self) -> bool {
        self.value.equals(&*other.value)
    }
}

impl Eq for DialectValue {}

impl Hash for DialectValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash_into(state);
    }
}
