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

use super::movement::card::{self, Route};
use crate::error::{Result, ensure};
use crate::mesh::MeshTensor;
use crate::model::{Card, Flow, Kernels, Run};
use crate::target::TensorSpec;
use ttnn_tensor::compute::typecast::typecast;
use ttnn_tensor::tensor::{DType, Dims, Tensor};

pub(super) fn register(kernels: &mut Kernels) {
    kernels.add::<GetDeviceOp>(|_, _| Ok(()));
    // Making room, and copying between the host and a chip, runs no program.
    kernels.op::<EmptyOp>().per_shard(|(), _, run| Tensor::zeros(run.dtype(), run.shape())).card(|(), _, _| Ok(()));
    kernels.op::<AllocOp>().per_shard(|(), _, run| Tensor::zeros(run.dtype(), run.shape())).card(|(), _, _| Ok(()));
    kernels.op::<FromDeviceOp>().on_mesh(|(), op, _| Ok(op.input().clone())).card(|(), _, _| Ok(()));
    kernels.op::<ToDeviceOp>().on_mesh(|(), op, _| Ok(op.input().clone())).card(|(), _, _| Ok(()));

    kernels.add::<AssignOp>(|op, _| Ok(op.input().clone()));
    kernels
        .op::<ToLayoutOp>()
        .on_mesh(|(), op, _| Ok(op.input().clone()))
        .card(|(), op, card| layout_rule(card, op.input()));
    kernels
        .op::<ToMemoryConfigOp>()
        .on_mesh(|(), op, _| Ok(op.input().clone()))
        .card(|(), op, card| memory_rule(card, op.input()));
    kernels
        .op::<ToTensorSpecOp>()
        .on_mesh(|(), op, _| Ok(op.input().clone()))
        .card(|(), op, card| spec_rule(card, op.input()));
    kernels
        .op::<TypecastOp>()
        .decode(|op, _| Ok(op.input().on_device()))
        .per_shard(
            |&on_device, op, run| {
                if on_device { typecast(op.input(), run.dtype()) } else { op.input().cast(run.dtype()) }
            },
        )
        .card(|_, op, card| typecast_rule(card, op.input()));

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

fn layout_rule(card: &mut Card<'_>, input: &TensorSpec) -> Result<()> {
    let result = card.result().clone();
    if card.is_view() {
        return Ok(());
    }
    // Before the compiler has split it into single steps, this op may stand for any change.
    if !input.on_device() || !result.on_device() || input.is_tiled() == result.is_tiled() {
        card.unchecked();
        return Ok(());
    }
    let mut route = Route::new(input);
    if result.is_tiled() {
        route.then(result, card::tilize);
    } else {
        ensure!(
            input.dtype() == result.dtype() || (input.dtype() == DType::Bfp8 && result.dtype() == DType::Bf16),
            Refused: "it untilizes {} to {}, but only bfp8 may change on the way, to bf16; typecast it first",
            input.dtype(),
            result.dtype()
        );
        route.then(result, card::untilize);
    }
    route.into_result(card)
}

/// The compiler chooses the steps for this op later. There is little choice if it only changes the layout of shards.
fn spec_rule(card: &mut Card<'_>, input: &TensorSpec) -> Result<()> {
    let result = card.result();
    if card.is_view() || (input.is_sharded() && input.same_memory_config(result) && input.dtype() == result.dtype()) {
        return layout_rule(card, input);
    }
    card.unchecked();
    Ok(())
}

fn memory_rule(card: &mut Card<'_>, input: &TensorSpec) -> Result<()> {
    let mut route = Route::new(input);
    if input.on_device() && card.result().on_device() {
        route.move_to(card.result());
    }
    route.into_result(card)
}

fn typecast_rule(card: &mut Card<'_>, input: &TensorSpec) -> Result<()> {
    let mut route = Route::new(input);
    if input.on_device() && card.result().on_device() {
        route.then(card.result().clone(), card::typecast);
    }
    route.into_result(card)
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
