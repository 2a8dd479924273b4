//! Ops that carry device code of their own.

use ttnn_ir::builtin::{RankedTensorType, StringAttr, SymbolRefAttr};
use ttnn_ir::prelude::*;

use crate::ttcore::traits::NonCacheable;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{MeshProgramDescriptorAttr, ProgramAttr};

/// Runs a program of custom kernels, which write their results into some of the operands.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.generic", traits(Pure, CheckTileType, NonCacheable, Unrepeatable), effects(Read, Write), verify)]
pub struct Generic {
    pub inputs_and_outputs: Vec<Operand<RankedTensorType>>,
    pub additional_args: Vec<Operand<Type>>,
    pub program: GenericProgramAttr,
}

/// Calls a function that is compiled into custom kernels.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttnn.d2m_subgraph",
    effects(Read, Write),
    verify_symbol_uses,
    format = "$d2m_func attr-dict `\\n` `ins` `(` $inputs `:` type($inputs) `)` \
              `\\n` `outs` `(` $outputs `:` type($outputs) `)` (`:` type($results)^)?"
)]
pub struct D2MSubgraph {
    pub inputs: Vec<Operand<RankedTensorType>>,
    /// The tensors that the results are written into.
    pub outputs: Vec<Operand<RankedTensorType>>,
    pub d2m_func: SymbolRefAttr,
    pub results: Vec<OpResult<RankedTensorType>>,
}

/// Calls a kernel written in tt-lang.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttnn.tt_lang_op",
    verify,
    format = "`(` $inputs `)` attr-dict `:` `(` type($inputs) `)` `->` `(` type($results) `)`"
)]
pub struct TTLang {
    /// Its inputs, followed by one destination for each result.
    pub inputs: Vec<Operand<RankedTensorType>>,
    pub kernel_id: StringAttr,
    pub version_tag: StringAttr,
    /// `in` or `out` for each operand, separated by commas.
    pub arg_roles: StringAttr,
    #[ttnn_op(default = "")]
    pub shard_spec: StringAttr,
    /// The compiled kernel, once there is one.
    pub kernel_artifact: Option<StringAttr>,
    pub results: Vec<OpResult<RankedTensorType>>,
}

attr_one_of! {
    /// The kernels that `generic` runs.
    pub struct GenericProgramAttr;
    /// What a [`GenericProgramAttr`] holds.
    pub enum GenericProgram {
        /// One program for every chip.
        Uniform(ProgramAttr),
        /// A program for each part of the mesh.
        PerRange(MeshProgramDescriptorAttr),
    }
}
