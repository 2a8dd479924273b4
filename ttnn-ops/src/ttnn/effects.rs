//! Effects on memory that tt-mlir's definitions leave out, but that rewriting must respect.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::prelude::*;
use ttnn_ir::{Effect, EffectOn, MemoryEffects};

use super::{Conv1dOp, Conv2dConfig, Conv2dOp, ConvTranspose2dOp, DeallocateOp, ResetGlobalSemaphoreOp, TensorLayout};

/// With `force` the buffer goes even while views share it, which to them is as good as a write.
impl MemoryEffects for DeallocateOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        self.force(ctx).then(|| Effect::Write.on(self.input(ctx))).into_iter().collect()
    }
}

impl MemoryEffects for ResetGlobalSemaphoreOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
        vec![Effect::Write.on(self.semaphore(ctx))]
    }
}

/// A convolution that is told to deallocate its activation does so if that is in L1.
fn frees_activation(
    ctx: &Context,
    input: TypedValue<RankedTensorType>,
    config: Option<&Conv2dConfig>,
) -> Vec<EffectOn> {
    let is_told = config.is_some_and(|config| config.deallocate_activation == Some(true));
    let in_l1 = TensorLayout::of(ctx, input.ty(ctx)).is_some_and(|layout| layout.buffer_type.is_l1());
    (is_told && in_l1).then(|| Effect::Free.on(input)).into_iter().collect()
}

macro_rules! convolutions {
    ($($op:ty),+) => {$(
        impl MemoryEffects for $op {
            fn memory_effects(&self, ctx: &Context) -> Vec<EffectOn> {
                frees_activation(ctx, self.input(ctx), self.conv2d_config(ctx))
            }
        }
    )+};
}

convolutions!(Conv1dOp, Conv2dOp, ConvTranspose2dOp);
