//! Traits that `ttnn` ops share.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::{Context, Diagnostic, OpTrait, Operation, ensure};

use crate::ttcore::TileType;
use crate::ttnn::TensorLayout;

marker_traits! {
    /// The op applies one function to each element of a tensor.
    ElementwiseUnary;
    /// The op applies one function to each pair of matching elements of two tensors.
    ElementwiseBinary;
    /// Without a device operand, the op makes a host tensor.
    CanExecuteOnHost;
    /// The op needs buffers or semaphores on other chips, which must be made before it runs.
    Distributed;
}

/// No result is a tensor of tiles, unless those hold block floats, which have no type of their own. Otherwise a
/// tensor's elements are numbers, and only its layout says that they are tiled.
#[derive(Clone, Copy, Debug)]
pub struct CheckTileType;

impl OpTrait for CheckTileType {
    const NAME: &'static str = "CheckTileType";

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        for (index, tensor) in tensor_results(ctx, op) {
            let element = tensor.element_type(ctx);
            if element.is::<TileType>(ctx) {
                let data_type = TensorLayout::of(ctx, tensor).and_then(|layout| layout.data_type);
                let Some(expected) = data_type.map(|data_type| data_type.element_type(ctx)) else {
                    ttnn_ir::bail!(
                        "result #{index} is a tensor of tiles without a layout, expected a #ttnn.ttnn_layout"
                    );
                };
                ensure!(
                    element == expected,
                    "result #{index} has elements of type {}, expected {}, the number format of its layout",
                    element.display(ctx),
                    expected.display(ctx)
                );
            }
        }
        Ok(())
    }
}

/// The op learns from its result's layout what to make, so there must be one.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "TTNNLayoutOpInterface")]
pub struct ResultHasLayout;

impl OpTrait for ResultHasLayout {
    const NAME: &'static str = "ResultHasLayout";

    fn verify(ctx: &Context, op: Operation) -> Result<(), Diagnostic> {
        for (index, tensor) in tensor_results(ctx, op) {
            ensure!(
                TensorLayout::of(ctx, tensor).is_some(),
                "result #{index} has no layout, expected a #ttnn.ttnn_layout as the encoding of its type"
            );
        }
        Ok(())
    }
}

fn tensor_results(ctx: &Context, op: Operation) -> impl Iterator<Item = (usize, RankedTensorType)> {
    op.results(ctx).iter().enumerate().filter_map(|(index, result)| Some((index, result.ty(ctx).cast(ctx)?)))
}
