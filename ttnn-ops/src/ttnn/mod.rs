//! The `ttnn` dialect.

mod attrs;
mod types;

pub use attrs::*;
pub use types::*;

use crate::ttcore::Ttcore;

ttnn_ir::dialect! {
    /// The ops that run on Tenstorrent chips through the TT-NN library, and the layouts of their tensors.
    pub Ttnn {
        name: "ttnn",
        depends: [Ttcore],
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
    }
}
