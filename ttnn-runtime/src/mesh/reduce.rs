//! Combining the shards of a group, element by element.

use ttnn_ops::ttcore::ReduceType;
use ttnn_tensor::Tensor;
use ttnn_tensor::compute::lanes::Combine;
use ttnn_tensor::compute::reduce::combine_all;

use crate::error::{Error, Result, bail};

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

/// Folds the shards in order, and rounds once.
pub(super) fn reduce(shards: &[&Tensor], reduction: Reduction) -> Result<Tensor> {
    let combine = match reduction {
        Reduction::Sum => Combine::Sum,
        Reduction::Max => Combine::Max,
        Reduction::Min => Combine::Min,
    };
    combine_all(shards, combine)
}
