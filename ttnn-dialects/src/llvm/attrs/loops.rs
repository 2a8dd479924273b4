//! Hints for LLVM's loop transformations, and their encoding in bytecode.

use ttnn_ir::builtin::{BoolAttr, IntegerAttr};
use ttnn_ir::bytecode::{Encoding, Reader, Writer};
use ttnn_ir::prelude::*;

use super::AccessGroupAttr;

/// All the hints for one loop. The branch back to its header holds them.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_annotation", alias = "loop_annotation", format = "`<` struct(params) `>`")]
pub struct LoopAnnotation {
    /// Switches off each transformation that is not asked for.
    #[ttnn_attr(name = "disableNonforced")]
    pub disable_nonforced: Option<BoolAttr>,
    /// For vectorizing.
    pub vectorize: Option<LoopVectorizeAttr>,
    /// For interleaving.
    pub interleave: Option<LoopInterleaveAttr>,
    /// For unrolling.
    pub unroll: Option<LoopUnrollAttr>,
    /// For unrolling an outer loop into its inner one.
    #[ttnn_attr(name = "unrollAndJam")]
    pub unroll_and_jam: Option<LoopUnrollAndJamAttr>,
    /// For hoisting invariant code.
    pub licm: Option<LoopLicmAttr>,
    /// For splitting it into several loops.
    pub distribute: Option<LoopDistributeAttr>,
    /// For software pipelining.
    pub pipeline: Option<LoopPipelineAttr>,
    /// What was peeled off it already.
    pub peeled: Option<LoopPeeledAttr>,
    /// For hoisting invariant conditions.
    pub unswitch: Option<LoopUnswitchAttr>,
    /// Whether it may be assumed to end or to have an effect.
    #[ttnn_attr(name = "mustProgress")]
    pub must_progress: Option<BoolAttr>,
    /// Whether it was vectorized already.
    #[ttnn_attr(name = "isVectorized")]
    pub is_vectorized: Option<BoolAttr>,
    /// Where it starts in the source.
    #[ttnn_attr(name = "startLoc")]
    pub start_loc: Option<Location>,
    /// Where it ends in the source.
    #[ttnn_attr(name = "endLoc")]
    pub end_loc: Option<Location>,
    /// The accesses that do not depend on other iterations.
    #[ttnn_attr(name = "parallelAccesses", default)]
    pub parallel_accesses: Vec<AccessGroupAttr>,
}

