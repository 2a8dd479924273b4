//! One chip's data: a dense, row-major array in its real width.

mod buffer;
mod dtype;
mod loan;
mod memory;
mod pages;
mod raw;
mod shape;
mod values;
mod values_mut;

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use self::buffer::Buffer;
pub(crate) use self::dtype::with_word;
pub use self::dtype::{DType, Element};
pub use self::loan::Loan;
pub use self::pages::host_capacity;
pub use self::raw::RawBytes;
pub use self::shape::{Dims, Shape, element_count, resolve_axis, rows_and_columns};
pub(crate) use self::values_mut::ValuesMut;
use crate::error::{Result, ensure};
use crate::formats::{BlockFormat, Blocks};

const _: () = assert!(cfg!(target_endian = "little"), "tensors read little-endian data in place");

/// A dense, row-major array of one [`DType`].
///
/// Cloning and reshaping share the data. Writing copies it first if it is shared.
///
/// ```
/// use ttnn_tensor::{DType, Tensor};
///
/// let x = Tensor::from_f32(DType::Bf16, &[2, 2], &[1.0, 2.0, 3.0, 1.001])?;
/// assert_eq!(x.reshape(&[4])?.to_f32_vec()?, [1.0, 2.0, 3.0, 1.0]);
/// # Ok::<(), ttnn_tensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    dtype: DType,
    shape: Shape,
    buffer: Arc<Buffer>,
}

fn byte_count(dtype: DType, shape: &[usize]) -> Result<usize> {
    let count = element_count(shape)?;
    Ok(match BlockFormat::of(dtype) {
        Some(format) => format.byte_count(rows_and_columns(shape)),
        None => count * dtype.width(),
    })
}

impl Tensor {
    /// A tensor of zeros. Like every constructor, it fails if the host has too little memory.
    pub fn zeros(dtype: DType, shape: &[usize]) -> Result<Self> {
        Ok(Self::over(dtype, shape, Buffer::zeroed(byte_count(dtype, shape)?)?))
    }

    /// A tensor that the caller fills completely. It may reuse a freed buffer, whose old contents remain.
    pub fn for_overwrite(dtype: DType, shape: &[usize]) -> Result<Self> {
        Ok(Self::over(dtype, shape, Buffer::for_overwrite(byte_count(dtype, shape)?)?))
    }

    /// A copy of `values`, given in row-major order.
    pub fn from_slice<T: Element>(shape: &[usize], values: &[T]) -> Result<Self> {
        let count = element_count(shape)?;
        ensure!(values.len() == count, "shape {} needs {count} values, but there are {}", Dims(shape), values.len());
        Self::from_bytes(T::DTYPE, shape, bytemuck::cast_slice(values))
    }

    /// A copy of `bytes`, which are laid out as [`Tensor::bytes`] gives them.
    pub fn from_bytes(dtype: DType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        check_byte_count(dtype, shape, bytes.len())?;
        Ok(Self::over(dtype, shape, Buffer::copy_of(bytes)?))
    }

    /// A tensor that reads `range` of this one's bytes in place, if they are aligned.
    fn part(&self, dtype: DType, shape: &[usize], range: Range<usize>) -> Result<Self> {
        ensure!(self.bytes().get(range.clone()).is_some(), "the data ends too early");
        Self::viewing(dtype, shape, Buffer::part_of(&self.buffer, range))
    }

    /// A tensor over a buffer that may be misaligned, in which case it is copied.
    fn viewing(dtype: DType, shape: &[usize], buffer: Buffer) -> Result<Self> {
        let bytes = buffer.bytes();
        if !bytes.as_ptr().addr().is_multiple_of(dtype.width()) {
            return Self::from_bytes(dtype, shape, bytes);
        }
        check_byte_count(dtype, shape, bytes.len())?;
        Ok(Self::over(dtype, shape, buffer))
    }

