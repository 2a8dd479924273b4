//! The safetensors format: the length of a JSON header, the header, and the data.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::Stack;
use super::array::{Array, Arrays, Data};
use super::bytes::{Bytes, damaged};
use crate::error::{Result, ensure};
use crate::tensor::{DType, Shape};

const LENGTH_BYTES: u64 = 8;
/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;

const TYPES: [(Dtype, DType); 13] = [
    (Dtype::F64, DType::F64),
    (Dtype::F32, DType::F32),
    (Dtype::BF16, DType::Bf16),
    (Dtype::F16, DType::F16),
    (Dtype::I64, DType::I64),
    (Dtype::I32, DType::I32),
    (Dtype::I16, DType::I16),
    (Dtype::I8, DType::I8),
    (Dtype::U64, DType::U64),
    (Dtype::U32, DType::U32),
    (Dtype::U16, DType::U16),
    (Dtype::U8, DType::U8),
    (Dtype::BOOL, DType::Bool),
];

pub(super) fn list(bytes: &Bytes) -> Result<Arrays> {
    let length: u64 = bytemuck::pod_read_unaligned(bytes.read(0, LENGTH_BYTES)?.bytes());
    ensure!(length <= LONGEST_HEADER, Input: "the safetensors file is damaged: its header claims {length} bytes");
    let header: Metadata = serde_json::from_slice(bytes.read(LENGTH_BYTES, length)?.bytes())
        .map_err(|cause| damaged("safetensors", cause))?;
    let data_start = LENGTH_BYTES + length;
    let found = bytes.len() - data_start;
    ensure!(
        found == header.data_len() as u64,
        Input: "the safetensors file is damaged or cut short: it has {found} bytes of data, but its header lists {}",
        header.data_len()
    );

    let mut arrays = Arrays::new();
    for (name, info) in header.tensors() {
        let (start, end) = info.data_offsets;
        let data = match TYPES.iter().find(|(stored, _)| *stored == info.dtype) {
            Some(&(_, dtype)) => Data::Plain {
                dtype,
                bytes: bytes.clone(),
                offset: data_start + start as u64,
                len: (end - start) as u64,
            },
            None => Data::Unsupported(info.dtype.to_string()),
        };
        arrays.insert(name, Array { shape: Shape::from_slice(&info.shape), data });
    }
    Ok(arrays)
}

/// Streams the tensors one by one, where the crate's own writer would want a path or a copy of them all.
pub(super) fn write(stacks: &BTreeMap<String, Stack>, out: &mut dyn Write) -> io::Result<()> {
    let written = |stack: &Stack| stack.dtype().before_encoding();
    // With the widest types first, every tensor is aligned and a reader can use it in place.
    let mut stacks: Vec<_> = stacks.iter().collect();
    stacks.sort_by_key(|(_, stack)| Reverse(written(stack).width()));

    let mut infos = Vec::new();
    let mut end = 0;
    for &(name, stack) in &stacks {
        let found = TYPES.iter().find(|(_, dtype)| *dtype == written(stack));
        let &(dtype, _) = found.ok_or_else(|| io::Error::other(format!("safetensors has no {}", stack.dtype())))?;
        let start = end;
        end += stack.shape().iter().product::<usize>() * written(stack).width();
        infos.push((name.clone(), TensorInfo { dtype, shape: stack.shape().to_vec(), data_offsets: (start, end) }));
    }
    let mut header = serde_json::to_vec(&Metadata::new(None, infos).map_err(io::Error::other)?)?;
    header.resize(header.len().next_multiple_of(LENGTH_BYTES as usize), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    for (_, stack) in stacks {
        stack.write(written(stack), out)?;
    }
    Ok(())
}
