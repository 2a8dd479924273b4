//! What `ttnn-ops` has beside its generated classes, which the tests of the catalog pin.

use ttnn_ir::builtin::RankedTensorType;
use ttnn_ir::text::ParseOptions;
use ttnn_ir::*;
use ttnn_ops::ttcore::{DataType, Tile};
use ttnn_ops::ttnn::*;
use ttnn_ops::upgrade::*;
use ttnn_ops::v2025::LeakyReluOp;

#[rustfmt::skip]
fn signatures<'a>() {
    let _: fn(BufferType) -> bool = BufferType::is_device;
    let _: fn(BufferType) -> bool = BufferType::is_l1;

    let _: fn(&Changes) -> bool = Changes::is_empty;
    let _: fn(&Changes) -> Vec<(&'static str, usize)> = |a| Changes::iter(a).collect();

    let _: fn(CoreRangeAttr, &Context) -> (CoreCoord, CoreCoord) = CoreRangeAttr::corners;

    let _: fn(CoreRangeSetAttr, &Context) -> u64 = CoreRangeSetAttr::core_count;
    let _: fn(CoreRangeSetAttr, &Context) -> Option<(CoreCoord, CoreCoord)> = CoreRangeSetAttr::bounding_box;

    let _: fn(&Context, Type) -> Option<DataType> = DataType::of;
    let _: fn(DataType, &Context) -> Type = DataType::element_type;
    let _: fn(DataType) -> bool = DataType::is_float;
    let _: fn(DataType) -> bool = DataType::is_block_float;

    let _: fn(&mut Builder<'_>, Value, Value, f32) -> LeakyReluOp = LeakyReluOp::build_unary;

    let _: fn(&'a Context, RankedTensorType) -> Option<TensorLayout<'a>> = TensorLayout::of;
    let _: fn(&'a Context, Attribute) -> Option<TensorLayout<'a>> = TensorLayout::from_attr;
    let _: fn(&TensorLayout<'a>) -> bool = TensorLayout::is_tiled;
    let _: fn(&TensorLayout<'a>) -> Layout = TensorLayout::layout;
    let _: fn(&TensorLayout<'a>) -> bool = TensorLayout::is_sharded;
    let _: fn(&TensorLayout<'a>) -> Vec<i64> = TensorLayout::scalar_shard_shape;

    let _: fn(TensorMemoryLayout) -> bool = TensorMemoryLayout::is_sharded;

    let _: fn(DataType) -> Tile = Tile::new;

    let _: fn(&Context, &[i64], DataType) -> RankedTensorType = tensor_type;
    let _: fn(&Context, &[i64], DataType, Layout, BufferType) -> RankedTensorType = tensor_type_in;
    let _: fn(&Context, RankedTensorType, &[i64]) -> RankedTensorType = with_shape;
    let _: fn(&mut Context, &str, &ParseOptions) -> Result<Upgraded, Diagnostic> = parse;
}
