//! The `ttnn` dialect: the calls of Tenstorrent's TT-NN library, on tensors whose types say how they are stored.

mod attrs;
pub(crate) mod ops;
mod simplify;
mod tensor_type;
pub mod traits;
mod types;

use ttnn_ir::interfaces::{InlineAll, Inliner};
use ttnn_ir::{Context, analysis};

pub use attrs::*;
pub use ops::*;
pub use tensor_type::{tensor_type, tensor_type_in, with_shape};
pub use types::*;

ttnn_ir::dialect! {
    /// Tensor ops for Tenstorrent's chips, as tt-mlir defines them at commit 19c86fca (August 2026).
    pub Ttnn {
        name: "ttnn",
        depends: [crate::ttcore::Ttcore],
        op_lists: [
            ops::attention::OPS,
            ops::binary::OPS,
            ops::cache::OPS,
            ops::collective::OPS,
            ops::conv::OPS,
            ops::conv_weights::OPS,
            ops::creation::OPS,
            ops::custom::OPS,
            ops::experts::OPS,
            ops::heads::OPS,
            ops::indexing::OPS,
            ops::matmul::OPS,
            ops::memory::OPS,
            ops::movement::OPS,
            ops::norm::OPS,
            ops::pool::OPS,
            ops::quantization::OPS,
            ops::reduction::OPS,
            ops::trace::OPS,
            ops::training::OPS,
            ops::unary::OPS,
        ],
        attrs: [
            BufferTypeAttr, ComputeKernelAttr, Conv2dConfigAttr, Conv2dSliceConfigAttr, Conv3dConfigAttr, CoreCoordAttr,
            CoreRangeAttr, CoreRangeSetAttr, CoreRuntimeArgsAttr, DataMovementKernelAttr, DeviceComputeKernelConfigAttr,
            KernelArgAddressOfTensorAttr, KernelArgCbBufferIndexAttr, KernelArgGlobalSemaphoreAttr,
            KernelArgNamedArgAttr, KernelArgScalarAttr, KernelArgSemaphoreAtAttr, KernelArgTensorAccessorArgsAttr,
            KernelCbAttr, KernelCbFormatAttr, KernelCbGlobalBufferAddressOfTensorAttr, KernelSemaphoreAttr,
            LayerNormShardedMultiCoreProgramConfigAttr, LayoutAttr, MatmulMultiCoreReuseMultiCast1dProgramConfigAttr,
            MatmulMultiCoreReuseMultiCastDramShardedProgramConfigAttr, MatmulMultiCoreReuseMultiCastProgramConfigAttr,
            MatmulMultiCoreReuseProgramConfigAttr, MemoryConfigAttr, MeshComposerConfigAttr, MeshMapperConfigAttr,
            MeshOffsetAttr, MeshProgramAttr, MeshProgramDescriptorAttr, MeshRangeAttr, MeshShapeAttr, NdShardSpecAttr,
            PlacementAttr, ProgramAttr, ReadKernelAttr, SdpaProgramConfigAttr, ShapeAttr, ShardDistributionStrategyAttr,
            ShardOrientationAttr, ShardSpecAttr, SourceComputeKernelAttr, SourceReadKernelAttr, SourceWriteKernelAttr,
            TensorMemoryLayoutAttr, TraceIdAttr, TtnnLayoutAttr, TtnnNdLayoutAttr, UnaryWithParamAttr, WriteKernelAttr,
        ],
        types: [DeviceType, GlobalSemaphoreType],
        retired_properties: [
            "dim_list", "dtype", "in_place_halo", "layout", "memory_config", "output_dtype", "use_multicore",
        ],
        on_register: attach_interfaces,
    }
}

/// A tensor with a layout lies in memory that ops may write or free.
struct Stored;

impl analysis::BufferType for Stored {
    fn is_buffer(&self, _: &Context) -> bool {
        true
    }
}

fn attach_interfaces(ctx: &mut Context) {
    ctx.attach_to_dialect::<Ttnn, dyn Inliner>(Box::new(InlineAll));
    ctx.attach_to_attr::<TtnnLayoutAttr, dyn analysis::BufferType>(|_| Box::new(Stored));
    ctx.attach_to_attr::<TtnnNdLayoutAttr, dyn analysis::BufferType>(|_| Box::new(Stored));
}
