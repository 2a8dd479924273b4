//! The device programs that `ttnn.generic` launches.

use ttnn_ir::{AttrDef, AttrHandle, Attribute, Context, Diagnostic, Parameter, Verify, ensure};

use super::kernel::is_kernel;
use crate::ttcore::{DataType, FabricConnectionConfigAttr};
use crate::ttnn::{CoreRangeSetAttr, MeshRangeAttr};

/// A kind of core.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum KernelCoreType {
    /// A Tensix core.
    Worker,
    /// An Ethernet core.
    Eth,
}

/// Kernels that run together on one chip, and what they share.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.program",
    verify,
    format = "`<` `kernels` `=` `[` $kernels `]` `,` `cbs` `=` `[` (`]`) : ($cbs^ `]`)?
              `,` `semaphores` `=` `[` (`]`) : ($semaphores^ `]`)? `>`"
)]
pub struct Program {
    /// The kernels: [`ComputeKernelAttr`](super::kernel::ComputeKernelAttr) and its kin.
    pub kernels: Vec<Attribute>,
    /// The circular buffers that they pass data through.
    #[ttnn_attr(default)]
    pub cbs: Vec<KernelCbAttr>,
    /// The semaphores that they signal with.
    #[ttnn_attr(default)]
    pub semaphores: Vec<KernelSemaphoreAttr>,
}

/// A program, and the chips that run it.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.mesh_program",
    format = "`<` `range` `=` qualified($mesh_range) `,` `program` `=` qualified($program) `>`"
)]
pub struct MeshProgram {
    /// The chips.
    pub mesh_range: MeshRangeAttr,
    /// The program.
    pub program: ProgramAttr,
}

/// Programs that run together on different chips.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.mesh_program_descriptor",
    format = "`<` `[` qualified($mesh_programs) `]` `,`
              `fabric_connection_config` `=` qualified($fabric_connection_config) `>`"
)]
pub struct MeshProgramDescriptor {
    /// The programs.
    pub mesh_programs: Vec<MeshProgramAttr>,
    /// How they reach one another.
    pub fabric_connection_config: FabricConnectionConfigAttr,
}

/// A circular buffer in L1.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.kernel_cb",
    format = "`<` struct($total_size, $core_ranges) `,`
              `formats` `=` `[` $formats `]` (`,` `buffer` `=` qualified($buffer)^)? `>`"
)]
pub struct KernelCb {
    /// Its bytes on each core.
    pub total_size: u32,
    /// The cores that have it.
    pub core_ranges: CoreRangeSetAttr,
    /// The indices that it goes by, each with its page format.
    pub formats: Vec<KernelCbFormatAttr>,
    /// The tensor whose memory it uses, if it has none of its own.
    pub buffer: Option<KernelCbGlobalBufferAddressOfTensorAttr>,
}

/// One way of reading a circular buffer.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_cb_format", format = "`<` struct(params) `>`")]
pub struct KernelCbFormat {
    /// The index that kernels know it by.
    pub buffer_index: u32,
    /// The number format of its elements.
    pub dtype: DataType,
    /// The bytes in a page.
    pub page_size: u32,
}

/// The tensor that backs a circular buffer.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_cb_global_buffer_address_of_tensor", format = "`<` $tensor_operand_index `>`")]
pub struct KernelCbGlobalBufferAddressOfTensor {
    /// Its place among the op's tensors.
    pub tensor_operand_index: u64,
}

/// A semaphore that lasts for one program.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_semaphore", format = "`<` struct(params) `>`")]
pub struct KernelSemaphore {
    /// The number that kernels know it by.
    pub id: u32,
    /// The kind of core that it is on.
    pub core_type: KernelCoreType,
    /// The cores that have it.
    pub core_ranges: CoreRangeSetAttr,
    /// What it holds at the start.
    pub initial_value: u32,
}

impl Verify for ProgramAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        for &kernel in &self.value(ctx).kernels {
            ensure!(
                is_kernel(ctx, kernel),
                "`kernels` has {}, expected a kernel such as #ttnn.read_kernel",
                kernel.display(ctx)
            );
        }
        Ok(())
    }
}
