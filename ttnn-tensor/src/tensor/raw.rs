//! Memory without a type, for code that lays out its own data.

use std::fmt;
use std::sync::Arc;

use super::memory::Memory;
use super::{Buffer, DType, Tensor, byte_count};
use crate::error::Result;

/// Bytes with one owner, which count against the host's memory as a tensor's do.
pub struct RawBytes(Memory);

impl RawBytes {
    /// `len` zeros.
    pub fn zeroed(len: usize) -> Result<Self> {
        Memory::zeroed(len).map(Self)
    }

    /// The same bytes as a tensor of `u8`, without a copy.
    pub fn into_tensor(self) -> Tensor {
        let len = self.as_ref().len();
        Tensor::over(DType::U8, &[len], Buffer::borrowing(Arc::new(self), 0..len))
    }
}

impl AsRef<[u8]> for RawBytes {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.0.bytes()
    }
}

impl AsMut<[u8]> for RawBytes {
    #[inline]
    fn as_mut(&mut self) -> &mut [u8] {
        self.0.bytes_mut()
    }
}

impl fmt::Debug for RawBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RawBytes({})", self.as_ref().len())
    }
}

impl Tensor {
    /// The tensor that this one's bytes hold from `offset` on. They are shared if they are aligned for `dtype`.
    pub fn view_bytes(&self, offset: usize, dtype: DType, shape: &[usize]) -> Result<Self> {
        let end = offset.saturating_add(byte_count(dtype, shape)?);
        self.part(dtype, shape, offset..end)
    }
}
