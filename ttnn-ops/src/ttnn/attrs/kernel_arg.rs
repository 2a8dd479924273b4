//! The arguments of kernels, which are resolved when a program is launched.

use std::collections::HashSet;

use ttnn_ir::builtin::StringAttr;
use ttnn_ir::{AttrDef, AttrHandle, Attribute, Context, Diagnostic, ensure};

use crate::ttnn::CoreCoordAttr;

/// The address of a tensor's buffer.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_arg_address_of_tensor", format = "`<` $tensor_index `>`")]
pub struct KernelArgAddressOfTensor {
    /// Its place among the op's tensors.
    pub tensor_index: u64,
}

/// The index of a circular buffer.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_arg_cb_buffer_index", format = "`<` $buffer_index `>`")]
pub struct KernelArgCbBufferIndex {
    /// That index.
    pub buffer_index: u64,
}

/// The address of a global semaphore.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_arg_global_semaphore", format = "`<` $global_semaphore_index `>`")]
pub struct KernelArgGlobalSemaphore {
    /// Its place among the op's semaphores.
    pub global_semaphore_index: u64,
}

/// The value of a scalar operand.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_arg_scalar", format = "`<` $operand_index `>`")]
pub struct KernelArgScalar {
    /// Its place among the op's operands.
    pub operand_index: u64,
}

/// The id of one of the program's semaphores.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_arg_semaphore_at", format = "`<` $semaphore_index `>`")]
pub struct KernelArgSemaphoreAt {
    /// Its place in the program's list.
    pub semaphore_index: u64,
}

/// What a kernel needs to find the pages of a tensor.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_arg_tensor_accessor_args", format = "`<` $operand_index `>`")]
pub struct KernelArgTensorAccessorArgs {
    /// Its place among the op's operands.
    pub operand_index: u64,
}

/// A constant with a name.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.kernel_named_arg", format = "`<` struct(params) `>`")]
pub struct KernelArgNamedArg {
    /// What the kernel calls it.
    pub name: StringAttr,
    /// Its value.
    pub value: u32,
}

/// The arguments that one core gets at launch.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.core_runtime_args", format = "`<` struct($core_coord) `,` `args` `=` `[` $args `]` `>`")]
pub struct CoreRuntimeArgs {
    /// The core.
    pub core_coord: CoreCoordAttr,
    /// Its arguments.
    pub args: Vec<Attribute>,
}

/// Checks that each argument of a kernel is known by the time that it is needed.
pub(super) fn verify_arguments(
    ctx: &Context,
    ct_args: &[Attribute],
    common_rt_args: &[Attribute],
    rt_args: &[CoreRuntimeArgsAttr],
) -> Result<(), Diagnostic> {
    let suits_both = |arg: Attribute| {
        arg.is::<KernelArgCbBufferIndexAttr>(ctx)
            || arg.is::<KernelArgSemaphoreAtAttr>(ctx)
            || arg.is::<KernelArgScalarAttr>(ctx)
    };
    for &arg in ct_args {
        ensure!(
            suits_both(arg) || arg.is::<KernelArgTensorAccessorArgsAttr>(ctx),
            "`ct_args` has {}, expected a buffer index, a semaphore, a scalar or a tensor accessor",
            arg.display(ctx)
        );
    }
    for &arg in common_rt_args {
        ensure!(
            suits_both(arg)
                || arg.is::<KernelArgAddressOfTensorAttr>(ctx)
                || arg.is::<KernelArgGlobalSemaphoreAttr>(ctx)
                || arg.is::<KernelArgNamedArgAttr>(ctx),
            "`common_rt_args` has {}, expected a buffer index, a semaphore, a scalar, a tensor's address or a named argument",
            arg.display(ctx)
        );
    }
    let mut cores = HashSet::new();
    for core in rt_args.iter().map(|args| args.value(ctx).core_coord) {
        ensure!(cores.insert(core), "`rt_args` has the core {} twice, expected each core once", core.value(ctx));
    }
    Ok(())
}
