//! One array of a file, before its data is read.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bytes::{Bytes, check_size, size_of_array};
use crate::compute::movement::narrow;
use crate::error::{Result, bail};
use crate::tensor::{DType, Shape, Tensor};

pub(super) type Arrays = BTreeMap<String, Array>;

pub(super) struct Array {
    pub shape: Shape,
    pub data: Data,
}

pub(super) enum Data {
    /// Row-major, little-endian elements.
    Plain { dtype: DType, bytes: Bytes, offset: u64, len: u64 },
    /// Elements that have to be inflated, checked or rearranged.
    Encoded { dtype: DType, decode: Box<dyn Fn() -> Result<Tensor> + Send + Sync> },
    /// The file's name for an element type that tensors do not have.
    Unsupported(String),
}

impl Array {
    pub(super) fn dtype(&self) -> Option<DType> {
        match self.data {
            Data::Plain { dtype, .. } | Data::Encoded { dtype, .. } => Some(dtype),
            Data::Unsupported(_) => None,
        }
    }

    pub(super) fn read(&self) -> Result<Tensor> {
        match &self.data {
            Data::Plain { dtype, bytes, offset, len } => {
                check_size(*dtype, &self.shape, *len)?;
                bytes.tensor(*offset, *dtype, &self.shape)
            }
            Data::Encoded { decode, .. } => decode(),
            Data::Unsupported(name) => bail!(Input: "elements of type {name} are not supported"),
        }
    }

    /// These entries of the first dimension, which has them all.
    pub(super) fn read_entries(&self, entries: Range<usize>) -> Result<Tensor> {
        if entries.len() == self.shape[0] {
            return self.read();
        }
        let Data::Plain { dtype, bytes, offset, len } = &self.data else { return narrow(&self.read()?, 0, entries) };
        check_size(*dtype, &self.shape, *len)?;
        let skipped = entries.start as u64 * size_of_array(*dtype, &self.shape[1..])?;
        let mut shape = self.shape.clone();
        shape[0] = entries.len();
        bytes.tensor(offset + skipped, *dtype, &shape)
    }
}
