//! How a card's matrix unit multiplies and adds.
//!
//! Its multipliers take 7 bits of the left significand and 5 of the right, so a product is made in up to four phases.
//!
//! ```
//! use ttnn_tensor::compute::matmul::Matmul;
//! use ttnn_tensor::compute::matrix_unit::{Accumulator, Fidelity, MatrixUnit};
//! use ttnn_tensor::{DType, Tensor};
//!
//! let a = Tensor::from_slice(&[1, 1], &[1f32])?;
//! let b = Tensor::from_slice(&[1, 1], &[33f32])?;
//! let unit = Some(MatrixUnit { fidelity: Fidelity::LoFi, accumulator: Accumulator::F32 });
//! let product = Matmul { unit, ..Matmul::default() }.run(&a, &b, DType::F32)?;
//! assert_eq!(product.as_slice::<f32>()?, [32.0]);
//! # Ok::<(), ttnn_tensor::Error>(())
//! ```

/// The settings of a matrix unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixUnit {
    /// Which parts of the operands are multiplied.
    pub fidelity: Fidelity,
    /// What holds the sums.
    pub accumulator: Accumulator,
}

/// How many phases make a product. Each level adds one to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// The high part of the left operand times the high part of the right.
    LoFi,
    /// High times low.
    HiFi2,
    /// Low times high.
    HiFi3,
    /// Low times low.
    HiFi4,
}

/// What holds the sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accumulator {
    /// f32, as with `fp32_dest_acc_en`.
    F32,
    /// bf16, which is rounded after each phase of 16 terms.
    Bf16,
    /// The same for blocks of this many terms, whose sums are then added up in bf16, as with `packer_l1_acc`.
    Bf16InBlocks(usize),
}

/// Some neighbouring bits of a significand.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// A mask of the part and all that lies above it.
    pub(super) kept: u32,
    /// What lies above the part, or 0 if it begins with the leading bit.
    above: u32,
}

impl Part {
    pub(super) const LEFT_HIGH: Self = Self::leading(6);
    pub(super) const RIGHT_HIGH: Self = Self::leading(4);

    const fn leading(fraction_bits: u32) -> Self {
        Self { kept: u32::MAX << (23 - fraction_bits), above: 0 }
    }

    const fn without(self, high: Self) -> Self {
        Self { kept: self.kept, above: high.kept }
    }

    /// What these bits of `value` are worth. To the unit, an infinity or a NaN is just a large number.
    #[inline(always)]
    pub(super) fn of(self, value: f32) -> f32 {
        let value = if value > f32::MIN { value } else { f32::MIN };
        let bits = if value < f32::MAX { value } else { f32::MAX }.to_bits();
        f32::from_bits(bits & self.kept) - f32::from_bits(bits & self.above)
    }
}

impl MatrixUnit {
    /// Operands reach the unit with the 10 fraction bits of TF32 only if the sums are f32.
    fn operand_bits(self) -> u32 {
        if self.accumulator == Accumulator::F32 { 10 } else { 7 }
    }

    fn left_whole(self) -> Part {
        Part::leading(self.operand_bits())
    }

    pub(super) fn left_low(self) -> Part {
        self.left_whole().without(Part::LEFT_HIGH)
    }

    /// Two phases of 5 bits never reach the last bit of TF32.
    pub(super) fn right_low(self) -> Part {
        Part::leading(self.operand_bits().min(9)).without(Part::RIGHT_HIGH)
    }

    /// All that is multiplied by the high part of the right operand.
    pub(super) fn meets_high(self) -> Part {
        if self.fidelity >= Fidelity::HiFi3 { self.left_whole() } else { Part::LEFT_HIGH }
    }

    /// All that is multiplied by the low part of the right operand.
    pub(super) fn meets_low(self) -> Option<Part> {
        match self.fidelity {
            Fidelity::LoFi => None,
            Fidelity::HiFi2 | Fidelity::HiFi3 => Some(Part::LEFT_HIGH),
            Fidelity::HiFi4 => Some(self.left_whole()),
        }
    }

    /// Adds to each of `sums` a product that shares its step with no other.
    #[inline(always)]
    pub(super) fn add_products(self, sums: &mut [f32], left: &[f32], right: &[f32]) {
        self.add_phase(sums, (left, self.meets_high()), (right, Part::RIGHT_HIGH));
        if let Some(part) = self.meets_low() {
            self.add_phase(sums, (left, part), (right, self.right_low()));
        }
    }

    #[inline(always)]
    fn add_phase(self, sums: &mut [f32], (left, left_part): (&[f32], Part), (right, right_part): (&[f32], Part)) {
        let is_rounded = self.accumulator != Accumulator::F32;
        for ((sum, &left), &right) in sums.iter_mut().zip(left).zip(right) {
            let exact = *sum + left_part.of(left) * right_part.of(right);
            *sum = if is_rounded { round_sum(exact) } else { exact };
        }
    }
}

/// Half of the last place of 11 significant bits, and of 8.
pub(super) const TWO_HALVES: u32 = 1 << 12 | 1 << 15;
/// The bits of an `f32` that bf16 has too.
pub(super) const BF16_BITS: u32 = 0xffff_0000;

/// Rounds as a bf16 accumulator does: to 11 bits and then to 8, ties away from zero. So long sums drift outwards.
#[inline(always)]
pub(super) fn round_sum(sum: f32) -> f32 {
    f32::from_bits(sum.to_bits().wrapping_add(TWO_HALVES) & BF16_BITS)
}
