//! Combining the shards of a group, element by element.

use ttnn_ops::ttcore::ReduceType;

use crate::error::{Error, Result, bail};
use ttnn_tensor::parallel::{RUN, with_scratch};
use ttnn_tensor::simd::zip_in_place;
use ttnn_tensor::tensor::Tensor;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reduction {
    Sum,
    Max,
    Min,
}

impl TryFrom<ReduceType> for Reduction {
    type Error = Error;

    fn try_from(reduce: ReduceType) -> Result<Self> {
        Ok(match reduce {
            ReduceType::Sum => Self::Sum,
            ReduceType::Max => Self::Max,
            ReduceType::Min => Self::Min,
            other => bail!("cannot reduce across chips with '{other}', only with sum, max or min"),
        })
    }
}

/// Folds the shards in order. Floats accumulate in f32 and are rounded once.
pub(super) fn reduce(shards: &[&Tensor], reduction: Reduction) -> Result<Tensor> {
    let (&first, rest) = shards.split_first().expect("a group has a member");
    if rest.is_empty() {
        return Ok(first.clone());
    }
    if first.dtype().is_float() {
        return Tensor::compute(first.dtype(), first.shape(), RUN, shards.len(), |start, totals| {
            first.read_f32(start, totals);
            with_scratch(totals.len(), |scratch| {
                for shard in rest {
                    fold_floats(totals, shard.view_f32(start, scratch), reduction);
                }
            });
        });
    }
    let fold = match reduction {
        Reduction::Sum => i64::wrapping_add,
        Reduction::Max => i64::max,
        Reduction::Min => i64::min,
    };
    let mut result = Tensor::for_overwrite(first.dtype(), first.shape())?;
    result.values_mut()?.for_each_chunk(RUN, shards.len(), &|start, mut out| {
        with_scratch(2 * out.len(), |scratch| {
            let (totals, values) = scratch.split_at_mut(out.len());
            first.read_i64(start, totals);
            for shard in rest {
                shard.read_i64(start, values);
                for (total, &value) in totals.iter_mut().zip(&*values) {
                    *total = fold(*total, value);
                }
            }
            out.store_i64(0, totals);
        });
    });
    Ok(result)
}

fn fold_floats(totals: &mut [f32], values: &[f32], reduction: Reduction) {
    match reduction {
        Reduction::Sum => zip_in_place(totals, values, |a, b| a + b),
        Reduction::Max => zip_in_place(totals, values, |a, b| if a > b || a.is_nan() { a } else { b }),
        Reduction::Min => zip_in_place(totals, values, |a, b| if a < b || a.is_nan() { a } else { b }),
    }
}
