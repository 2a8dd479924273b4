//! Conversions that kernels of several families need between the IR and `compute`.

use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn;

use crate::error::{Error, Result, ensure};
use crate::model::ShardRun;
use crate::target;
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::tensor::{Shape, Tensor};

pub(super) fn scalar(value: ttnn::Scalar) -> Scalar {
    match value {
        ttnn::Scalar::Float(value) => Scalar::Float(value),
        ttnn::Scalar::Integer(value) => Scalar::Integer(value.into()),
    }
}

/// The value of the attribute `name`, which may not be negative.
pub(super) fn count(name: &str, value: impl Into<i64>) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| Error::new(format!("has the negative value {value} for '{name}'")))
}

/// The entries of the list attribute `name`, none of which may be negative.
pub(super) fn counts(name: &str, values: &[impl Copy + Into<i64>]) -> Result<Shape> {
    let count = |value: i64| {
        usize::try_from(value).map_err(|_| Error::new(format!("has the negative entry {value} in '{name}'")))
    };
    values.iter().map(|&value| count(value.into())).collect()
}

/// `result` in the shape of its type, if the two differ only in dimensions of 1. The executor reports any other difference.
pub(super) fn with_declared_ones(result: Tensor, run: &ShardRun<'_>) -> Result<Tensor> {
    let matters = |extent: &&usize| **extent != 1;
    let agree = result.shape().iter().filter(matters).eq(run.shape().iter().filter(matters));
    if agree { result.reshape(run.shape()) } else { Ok(result) }
}

/// Fails if an attribute asks for another type than the result has.
pub(super) fn check_dtype(asked: Option<DataType>, run: &ShardRun<'_>) -> Result<()> {
    if let Some(asked) = asked {
        ensure!(target::dtype(asked) == Some(run.dtype()), "has the dtype {asked}, but its result is {}", run.dtype());
    }
    Ok(())
}
