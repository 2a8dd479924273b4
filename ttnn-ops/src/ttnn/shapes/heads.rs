//! Splitting and joining the heads of attention.

use crate::check::{Checked, Number, Size, Tensor};

/// `[B, 1, S, H * D]` for an input of `[B, H, S, D]`.
pub(crate) fn joined_heads(input: Tensor<'_>) -> Checked<[i64; 4]> {
    let [batch, heads, positions, head_size] = input.dims()?.map(|dim| dim.value);
    Ok([batch, 1, positions, Size::product(&[heads, head_size])?])
}

/// The numbers of heads in a fused projection.
#[derive(Clone, Copy)]
pub(crate) struct Heads {
    query: Number,
    key: Number,
}

impl Heads {
    pub(crate) fn new(num_heads: Number, num_kv_heads: Option<Number>) -> Self {
        Self { query: num_heads, key: num_kv_heads.unwrap_or(num_heads) }
    }

    /// The size of a head, when queries, keys and values share `width`.
    fn shared_size(self, width: Number) -> Checked<i64> {
        let all = Number::named("num_heads + 2 * num_kv_heads", self.query.value + 2 * self.key.value);
        Ok(width.divided("head size", all)?.value)
    }

    /// The shapes of the query, the key and the value of a whole sequence.
    pub(crate) fn split(
        self,
        input: Tensor<'_>,
        kv: Option<Tensor<'_>>,
        transpose_key: bool,
    ) -> Checked<[[i64; 4]; 3]> {
        let [batch, positions, width] = input.dims()?;
        let [kv_batch, kv_positions, kv_width] = kv.unwrap_or(input).dims()?;
        let (query_size, kv_size) = if kv.is_some() {
            let kv_heads = Number::named("2 * num_kv_heads", 2 * self.key.value);
            (width.divided("head size", self.query)?.value, kv_width.divided("head size", kv_heads)?.value)
        } else {
            self.shared_size(width).map(|size| (size, size))?
        };
        let value = [kv_batch.value, self.key.value, kv_positions.value, kv_size];
        let mut key = value;
        if transpose_key {
            key.swap(2, 3);
        }
        Ok([[batch.value, self.query.value, positions.value, query_size], key, value])
    }

    /// The shapes of the query, the key and the value of one token for each user.
    pub(crate) fn split_decode(self, input: Tensor<'_>, slice_size: Option<Number>) -> Checked<[[i64; 4]; 3]> {
        let [_, _, users, width] = input.dims()?;
        input.has_dims(&[1.into(), 1.into(), users, width])?;
        let (users, head_size) = (slice_size.unwrap_or(users).value, self.shared_size(width)?);
        let shape = |heads: Number| [1, users, heads.value, head_size];
        Ok([shape(self.query), shape(self.key), shape(self.key)])
    }
}
