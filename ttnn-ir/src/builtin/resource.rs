//! Data that a file keeps beside its IR.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::storage::AlignedBytes;
use crate::Context;
use crate::id::{Stamp, id};

id! {
    /// A named block of bytes, which a [`DenseResourceElementsAttr`](super::DenseResourceElementsAttr) refers to.
    Resource
}

#[derive(Debug)]
pub(crate) struct Blob {
    /// What the data must be aligned to in a bytecode file: a power of two.
    pub(crate) alignment: u32,
    pub(crate) data: AlignedBytes,
}

/// An entry of a file's `external_resources`, which belong to tools and are only passed through.
#[derive(Debug)]
pub(crate) struct ExternalResource {
    pub(crate) group: Box<str>,
    pub(crate) key: Box<str>,
    pub(crate) value: ExternalValue,
}

#[derive(Debug)]
pub(crate) enum ExternalValue {
    Blob(Blob),
    Bool(bool),
    String(Box<[u8]>),
}

#[derive(Default)]
pub(crate) struct Resources {
    stamp: Stamp,
    entries: boxcar::Vec<(Box<str>, OnceLock<Blob>)>,
    /// Each name in use, with the last suffix that was tried for it.
    names: Mutex<HashMap<String, usize>>,
    external: Mutex<Vec<ExternalResource>>,
}

impl Resources {
    /// In the order that they were read.
    pub(crate) fn external(&self) -> MutexGuard<'_, Vec<ExternalResource>> {
        self.external.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Resource {
    /// A new resource that holds a copy of `bytes`, to be aligned in bytecode to `alignment`, rounded up to a power of
    /// two. If `name` is taken, it gets a suffix.
    pub fn new(ctx: &Context, name: &str, bytes: &[u8], alignment: u32) -> Self {
        let resource = Self::declare(ctx, name);
        let alignment = alignment.checked_next_power_of_two().unwrap_or(1 << 31);
        resource.define(ctx, Blob { alignment, data: AlignedBytes::new(bytes) });
        resource
    }

    /// A new resource with no data yet. A reader calls this once for each name in its file.
    pub(crate) fn declare(ctx: &Context, name: &str) -> Self {
        let mut names = ctx.resources.names.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unique = name.to_owned();
        while names.contains_key(&unique) {
            let suffix = names.entry(name.to_owned()).or_default();
            *suffix += 1;
            unique = format!("{name}_{suffix}");
        }
        names.insert(unique.clone(), 0);
        let position = ctx.resources.entries.push((unique.into(), OnceLock::new()));
        Self::from_index(ctx.resources.stamp.index(position))
    }

    /// Gives the resource its data. Returns `false` if it has some already.
    pub(crate) fn define(self, ctx: &Context, blob: Blob) -> bool {
        ctx.resources.entries[ctx.resources.stamp.position(self.0)].1.set(blob).is_ok()
    }

    pub(crate) fn blob(self, ctx: &Context) -> Option<&Blob> {
        ctx.resources.entries[ctx.resources.stamp.position(self.0)].1.get()
    }

    /// The name, which is unique in the context.
    pub fn name(self, ctx: &Context) -> &str {
        &ctx.resources.entries[ctx.resources.stamp.position(self.0)].0
    }

    /// The data, aligned to eight bytes. A file may leave it out, as dumps with `dense_resource<__elided__>` do.
    pub fn bytes(self, ctx: &Context) -> Option<&[u8]> {
        self.blob(ctx).map(|blob| &*blob.data)
    }
}
