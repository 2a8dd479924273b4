//! Ops that carry device code.

use ttnn_ir::{AttrHandle, Context, SymbolTables, Verify, VerifySymbolUses, ensure};

use crate::check::{Callee, Checked, Number, each, fields, types_of};
use crate::ttnn::*;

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

impl VerifySymbolUses for D2MSubgraphOp {
    fn verify_symbol_uses(self, ctx: &Context, symbols: &mut SymbolTables) -> Checked {
        let callee = Callee::find(ctx, symbols, self.operation(), "d2m_func", self.d2m_func_attr(ctx).root(ctx))?;
        callee.takes(&types_of(ctx, self.inputs(ctx)))?;
        callee.returns(&types_of(ctx, self.results(ctx)))
    }
}

impl Verify for TTLangOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => kernel_id, version_tag, arg_roles);
        each(&[kernel_id, version_tag], |text| text.require(!text.value.is_empty(), "a name"))?;
        let (inputs, results) = (self.inputs(ctx), self.results(ctx));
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
        for (index, result) in results.iter().enumerate() {
            let (found, expected) = (result.ty(ctx), inputs[sources + index].ty(ctx));
            let (show_found, show_expected) = (found.display(ctx), expected.display(ctx));
            ensure!(
                found == expected,
                "result {index} has type {show_found}, expected {show_expected}, like its destination"
            );
        }
        Ok(())
    }
}
