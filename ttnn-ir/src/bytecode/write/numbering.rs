//! The tables of a file, which give things the numbers that they are referred to by.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::bytecode::wire::Output;

#[derive(Clone, Copy)]
pub(in crate::bytecode) struct Numbered<T> {
    pub(in crate::bytecode) value: T,
    id: u32,
    pub(super) dialect: u32,
    references: u32,
}

/// Attributes, types or op names, found by their dense ids.
pub(in crate::bytecode) struct Numbering<T> {
    pub(in crate::bytecode) entries: Vec<Numbered<T>>,
    numbers: Vec<u32>,
}

const ABSENT: u32 = u32::MAX;

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), numbers: Vec::new() }
    }
}

impl<T> Numbering<T> {
    #[inline]
    pub(super) fn number(&self, id: usize) -> Option<usize> {
        self.numbers.get(id).filter(|&&number| number != ABSENT).map(|&number| number as usize)
    }

    /// Counts more `references`, unless `id` is new.
    #[inline]
    pub(super) fn count(&mut self, id: usize, references: u32) -> Option<usize> {
        self.number(id).inspect(|&number| self.entries[number].references += references)
    }

    pub(super) fn add(&mut self, value: T, id: usize, dialect: u32) -> usize {
        if id >= self.numbers.len() {
            self.numbers.resize(id + 1, ABSENT);
        }
        self.numbers[id] = self.entries.len() as u32;
        self.entries.push(Numbered { value, id: id as u32, dialect, references: 1 });
        self.entries.len() - 1
    }

    /// Gives the shortest numbers to what is used most, then gathers each dialect within runs of about one length.
    /// The runs and the tie-breaks are MLIR's.
    pub(super) fn sort(&mut self) {
        self.entries.sort_by_key(|entry| Reverse(entry.references));
        let mut rest = &mut self.entries[..];
        let mut run_len = 0u64;
        let mut bits = 0;
        let mut leading_dialect = 0;
        while !rest.is_empty() {
            bits += 7;
            run_len = (1 << bits) - run_len;
            let run;
            (run, rest) = rest.split_at_mut(run_len.min(rest.len() as u64) as usize);
            run.sort_by_key(|entry| (entry.dialect != leading_dialect, entry.dialect));
            leading_dialect = run[run.len() - 1].dialect;
        }
        for (number, entry) in self.entries.iter().enumerate() {
            self.numbers[entry.id as usize] = number as u32;
        }
    }
}

/// Writes each run of entries of one dialect as the dialect, a count, and what `write` adds for each.
pub(super) fn write_groups<T>(
    entries: &[Numbered<T>],
    out: &mut Vec<u8>,
    mut write: impl FnMut(&Numbered<T>, &mut Vec<u8>),
) {
    for group in entries.chunk_by(|a, b| a.dialect == b.dialect) {
        out.varint(group[0].dialect.into());
        out.size(group.len());
        for entry in group {
            write(entry, out);
        }
    }
}

/// Distinct strings of bytes, numbered in the order that they were first added.
#[derive(Default)]
pub(in crate::bytecode) struct Pool {
    data: Vec<u8>,
    ends: Vec<usize>,
    numbers: HashTable<usize>,
    hasher: RandomState,
}

fn item<'a>(data: &'a [u8], ends: &[usize], number: usize) -> &'a [u8] {
    &data[number.checked_sub(1).map_or(0, |previous| ends[previous])..ends[number]]
}

impl Pool {
    pub(super) fn add(&mut self, bytes: &[u8]) -> usize {
        let Self { data, ends, numbers, hasher } = self;
        let same = |&number: &usize| item(data, ends, number) == bytes;
        let entry = numbers.entry(hasher.hash_one(bytes), same, |&number| hasher.hash_one(item(data, ends, number)));
        let add = || {
            data.extend_from_slice(bytes);
            ends.push(data.len());
            ends.len() - 1
        };
        *entry.or_insert_with(add).get()
    }

    pub(in crate::bytecode) fn iter(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        (0..self.ends.len()).map(|number| item(&self.data, &self.ends, number))
    }
}
