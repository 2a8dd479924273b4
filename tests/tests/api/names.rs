//! The public names.

#![allow(unused_imports)]

mod ir {
    use ttnn_ir::{
        AdaptorBase, Arity, AttrDef, AttrHandle, AttrInfo, Attribute, BareAdaptorBase, Block, Builder, Context,
        DefInfo, DefSyntax, Destinations, Diagnostic, Dialect, DialectInfo, Effect, EffectOn, Enum, Field, Flags, Fold,
        FoldAdaptor, Folded, InferTypes, IntoValue, IrMapping, Location, MemoryEffects, NoProperties, Op, OpDef,
        OpInfo, OpResult, OpSyntax, OpTrait, Operand, OperandsMut, Operation, OperationName, OperationState,
        OptionalOperandMut, Parameter, PartInfo, Plain, Position, Properties, Region, ResultNames, Severity, Successor,
        SuccessorOperands, SymbolTables, TraitInfo, Type, TypeDef, TypeHandle, TypedValue, Use, Value, ValueInfo,
        Verify, VerifyRegions, VerifySymbolUses, attr_constraint, attr_one_of, bail, dialect, ensure, prelude, traits,
        type_constraint,
    };
}

mod builtin {
    use ttnn_ir::builtin::{
        AffineBinary, AffineConstraint, AffineExpr, AffineMap, AffineMapAttr, AffineOp, ArrayAttr, BoolAttr, Builtin,
        ComplexType, DYNAMIC, DenseArrayAttr, DenseBoolArrayAttr, DenseElementsAttr, DenseF32ArrayAttr,
        DenseF64ArrayAttr, DenseI8ArrayAttr, DenseI16ArrayAttr, DenseI32ArrayAttr, DenseI64ArrayAttr,
        DenseIntElementsAttr, DenseResourceElementsAttr, DictionaryAttr, DistinctAttr, ElementsAttr, F32ArrayAttr,
        F32Attr, F64Attr, FlatSymbolRefAttr, FloatAttr, FloatKind, FloatType, FunctionType, FunctionTypeAttr, I1Type,
        I8Attr, I16Attr, I32ArrayAttr, I32Attr, I64ArrayAttr, I64Attr, I64ElementsAttr, IndexAttr, IndexType,
        IntegerAttr, IntegerSet, IntegerSetAttr, IntegerType, MemRefType, ModuleOp, NamedAttribute, NoneType,
        OpaqueAttr, OpaqueType, RankedTensorType, Resource, ShapedType, Si8Attr, Si16Attr, Si32Attr, Si64Attr,
        Signedness, SparseElementsAttr, StridedLayoutAttr, StringAttr, SymbolNameAttr, SymbolRefAttr, TupleType,
        TypeAttr, Ui8Attr, Ui16Attr, Ui32Attr, Ui64Attr, UnitAttr, UnrankedMemRefType, UnrankedTensorType,
        UnrealizedConversionCastOp, VectorType,
    };
}

mod text {
    use ttnn_ir::text::{
        Argument, Offset, OpParser, OpPrinter, OperandName, ParseOptions, Parsed, Parser, PrintOptions, Printer, parse,
        parse_attribute, parse_type, print,
    };
}

mod bytecode {
    use ttnn_ir::bytecode::{Encoding, Fragment, ReadOptions, Reader, WriteOptions, Writer, is_bytecode, read, write};
}

mod rewrite {
    use ttnn_ir::rewrite::{Canonicalize, Canonicalizer, Cse, Pass, Pipeline, RemoveDeadCode, Rewriter};
}

mod export {
    use ttnn_ir::export::{markdown, tablegen};
}

mod cli {
    use ttnn_ir::cli::{Export, Ops, Opt, Source, Tool, finish, main, parse_args, report, write_output};
}

mod func {
    use ttnn_ir::func::{CallIndirectOp, CallOp, ConstantOp, Func, FuncOp, ReturnOp};
}

mod quant {
    use ttnn_ir::quant::{
        AnyQuantizedType, CalibratedQuantizedType, Quant, Scale, Scaling, Storage, UniformQuantizedType,
    };
}

mod traits {
    use ttnn_ir::traits::{
        Commutative, ConstantLike, ForeignBody, GraphRegions, HasParent, InferredTypesMatch, IsolatedFromAbove,
        NoRegionArguments, NoTerminator, Pure, RecursiveMemoryEffects, SameOperandsAndResultElementType,
        SameOperandsAndResultShape, SameOperandsAndResultType, SameTypeOperands, SameVariadicOperandSize,
        SameVariadicResultSize, SingleBlock, Symbol, SymbolTable, Terminator, Unrepeatable, ViewLike,
    };
}

