//! Number formats, bit for bit as Tenstorrent's software and hardware have them.

mod block;
mod encode;

mod tile;

pub(crate) use self::block::{BLOCK, BlockFormat, Blocks};
pub(crate) use self::encode::{BlocksMut, Encoder};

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

/// Truncates to f32, and sets the last bit if anything was lost. Rounding that to fewer bits then rounds `value` once.
#[inline(always)]
pub(crate) fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let back = f64::from(nearest);
    let truncated = nearest.to_bits() - u32::from(back.abs() > value.abs());
    f32::from_bits(truncated | u32::from(back != value))
}
