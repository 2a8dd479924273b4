//! Ops that place tensors in memory, and calls of device code.

use ttnn_ir::builtin::{AffineMapAttr, I64Attr, MemRefType, RankedTensorType, StringAttr};
use ttnn_ir::prelude::*;

use crate::check::{Checked, fields};
use crate::rules::{Mesh, Output, ShapeRule, Shapes, VerifyShapes};
use crate::ttcore::{MemorySpace, MemorySpaceAttr, MetalLayoutAttr};
use crate::ttnn::TensorLayout;
use crate::ttnn::ops::custom::calls_tt_lang;

ops![ToLayoutOp, TTNNMetalLayoutCastOp, AllocOp, DeallocOp, TTLangOp];

/// Copies `input` into the element type and the layout of `output`.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttir.to_layout",
    traits(VerifyShapes),
    rules(ShapeRule),
    format = "$input `,` $output `:` type($input) `into` type($output) \
              (`hostInfo` `=` $layout^)? attr-dict (`->` type($results)^)?"
)]
pub struct ToLayout {
    pub input: Operand<TensorOrMemRefType>,
    #[ttnn_op(dps_init)]
    pub output: Operand<TensorOrMemRefType>,
    /// How the host holds the tensor.
    pub layout: Option<MetalLayoutAttr>,
    pub results: Vec<OpResult<RankedTensorType>>,
}

impl ShapeRule for ToLayoutOp {
    const INFERS: bool = false;

    fn shapes(ctx: &Context, op: Self::Adaptor<'_, Type>, _: Mesh) -> Checked<Shapes> {
        // With memrefs it works in place, and has no result.
        let is_tensor = op.output().is::<RankedTensorType>(ctx);
        ensure!(
            op.input().is::<RankedTensorType>(ctx) == is_tensor,
            "mixes a tensor and a memref, expected two of a kind"
        );
        Ok(if is_tensor { Output::like(op.output()).into() } else { Shapes::default() })
    }
}

/// The same memory, with a `ttnn` layout in the place of a `ttcore` one, or the other way round.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttir.ttnn_metal_layout_cast",
    traits(Pure, ViewLike),
    format = "$input attr-dict `:` type($input) `->` type($result)"
)]
pub struct TTNNMetalLayoutCast {
    pub input: Operand<TensorOrMemRefType>,
    pub virtual_grid_inverse_mapping: Option<AffineMapAttr>,
    pub virtual_grid_forward_mapping: Option<AffineMapAttr>,
    pub result: OpResult<TensorOrMemRefType>,
}

impl Verify for TTNNMetalLayoutCastOp {
    fn verify(self, ctx: &Context) -> Checked {
        let has_ttnn_layout =
            |value: Value| value.ty(ctx).cast(ctx).and_then(|tensor| TensorLayout::of(ctx, tensor)).is_some();
        let differ = has_ttnn_layout(*self.input(ctx)) != has_ttnn_layout(*self.result(ctx));
        ensure!(differ, "expected a #ttnn.ttnn_layout on exactly one of `input` and `result`");
        Ok(())
    }
}

/// A tensor at a fixed place in memory, whose contents are undefined.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.alloc")]
pub struct Alloc {
    pub address: I64Attr,
    /// In bytes.
    pub size: I64Attr,
    pub memory_space: MemorySpaceAttr,
    pub result: OpResult<RankedTensorType>,
}

impl Verify for AllocOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => address, size, result);
        let Some(layout) = result.ty.encoding(ctx).and_then(|encoding| encoding.cast::<MetalLayoutAttr>(ctx)) else {
            bail!("the type of `result` has no layout, expected a #ttcore.metal_layout");
        };
        size.non_zero()?;
        let space = self.memory_space(ctx);
        let expected = layout.value(ctx).memory_space;
        ensure!(space == expected, "`memory_space` is {space}, expected {expected}, like the layout of `result`");
        match space {
            MemorySpace::System | MemorySpace::Mmio => address.equals(0),
            MemorySpace::Dram | MemorySpace::L1 => address.non_zero(),
            MemorySpace::Dst => Ok(()),
        }
    }
}

/// Frees the memory of a tensor that `alloc` made.
#[derive(OpDef)]
#[ttnn_op(name = "ttir.dealloc")]
pub struct Dealloc {
    pub result: Operand<RankedTensorType>,
}

/// Calls a kernel written in tt-lang.
#[derive(OpDef)]
#[ttnn_op(
    name = "ttir.tt_lang_op",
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
    pub results: Vec<OpResult<RankedTensorType>>,
}

impl Verify for TTLangOp {
    fn verify(self, ctx: &Context) -> Checked {
        fields!(self, ctx => kernel_id, version_tag, arg_roles);
        calls_tt_lang(ctx, self.into(), [kernel_id, version_tag], arg_roles)
    }
}

type_constraint! {
    /// A ranked tensor or a memref.
    pub struct TensorOrMemRefType(Type): "a ranked tensor or a memref" =
        |ctx, ty| ty.is::<RankedTensorType>(ctx) || ty.is::<MemRefType>(ctx)
}
