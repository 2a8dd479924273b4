//! Append-only uniquing storage that grows behind a shared reference.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A slot of the lookup table. It keeps half of the hash, so growing the table never touches the values.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    index: u32,
}

/// Spreads 32 bits over the 64 that the table reads.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    table: Mutex<HashTable<Slot>>,
    hasher: RandomState,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), table: Mutex::default(), hasher: RandomState::default() }
    }
}

impl<T> Interner<T> {
    pub(crate) fn get(&self, index: usize) -> &T {
        self.values.get(index).expect("this handle belongs to another context")
    }

    /// Indices are dense and below this count, so a vector can stand in for a map keyed by them.
    pub(crate) fn len(&self) -> usize {
        self.values.count()
    }

    pub(crate) fn intern(&self, value: T) -> usize
    where
        T: Hash + Eq,
    {
        self.intern_by(value, |value, stored| value == stored, |value| value)
    }

    /// Looks up by a borrowed key, and makes the value only when it is new. One value must always be reached through
    /// the same kind of key, since the key is what gets hashed.
    pub(crate) fn intern_by<K: Hash>(&self, key: K, same: impl Fn(&K, &T) -> bool, make: impl FnOnce(K) -> T) -> usize {
        let hash = self.hasher.hash_one(&key) as u32;
        let mut table = self.table.lock().unwrap_or_else(PoisonError::into_inner);
        let found = table.find(widen(hash), |slot| slot.hash == hash && same(&key, &self.values[slot.index as usize]));
        if let Some(slot) = found {
            return slot.index as usize;
        }
        let index = self.values.push(make(key));
        let slot = Slot { hash, index: u32::try_from(index).expect("a context holds fewer than 2^32 values") };
        table.insert_unique(widen(hash), slot, |slot| widen(slot.hash));
        index
    }
}
