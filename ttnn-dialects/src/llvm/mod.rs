//! MLIR's `llvm` dialect: LLVM's instructions, types and attributes.
//!
//! It has every op outside the intrinsics, and in [`intr`] the intrinsics for memory and mathematics. Debug information
//! is kept as it was written.
//!
//! ```
//! use ttnn_dialects::llvm::{GepIndex, GepOp, Llvm};
//! use ttnn_ir::Context;
//! use ttnn_ir::text::{ParseOptions, parse};
//!
//! let mut ctx = Context::new();
//! ctx.register::<Llvm>();
//! let source = "
//!     llvm.func @second(%pair: !llvm.ptr) -> f32 {
//!       %address = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, f32)>
//!       %value = llvm.load %address : !llvm.ptr -> f32
//!       llvm.return %value : f32
//!     }";
//! let module = parse(&mut ctx, source, &ParseOptions::new("second.mlir"))?.module;
//! let address = module.walk_ops::<GepOp>(&ctx).next().unwrap();
//! assert_eq!(address.indices(&ctx), [GepIndex::Constant(0), GepIndex::Constant(1)]);
//! # Ok::<(), ttnn_ir::Diagnostic>(())
//! ```

mod attrs;
mod constraints;
pub mod intr;
mod ops;
mod structs;
mod syntax;
mod types;

pub use attrs::*;
pub use constraints::*;
pub use ops::*;
pub use structs::*;
use ttnn_ir::analysis::BufferType;
use ttnn_ir::dialect;
pub use types::*;