mod ttnn {
    use ttnn_ops::ttnn::{
        AbsOp, AcosOp, AdamWOp, AddOp, AggregateTensorOp, AllGatherOp, AllReduceAsyncOp, AllReduceOp,
        AllToAllCombineOp, AllToAllDispatchMetadataOp, AllToAllDispatchOp, AllocOp, AllocateMoeComputeSemaphoreOp,
        ArangeOp, ArgMaxOp, AsinOp, AsinhOp, AssignOp, Atan2Op, AtanOp, AvgPool2dOp, BatchNormInferenceOp,
        BatchNormTrainingOp, BeginTraceCaptureOp, BitcastConvertOp, BitwiseAndOp, BitwiseNotOp, BitwiseOrOp,
        BitwiseXorOp, BufferTypeAttr, CaptureOrExecuteTraceOp, CbrtOp, CeilOp, ChunkedScaledDotProductAttentionOp,
        ClampScalarOp, ClampTensorOp, ComputeKernelAttr, ConcatOp, ConcatenateHeadsOp, ConstantOp, Conv1dOp,
        Conv2dConfigAttr, Conv2dOp, Conv2dSliceConfigAttr, Conv3dConfigAttr, Conv3dOp, ConvTranspose2dOp, CopyOp,
        CoreCoordAttr, CoreRangeAttr, CoreRangeSetAttr, CoreRuntimeArgsAttr, CosOp, CreateGlobalSemaphoreOp, CumProdOp,
        CumSumOp, D2MSubgraphOp, DataMovementKernelAttr, DeallocateOp, DequantizeOp, DeviceComputeKernelConfigAttr,
        DeviceType, DistributeTensorOp, DistributedLayerNormOp, DistributedRMSNormOp, DitRMSNormUnaryFusedOp, DivideOp,
        DropoutOp, DumpTensorOp, EmbeddingBackwardOp, EmbeddingOp, EmptyOp, EndTraceCaptureOp, EqualOp, ErfOp, ErfcOp,
        ExecuteTraceOp, ExpOp, Expm1Op, FillCacheOp, FlashMlaPrefillOp, FloorOp, FromDeviceOp, FullOp, GatherOp,
        GeluBackwardOp, GeluOp, GenericOp, GetDeviceOp, GlobalAvgPool2dOp, GlobalSemaphoreType, GreaterEqualOp,
        GreaterThanOp, GroupNormOp, HardsigmoidOp, IndexerScoreDsaOp, IsFiniteOp, KernelArgAddressOfTensorAttr,
        KernelArgCbBufferIndexAttr, KernelArgGlobalSemaphoreAttr, KernelArgNamedArgAttr, KernelArgScalarAttr,
        KernelArgSemaphoreAtAttr, KernelArgTensorAccessorArgsAttr, KernelCbAttr, KernelCbFormatAttr,
        KernelCbGlobalBufferAddressOfTensorAttr, KernelSemaphoreAttr, LayerNormOp, LayerNormPostAllGatherOp,
        LayerNormPreAllGatherOp, LayerNormShardedMultiCoreProgramConfigAttr, LayoutAttr, LeakyReluOp, LessEqualOp,
        LessThanOp, LinearOp, LoadTensorOp, Log1pOp, LogOp, LogicalAndOp, LogicalLeftShiftOp, LogicalNotOp,
        LogicalOrOp, LogicalRightShiftOp, LogicalXorOp, MatmulMultiCoreReuseMultiCast1dProgramConfigAttr,
        MatmulMultiCoreReuseMultiCastDramShardedProgramConfigAttr, MatmulMultiCoreReuseMultiCastProgramConfigAttr,
        MatmulMultiCoreReuseProgramConfigAttr, MatmulOp, MaxOp, MaxPool2dOp, MaxPool2dWithIndicesOp, MaximumOp, MeanOp,
        MemoryConfigAttr, MeshComposerConfigAttr, MeshMapperConfigAttr, MeshOffsetAttr, MeshPartitionOp,
        MeshProgramAttr, MeshProgramDescriptorAttr, MeshRangeAttr, MeshShapeAttr, MinOp, MinimumOp, MishOp,
        MoeComputeOp, MoeExpertTokenRemapOp, MoeGptOp, MultiplyOp, NLPConcatHeadsDecodeOp, NLPConcatHeadsOp,
        NLPCreateQKVHeadsDecodeOp, NdShardSpecAttr, NegOp, NotEqualOp, OnesOp, PadOp, PagedFillCacheOp,
        PagedFlashMultiLatentAttentionDecodeOp, PagedScaledDotProductAttentionDecodeOp, PagedUpdateCacheOp, PermuteOp,
        PlacementAttr, PointToPointOp, PowScalarOp, PowTensorOp, PrepareConv2dBiasOp, PrepareConv2dWeightsOp,
        PrepareConv3dWeightsOp, PrepareConvTranspose2dBiasOp, PrepareConvTranspose2dWeightsOp,
        PrepareMoEComputeW0W1WeightsOp, PrepareMoEComputeW2WeightsOp, ProdOp, ProgramAttr, QuantizeOp, RMSNormOp,
        RMSNormPreAllGatherOp, RandOp, ReadKernelAttr, ReciprocalOp, ReduceScatterOp, Relu6Op, ReluOp, RemainderOp,
        RepeatInterleaveOp, RepeatOp, RequantizeOp, ResetGlobalSemaphoreOp, ReshapeOp, RotaryEmbeddingLlamaOp,
        RotaryEmbeddingOp, RsqrtOp, SDPABackwardOp, SDPAForwardOp, SamplingOp, ScaledDotProductAttentionDecodeOp,
        ScaledDotProductAttentionOp, ScatterOp, SdpaProgramConfigAttr, SelectiveReduceCombineOp, ShapeAttr,
        ShardDistributionStrategyAttr, ShardOrientationAttr, ShardSpecAttr, SigmoidOp, SignOp, SiluOp, SinOp,
        SliceDynamicOp, SliceStaticOp, SoftmaxOp, SortOp, SourceComputeKernelAttr, SourceReadKernelAttr,
        SourceWriteKernelAttr, SparseMatmulOp, SplitQueryKeyValueAndSplitHeadsOp, SqrtOp, SubtractOp, SumOp, TTLangOp,
        TanOp, TanhOp, TensorMemoryLayoutAttr, ToDeviceOp, ToLayoutOp, ToMemoryConfigOp, ToTensorSpecOp, TopKOp,
        TopKRouterGptOp, TraceIdAttr, TransposeOp, Ttnn, TtnnLayoutAttr, TtnnNdLayoutAttr, TypecastOp,
        UnaryWithParamAttr, UpdateCacheOp, UpsampleOp, WhereOp, WriteKernelAttr, WriteTensorOp, ZerosOp,
    };
}

