//! Append-only uniquing storage that grows behind a shared reference.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::id::{Id, Stamp, StampedIndex};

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

#[derive(Default)]
struct Lookup {
    table: HashTable<Slot>,
    /// For each series, the rank and index of the values that were its highest when they came. They are not in `table`.
    series: HashMap<usize, Vec<([u32; 2], u32)>>,
}

pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    lookup: Mutex<Lookup>,
    hasher: RandomState,
    stamp: Stamp,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            values: boxcar::Vec::new(),
            lookup: Mutex::default(),
            hasher: RandomState::default(),
            stamp: Stamp::default(),
        }
    }
}

impl<T> Interner<T> {
    #[inline(always)]
    pub(crate) fn get(&self, handle: impl Id) -> &T {
        self.values.get(self.stamp.position(handle.stamped_index())).expect("this handle belongs to another context")
    }

    pub(crate) fn intern(&self, value: T) -> StampedIndex
    where
        T: Hash + Eq,
    {
        self.intern_by(value, |value, stored| value == stored, |value| value)
    }

    /// For a value that its `series` and `rank` identify, and that is always interned this way. Such values mostly come
    /// in ascending order, as the places in a file do, and then need no random access to a large table.
    pub(crate) fn intern_ranked(&self, series: usize, rank: [u32; 2], value: T) -> StampedIndex
    where
        T: Hash + Eq,
    {
        let mut lookup = self.lock();
        let ascending = lookup.series.entry(series).or_default();
        if ascending.last().is_none_or(|&(highest, _)| highest < rank) {
            let index = self.push(value);
            ascending.push((rank, index));
            return self.stamp.index(index as usize);
        }
        if let Ok(position) = ascending.binary_search_by_key(&rank, |&(rank, _)| rank) {
            return self.stamp.index(ascending[position].1 as usize);
        }
        drop(lookup);
        self.intern(value)
    }

    fn lock(&self) -> MutexGuard<'_, Lookup> {
        self.lookup.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn push(&self, value: T) -> u32 {
        u32::try_from(self.values.push(value)).expect("a context holds fewer than 2^32 values")
    }

    /// Looks up by a borrowed key, and makes the value only when it is new. One value must always be reached through
    /// the same kind of key, since the key is what gets hashed.
    pub(crate) fn intern_by<K: Hash>(
        &self,
        key: K,
        same: impl Fn(&K, &T) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> StampedIndex {
        let hash = self.hasher.hash_one(&key) as u32;
        let table = &mut self.lock().table;
        let found = table.find(widen(hash), |slot| slot.hash == hash && same(&key, &self.values[slot.index as usize]));
        if let Some(slot) = found {
            return self.stamp.index(slot.index as usize);
        }
        let index = self.push(make(key));
        table.insert_unique(widen(hash), Slot { hash, index }, |slot| widen(slot.hash));
        self.stamp.index(index as usize)
    }
}

#[test]
fn a_ranked_value_is_found_again_in_whatever_order_it_came() {
    let interner = Interner::default();
    let intern = |(series, line): (usize, u32)| interner.intern_ranked(series, [line, 0], (series, line)).position();
    let values = [(0, 5), (0, 9), (0, 7), (1, 7), (0, 12), (0, 1)];
    assert_eq!(values.map(intern), [0, 1, 2, 3, 4, 5]);
    assert_eq!(values.map(intern), [0, 1, 2, 3, 4, 5]);
}
