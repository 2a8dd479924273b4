//! The order of each value's uses, which is stored where it is not the default: last in the file first.
//!
//! An order is a permutation. Its entry `k` is the place in the list of the use that is `k`th by default.

use std::cmp::Reverse;

use super::wire::{Input, Output, Result};
use crate::{Context, Use, Value};

pub(super) struct StoredOrder<'a> {
    start: Input<'a>,
    /// The whole permutation, or else only the entries that move, each as its place and then its `k`.
    numbers: Vec<u64>,
    is_pairs: bool,
}

/// Reads the orders for some of `count` results or arguments, each with its index among them.
pub(super) fn read<'a>(input: &mut Input<'a>, count: usize) -> Result<Vec<(usize, StoredOrder<'a>)>> {
    let stored = if count == 1 { 1 } else { input.count()? };
    let read_one = |_| {
        let index = if count == 1 { 0 } else { input.varint()? };
        if index >= count as u64 {
            return Err(input.error("an order of uses belongs to no value"));
        }
        let start = *input;
        let (len, is_pairs) = input.flagged()?;
        let numbers = (0..input.check_count(len)?).map(|_| input.varint()).collect::<Result<_>>()?;
        Ok((index as usize, StoredOrder { start, numbers, is_pairs }))
    };
    let mut orders = (0..stored).map(read_one).collect::<Result<Vec<_>>>()?;
    orders.sort_by_key(|(index, _)| *index);
    orders.dedup_by_key(|(index, _)| *index);
    Ok(orders)
}

impl StoredOrder<'_> {
    /// Reorders the uses of `value`, which are in the default order.
    pub(super) fn apply(self, ctx: &mut Context, value: Value) -> Result<()> {
        let start = self.start;
        let uses = self.permute(value.uses(ctx).collect());
        value.set_use_order(ctx, &uses.ok_or_else(|| start.error("an order does not fit the uses of its value"))?);
        Ok(())
    }

    fn permute(self, uses: Vec<Use>) -> Option<Vec<Use>> {
        let mut places = self.numbers;
        if self.is_pairs {
            let moves = std::mem::replace(&mut places, (0..uses.len() as u64).collect());
            let (pairs, []) = moves.as_chunks() else { return None };
            for &[place, k] in pairs {
                *places.get_mut(usize::try_from(k).ok()?)? = place;
            }
        }
        if places.len() != uses.len() {
            return None;
        }
        let mut permuted = vec![None; uses.len()];
        for (place, operand) in places.into_iter().zip(uses) {
            *permuted.get_mut(usize::try_from(place).ok()?)? = Some(operand);
        }
        permuted.into_iter().collect()
    }
}

/// Writes the orders of those `values` that need one, and says whether any did. `position` gives a use's place in the
/// file, if it is in it.
pub(super) fn write(ctx: &Context, values: &[Value], position: impl Fn(Use) -> Option<u64>, out: &mut Vec<u8>) -> bool {
    let positions = |index: usize| values[index].uses(ctx).filter_map(&position);
    let is_unordered = |&index: &usize| !positions(index).is_sorted_by_key(Reverse);
    let Some(first) = (0..values.len()).find(is_unordered) else { return false };
    let unordered: Vec<usize> = (first..values.len()).filter(is_unordered).collect();
    if values.len() > 1 {
        out.size(unordered.len());
    }
    for index in in_hash_table_order(&unordered) {
        if values.len() > 1 {
            out.size(index);
        }
        let mut uses: Vec<(usize, u64)> = positions(index).enumerate().collect();
        uses.sort_by_key(|&(_, position)| Reverse(position));
        let entries = || uses.iter().enumerate().map(|(k, &(place, _))| [place, k]);
        let moves = || entries().filter(|[place, k]| place != k);
        if moves().count() < uses.len() / 2 {
            out.flagged(moves().count() * 2, true);
            for number in moves().flatten() {
                out.size(number);
            }
        } else {
            out.flagged(uses.len(), false);
            for [place, _] in entries() {
                out.size(place);
            }
        }
    }
    true
}

/// MLIR 22 lists the values as they lie in its hash table: 64 or more buckets, doubled at three quarters full, with the
/// hash `37 * key` and quadratic probing. Any order reads back alike, but only this one gives the same bytes.
fn in_hash_table_order(keys: &[usize]) -> impl Iterator<Item = usize> {
    fn insert(buckets: &mut [Option<usize>], key: usize) {
        let mut bucket = key.wrapping_mul(37) % buckets.len();
        let mut step = 1;
        while buckets[bucket].is_some() {
            bucket = (bucket + step) % buckets.len();
            step += 1;
        }
        buckets[bucket] = Some(key);
    }
    let mut buckets = vec![None; 64];
    for (count, &key) in (1..).zip(keys) {
        if count * 4 >= buckets.len() * 3 {
            let larger = vec![None; buckets.len() * 2];
            for old in std::mem::replace(&mut buckets, larger).into_iter().flatten() {
                insert(&mut buckets, old);
            }
        }
        insert(&mut buckets, key);
    }
    buckets.into_iter().flatten()
}