mod ttcore {
    use ttnn_ops::ttcore::{
        ArchAttr, ArgumentAllocationAttr, ArgumentTypeAttr, AttentionMaskTypeAttr, CPUModuleOp, CbLayoutAttr,
        ChipChannelAttr, ChipCoordAttr, ChipDescAttr, CompositeOp, CoreCoordAttr, CoreRangeAttr, CpuDescAttr,
        CpuRoleAttr, DataTypeAttr, DeviceAttr, DeviceModuleOp, DeviceOp, DictType, FabricConnectionConfigAttr,
        GetGlobalOp, GetKeyValueOp, GetTupleElementOp, GlobalOp, GridAttr, HostLayoutAttr, InterleavedLayoutAttr,
        IteratorTypeAttr, LoadCachedOp, LocalShapeAttr, MemorySpaceAttr, MeshAttr, MeshShardDirectionAttr,
        MeshShardTypeAttr, MeshTopologyAttr, MeshesAttr, MetalLayoutAttr, MoeActivationFunctionAttr, OobValAttr,
        OptimizationBarrierOp, ReduceTypeAttr, SetKeyValueOp, ShardLayoutAttr, ShardStatusAttr, SystemDescAttr,
        TensorMemoryLayoutAttr, TensorMeshAttr, TileSizeAttr, TileType, TopologyAttr, Ttcore, TupleOp, ViewLayoutAttr,
    };
}

mod v2025 {
    use ttnn_ops::v2025::{AllReduceOp, ArangeOp, CollectivePermuteOp, EmbeddingBackwardOp, LeakyReluOp, V2025};
}

mod runtime {
    use ttnn_runtime::{
        BufferRecord, Chip, Comparison, DType, Element, Error, Event, Failure, Footprint, Hook, KernelFn, KernelOutput,
        Kernels, LinkTraffic, MemoryKind, Mesh, MeshAxis, MeshTensor, Peak, Plan, Planner, Port, Profile, Report,
        Result, Run, ShardRun, StepRecord, System, Tensor, TensorFile, TensorSpec,
    };
}
