//! The `ttnn` dialect: the calls of Tenstorrent's TT-NN library, on tensors whose types say how they are stored.

mod attrs;
mod effects;
mod infer;
mod ops;
pub(crate) mod shapes;
mod simplify;
mod tensor_type;
pub mod traits;
mod types;
mod verify;

pub use attrs::*;
pub use ops::*;
pub use tensor_type::{tensor_type, tensor_type_in, with_shape};
pub use types::*;

ttnn_ir::dialect! {
    /// Tensor ops for Tenstorrent's chips, as tt-mlir defines them at commit 19c86fca (August 2026).
    pub Ttnn {
        name: "ttnn",
        depends: [crate::ttcore::Ttcore],
        ops: [
            AbsOp, AcosOp, AdamWOp, AddOp, AggregateTensorOp, AllGatherOp, AllReduceAsyncOp, AllReduceOp,
            AllToAllCombineOp, AllToAllDispatchMetadataOp, AllToAllDispatchOp, AllocOp, AllocateMoeComputeSemaphoreOp,
            ArangeOp, ArgMaxOp, AsinOp, AsinhOp, AssignOp, Atan2Op, AtanOp, AvgPool2dOp, BatchNormInferenceOp,
            BatchNormTrainingOp, BeginTraceCaptureOp, BitcastConvertOp, BitwiseAndOp, BitwiseNotOp, BitwiseOrOp,
            BitwiseXorOp, CaptureOrExecuteTraceOp, CbrtOp, CeilOp, ChunkedScaledDotProductAttentionOp, ClampScalarOp,
            ClampTensorOp, ConcatOp, ConcatenateHeadsOp, ConstantOp, Conv1dOp, Conv2dOp, Conv3dOp, ConvTranspose2dOp,
            CopyOp, CosOp, CreateGlobalSemaphoreOp, CumProdOp, CumSumOp, D2MSubgraphOp, DeallocateOp, DequantizeOp,
            DistributeTensorOp, DistributedLayerNormOp, DistributedRMSNormOp, DitRMSNormUnaryFusedOp, DivideOp,
            DropoutOp, DumpTensorOp, EmbeddingBackwardOp, EmbeddingOp, EmptyOp, EndTraceCaptureOp, EqualOp, ErfOp,
            ErfcOp, ExecuteTraceOp, ExpOp, Expm1Op, FillCacheOp, FlashMlaPrefillOp, FloorOp, FromDeviceOp, FullOp,
            GatherOp, GeluBackwardOp, GeluOp, GenericOp, GetDeviceOp, GlobalAvgPool2dOp, GreaterEqualOp, GreaterThanOp,
            GroupNormOp, HardsigmoidOp, IndexerScoreDsaOp, IsFiniteOp, LayerNormOp, LayerNormPostAllGatherOp,
            LayerNormPreAllGatherOp, LeakyReluOp, LessEqualOp, LessThanOp, LinearOp, LoadTensorOp, Log1pOp, LogOp,
            LogicalAndOp, LogicalLeftShiftOp, LogicalNotOp, LogicalOrOp, LogicalRightShiftOp, LogicalXorOp, MatmulOp,
            MaxOp, MaxPool2dOp, MaxPool2dWithIndicesOp, MaximumOp, MeanOp, MeshPartitionOp, MinOp, MinimumOp, MishOp,
            MoeComputeOp, MoeExpertTokenRemapOp, MoeGptOp, MultiplyOp, NLPConcatHeadsDecodeOp, NLPConcatHeadsOp,
            NLPCreateQKVHeadsDecodeOp, NegOp, NotEqualOp, OnesOp, PadOp, PagedFillCacheOp,
            PagedFlashMultiLatentAttentionDecodeOp, PagedScaledDotProductAttentionDecodeOp, PagedUpdateCacheOp,
            PermuteOp, PointToPointOp, PowScalarOp, PowTensorOp, PrepareConv2dBiasOp, PrepareConv2dWeightsOp,
            PrepareConv3dWeightsOp, PrepareConvTranspose2dBiasOp, PrepareConvTranspose2dWeightsOp,
            PrepareMoEComputeW0W1WeightsOp, PrepareMoEComputeW2WeightsOp, ProdOp, QuantizeOp, RMSNormOp,
            RMSNormPreAllGatherOp, RandOp, ReciprocalOp, ReduceScatterOp, Relu6Op, ReluOp, RemainderOp,
            RepeatInterleaveOp, RepeatOp, RequantizeOp, ResetGlobalSemaphoreOp, ReshapeOp, RotaryEmbeddingLlamaOp,
            RotaryEmbeddingOp, RsqrtOp, SDPABackwardOp, SDPAForwardOp, SamplingOp, ScaledDotProductAttentionDecodeOp,
            ScaledDotProductAttentionOp, ScatterOp, SelectiveReduceCombineOp, SigmoidOp, SignOp, SiluOp, SinOp,
            SliceDynamicOp, SliceStaticOp, SoftmaxOp, SortOp, SparseMatmulOp, SplitQueryKeyValueAndSplitHeadsOp, SqrtOp,
            SubtractOp, SumOp, TTLangOp, TanOp, TanhOp, ToDeviceOp, ToLayoutOp, ToMemoryConfigOp, ToTensorSpecOp,
            TopKOp, TopKRouterGptOp, TransposeOp, TypecastOp, UpdateCacheOp, UpsampleOp, WhereOp, WriteTensorOp,
            ZerosOp,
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
        retired_properties: ["dim_list", "dtype", "in_place_halo", "layout", "memory_config", "use_multicore"],
    }
}
