//! Ops that open the device, make room on it, and move tensors between memories, layouts and element types.
//!
//! Data is always dense and row-major on the host, so a move shares its input. The executor accounts the new buffer,
//! and converts the elements if the result's type has others.

use ttnn_ir::Op;
use ttnn_ops::ttnn::{
    AllocOp, AllocateMoeComputeSemaphoreOp, AssignOp, CopyOp, CreateGlobalSemaphoreOp, EmptyOp, FromDeviceOp,
    GetDeviceOp, ResetGlobalSemaphoreOp, ToDeviceOp, ToLayoutOp, ToMemoryConfigOp, ToTensorSpecOp, TypecastOp,
    WriteTensorOp,
};

use crate::error::{Result, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Flow, Kernels, Run};
use ttnn_tensor::compute::typecast::typecast;
use ttnn_tensor::tensor::{Dims, Tensor};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add::<GetDeviceOp>(|_, _| Ok(()));
    kernels.add_per_shard::<EmptyOp>(|_, run| Tensor::zeros(run.dtype(), run.shape()));
    kernels.add_per_shard::<AllocOp>(|_, run| Tensor::zeros(run.dtype(), run.shape()));

    kernels.add::<AssignOp>(|op, _| Ok(op.input().clone()));
    kernels.add::<FromDeviceOp>(|op, _| Ok(op.input().clone()));
    kernels.add::<ToDeviceOp>(|op, _| Ok(op.input().clone()));
    kernels.add::<ToLayoutOp>(|op, _| Ok(op.input().clone()));
    kernels.add::<ToMemoryConfigOp>(|op, _| Ok(op.input().clone()));
    kernels.add::<ToTensorSpecOp>(|op, _| Ok(op.input().clone()));
    kernels.op::<TypecastOp>().decode(|op, _| Ok(op.input().on_device())).per_shard(|&on_device, op, run| {
        if on_device { typecast(op.input(), run.dtype()) } else { op.input().cast(run.dtype()) }
    });

    kernels.add::<CopyOp>(|op, run| overwrite(op.dst(), op.src(), run));
    kernels.add::<WriteTensorOp>(|op, run| overwrite(op.device_tensor(), op.host_tensor(), run));

    // Ops run one after another, so a semaphore has nothing to order.
    kernels.add::<AllocateMoeComputeSemaphoreOp>(|_, _| Ok(()));
    kernels.add::<CreateGlobalSemaphoreOp>(|_, _| Ok(()));
    kernels.add::<ResetGlobalSemaphoreOp>(|_, _| Ok(()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(
        Flow::Converts,
        &[
            AssignOp::INFO,
            CopyOp::INFO,
            FromDeviceOp::INFO,
            ToDeviceOp::INFO,
            ToLayoutOp::INFO,
            ToMemoryConfigOp::INFO,
            ToTensorSpecOp::INFO,
            TypecastOp::INFO,
            WriteTensorOp::INFO,
        ],
    );
}

fn overwrite(destination: &MeshTensor, source: &MeshTensor, run: &Run<'_>) -> Result<()> {
    let spec = run.spec(destination);
    ensure!(
        source.shape() == spec.shape(),
        "cannot write a {} tensor into a {} one",
        Dims(source.shape()),
        Dims(spec.shape())
    );
    *run.update(destination)? = source.cast(spec.dtype(), run.spec(source).on_device())?;
    Ok(())
}
