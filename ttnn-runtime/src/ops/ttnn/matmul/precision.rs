//! How exactly a card multiplies and adds.

use ttnn_ops::ttnn::{DeviceComputeKernelConfig, MathFidelity};
use ttnn_tensor::compute::matrix_unit::{Accumulator, Fidelity, MatrixUnit};

/// A compute config with nothing left open.
#[derive(Clone, Copy)]
pub(in crate::ops) struct Precision {
    pub fidelity: MathFidelity,
    /// `fp32_dest_acc_en`.
    pub sums_in_f32: bool,
    /// `packer_l1_acc`.
    pub adds_in_l1: bool,
    /// `dst_full_sync_en`.
    pub has_all_registers: bool,
}

impl Precision {
    /// A config that is given replaces the op's own defaults as a whole. What it leaves out is LoFi, or off.
    pub(in crate::ops) fn given(config: &DeviceComputeKernelConfig) -> Self {
        Self {
            fidelity: config.math_fidelity.unwrap_or(MathFidelity::Lofi),
            sums_in_f32: config.fp32_dest_acc_en.unwrap_or(false),
            adds_in_l1: config.packer_l1_acc.unwrap_or(false),
            has_all_registers: config.dst_full_sync_en.unwrap_or(false),
        }
    }

    /// The matrix unit of a program that packs its sums after every `block_terms` terms.
    pub(in crate::ops) fn unit(self, block_terms: u64) -> MatrixUnit {
        let fidelity = match self.fidelity {
            MathFidelity::Lofi => Fidelity::LoFi,
            MathFidelity::Hifi2 => Fidelity::HiFi2,
            MathFidelity::Hifi3 => Fidelity::HiFi3,
            MathFidelity::Hifi4 => Fidelity::HiFi4,
        };
        let accumulator = if self.sums_in_f32 {
            Accumulator::F32
        } else if self.adds_in_l1 {
            Accumulator::Bf16InBlocks(usize::try_from(block_terms).unwrap_or(usize::MAX))
        } else {
            Accumulator::Bf16
        };
        MatrixUnit { fidelity, accumulator }
    }

    /// How many tiles of sums the matrix unit can work on at once.
    pub(super) fn register_tiles(self) -> u64 {
        let tiles = if self.sums_in_f32 { 8 } else { 16 };
        if self.has_all_registers { tiles } else { tiles / 2 }
    }
}
