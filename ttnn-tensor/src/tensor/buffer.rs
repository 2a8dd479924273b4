//! The bytes behind a tensor, and what has been derived from them.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Shape;
use super::memory::Memory;
use crate::error::Result;

type Derived = Vec<(Shape, Arc<dyn Any + Send + Sync>)>;

pub(super) struct Buffer {
    storage: Storage,
    derived: Mutex<Derived>,
    is_lent: bool,
}

enum Storage {
    Owned(Memory),
    /// Part of another buffer. It is never written.
    Borrowed(Arc<dyn AsRef<[u8]> + Send + Sync>, Range<usize>),
}

impl Buffer {
    fn new(storage: Storage) -> Self {
        Self { storage, derived: Mutex::default(), is_lent: false }
    }

    pub(super) fn zeroed(len: usize) -> Result<Self> {
        Ok(Self::new(Storage::Owned(Memory::zeroed(len)?)))
    }

    pub(super) fn for_overwrite(len: usize) -> Result<Self> {
        Ok(Self::new(Storage::Owned(Memory::for_overwrite(len)?)))
    }

    pub(super) fn copy_of(bytes: &[u8]) -> Result<Self> {
        let mut memory = Memory::for_overwrite(bytes.len())?;
        memory.bytes_mut().copy_from_slice(bytes);
        Ok(Self::new(Storage::Owned(memory)))
    }

    pub(super) fn borrowing(owner: Arc<dyn AsRef<[u8]> + Send + Sync>, range: Range<usize>) -> Self {
        Self::new(Storage::Borrowed(owner, range))
    }

    /// All `len` bytes of a [`Loan`](super::Loan).
    pub(super) fn lent(owner: Arc<dyn AsRef<[u8]> + Send + Sync>, len: usize) -> Self {
        Self { is_lent: true, ..Self::borrowing(owner, 0..len) }
    }

    pub(super) fn part_of(whole: &Arc<Self>, range: Range<usize>) -> Self {
        Self { is_lent: whole.is_lent, ..Self::borrowing(whole.clone(), range) }
    }

    pub(super) fn is_lent(&self) -> bool {
        self.is_lent
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Owned(memory) => memory.bytes(),
            Storage::Borrowed(owner, range) => &(**owner).as_ref()[range.clone()],
        }
    }

    /// Gives `this` memory of its own, unless it has that already, and opens it for writing.
    pub(super) fn make_mut(this: &mut Arc<Self>) -> Result<&mut [u8]> {
        if Arc::strong_count(this) > 1 || matches!(this.storage, Storage::Borrowed(..)) {
            *this = Arc::new(Self::copy_of(this.bytes())?);
        }
        let Some(Self { storage: Storage::Owned(memory), derived, .. }) = Arc::get_mut(this) else {
            unreachable!("the buffer is owned and has one reference");
        };
        *derived = Mutex::default();
        Ok(memory.bytes_mut())
    }

    pub(super) fn derived<T: Any + Send + Sync>(
        &self,
        key: &[usize],
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let find = |entries: &Derived| {
            entries.iter().filter(|(known, _)| **known == *key).find_map(|(_, data)| data.clone().downcast().ok())
        };
        if let Some(data) = find(&self.lock_derived()) {
            return Ok(data);
        }
        // No lock is held meanwhile: `derive` may wait for rayon, which may run a task that asks for this entry.
        let data = Arc::new(derive()?);
        let mut entries = self.lock_derived();
        Ok(find(&entries).unwrap_or_else(|| {
            entries.push((Shape::from_slice(key), data.clone()));
            data
        }))
    }

    fn lock_derived(&self) -> MutexGuard<'_, Derived> {
        self.derived.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}
