//! The safetensors format: the length of a JSON header, the header, and the data.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};

use super::Shared;
use super::array::Array;
use crate::error::{Error, Result};
use crate::formats::Stored;
use crate::tensor::{DType, Shape, Tensor};

const LENGTH_BYTES: usize = size_of::<u64>();

const TYPES: [(Dtype, Stored); 13] = [
    (Dtype::F32, Stored::Native(DType::F32)),
    (Dtype::BF16, Stored::Native(DType::Bf16)),
    (Dtype::F16, Stored::Native(DType::F16)),
    (Dtype::I32, Stored::Native(DType::I32)),
    (Dtype::U32, Stored::Native(DType::U32)),
    (Dtype::U16, Stored::Native(DType::U16)),
    (Dtype::U8, Stored::Native(DType::U8)),
    (Dtype::BOOL, Stored::Native(DType::Bool)),
    (Dtype::F64, Stored::F64),
    (Dtype::I64, Stored::I64),
    (Dtype::U64, Stored::U64),
    (Dtype::I16, Stored::I16),
    (Dtype::I8, Stored::I8),
];

pub(super) fn list(file: &Shared) -> Result<BTreeMap<String, Array>> {
    let (header_bytes, header) = SafeTensors::read_metadata((**file).as_ref())
        .map_err(|cause| Error::new(format!("the safetensors file is damaged or cut short: {cause}")))?;
    let data = LENGTH_BYTES + header_bytes;
    let describe = |(name, info): (String, &TensorInfo)| {
        let (file, range) = (file.clone(), data + info.data_offsets.0..data + info.data_offsets.1);
        let known = TYPES.iter().find(|(dtype, _)| *dtype == info.dtype);
        let array = Array {
            stored: known.map(|&(_, stored)| stored).ok_or_else(|| info.dtype.to_string()),
            shape: Shape::from_slice(&info.shape),
            column_major: false,
            big_endian: false,
            locate: Box::new(move || Ok((file.clone(), range.clone()))),
        };
        (name, array)
    };
    Ok(header.tensors().into_iter().map(describe).collect())
}

/// Streams the tensors one by one, where the crate's own writer would want a path or a copy of them all.
pub(super) fn write(tensors: &BTreeMap<String, &Tensor>, out: &mut dyn Write) -> io::Result<()> {
    let written = |tensor: &Tensor| tensor.dtype().before_encoding();
    // With the widest types first, every tensor is aligned and a reader can use it in place.
    let mut tensors: Vec<_> = tensors.iter().collect();
    tensors.sort_by_key(|(_, tensor)| Reverse(written(tensor).width()));
    let (mut infos, mut end) = (Vec::new(), 0);
    for &(name, tensor) in &tensors {
        let found = TYPES.iter().find(|(_, stored)| *stored == Stored::Native(written(tensor)));
        let &(dtype, _) = found.ok_or_else(|| io::Error::other(format!("safetensors has no {}", tensor.dtype())))?;
        let start = end;
        end += tensor.len() * written(tensor).width();
        infos.push((name.clone(), TensorInfo { dtype, shape: tensor.shape().to_vec(), data_offsets: (start, end) }));
    }
    let mut header = serde_json::to_vec(&Metadata::new(None, infos).map_err(io::Error::other)?)?;
    header.resize(header.len().next_multiple_of(LENGTH_BYTES), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    for (_, tensor) in tensors {
        out.write_all(tensor.cast(written(tensor)).map_err(io::Error::other)?.bytes())?;
    }
    Ok(())
}
