//! Splitting a hidden dimension into attention heads, and joining them again.

use super::movement::{concat, narrow, pad, permute, transpose};
use super::rows::extents;
use crate::Result;
use crate::error::ensure;
use crate::tensor::{Dims, Tensor};

/// How many heads the queries have, and how many the keys and the values each.
#[derive(Clone, Copy, Debug)]
pub struct Heads {
    /// The heads of the queries.
    pub query: usize,
    /// The heads of the keys, and of the values.
    pub key_value: usize,
}

impl Heads {
    /// Cuts the last dimension of `[outer, rows, hidden]` into queries, keys and values of `[outer, rows, heads, width]`.
    pub fn split(self, input: &Tensor) -> Result<[Tensor; 3]> {
        let [outer, rows, hidden] = extents("input", input)?;
        let keys_end = self.query + self.key_value;
        let all = self.query + 2 * self.key_value;
        ensure!(all > 0 && hidden.is_multiple_of(all), "a hidden size of {hidden} does not make {all} equal heads");
        let heads = input.reshape(&[outer, rows, all, hidden / all])?;
        Ok([
            narrow(&heads, 2, 0..self.query)?,
            narrow(&heads, 2, self.query..keys_end)?,
            narrow(&heads, 2, keys_end..all)?,
        ])
    }

    /// As [`Heads::split`], with the heads before the rows. The keys and values may come in a tensor of their own.
    pub fn split_sequence(
        self,
        input: &Tensor,
        key_value: Option<&Tensor>,
        transpose_key: bool,
    ) -> Result<[Tensor; 3]> {
        let [query, key, value] = match key_value {
            Some(key_value) => self.split(&concat(&[input, key_value], 2)?)?,
            None => self.split(input)?,
        };
        let key = permute(&key, if transpose_key { &[0, 2, 3, 1] } else { &[0, 2, 1, 3] })?;
        Ok([transpose(&query, 1, 2)?, key, transpose(&value, 1, 2)?])
    }
}

/// `[batch, heads, rows, width]` as `[batch, rows, heads * width]`.
pub fn join(input: &Tensor) -> Result<Tensor> {
    let [batch, heads, rows, width] = extents("input", input)?;
    transpose(input, 1, 2)?.reshape(&[batch, rows, heads * width])
}

/// The first `heads` of `[steps, users, heads, width]` as `[steps, 1, rows, heads * width]`. Zeros pad the users.
pub fn join_decoded(input: &Tensor, heads: usize, rows: usize) -> Result<Tensor> {
    let [steps, users, stored, width] = extents("input", input)?;
    ensure!(heads <= stored && users <= rows, "{} does not give {heads} heads in {rows} rows", Dims(input.shape()));
    let joined = narrow(input, 2, 0..heads)?.reshape(&[steps, 1, users, heads * width])?;
    pad(&joined, &[(0, 0), (0, 0), (0, rows - users), (0, 0)], 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::samples::{counting, tensor};

    #[test]
    fn a_row_holds_the_query_heads_then_the_keys_then_the_values() {
        let [query, key, value] = Heads { query: 2, key_value: 1 }.split(&counting(&[1, 2, 8])).unwrap();
        assert_eq!(query, tensor(&[1, 2, 2, 2], &[0., 1., 2., 3., 8., 9., 10., 11.]));
        assert_eq!(key, tensor(&[1, 2, 1, 2], &[4., 5., 12., 13.]));
        assert_eq!(value, tensor(&[1, 2, 1, 2], &[6., 7., 14., 15.]));
    }

    #[test]
    fn joining_puts_the_heads_side_by_side() {
        assert_eq!(join(&counting(&[1, 2, 2, 2])).unwrap(), tensor(&[1, 2, 4], &[0., 1., 4., 5., 2., 3., 6., 7.]));
        let decoded = join_decoded(&counting(&[1, 2, 3, 1]), 2, 3).unwrap();
        assert_eq!(decoded, tensor(&[1, 1, 3, 2], &[0., 1., 3., 4., 0., 0.]));
    }
}
