//! The header of NumPy's `.npy` format, in which each array of an `.npz` file is stored.

use std::io::{self, Read};

use serde::Deserialize;

use super::array::{Array, Locate};
use crate::formats::Stored;
use crate::tensor::{DType, Shape};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses headers of more than 10,000 bytes.
const LONGEST_HEADER: u32 = 1 << 16;

const TYPES: [(&str, Stored); 12] = [
    ("f4", Stored::Native(DType::F32)),
    ("f2", Stored::Native(DType::F16)),
    ("i4", Stored::Native(DType::I32)),
    ("u4", Stored::Native(DType::U32)),
    ("u2", Stored::Native(DType::U16)),
    ("u1", Stored::Native(DType::U8)),
    ("b1", Stored::Native(DType::Bool)),
    ("f8", Stored::F64),
    ("i8", Stored::I64),
    ("u8", Stored::U64),
    ("i2", Stored::I16),
    ("i1", Stored::I8),
];

#[derive(Deserialize)]
pub(super) struct Header {
    /// A string such as `<f4`, or a list for records.
    descr: serde_json::Value,
    fortran_order: bool,
    shape: Vec<usize>,
    /// The bytes before the data.
    #[serde(skip)]
    pub size: usize,
}

impl Header {
    pub(super) fn read(input: &mut impl Read) -> io::Result<Self> {
        let mut start = [0; MAGIC.len() + 2];
        input.read_exact(&mut start)?;
        let length_bytes = match start.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => return Err(io::Error::other("it is no `.npy` array of version 1, 2 or 3")),
        };
        let mut length = [0; 4];
        input.read_exact(&mut length[..length_bytes])?;
        let mut text = String::new();
        input.take(u32::from_le_bytes(length).min(LONGEST_HEADER).into()).read_to_string(&mut text)?;
        if text.len() != u32::from_le_bytes(length) as usize {
            return Err(io::Error::other("its header is cut short or too long"));
        }
        let header: Self = serde_json::from_str(&python_to_json(&text))
            .map_err(|cause| io::Error::other(format!("its header is malformed: {cause}")))?;
        Ok(Self { size: start.len() + length_bytes + text.len(), ..header })
    }

    pub(super) fn describe(self, locate: Locate) -> Array {
        let descr = self.descr.as_str().unwrap_or_default();
        let known = TYPES.iter().find(|(code, _)| descr.strip_prefix(['<', '>', '|', '=']) == Some(code));
        let unknown = || match descr {
            "<V2" | "|V2" => format!("{} (NumPy has no name for bfloat16: convert to float32)", self.descr),
            _ => self.descr.to_string(),
        };
        Array {
            stored: known.map(|&(_, stored)| stored).ok_or_else(unknown),
            shape: Shape::from_vec(self.shape),
            column_major: self.fortran_order,
            big_endian: descr.starts_with('>'),
            locate,
        }
    }
}

/// A header is a Python dictionary of strings, booleans and tuples, and so differs from JSON only in its spelling.
fn python_to_json(text: &str) -> String {
    let spellings =
        [("'", "\""), ("(", "["), (")", "]"), ("True", "true"), ("False", "false"), (",]", "]"), (",}", "}")];
    spellings.iter().fold(text.split_whitespace().collect(), |text: String, (python, json)| text.replace(python, json))
}

/// The type in which NumPy can hold elements of `dtype`.
pub(super) fn holding(dtype: DType) -> DType {
    if TYPES.iter().any(|&(_, stored)| stored == Stored::Native(dtype)) { dtype } else { DType::F32 }
}

/// The header of a row-major array, in version 2 of the format. `dtype` comes from [`holding`].
pub(super) fn header(dtype: DType, shape: &[usize]) -> Vec<u8> {
    let code = TYPES.iter().find(|&&(_, stored)| stored == Stored::Native(dtype)).map_or("f4", |&(code, _)| code);
    let extents: String = shape.iter().map(|extent| format!("{extent},")).collect();
    let text = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({extents})}}");
    // The data starts at a multiple of 64, after a line break.
    let before = MAGIC.len() + 2 + size_of::<u32>();
    let length = (before + text.len() + 1).next_multiple_of(64) - before;
    let line = format!("{text}{}\n", " ".repeat(length - text.len() - 1));
    [MAGIC, &[2, 0], &(length as u32).to_le_bytes(), line.as_bytes()].concat()
}
