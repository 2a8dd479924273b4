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

fn find(table: &HashTable<Slot>, hash: u32, is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
    table.find(widen(hash), |slot| slot.hash == hash && is_wanted(slot.index)).map(|slot| slot.index)
}

fn insert(table: &mut HashTable<Slot>, slot: Slot) {
    table.insert_unique(widen(slot.hash), slot, |slot| widen(slot.hash));
}

#[derive(Default)]
struct Lookup {
    recent_table: HashTable<Slot>,
    /// For each series, the values that were its highest when they came. They are in neither table.
    series: HashMap<usize, Vec<u32>>,
}

/// New values go where they stay put while others are borrowed. Once nothing is, they [settle](Self::settle) in a plain
/// vector, where they are found without a lock.
pub(crate) struct Interner<T> {
    settled: Vec<T>,
    settled_table: HashTable<Slot>,
    recent: boxcar::Vec<T>,
    lookup: Mutex<Lookup>,
    hasher: RandomState,
    stamp: Stamp,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            settled: Vec::new(),
            settled_table: HashTable::new(),
            recent: boxcar::Vec::new(),
            lookup: Mutex::default(),
            hasher: RandomState::default(),
            stamp: Stamp::default(),
        }
    }
}

impl<T> Interner<T> {
    #[inline(always)]
    pub(crate) fn get(&self, handle: impl Id) -> &T {
        self.at(self.stamp.position(handle.stamped_index()))
    }

    #[inline(always)]
    fn at(&self, position: usize) -> &T {
        match self.settled.get(position) {
            Some(value) => value,
            None => self.recent_at(position),
        }
    }

    #[cold]
    #[inline(never)]
    fn recent_at(&self, position: usize) -> &T {
        self.recent.get(position - self.settled.len()).expect("this handle belongs to another context")
    }

    /// Makes the values so far quicker to reach. Their handles stay the same.
    pub(crate) fn settle(&mut self) {
        if self.recent.is_empty() {
            return;
        }
        self.settled.extend(std::mem::take(&mut self.recent));
        let lookup = self.lookup.get_mut().unwrap_or_else(PoisonError::into_inner);
        for slot in std::mem::take(&mut lookup.recent_table) {
            insert(&mut self.settled_table, slot);
        }
    }

    pub(crate) fn intern(&self, value: T) -> StampedIndex
    where
        T: Hash + Eq,
    {
        self.intern_by(value, |value, stored| value == stored, |value| value)
    }

    /// For a value that its `series` and `rank` identify, and that is always interned this way. Such values mostly come
    /// in ascending order, as the places in a file do, and then need no random access to a large table.
    pub(crate) fn intern_ranked<R: Ord>(&self, series: usize, value: T, rank: impl Fn(&T) -> R) -> StampedIndex
    where
        T: Hash + Eq,
    {
        let wanted = rank(&value);
        let rank_at = |index: &u32| rank(self.at(*index as usize));
        let mut lookup = self.lock();
        let ascending = lookup.series.entry(series).or_default();
        if ascending.last().is_none_or(|highest| rank_at(highest) < wanted) {
            let index = self.push(value);
            ascending.push(index);
            return self.stamp.index(index as usize);
        }
        if let Ok(position) = ascending.binary_search_by_key(&wanted, rank_at) {
            return self.stamp.index(ascending[position] as usize);
        }
        drop(lookup);
        self.intern(value)
    }

    fn lock(&self) -> MutexGuard<'_, Lookup> {
        self.lookup.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn push(&self, value: T) -> u32 {
        u32::try_from(self.settled.len() + self.recent.push(value)).expect("a context holds fewer than 2^32 values")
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
        let is_wanted = |index: u32| same(&key, self.at(index as usize));
        if let Some(index) = find(&self.settled_table, hash, is_wanted) {
            return self.stamp.index(index as usize);
        }
        let table = &mut self.lock().recent_table;
        if let Some(index) = find(table, hash, is_wanted) {
            return self.stamp.index(index as usize);
        }
        let index = self.push(make(key));
        insert(table, Slot { hash, index });
        self.stamp.index(index as usize)
    }
}

#[test]
fn a_ranked_value_is_found_again_in_whatever_order_it_came() {
    let interner = Interner::default();
    let intern = |value: (usize, u32)| interner.intern_ranked(value.0, value, |&(_, line)| line).position();
    let values = [(0, 5), (0, 9), (0, 7), (1, 7), (0, 12), (0, 1)];
    assert_eq!(values.map(intern), [0, 1, 2, 3, 4, 5]);
    assert_eq!(values.map(intern), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn values_keep_their_handles_when_they_settle() {
    let mut interner = Interner::default();
    for count in [3, 3, 100, 101, 500] {
        for value in 0..count {
            let index = match value % 2 {
                0 => interner.intern(value),
                _ => interner.intern_ranked(0, value, |&rank| rank),
            };
            assert_eq!(index.position(), value);
            assert_eq!(*interner.at(value), value);
        }
        interner.settle();
    }
}
