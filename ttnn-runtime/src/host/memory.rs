//! The memory of one call, in allocations that each know their size.

use ttnn_tensor::tensor::RawBytes;
use ttnn_tensor::{DType, Tensor};

use crate::error::{Error, ErrorKind, Result, bail, ensure};

const OFFSET_BITS: u32 = 40;
pub(super) const MAX_ALLOCATION: u64 = (1 << OFFSET_BITS) - 1;
const MAX_ALLOCATIONS: usize = (1 << (63 - OFFSET_BITS)) - 1;

/// The address of the start of an allocation. None starts at null.
pub(super) fn address_of(allocation: usize) -> u64 {
    (allocation as u64 + 1) << OFFSET_BITS
}

/// The allocation and the offset of an address.
pub(super) fn split(address: u64) -> (usize, usize) {
    (((address >> OFFSET_BITS) as usize).wrapping_sub(1), (address & MAX_ALLOCATION) as usize)
}

enum Allocation {
    Writable {
        bytes: RawBytes,
        is_from_malloc: bool,
    },
    /// A tensor that is read in place. An input is copied when it is first written, so its owner sees no change.
    Shared {
        tensor: Tensor,
        is_input: bool,
    },
    Freed,
}

#[derive(Default)]
pub(super) struct Memory {
    allocations: Vec<Allocation>,
}

impl Memory {
    fn add(&mut self, allocation: Allocation) -> Result<u64> {
        ensure!(self.allocations.len() < MAX_ALLOCATIONS, "makes more than the limit of {MAX_ALLOCATIONS} allocations");
        self.allocations.push(allocation);
        Ok(address_of(self.allocations.len() - 1))
    }

    /// New zeros, at an address that has every alignment.
    pub(super) fn allocate(&mut self, size: u64, is_from_malloc: bool) -> Result<u64> {
        ensure!(size <= MAX_ALLOCATION, OutOfHostMemory: "asks for {size} bytes, more than any host has");
        self.add(Allocation::Writable { bytes: RawBytes::zeroed(size as usize)?, is_from_malloc })
    }

    pub(super) fn add_constant(&mut self, tensor: &Tensor) -> Result<u64> {
        self.add(Allocation::Shared { tensor: tensor.clone(), is_input: false })
    }

    pub(super) fn add_input(&mut self, tensor: &Tensor) -> Result<u64> {
        self.add(Allocation::Shared { tensor: tensor.clone(), is_input: true })
    }

    /// A writable copy of `bytes`.
    pub(super) fn copy_of(&mut self, bytes: &[u8]) -> Result<u64> {
        let address = self.allocate(bytes.len() as u64, false)?;
        self.write(address, bytes.len())?.copy_from_slice(bytes);
        Ok(address)
    }

    pub(super) fn free(&mut self, address: u64) -> Result<()> {
        match (self.allocations.get(split(address).0), split(address).1) {
            _ if address == 0 => {}
            (Some(Allocation::Writable { is_from_malloc: true, .. }), 0) => self.release(address),
            (Some(Allocation::Freed), _) => bail!(UseAfterFree: "frees memory a second time"),
            _ => bail!("frees an address that 'malloc' did not give"),
        }
        Ok(())
    }

    pub(super) fn release(&mut self, address: u64) {
        self.allocations[split(address).0] = Allocation::Freed;
    }

    /// All of an allocation, unless it was freed.
    pub(super) fn bytes(&self, allocation: usize) -> Option<&[u8]> {
        match self.allocations.get(allocation)? {
            Allocation::Writable { bytes, .. } => Some(bytes.as_ref()),
            Allocation::Shared { tensor, .. } => Some(tensor.bytes()),
            Allocation::Freed => None,
        }
    }

    /// All of an allocation that may be written.
    pub(super) fn bytes_mut(&mut self, allocation: usize) -> Option<&mut [u8]> {
        match self.allocations.get_mut(allocation)? {
            Allocation::Writable { bytes, .. } => Some(bytes.as_mut()),
            Allocation::Shared { .. } | Allocation::Freed => None,
        }
    }

