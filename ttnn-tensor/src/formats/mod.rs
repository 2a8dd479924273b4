//! Number formats, bit for bit as Tenstorrent's software and hardware have them.

mod block;
mod encode;
mod stored;
mod tile;

pub(crate) use self::block::{BLOCK, BlockFormat, Blocks};
pub(crate) use self::encode::{BlocksMut, Encoder};
pub use self::stored::Stored;

#[inline(always)]
pub(crate) fn bf16_to_f32(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// Rounds to nearest, ties to even. Denormals are kept, and every NaN becomes the same quiet one.
#[inline(always)]
pub(crate) fn f32_to_bf16(value: f32) -> u16 {
    let bits = if value.is_nan() { 0x7FC0_0000 } else { value.to_bits() };
    (bits.wrapping_add(0x7FFF + ((bits >> 16) & 1)) >> 16) as u16
}