dialect! {
    /// LLVM's instructions, types and attributes.
    pub Llvm {
        name: "llvm",
        types: [
            StructType, PointerType, ArrayType, FuncType, TargetExtensionType, VoidType, TokenType, LabelType,
            MetadataType, X86AmxType, PpcFp128Type,
        ],
        attrs: [
            AccessGroupAttr, AliasScopeDomainAttr, AliasScopeAttr, TbaaRootAttr, TbaaMemberAttr, TbaaTypeDescriptorAttr,
            TbaaTagAttr, MmraTagAttr, CConvAttr, ZeroAttr, UndefAttr, PoisonAttr, DsoLocalEquivalentAttr, BlockTagAttr,
            BlockAddressAttr, DiExpressionElemAttr, DiExpressionAttr, DiNullTypeAttr, DiBasicTypeAttr,
            DiCompileUnitAttr, DiCompositeTypeAttr, DiDerivedTypeAttr, DiFileAttr, DiGlobalVariableExpressionAttr,
            DiGlobalVariableAttr, DiLexicalBlockAttr, DiLexicalBlockFileAttr, DiLocalVariableAttr, DiSubprogramAttr,
            DiModuleAttr, DiNamespaceAttr, DiImportedEntityAttr, DiAnnotationAttr, DiSubrangeAttr, DiCommonBlockAttr,
            DiGenericSubrangeAttr, DiSubroutineTypeAttr, DiLabelAttr, DiStringTypeAttr, FastmathAttr, LinkageAttr,
            ComdatChoiceAttr, TailCallKindAttr, FramePointerKindAttr, UnwindTableKindAttr, MemoryEffectsAttr,
            ConstantRangeAttr, DereferenceableAttr, VscaleRangeAttr, VecTypeHintAttr, WorkgroupAttributionAttr,
            TargetFeaturesAttr, TargetAttr, AddressSpaceAttr, LoopAnnotationAttr, LoopVectorizeAttr, LoopInterleaveAttr,
            LoopUnrollAttr, LoopUnrollAndJamAttr, LoopLicmAttr, LoopDistributeAttr, LoopPipelineAttr, LoopPeeledAttr,
            LoopUnswitchAttr, ModuleFlagAttr, CallCountAttr, ProfileSummaryAttr, ProfileCutoffAttr,
            DependentLibrariesAttr, OverflowAttr,
        ],
        ops: [
            GepOp, ExtractValueOp, InsertValueOp, ExtractElementOp, InsertElementOp, ShuffleVectorOp, AtomicRmwOp,
            CmpXchgOp, FenceOp, BrOp, CondBrOp, SwitchOp, IndirectBrOp, UnreachableOp, CallOp, CallIntrinsicOp,
            InlineAsmOp, BitcastOp, AddrSpaceCastOp, IntToPtrOp, PtrToIntOp, SExtOp, ZExtOp, TruncOp, SiToFpOp,
            UiToFpOp, FpToSiOp, FpToUiOp, FpExtOp, FpTruncOp, ICmpOp, FCmpOp, SelectOp, FreezeOp, ConstantOp, ZeroOp,
            UndefOp, PoisonOp, NoneTokenOp, InvokeOp, LandingpadOp, ResumeOp, FAddOp, FSubOp, FMulOp, FDivOp, FRemOp,
            FNegOp, FuncOp, ReturnOp, GlobalOp, AliasOp, AddOp, SubOp, MulOp, ShlOp, UDivOp, SDivOp, LShrOp, AShrOp,
            URemOp, SRemOp, AndOp, XOrOp, OrOp, ComdatOp, ComdatSelectorOp, IFuncOp, GlobalCtorsOp, GlobalDtorsOp,
            LinkerOptionsOp, ModuleFlagsOp, AllocaOp, LoadOp, StoreOp, VaArgOp, AddressOfOp, DsoLocalEquivalentOp,
            BlockAddressOp, BlockTagOp,

            intr::PowIOp, intr::LdexpOp, intr::FrexpOp, intr::SinCosOp, intr::LRintOp, intr::LlRintOp, intr::LRoundOp,
            intr::LlRoundOp, intr::IsFpClassOp, intr::ConstrainedFpExtOp, intr::ConstrainedFpTruncOp,
            intr::ConstrainedSiToFpOp, intr::ConstrainedUiToFpOp, intr::FAbsOp, intr::CeilOp, intr::FloorOp,
            intr::TruncOp, intr::RoundOp, intr::RoundEvenOp, intr::RintOp, intr::NearbyIntOp, intr::SqrtOp, intr::ExpOp,
            intr::Exp2Op, intr::Exp10Op, intr::LogOp, intr::Log2Op, intr::Log10Op, intr::SinOp, intr::CosOp,
            intr::TanOp, intr::AsinOp, intr::AcosOp, intr::AtanOp, intr::SinhOp, intr::CoshOp, intr::TanhOp,
            intr::Atan2Op, intr::PowOp, intr::CopySignOp, intr::MaxNumOp, intr::MinNumOp, intr::MaximumOp,
            intr::MinimumOp, intr::FmaOp, intr::FMulAddOp, intr::AssumeOp, intr::ExpectOp, intr::IsConstantOp,
            intr::TrapOp, intr::DebugTrapOp, intr::DbgDeclareOp, intr::DbgValueOp, intr::DbgLabelOp, intr::AbsOp,
            intr::CountLeadingZerosOp, intr::CountTrailingZerosOp, intr::SCmpOp, intr::UCmpOp, intr::BitReverseOp,
            intr::ByteSwapOp, intr::CtPopOp, intr::SMaxOp, intr::SMinOp, intr::UMaxOp, intr::UMinOp, intr::SAddSatOp,
            intr::UAddSatOp, intr::SSubSatOp, intr::USubSatOp, intr::SShlSatOp, intr::UShlSatOp, intr::FShlOp,
            intr::FShrOp, intr::SAddWithOverflowOp, intr::SSubWithOverflowOp, intr::SMulWithOverflowOp,
            intr::UAddWithOverflowOp, intr::USubWithOverflowOp, intr::UMulWithOverflowOp, intr::MaskedLoadOp,
            intr::MaskedStoreOp, intr::MaskedGatherOp, intr::MaskedScatterOp, intr::MaskedExpandLoadOp,
            intr::MaskedCompressStoreOp, intr::MemcpyOp, intr::MemcpyInlineOp, intr::MemmoveOp, intr::MemsetOp,
            intr::MemsetInlineOp, intr::LifetimeStartOp, intr::LifetimeEndOp, intr::StackRestoreOp,
            intr::LaunderInvariantGroupOp, intr::StripInvariantGroupOp, intr::StackSaveOp, intr::InvariantStartOp,
            intr::InvariantEndOp, intr::PrefetchOp, intr::PtrMaskOp, intr::ThreadLocalAddressOp,
            intr::NoAliasScopeDeclOp, intr::VaStartOp, intr::VaCopyOp, intr::VaEndOp, intr::ReduceFAddOp,
            intr::ReduceFMulOp, intr::ReduceAddOp, intr::ReduceMulOp, intr::ReduceAndOp, intr::ReduceOrOp,
            intr::ReduceXorOp, intr::ReduceSMaxOp, intr::ReduceSMinOp, intr::ReduceUMaxOp, intr::ReduceUMinOp,
            intr::ReduceFMaxOp, intr::ReduceFMinOp, intr::ReduceFMaximumOp, intr::ReduceFMinimumOp,
        ],
        materialize_constant: materialize_constant,
        bytecode: LlvmEncoding,
        on_register: |ctx| ctx.attach_to_type::<PointerType, dyn BufferType>(|ty| Box::new(ty)),
    }
}