/// Hints for vectorizing a loop.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_vectorize", alias = "loop_vectorize", format = "`<` struct(params) `>`")]
pub struct LoopVectorize {
    /// Switches the transformation off.
    pub disable: Option<BoolAttr>,
    /// Whether masks take the place of a remainder loop.
    #[ttnn_attr(name = "predicateEnable")]
    pub predicate_enable: Option<BoolAttr>,
    /// Whether to use scalable vectors.
    #[ttnn_attr(name = "scalableEnable")]
    pub scalable_enable: Option<BoolAttr>,
    /// How many lanes.
    pub width: Option<IntegerAttr>,
    /// Hints for the vector loop.
    #[ttnn_attr(name = "followupVectorized")]
    pub followup_vectorized: Option<LoopAnnotationAttr>,
    /// Hints for the remainder loop.
    #[ttnn_attr(name = "followupEpilogue")]
    pub followup_epilogue: Option<LoopAnnotationAttr>,
    /// Hints for every loop that results.
    #[ttnn_attr(name = "followupAll")]
    pub followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for interleaving a loop.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_interleave", alias = "loop_interleave", format = "`<` struct(params) `>`")]
pub struct LoopInterleave {
    /// How many iterations to interleave.
    pub count: IntegerAttr,
}

/// Hints for unrolling a loop.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_unroll", alias = "loop_unroll", format = "`<` struct(params) `>`")]
pub struct LoopUnroll {
    /// Switches the transformation off.
    pub disable: Option<BoolAttr>,
    /// How many copies of the body to make.
    pub count: Option<IntegerAttr>,
    /// Unrolls only if the trip count is constant.
    #[ttnn_attr(name = "runtimeDisable")]
    pub runtime_disable: Option<BoolAttr>,
    /// Unrolls it whole.
    pub full: Option<BoolAttr>,
    /// Hints for the unrolled loop.
    #[ttnn_attr(name = "followupUnrolled")]
    pub followup_unrolled: Option<LoopAnnotationAttr>,
    /// Hints for the remainder loop.
    #[ttnn_attr(name = "followupRemainder")]
    pub followup_remainder: Option<LoopAnnotationAttr>,
    /// Hints for every loop that results.
    #[ttnn_attr(name = "followupAll")]
    pub followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for unrolling an outer loop into its inner one.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_unroll_and_jam", alias = "loop_unroll_and_jam", format = "`<` struct(params) `>`")]
pub struct LoopUnrollAndJam {
    /// Switches the transformation off.
    pub disable: Option<BoolAttr>,
    /// How many copies of the body to make.
    pub count: Option<IntegerAttr>,
    /// Hints for the outer loop.
    #[ttnn_attr(name = "followupOuter")]
    pub followup_outer: Option<LoopAnnotationAttr>,
    /// Hints for the inner loop.
    #[ttnn_attr(name = "followupInner")]
    pub followup_inner: Option<LoopAnnotationAttr>,
    /// Hints for the remainder's outer loop.
    #[ttnn_attr(name = "followupRemainderOuter")]
    pub followup_remainder_outer: Option<LoopAnnotationAttr>,
    /// Hints for the remainder's inner loop.
    #[ttnn_attr(name = "followupRemainderInner")]
    pub followup_remainder_inner: Option<LoopAnnotationAttr>,
    /// Hints for every loop that results.
    #[ttnn_attr(name = "followupAll")]
    pub followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for hoisting invariant code out of a loop.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_licm", alias = "loop_licm", format = "`<` struct(params) `>`")]
pub struct LoopLicm {
    /// Switches the transformation off.
    pub disable: Option<BoolAttr>,
    /// Forbids a second copy of the loop for when nothing aliases.
    #[ttnn_attr(name = "versioningDisable")]
    pub versioning_disable: Option<BoolAttr>,
}

/// Hints for splitting a loop into several.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_distribute", alias = "loop_distribute", format = "`<` struct(params) `>`")]
pub struct LoopDistribute {
    /// Switches the transformation off.
    pub disable: Option<BoolAttr>,
    /// Hints for the loops without cyclic dependences.
    #[ttnn_attr(name = "followupCoincident")]
    pub followup_coincident: Option<LoopAnnotationAttr>,
    /// Hints for the others.
    #[ttnn_attr(name = "followupSequential")]
    pub followup_sequential: Option<LoopAnnotationAttr>,
    /// Hints for the copy that is not split.
    #[ttnn_attr(name = "followupFallback")]
    pub followup_fallback: Option<LoopAnnotationAttr>,
    /// Hints for every loop that results.
    #[ttnn_attr(name = "followupAll")]
    pub followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for software pipelining.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_pipeline", alias = "loop_pipeline", format = "`<` struct(params) `>`")]
pub struct LoopPipeline {
    /// Switches the transformation off.
    pub disable: Option<BoolAttr>,
    /// The cycles between the starts of two iterations.
    #[ttnn_attr(name = "initiationinterval")]
    pub initiation_interval: Option<IntegerAttr>,
}

/// What was peeled off a loop.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_peeled", alias = "loop_peeled", format = "`<` struct(params) `>`")]
pub struct LoopPeeled {
    /// How many iterations.
    pub count: Option<IntegerAttr>,
}

/// Hints for hoisting invariant conditions out of a loop.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.loop_unswitch", alias = "loop_unswitch", format = "`<` struct(params) `>`")]
pub struct LoopUnswitch {
    /// Forbids it for conditions that are invariant on some paths only.
    #[ttnn_attr(name = "partialDisable")]
    pub partial_disable: Option<BoolAttr>,
}

/// MLIR's code for a loop annotation. The lower ones are for debug information.
const LOOP_ANNOTATION: u64 = 18;

/// Stores loop annotations as MLIR does, and all else as text.
pub(in crate::llvm) struct LlvmEncoding;

impl Encoding for LlvmEncoding {
    fn write_attribute(&self, attr: Attribute, writer: &mut Writer<'_>) -> bool {
        let Some(annotation) = attr.cast::<LoopAnnotationAttr>(writer.ctx()) else { return false };
        let hints = annotation.value(writer.ctx());
        writer.varint(LOOP_ANNOTATION);
        writer.optional_attribute(hints.disable_nonforced);
        writer.optional_attribute(hints.vectorize);
        writer.optional_attribute(hints.interleave);
        writer.optional_attribute(hints.unroll);
        writer.optional_attribute(hints.unroll_and_jam);
        writer.optional_attribute(hints.licm);
        writer.optional_attribute(hints.distribute);
        writer.optional_attribute(hints.pipeline);
        writer.optional_attribute(hints.peeled);
        writer.optional_attribute(hints.unswitch);
        writer.optional_attribute(hints.must_progress);
        writer.optional_attribute(hints.is_vectorized);
        writer.optional_attribute(hints.start_loc);
        writer.optional_attribute(hints.end_loc);
        let has_accesses = !hints.parallel_accesses.is_empty();
        writer.byte(has_accesses.into());
        if has_accesses {
            writer.list(&hints.parallel_accesses, |writer, group| writer.optional_attribute(Some(group)));
        }
        true
    }

    fn read_attribute(&self, reader: &mut Reader<'_>) -> Result<Attribute, Diagnostic> {
        if reader.varint::<u64>()? != LOOP_ANNOTATION {
            return Err(reader.error("LLVM's debug information can be read only from text; dump the program as text"));
        }
        let hints = LoopAnnotation {
            disable_nonforced: reader.optional_attribute()?,
            vectorize: reader.optional_attribute()?,
            interleave: reader.optional_attribute()?,
            unroll: reader.optional_attribute()?,
            unroll_and_jam: reader.optional_attribute()?,
            licm: reader.optional_attribute()?,
            distribute: reader.optional_attribute()?,
            pipeline: reader.optional_attribute()?,
            peeled: reader.optional_attribute()?,
            unswitch: reader.optional_attribute()?,
            must_progress: reader.optional_attribute()?,
            is_vectorized: reader.optional_attribute()?,
            start_loc: reader.optional_attribute()?,
            end_loc: reader.optional_attribute()?,
            parallel_accesses: if reader.byte()? == 0 { Vec::new() } else { reader.list(read_group)? },
        };
        Ok(LoopAnnotationAttr::get(reader.ctx(), &hints).into())
    }
}

/// MLIR stores each group as if it could be absent.
fn read_group(reader: &mut Reader<'_>) -> Result<AccessGroupAttr, Diagnostic> {
    reader.optional_attribute()?.ok_or_else(|| reader.error("a loop annotation lacks one of its access groups"))
}
