//! What is known of an op before there is any data.

use std::fmt;

use ttnn_ir::{AttrHandle, Context, Operation};
use ttnn_ops::ttnn::{DeviceComputeKernelConfig, DeviceComputeKernelConfigAttr};
use ttnn_tensor::DType;

use crate::target::{Chip, Mesh, TensorSpec};

/// How matmuls and convolutions multiply and add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Arithmetic {
    /// Whole products, summed in f32
    #[default]
    Ideal,
    /// As a card's matrix unit does, by each op's math_fidelity and fp32_dest_acc_en
    Card,
}

/// The types of one op and the mesh that it is planned for, as [`decode`](crate::KernelBuilder::decode) sees them.
#[derive(Clone, Copy)]
pub struct OpTypes<'a> {
    pub(crate) ctx: &'a Context,
    pub(crate) op: Operation,
    pub(crate) operands: &'a [TensorSpec],
    pub(crate) results: &'a [TensorSpec],
    pub(crate) mesh: &'a Mesh,
    pub(crate) arithmetic: Arithmetic,
}

impl<'a> OpTypes<'a> {
    /// The context that holds the program.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// The op.
    pub fn operation(&self) -> Operation {
        self.op
    }

    /// The mesh that it will run on.
    pub fn mesh(&self) -> &'a Mesh {
        self.mesh
    }

    /// The chip that the mesh is made of.
    pub fn chip(&self) -> &'a Chip {
        self.mesh.chip()
    }

    /// The arithmetic that the plan was [made with](crate::Planner::arithmetic). In TTIR it is always ideal.
    pub fn arithmetic(&self) -> Arithmetic {
        self.arithmetic
    }

    /// The op's `compute_config`, if it has one.
    pub fn compute_config(&self) -> Option<DeviceComputeKernelConfig> {
        let attr = self.op.attr(self.ctx, "compute_config")?;
        Some(*attr.cast::<DeviceComputeKernelConfigAttr>(self.ctx)?.value(self.ctx))
    }

    /// The types of its operands, in order. The adaptor has them by name.
    pub fn operands(&self) -> &'a [TensorSpec] {
        self.operands
    }

    /// The types of its results.
    pub fn results(&self) -> &'a [TensorSpec] {
        self.results
    }

    /// The type of the first result. Panics if the op has none.
    pub fn result(&self) -> &'a TensorSpec {
        &self.results[0]
    }

    /// The shape of the first result. Panics if the op has none.
    pub fn shape(&self) -> &'a [usize] {
        self.result().shape()
    }

    /// The element type of the first result. Panics if the op has none.
    pub fn dtype(&self) -> DType {
        self.result().dtype()
    }
}

impl fmt::Debug for OpTypes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OpTypes('{}' on a {} mesh)", self.op.name(self.ctx), self.mesh)
    }
}
