//! NumPy's `.npy` format, in which each array of an `.npz` file is stored too.

use std::io::{self, Read, Write};

use npyz::{Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::array::{Array, Data};
use super::bytes::{Bytes, check_size};
use crate::compute::movement::permute;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::tensor::{DType, Shape, Tensor};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy refuses longer headers too.
const LONGEST_HEADER: u64 = 10_000;
/// A plain array has two, and the parser recurses on them.
const MOST_BRACKETS: usize = 8;

const TYPES: [(TypeChar, DType); 12] = [
    (TypeChar::Float, DType::F64),
    (TypeChar::Float, DType::F32),
    (TypeChar::Float, DType::F16),
    (TypeChar::Int, DType::I64),
    (TypeChar::Int, DType::I32),
    (TypeChar::Int, DType::I16),
    (TypeChar::Int, DType::I8),
    (TypeChar::Uint, DType::U64),
    (TypeChar::Uint, DType::U32),
    (TypeChar::Uint, DType::U16),
    (TypeChar::Uint, DType::U8),
    (TypeChar::Bool, DType::Bool),
];

#[derive(Clone)]
pub(super) struct Header {
    /// The element type, or NumPy's name for one that tensors do not have.
    dtype: Result<DType, String>,
    shape: Shape,
    is_column_major: bool,
    is_big_endian: bool,
    /// The bytes before the data.
    pub size: u64,
}

impl Header {
    pub(super) fn read(input: &mut impl Read) -> Result<Self> {
        let malformed = |cause| Error::caused_by(ErrorKind::Input, "its header is malformed", cause);
        let bytes = bounded_header(input)?;
        let header = NpyHeader::from_reader(&bytes[..]).map_err(malformed)?;
        let mut dtype = Err(header.dtype().descr());
        let mut is_big_endian = false;
        if let npyz::DType::Plain(plain) = header.dtype() {
            let is_it = |(kind, dtype): &&(TypeChar, DType)| {
                *kind == plain.type_char() && plain.num_bytes() == Some(dtype.width())
            };
            if let Some(&(_, known)) = TYPES.iter().find(is_it) {
                dtype = Ok(known);
            } else if plain.type_char() == TypeChar::RawData && plain.size_field() == 2 {
                dtype = Err(format!("'{plain}' (NumPy has no name for bfloat16: convert to float32)"));
            }
            is_big_endian = plain.endianness() == Endianness::Big;
        }
        Ok(Self {
            dtype,
            shape: header.shape().iter().map(|&extent| extent as usize).collect(),
            is_column_major: header.order() == Order::Fortran,
            is_big_endian,
            size: bytes.len() as u64,
        })
    }

    /// The array of `len` bytes, which `read` gives in the type and the shape that it is asked for.
    pub(super) fn describe(
        self,
        len: u64,
        read: impl Fn(DType, &[usize]) -> Result<Tensor> + Send + Sync + 'static,
    ) -> Array {
        let shape = self.shape.clone();
        let data = match self.dtype.clone() {
            Ok(dtype) => Data::Encoded { dtype, decode: Box::new(move || self.decode(dtype, len, &read)) },
            Err(name) => Data::Unsupported(name),
        };
        Array { shape, data }
    }

    fn decode(&self, dtype: DType, len: u64, read: &dyn Fn(DType, &[usize]) -> Result<Tensor>) -> Result<Tensor> {
        check_size(dtype, &self.shape, len)?;
        let mut shape = self.shape.clone();
        if self.is_column_major {
            shape.reverse();
        }
        let mut tensor = read(dtype, &shape)?;
        if self.is_big_endian {
            for element in tensor.bytes_mut()?.chunks_exact_mut(dtype.width()) {
                element.reverse();
            }
        }
        if self.is_column_major {
            tensor = permute(&tensor, &(0..shape.len()).rev().collect::<Shape>())?;
        }
        Ok(tensor)
    }
}

/// The bytes of a header, if `npyz` can be trusted with them: it allocates the length that a header claims, and
/// multiplies the extents unchecked.
fn bounded_header(input: &mut impl Read) -> Result<Vec<u8>> {
    // Versions 2 and 3 have two more bytes for the length.
    let mut bytes = vec![0; MAGIC.len() + 4];
    input.read_exact(&mut bytes)?;
    ensure!(bytes.starts_with(MAGIC), Input: "it is no `.npy` array");
    if bytes[MAGIC.len()] > 1 {
        input.take(2).read_to_end(&mut bytes)?;
    }
    let length = bytes[MAGIC.len() + 2..].iter().rev().fold(0, |length, &byte| length << 8 | u64::from(byte));
    ensure!(length <= LONGEST_HEADER, Input: "its header is too long");
    let text_start = bytes.len();
    input.take(length).read_to_end(&mut bytes)?;

    let text = String::from_utf8_lossy(&bytes[text_start..]);
    let brackets = text.matches(['(', '[', '{']).count();
    ensure!(brackets <= MOST_BRACKETS, Input: "arrays of records are not supported");
    let numbers = text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse::<f64>().ok());
    let product: f64 = numbers.map(|number| number.max(1.0)).product();
    ensure!(product < i64::MAX as f64, Input: "its shape has too many elements");
    Ok(bytes)
}

/// The one array of an `.npy` file.
pub(super) fn array(bytes: Bytes) -> Result<Array> {
    let mut reader = bytes.reader();
    let header = Header::read(&mut reader)?;
    let offset = reader.position();
    Ok(header.describe(bytes.len() - offset, move |dtype, shape| bytes.tensor(offset, dtype, shape)))
}

/// Writes the header of a row-major array, and gives the type that its elements have to be written in.
pub(super) fn write_header(dtype: DType, shape: &[usize], out: &mut dyn Write) -> io::Result<DType> {
    let known = TYPES.iter().find(|&&(_, known)| known == dtype);
    let &(kind, dtype) = known.unwrap_or(&(TypeChar::Float, DType::F32));
    let name = format!("<{kind}{}", dtype.width()).parse().map_err(io::Error::other)?;
    let shape: Vec<u64> = shape.iter().map(|&extent| extent as u64).collect();
    WriteOptions::new_header_only().dtype(npyz::DType::Plain(name)).shape(&shape).writer(out).write_header_only()?;
    Ok(dtype)
}
