//! Ops that carry device code of their own.

use ttnn_ir::builtin::{RankedTensorType, StringAttr, SymbolRefAttr};
use ttnn_ir::prelude::*;
use ttnn_ir::{SymbolTables, VerifySymbolUses};

use crate::check::{Callee, Checked, Number, Text, each, fields, types_of};
use crate::ttcore::traits::NonCacheable;
use crate::ttnn::traits::CheckTileType;
use crate::ttnn::{
    KernelArgAddressOfTensorAttr, KernelArgSemaphoreAtAttr, MeshProgramDescriptorAttr, Program, ProgramAttr,
    shared_arguments,
};

ops![GenericOp, D2MSubgraphOp, TTLangOp];

/// Runs a program of custom kernels, which write their results into some of the operands.
#[derive(OpDef)]
#[ttnn_op(name = "ttnn.generic", traits(CheckTileType, NonCacheable, Unrepeatable), effects(Read, Write))]
pub struct Generic {
    pub inputs_and_outputs: Vec<Operand<RankedTensorType>>,
    pub additional_args: Vec<Operand<Type>>,
    pub program: GenericProgramAttr,
}

impl Verify for GenericOp {
    fn verify(self, ctx: &Context) -> Checked {
        let fits = |program: &Program| program_fits(ctx, program, self.inputs_and_outputs(ctx).len());
        match self.program(ctx) {
            GenericProgram::Uniform(program) => fits(program),
            GenericProgram::PerRange(mesh) => {
                each(&mesh.mesh_programs, |part| fits(part.value(ctx).program.value(ctx)))
            }
        }
    }
}

/// The arguments of the program's kernels refer only to tensors and semaphores that exist.
fn program_fits(ctx: &Context, program: &Program, tensors: usize) -> Checked {
    Number::measure("number", "inputs_and_outputs", tensors).positive()?;
    let exists = |what: &str, index: u64, count: usize| -> Checked {
        ensure!(index < count as u64, "a kernel of `program` refers to {what} {index}, expected one below {count}");
        Ok(())
    };
    for argument in program.kernels.iter().flat_map(|&kernel| shared_arguments(ctx, kernel)) {
        if let Some(address) = argument.cast::<KernelArgAddressOfTensorAttr>(ctx) {
            exists("tensor", address.value(ctx).tensor_index, tensors)?;
        } else if let Some(semaphore) = argument.cast::<KernelArgSemaphoreAtAttr>(ctx) {
            exists("semaphore", semaphore.value(ctx).semaphore_index, program.semaphores.len())?;
        }
    }
    Ok(())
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

impl VerifySymbolUses for D2MSubgraphOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let callee = Callee::find(ctx, symbols, self.operation(), "d2m_func", self.d2m_func_attr(ctx).root(ctx))?;
        callee.takes(&types_of(ctx, self.inputs(ctx)))?;
        callee.returns(&types_of(ctx, self.results(ctx)))
    }
}

/// Calls a kernel written in tt-lang.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttnn.tt_lang_op",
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

impl Verify for TTLangOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => kernel_id, version_tag, arg_roles);
        calls_tt_lang(ctx, self.into(), [kernel_id, version_tag], arg_roles)
    }
}

/// The kernel has its `names`, and `op` has a role for each operand and a destination for each result.
pub(crate) fn calls_tt_lang(ctx: &Context, op: Operation, names: [Text<'_>; 2], arg_roles: Text<'_>) -> Checked {
    each(&names, |text| text.require(!text.value.is_empty(), "a name"))?;
    let inputs = op.operands(ctx);
    let results = op.results(ctx);
    let result_count = Number::measure("number", "results", results.len());
    result_count.between(1, Number::measure("number", "inputs", inputs.len()))?;

    let sources = inputs.len() - results.len();
    let roles = || (0..inputs.len()).map(|index| if index < sources { "in" } else { "out" });
    ensure!(
        arg_roles.value.split(',').map(str::trim_ascii).eq(roles()),
        "`arg_roles` is {:?}, expected {:?}: a role for each operand, ending in one \"out\" for each result",
        arg_roles.value,
        roles().collect::<Vec<_>>().join(",")
    );
    for (index, (result, destination)) in results.iter().zip(&inputs[sources..]).enumerate() {
        ensure!(
            result.ty(ctx) == destination.ty(ctx),
            "result {index} has type {}, expected {}, like its destination",
            result.ty(ctx).display(ctx),
            destination.ty(ctx).display(ctx)
        );
    }
    Ok(())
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
