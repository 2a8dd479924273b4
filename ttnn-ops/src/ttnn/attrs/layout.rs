//! The encodings of tensor types: where a tensor lives, and in what order.

use ttnn_ir::builtin::{AffineMap, MemRefType};
use ttnn_ir::{AttrDef, AttrHandle, Context, Diagnostic, Verify, bail, ensure};

use crate::ttcore::{GridAttr, TensorMeshAttr};
use crate::ttnn::{
    BufferType, BufferTypeAttr, CoreRangeSetAttr, ShardDistributionStrategyAttr, ShardOrientationAttr,
    TensorMemoryLayout, TensorMemoryLayoutAttr,
};

/// The order of a tensor's elements.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.layout", format = "`<` $value `>`")]
pub enum Layout {
    /// Row after row.
    RowMajor,
    /// Tile after tile.
    Tile,
    /// No order was chosen.
    Invalid,
}

/// Where a tensor lives and how it is cut into shards.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.ttnn_layout",
    alias = "ttnn_layout",
    verify,
    format = "`<` $linear `,` `<` custom<DimensionList>($grid_shape) `>` `,` (`mesh` `=` $tensor_mesh^ `,`)?
              $memref (`,` $mem_layout^)? (`,` `core_ranges` `=` $core_range_set^)?
              (`,` `ignorePhysicalLayout` `=` $ignore_physical_layout^)? `>`"
)]
pub struct TtnnLayout {
    /// From an index of the tensor to a row and a column of its flattened form.
    pub linear: AffineMap,
    /// The cores that it is cut over, along each axis.
    pub grid_shape: Vec<i64>,
    /// One shard. Its shape counts tiles when its elements are tiles, and its memory space is a [`BufferTypeAttr`].
    pub memref: MemRefType,
    /// How it is spread over the banks. Absent on the host.
    pub mem_layout: Option<TensorMemoryLayoutAttr>,
    /// The mesh that it lives on.
    pub tensor_mesh: Option<TensorMeshAttr>,
    /// Whether the grid and the shard shape are left for the op to choose.
    #[ttnn_attr(default)]
    pub ignore_physical_layout: bool,
    /// The cores that hold the shards of a sharded tensor.
    pub core_range_set: Option<CoreRangeSetAttr>,
}

/// Like [`TtnnLayout`], for shards that keep the tensor's rank.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.ttnn_nd_layout",
    format = "`<` $grid `,` $memref `,` $mem_layout (`,` $shard_orientation^)? (`,` $shard_distribution_strategy^)?
              `>`"
)]
pub struct TtnnNdLayout {
    /// The cores that hold the shards.
    pub grid: GridAttr,
    /// One shard. Its memory space is a [`BufferTypeAttr`].
    pub memref: MemRefType,
    /// How it is spread over the banks.
    pub mem_layout: TensorMemoryLayoutAttr,
    /// The order in which cores receive shards.
    pub shard_orientation: Option<ShardOrientationAttr>,
    /// How shards are dealt out.
    pub shard_distribution_strategy: Option<ShardDistributionStrategyAttr>,
}

/// Marks a scalar tensor as the id of a captured trace.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.trace_id")]
pub struct TraceId;

/// The size of each dimension of a tensor or a shard.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttnn.shape", format = "`<` custom<DimensionList>($shape) `>`")]
pub struct Shape {
    /// The sizes, outermost first.
    pub shape: Vec<i64>,
}

/// The memory that `shard`, the memref of a layout, is in.
pub(super) fn buffer_type(ctx: &Context, shard: MemRefType) -> Option<BufferType> {
    Some(shard.memory_space(ctx)?.cast::<BufferTypeAttr>(ctx)?.value(ctx))
}

impl Verify for TtnnLayoutAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let layout = self.value(ctx);
        let Some(buffer) = buffer_type(ctx, layout.memref) else {
            bail!("the memory space of `memref` must be a #ttnn.buffer_type");
        };
        let memory_layout = layout.mem_layout.map(|layout| layout.value(ctx));
        let is_sharded = memory_layout.is_some_and(TensorMemoryLayout::is_sharded);
        ensure!(
            buffer.is_l1() || (buffer == BufferType::Dram && is_sharded) || layout.grid_shape == [1, 1],
            "the grid is {:?}, expected [1, 1] for a buffer in {buffer} that is not sharded",
            layout.grid_shape
        );
        buffer.verify_layout(memory_layout)?;
        match (memory_layout, layout.core_range_set) {
            (Some(sharding), None) if is_sharded && !layout.ignore_physical_layout => {
                bail!("a {sharding} layout has no `core_ranges`, expected the cores that hold its shards")
            }
            (_, Some(_)) if !is_sharded => bail!("a layout that is not sharded has `core_ranges`, expected none"),
            _ => Ok(()),
        }
    }
}
