//! The precision that a core computes with.

use ttnn_ir::{AttrDef, Parameter};

/// How many passes the multiplier makes over the mantissas.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MathFidelity {
    /// One.
    Lofi = 0,
    /// Two.
    Hifi2 = 2,
    /// Three.
    Hifi3 = 3,
    /// Four, which takes in every bit.
    Hifi4 = 4,
}

/// A [`MathFidelity`], or none.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum OptionalMathFidelity {
    /// One pass.
    Lofi = 0,
    /// Two passes.
    Hifi2 = 2,
    /// Three passes.
    Hifi3 = 3,
    /// Four passes.
    Hifi4 = 4,
    /// Left for the op to choose.
    Undefined = 5,
}

/// The block float that the compiler converts weights to.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BfpDtype {
    /// No conversion.
    None,
    /// 8 bits an element.
    BfpBf8,
    /// 4 bits an element.
    BfpBf4,
}

/// Trades an op's precision for its speed. What is absent is left for the op to choose.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[ttnn_attr(name = "ttnn.device_compute_kernel_config", format = "`<` struct(params) `>`")]
pub struct DeviceComputeKernelConfig {
    /// The passes of the multiplier.
    pub math_fidelity: Option<MathFidelity>,
    /// Whether functions such as `exp` use their fast approximations.
    pub math_approx_mode: Option<bool>,
    /// Whether sums are kept in 32 bits.
    pub fp32_dest_acc_en: Option<bool>,
    /// Whether partial sums are added up in L1.
    pub packer_l1_acc: Option<bool>,
    /// Whether compute has all of the destination registers, and so cannot overlap with packing.
    pub dst_full_sync_en: Option<bool>,
}
