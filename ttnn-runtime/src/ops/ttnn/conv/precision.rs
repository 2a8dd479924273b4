//! How exactly a card multiplies and adds in a convolution.

use ttnn_ops::ttnn::{DeviceComputeKernelConfig, MathFidelity};
use ttnn_tensor::DType;

use crate::model::OpTypes;

/// The op's `compute_config`, with the library's choices where it is silent.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub sums_in_f32: bool,
    /// Whether the sums of the blocks are added up in L1.
    pub adds_in_l1: bool,
}

impl Precision {
    pub(super) fn new(types: &OpTypes<'_>, input: DType, weight: DType) -> Self {
        let config = types.compute_config();
        if config == DeviceComputeKernelConfig::default() {
            return Self { sums_in_f32: input == DType::F32 && weight == DType::F32, adds_in_l1: false };
        }
        Self { sums_in_f32: config.fp32_dest_acc_en == Some(true), adds_in_l1: config.packer_l1_acc == Some(true) }
    }

    /// A config that is given replaces the op's own defaults as a whole.
    pub(super) fn fidelity(types: &OpTypes<'_>) -> MathFidelity {
        let config = types.compute_config();
        let is_absent = config == DeviceComputeKernelConfig::default();
        config.math_fidelity.unwrap_or(if is_absent { MathFidelity::Hifi4 } else { MathFidelity::Lofi })
    }
}
