//! Caches of keys and values: finding a user's rows in them, and writing rows in place.

use super::movement::narrow;
use super::rows::{extents, in_range, integers};
use crate::Result;
use crate::error::{bail, ensure};
use crate::formats::{BLOCK, BlockFormat};
use crate::tensor::{Dims, Tensor};

/// The position of a user who is left out of a decoding step, and the entry of a page that is not to be filled.
pub(crate) const IDLE: i64 = -1;

/// Which entries of a cache, `[entries, heads, rows, width]`, hold each user's sequence.
pub(crate) struct Pages {
    /// `per_user` entries for each user. Without a table, user `i` has entry `i`.
    table: Option<Vec<i64>>,
    entries: usize,
    pub(super) users: usize,
    per_user: usize,
    pub(super) heads: usize,
    pub(super) rows: usize,
}

impl Pages {
    pub(crate) fn new(cache: &Tensor, table: Option<&Tensor>) -> Result<Self> {
        let [entries, heads, rows, _] = extents("cache", cache)?;
        ensure!(!cache.is_empty(), "the keys and values of {} are empty", Dims(cache.shape()));
        let [users, per_user] = table.map_or(Ok([entries, 1]), |table| extents("page_table", table))?;
        Ok(Self { table: table.map(integers), entries, users, per_user, heads, rows })
    }

    /// The longest sequence that a user has room for.
    pub(crate) fn capacity(&self) -> usize {
        self.per_user.saturating_mul(self.rows)
    }

    pub(super) fn is_paged(&self) -> bool {
        self.table.is_some()
    }

    /// Whether the table leaves out the page of this position, which is within the capacity.
    fn skips(&self, user: usize, position: usize) -> bool {
        // The kernel compares 32 bits, so an unsigned table can say it too.
        let is_idle = |entry: i64| entry == IDLE || entry == i64::from(u32::MAX);
        self.table.as_ref().is_some_and(|table| is_idle(table[user * self.per_user + position / self.rows]))
    }

    /// The number of the cache's row that holds `position` of a user's sequence for the first head.
    pub(super) fn row(&self, user: usize, position: usize) -> Result<usize> {
        in_range("user", user as i64, self.users)?;
        in_range("cache position", position as i64, self.capacity())?;
        let entry = match &self.table {
            Some(table) => in_range("cache block", table[user * self.per_user + position / self.rows], self.entries)?,
            None => user,
        };
        Ok(entry * self.heads * self.rows + position % self.rows)
    }
}

/// Copies whole rows of a tensor into a cache.
struct Writer<'a> {
    cache: &'a mut Tensor,
    /// Already of the cache's type. Blocks of a block float lie within a row, so rows move as they are.
    source: Tensor,
}

impl<'a> Writer<'a> {
    fn new(cache: &'a mut Tensor, input: &Tensor) -> Result<Self> {
        let found = input.shape();
        let expected = cache.shape();
        ensure!(found.last() == expected.last(), "rows of {} do not fit a cache of {}", Dims(found), Dims(expected));
        Ok(Self { source: input.cast_on_device(cache.dtype())?, cache })
    }

    /// Copies `count` rows from row `from` of the input to row `to` of the cache.
    fn copy(&mut self, from: usize, to: usize, count: usize) -> Result<()> {
        let dtype = self.cache.dtype();
        let width = self.cache.shape()[3];
        let planes = match BlockFormat::of(dtype) {
            Some(format) => [format.block_bytes(), 1].map(|bytes| bytes * width.div_ceil(BLOCK)),
            None => [width * dtype.width(), 0],
        };
        let source_rows = self.source.len() / width;
        let cache_rows = self.cache.len() / width;
        let mut source = self.source.bytes();
        let mut cache = self.cache.bytes_mut()?;
        for row in planes {
            cache[to * row..][..count * row].copy_from_slice(&source[from * row..][..count * row]);
            source = &source[source_rows * row..];
            cache = &mut cache[cache_rows * row..];
        }
        Ok(())
    }
}

/// Writes `input`, `[batch, heads, sequence, width]`, to the start of the sequences of `users`, one for each entry.
///
/// A page that `table` gives as -1 is skipped.
pub fn fill(
    cache: &mut Tensor,
    input: &Tensor,
    table: Option<&Tensor>,
    users: impl IntoIterator<Item = i64>,
) -> Result<()> {
    let pages = Pages::new(cache, table)?;
    let [batch, heads, sequence, _] = extents("input", input)?;
    ensure!(heads == pages.heads, "the input has {heads} heads, but the cache has {}", pages.heads);
    ensure!(sequence <= pages.capacity(), "{sequence} rows do not fit a cache of {} for each user", pages.capacity());
    let mut writer = Writer::new(cache, input)?;
    let mut users = users.into_iter();
    for entry in 0..batch {
        let Some(user) = users.next() else { bail!("only {entry} users are named for a batch of {batch}") };
        let user = in_range("user", user, pages.users)?;
        for position in (0..sequence).step_by(pages.rows) {
            if pages.skips(user, position) {
                continue;
            }
            let first = pages.row(user, position)?;
            let count = pages.rows.min(sequence - position);
            for head in 0..heads {
                writer.copy((entry * heads + head) * sequence + position, first + head * pages.rows, count)?;
            }
        }
    }
    Ok(())
}