    /// One allocation to read, and another to write.
    pub(super) fn pair(&mut self, source: usize, destination: usize) -> Option<(&[u8], &mut [u8])> {
        match self.allocations.get_disjoint_mut([source, destination]).ok()? {
            [Allocation::Writable { bytes: from, .. }, Allocation::Writable { bytes: to, .. }] => {
                Some((RawBytes::as_ref(from), to.as_mut()))
            }
            [Allocation::Shared { tensor: from, .. }, Allocation::Writable { bytes: to, .. }] => {
                Some((from.bytes(), to.as_mut()))
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn read(&self, address: u64, size: usize) -> Result<&[u8]> {
        let (allocation, offset) = split(address);
        let bytes = self.bytes(allocation).and_then(|bytes| bytes.get(offset..)?.get(..size));
        bytes.ok_or_else(|| self.fault("reads", address, size))
    }

    #[inline]
    pub(super) fn write(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        let (allocation, offset) = split(address);
        if let Some(Allocation::Shared { tensor, is_input: true }) = self.allocations.get(allocation) {
            let mut bytes = RawBytes::zeroed(tensor.bytes().len())?;
            bytes.as_mut().copy_from_slice(tensor.bytes());
            self.allocations[allocation] = Allocation::Writable { bytes, is_from_malloc: false };
        }
        let fits = self.bytes_mut(allocation).is_some_and(|bytes| offset.saturating_add(size) <= bytes.len());
        if !fits {
            return Err(self.fault("writes", address, size));
        }
        Ok(&mut self.bytes_mut(allocation).expect("it was just found")[offset..][..size])
    }

    pub(super) fn copy(&mut self, to: u64, from: u64, size: usize) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        self.read(from, size)?;
        self.write(to, size)?;
        let (source, start) = split(from);
        let (destination, offset) = split(to);
        if let Some((from, to)) = self.pair(source, destination) {
            to[offset..][..size].copy_from_slice(&from[start..][..size]);
        } else if let Some(bytes) = self.bytes_mut(destination) {
            bytes.copy_within(start..start + size, offset);
        }
        Ok(())
    }

    /// The tensor that starts at `address`, without a copy. Its allocation can no longer be written.
    pub(super) fn tensor(&mut self, address: u64, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        self.read(address, shape.iter().product::<usize>() * 4)?;
        let (allocation, offset) = split(address);
        let whole = match std::mem::replace(&mut self.allocations[allocation], Allocation::Freed) {
            Allocation::Writable { bytes, .. } => bytes.into_tensor(),
            Allocation::Shared { tensor, .. } => tensor,
            Allocation::Freed => unreachable!("it was just read"),
        };
        let tensor = whole.view_bytes(offset, dtype, shape);
        self.allocations[allocation] = Allocation::Shared { tensor: whole, is_input: false };
        tensor
    }

    #[cold]
    fn fault(&self, verb: &str, address: u64, size: usize) -> Error {
        // An address that is a little too low lies at the far end of the allocation before.
        let (allocation, _) = split(address.wrapping_add(1 << (OFFSET_BITS - 1)));
        let offset = address.wrapping_sub(((allocation as u64).wrapping_add(1)) << OFFSET_BITS) as i64;
        let Some(len) = self.bytes(allocation).map(<[u8]>::len) else {
            return match self.allocations.get(allocation) {
                Some(_) => Error::of(ErrorKind::UseAfterFree, format!("{verb} memory that was freed")),
                None => Error::of(ErrorKind::OutOfRange, format!("{verb} out of bounds, at the address {address:#x}")),
            };
        };
        if usize::try_from(offset).is_ok_and(|offset| offset.saturating_add(size) <= len) {
            return Error::new("writes to a constant");
        }
        let message = format!("{verb} out of bounds: {size} bytes at offset {offset} of an allocation of {len}");
        Error::of(ErrorKind::OutOfRange, message)
    }
}

/// The little-endian number in `bytes`.
#[inline(always)]
pub(super) fn decode(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

#[inline(always)]
pub(super) fn encode(value: u64, bytes: &mut [u8]) {
    let all = value.to_le_bytes();
    // With a constant length, the copy is one instruction.
    match bytes.len() {
        4 => bytes.copy_from_slice(&all[..4]),
        8 => bytes.copy_from_slice(&all),
        len => bytes.copy_from_slice(&all[..len]),
    }
}
