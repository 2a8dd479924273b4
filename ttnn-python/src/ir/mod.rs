//! Read-only handles to IR.
//!
//! Each shares the ownership of its program, which nothing can change: passes work on a copy. So no handle outlives its
//! context, meets another one, or names an erased op.

mod attributes;
mod structure;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ttnn_ir::Context;
use ttnn_runtime::{Error, LoadedProgram};

pub(crate) use self::attributes::{Attribute, Location, Type};
pub(crate) use self::structure::{Block, Operation, Region, Value};

/// A program that handles keep alive. Two are equal if they are the same one.
#[derive(Clone)]
pub(crate) struct Owner(Arc<LoadedProgram>);

impl Owner {
    pub(crate) fn new(program: LoadedProgram) -> Self {
        Self(Arc::new(program))
    }

    pub(crate) fn program(&self) -> &LoadedProgram {
        &self.0
    }

    pub(crate) fn locate(&self, error: Error) -> Error {
        self.0.locate(error)
    }

    fn ctx(&self) -> &Context {
        self.0.ctx()
    }
}

impl PartialEq for Owner {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Hash for Owner {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
