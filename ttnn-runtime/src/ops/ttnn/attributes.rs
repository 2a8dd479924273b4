//! Conversions from attributes that the decoding of several families needs.

use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn;
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::tensor::{Dims, Shape, resolve_axis};

use crate::error::{Error, Result, bail, ensure};
use crate::model::OpTypes;
use crate::target::{self, TensorSpec};

pub(in crate::ops) fn scalar(value: ttnn::Scalar) -> Scalar {
    match value {
        ttnn::Scalar::Float(value) => Scalar::Float(value),
        ttnn::Scalar::Integer(value) => Scalar::Integer(value.into()),
    }
}

/// The value of the attribute `name`, which may not be negative.
pub(in crate::ops) fn count(name: &str, value: impl Into<i64>) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| Error::new(format!("has the negative value {value} for '{name}'")))
}

/// The entries of the list attribute `name`, none of which may be negative.
pub(in crate::ops) fn counts(name: &str, values: &[impl Copy + Into<i64>]) -> Result<Shape> {
    let count = |value: i64| {
        usize::try_from(value).map_err(|_| Error::new(format!("has the negative entry {value} in '{name}'")))
    };
    values.iter().map(|&value| count(value.into())).collect()
}

/// The dimension of `tensor` that `dim` names. A negative one counts from the end.
pub(in crate::ops) fn axis(dim: impl Into<i64>, tensor: &TensorSpec) -> Result<usize> {
    resolve_axis(dim.into(), tensor.rank())
}

/// The extents of the operand called `name`, which must have `N` of them.
pub(in crate::ops) fn extents<const N: usize>(name: &str, tensor: &TensorSpec) -> Result<[usize; N]> {
    match tensor.shape().try_into() {
        Ok(extents) => Ok(extents),
        Err(_) => bail!("'{name}' is {}, expected {N} dimensions", Dims(tensor.shape())),
    }
}

/// Fails if an attribute asks for another type than the result has.
pub(super) fn check_dtype(asked: Option<DataType>, types: &OpTypes<'_>) -> Result<()> {
    if let Some(asked) = asked
        && types.result().is_computable()
    {
        let found = types.dtype();
        ensure!(target::dtype(asked) == Some(found), "has the dtype {asked}, but its result is {found}");
    }
    Ok(())
}