    fn over(dtype: DType, shape: &[usize], buffer: Buffer) -> Self {
        Self { dtype, shape: Shape::from_slice(shape), buffer: Arc::new(buffer) }
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The extents, outermost first.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether some extent is 0.
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The same elements in another shape, without a copy.
    ///
    /// Block floats are the exception: their blocks run along the last dimension, so they are encoded again if it
    /// changes.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        ensure!(element_count(shape)? == self.len(), "cannot reshape {} to {}", Dims(&self.shape), Dims(shape));
        if self.dtype.is_block_float() && !Blocks::line_up(&self.shape, shape) {
            return self.unpacked()?.reshape(shape)?.cast_on_device(self.dtype);
        }
        Ok(Self { dtype: self.dtype, shape: Shape::from_slice(shape), buffer: self.buffer.clone() })
    }

    /// Entry `index` of the first dimension, without that dimension. It reads this tensor's data in place.
    pub fn outer_entry(&self, index: usize) -> Result<Self> {
        ensure!(self.shape.first().is_some_and(|&n| index < n), "{} has no entry {index}", Dims(&self.shape));
        if self.dtype.is_block_float() {
            return self.unpacked()?.outer_entry(index)?.cast_on_device(self.dtype);
        }
        let size = self.bytes().len() / self.shape[0];
        self.part(self.dtype, &self.shape[1..], index * size..(index + 1) * size)
    }

    /// The elements in row-major order, if they are `T`s. Booleans are `u8`s.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        self.dtype.check_stored_as::<T>()?;
        Ok(self.words())
    }

    /// The elements for writing, if they are `T`s. Shared data is copied first.
    pub fn as_mut_slice<T: Element>(&mut self) -> Result<&mut [T]> {
        self.dtype.check_stored_as::<T>()?;
        self.words_mut()
    }

    /// The stored bytes: elements in the host's byte order, or for a block float all mantissas and then all exponents.
    pub fn bytes(&self) -> &[u8] {
        self.buffer.bytes()
    }

    /// The stored bytes for writing. Shared data is copied first, and what was derived from it is forgotten.
    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        Buffer::make_mut(&mut self.buffer)
    }

    /// The data as words as wide as an element, whatever they mean.
    pub(crate) fn words<W: bytemuck::Pod>(&self) -> &[W] {
        values::cast(self.bytes())
    }

    /// As [`Tensor::words`], for writing.
    pub(crate) fn words_mut<W: bytemuck::Pod>(&mut self) -> Result<&mut [W]> {
        self.bytes_mut().map(values::cast_mut)
    }

    /// The exponents and mantissas, if this is a block-float tensor.
    pub(crate) fn blocks(&self) -> Option<Blocks<'_>> {
        BlockFormat::of(self.dtype).map(|format| Blocks::new(format, rows_and_columns(&self.shape), self.bytes()))
    }

    /// Whether both tensors read the same buffer in the same way, and so are equal without a look at the data.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.buffer, &other.buffer) && self.dtype == other.dtype && self.shape == other.shape
    }

    /// Data computed from this tensor, such as packed weights, kept until the buffer is written or freed.
    ///
    /// There is one entry for each `T` and `key`. Reshaped tensors share a buffer, so `key` has to hold every extent
    /// that `derive` depends on.
    pub(crate) fn derived<T: Any + Send + Sync>(
        &self,
        key: &[usize],
        derive: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.buffer.derived(key, derive)
    }
}

fn check_byte_count(dtype: DType, shape: &[usize], found: usize) -> Result<()> {
    let expected = byte_count(dtype, shape)?;
    ensure!(found == expected, "shape {} takes {expected} bytes, but there are {found}", Dims(shape));
    Ok(())
}

/// Tensors are equal if their types, shapes and bits are: a NaN equals itself, and 0.0 differs from -0.0.
impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        self.dtype == other.dtype && self.shape == other.shape && self.bytes() == other.bytes()
    }
}

impl Eq for Tensor {}

/// Shows the shape, the type and the first values.
impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut first = vec![0.0; self.len().min(16)];
        self.read_f32(0, &mut first);
        let more = if first.len() < self.len() { ".." } else { "" };
        write!(f, "Tensor({} {} {first:?}{more})", Dims(&self.shape), self.dtype)
    }
}
