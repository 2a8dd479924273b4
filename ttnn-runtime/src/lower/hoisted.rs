//! Calls into `ttcore.cpu_module`, where tt-mlir puts the functions that it has hoisted to the host's CPU.
//!
//! The device module only declares such a function. The CPU module defines one of the same name.

use std::sync::Arc;

use ttnn_dialects::llvm;
use ttnn_ir::builtin::{ModuleOp, VerbatimOp};
use ttnn_ir::func::FuncOp;
use ttnn_ir::{Context, Operation};
use ttnn_ops::ttcore::CPUModuleOp;
use ttnn_tensor::DType;

use super::draft::{Draft, Signature};
use super::entry::{body, name_of};
use super::functions::Lowering;
use super::kernel::opaque;
use super::program::{Action, DecodedKernel, KernelCall};
use crate::error::{Result, ensure};
use crate::host::{CpuProgram, check_passable};
use crate::mesh::Route;
use crate::model::{Arithmetic, Body, HostResult, Kernel, Kernels};
use crate::target::TensorSpec;

impl Lowering<'_> {
    /// Plans the call `op` of a function that has no body where it is declared.
    pub(super) fn hoisted_call(
        &mut self,
        draft: &mut Draft,
        op: Operation,
        declaration: Operation,
        types: Signature,
    ) -> Result<Action> {
        let ctx = self.ctx;
        let Some(module) = self.cpu_module(declaration) else {
            self.missing.add_callee(op, declaration);
            return Ok(opaque(types));
        };
        let definition = self.symbols.lookup_in(ctx, module, name_of(ctx, declaration));
        match definition {
            Some(function) if function.is::<FuncOp>(ctx) && body(ctx, function).is_some() => {
                if let Some(foreign) = first_op_without_kernel(ctx, function, self.kernels) {
                    self.missing.add_hoisted(op, format!("'{}'", foreign.name(ctx)));
                    return Ok(opaque(types));
                }
                let callee = self.called_from(draft, function)?;
                let function = &self.program.functions[callee];
                check_passes("argument", types.operands.iter(), function.parameter_specs())?;
                check_passes("result", function.return_specs(), types.results.iter())?;
                return Ok(Action::HostCall(callee));
            }
            Some(function) if function.is::<llvm::FuncOp>(ctx) => {
                return self.llvm_call(module, name_of(ctx, declaration), types);
            }
            Some(other) => self.missing.add_hoisted(op, format!("'{}'", other.name(ctx))),
            None => match unread_code(ctx, module) {
                Some(code) => self.missing.add_hoisted(op, code),
                None => self.missing.add_callee(op, declaration),
            },
        }
        Ok(opaque(types))
    }

    /// Plans a call of the `llvm.func` called `name`, which each chip makes through its helper.
    fn llvm_call(&self, module: Operation, name: &str, types: Signature) -> Result<Action> {
        for spec in types.operands.iter().chain(types.results.iter()) {
            check_passable(spec)?;
        }
        if self.dry_run {
            return Ok(opaque(types));
        }
        let program = CpuProgram::compile(self.ctx, module, &format!("{name}_helper"))?;
        let kernel = Kernel {
            card: None,
            decode: Box::new(|_| Ok(Box::new(()))),
            body: Body::PerShard(Box::new(move |_, run| {
                Ok(program.call_helper(run.ctx(), run.operands(), run.results())?.into())
            })),
            host_result: Box::new(|_| HostResult::PerChip),
            is_collective: false,
            is_builtin: true,
        };
        let mut call = KernelCall::allocating(types.operands, &types.results);
        call.kernel = Some(DecodedKernel {
            kernel: Arc::new(kernel),
            decoded: Arc::new(()),
            arithmetic: Arithmetic::Ideal,
            route: Route::default(),
            host_result: HostResult::PerChip,
        });
        Ok(Action::Kernel(call))
    }

    /// The module inside the `ttcore.cpu_module` of the program that `op` is part of.
    fn cpu_module(&mut self, op: Operation) -> Option<Operation> {
        let ctx = self.ctx;
        *self.cpu_module.get_or_insert_with(|| {
            let wrapper =
                op.ancestors(ctx).flat_map(|scope| children(ctx, scope)).find(|op| op.is::<CPUModuleOp>(ctx))?;
            children(ctx, wrapper).find(|op| op.is::<ModuleOp>(ctx))
        })
    }
}

fn children(ctx: &Context, op: Operation) -> impl Iterator<Item = Operation> {
    op.regions(ctx).iter().flat_map(|region| region.ops(ctx))
}

fn first_op_without_kernel(ctx: &Context, function: Operation, kernels: &Kernels) -> Option<Operation> {
    children(ctx, function).find(|&op| kernels.get(ctx, op).is_none())
}

/// Says what a CPU module holds whose text was kept as it is, because the parser lacks one of its ops.
fn unread_code(ctx: &Context, module: Operation) -> Option<String> {
    let text = children(ctx, module).find_map(|op| op.cast::<VerbatimOp>(ctx))?;
    Some(format!("code that cannot be read ({})", text.reason(ctx)))
}

/// Checks that what is `given` can be passed for what is `expected`. On the CPU, integers have no sign.
fn check_passes<'a, 'b>(
    noun: &str,
    given: impl Iterator<Item = &'a TensorSpec> + Clone,
    expected: impl Iterator<Item = &'b TensorSpec> + Clone,
) -> Result<()> {
    let found = given.clone().count();
    let wanted = expected.clone().count();
    ensure!(found == wanted, "has {found} for the number of {noun}s, but {wanted} is expected");
    let signless = |spec: &TensorSpec| if spec.dtype() == DType::U32 { DType::I32 } else { spec.dtype() };
    for (index, (given, expected)) in given.zip(expected).enumerate() {
        ensure!(
            given.shape() == expected.shape() && signless(given) == signless(expected),
            "has {noun} #{index} as ({given}), but ({expected}) is expected"
        );
    }
    Ok(())
}
