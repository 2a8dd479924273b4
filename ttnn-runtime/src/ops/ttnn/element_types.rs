//! The element types that a card's programs take, and the one in which they keep their sums.

use ttnn_tensor::DType::{self, Bf16, Bfp4, Bfp8, F32, I32, U8, U16, U32};

use crate::error::{Result, bail};
use crate::model::Card;
use crate::target::TensorSpec;

pub(super) const FLOATS: &[DType] = &[F32, Bf16, Bfp8, Bfp4];
pub(super) const INTEGERS: &[DType] = &[I32, U32, U16, U8];

/// Refuses the operand called `name` unless its type is in one of the lists `taken`.
///
/// A type that the library does not have passes: nothing is known of what a runtime turns it into.
pub(super) fn ensure_type(name: &str, operand: &TensorSpec, taken: &[&[DType]]) -> Result<()> {
    let dtype = operand.dtype();
    if !is_known(dtype) || taken.iter().any(|list| list.contains(&dtype)) {
        return Ok(());
    }
    let names: Vec<_> = taken.concat().iter().map(DType::to_string).collect();
    bail!(Refused: "its {name} holds {dtype}, but has to hold one of {}", names.join(", "))
}

/// Whether the library has this type.
pub(super) fn is_known(dtype: DType) -> bool {
    FLOATS.contains(&dtype) || INTEGERS.contains(&dtype)
}

/// The type of the op's running sums. `default` holds only if it has no compute config at all.
pub(super) fn sum_type(card: &Card<'_>, default: DType) -> DType {
    let Some(config) = card.compute_config() else { return default };
    if config.fp32_dest_acc_en == Some(true) { F32 } else { Bf16 }
}

/// The tiles that a program computes at once: the registers hold half as many of 32 bits.
pub(super) fn register_tiles(sums: DType) -> u64 {
    if sums == F32 { 4 } else { 8 }
}