/// Writes one row for each user and head at one `position`. `input` is `[1, heads, users, width]`.
///
/// Its rows go to the cache's users from `first_user` on, as tt-mlir documents.
pub fn update(cache: &mut Tensor, input: &Tensor, position: &Tensor, first_user: usize) -> Result<()> {
    let pages = Pages::new(cache, None)?;
    let [one, heads, users, _] = extents("input", input)?;
    ensure!(
        one == 1 && heads == pages.heads,
        "the input is {}, expected 1x{}xUSERSxWIDTH",
        Dims(input.shape()),
        pages.heads
    );
    let positions = integers(position);
    ensure!(
        !positions.is_empty() && positions.iter().all(|&position| position == positions[0]),
        "expected one position for all users, found {positions:?}"
    );
    let position = in_range("cache position", positions[0], pages.capacity())?;
    let mut writer = Writer::new(cache, input)?;
    for user in 0..users {
        let first = pages.row(first_user + user, position)?;
        for head in 0..heads {
            writer.copy(head * users + user, first + head * pages.rows, 1)?;
        }
    }
    Ok(())
}

/// As [`update`], but as the library's kernel reads the offset: all the cache's users are written, from the rows of
/// `input` that start at `first_row`.
pub fn update_from_row(cache: &mut Tensor, input: &Tensor, position: &Tensor, first_row: usize) -> Result<()> {
    let [users, ..] = extents::<4>("cache", cache)?;
    let [_, _, rows, _] = extents("input", input)?;
    ensure!(
        first_row <= rows && users <= rows - first_row,
        "the cache has {users} users, which take a row each from row {first_row} of the input on, but it has {rows} rows"
    );
    update(cache, &narrow(input, 2, first_row..first_row + users)?, position, 0)
}

/// Writes one row for each user and head at each user's position. `input` is `[1, users, heads, width]`.
///
/// Heads beyond the cache's are padding. If the cache is `shared`, all users write to the sequence of the first.
pub fn update_each(
    cache: &mut Tensor,
    input: &Tensor,
    positions: &Tensor,
    table: Option<&Tensor>,
    shared: bool,
) -> Result<()> {
    let pages = Pages::new(cache, table)?;
    let [one, users, heads, _] = extents("input", input)?;
    ensure!(
        one == 1 && users == positions.len() && heads >= pages.heads,
        "the input is {}, expected one row for each of {} users and {} heads",
        Dims(input.shape()),
        positions.len(),
        pages.heads
    );
    ensure!(!(shared && pages.is_paged()), "a cache with a page table cannot be shared");
    let mut writer = Writer::new(cache, input)?;
    for (user, position) in integers(positions).into_iter().enumerate() {
        if position == IDLE {
            continue;
        }
        let position = in_range("cache position", position, pages.capacity())?;
        let first = pages.row(if shared { 0 } else { user }, position)?;
        for head in 0..pages.heads {
            writer.copy(user * heads + head, first + head * pages.rows, 1)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::samples::{counting, random, values};
    use crate::tensor::DType;

    fn indices(shape: &[usize], values: &[i32]) -> Tensor {
        Tensor::from_slice(shape, values).unwrap()
    }

    #[test]
    fn an_update_writes_one_position_from_the_first_user_on() {
        let mut cache = Tensor::from_f32(DType::F32, &[3, 2, 2, 1], &[9.0; 12]).unwrap();
        update(&mut cache, &counting(&[1, 2, 2, 1]), &indices(&[1], &[1]), 1).unwrap();
        assert_eq!(values(&cache), [9., 9., 9., 9., 9., 0., 9., 2., 9., 1., 9., 3.]);
        let error = update(&mut cache, &counting(&[1, 2, 2, 1]), &indices(&[1], &[2]), 1).unwrap_err();
        assert_eq!(error.to_string(), "cache position 2 is out of range: there are 2");
    }

    #[test]
    fn pages_are_looked_up_only_for_active_users() {
        let mut cache = Tensor::zeros(DType::Bfp8, &[2, 1, 2, 20]).unwrap();
        let input = random(DType::Bfp8, &[1, 2, 1, 20], 1);
        let table = indices(&[2, 2], &[7, 7, 7, 1]);
        update_each(&mut cache, &input, &indices(&[2], &[-1, 2]), Some(&table), false).unwrap();
        assert_eq!(values(&cache), [&[0.0; 40], &values(&input)[20..], &[0.0; 20]].concat());
        let error = update_each(&mut cache, &input, &indices(&[2], &[0, 2]), Some(&table), false).unwrap_err();
        assert_eq!(error.to_string(), "cache block 7 is out of range: there are 2");
    }
}
