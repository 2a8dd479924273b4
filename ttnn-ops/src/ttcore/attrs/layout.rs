//! The layouts of tt-mlir's direct-to-metal path, which TTNN programs carry beside generated kernels.

use ttnn_ir::builtin::{DenseElementsAttr, DenseIntElementsAttr};
use ttnn_ir::{AttrDef, AttrHandle, Context, Diagnostic, Verify, ensure};

use crate::syntax::alias_by_keyword;
use crate::ttcore::TensorMeshAttr;

/// A kind of memory.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.memory_space",
    alias = alias_by_keyword,
    format = "`<` $value `>`"
)]
pub enum MemorySpace {
    /// The host's.
    System,
    /// The host's, mapped for a chip to reach.
    Mmio,
    /// A chip's DRAM.
    Dram,
    /// A core's SRAM.
    L1,
    /// A core's destination registers.
    Dst,
}

/// How the pages of a tensor are spread over memory banks.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.tensor_memory_layout", format = "`<` $value `>`")]
pub enum TensorMemoryLayout {
    /// Round robin.
    Interleaved,
    /// In one block for each core.
    Sharded,
}

/// How a tensor is flattened, padded and placed.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.metal_layout",
    alias = "layout",
    verify,
    format = "`<` `logical_shape` `=` custom<DimensionList>($logical_shape) `,`
              `dim_alignments` `=` custom<DimensionList>($dim_alignments) `,`
              `collapsed_intervals` `=` $collapsed_intervals `,` $memory_space `,` $memory_layout `>`"
)]
pub struct MetalLayout {
    /// Its shape before any of that.
    pub logical_shape: Vec<i64>,
    /// What each dimension is padded to a multiple of.
    pub dim_alignments: Vec<i64>,
    /// An Nx2 list of half-open runs of dimensions, each of which becomes one. Negative bounds count from the end.
    pub collapsed_intervals: DenseIntElementsAttr,
    /// The memory that holds it.
    #[ttnn_attr(default = MemorySpace::System)]
    pub memory_space: MemorySpace,
    /// How it is spread over the banks.
    pub memory_layout: TensorMemoryLayout,
}

/// How a tensor lies in the host's memory.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttcore.host_layout",
    format = "`<` `logical_shape` `=` custom<DimensionList>($logical_shape) `,`
              `host_strides` `=` custom<DimensionList>($host_strides) `,` `host_volume` `=` $host_volume (`,`
              $mesh^)? `>`"
)]
pub struct HostLayout {
    /// Its shape without padding.
    pub logical_shape: Vec<i64>,
    /// The elements between neighbours along each dimension.
    pub host_strides: Vec<i64>,
    /// The elements that it takes up, padding included.
    pub host_volume: i64,
    /// The mesh that it is meant for.
    pub mesh: Option<TensorMeshAttr>,
}

/// The layout of a memref that has one shard on each core.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.shard", format = "`<` custom<DimensionList>($stride) `,` $buffers `>`")]
pub struct ShardLayout {
    /// The bytes between neighbours along each dimension of a shard.
    pub stride: Vec<i64>,
    /// The copies kept, so that transfers and compute can overlap.
    pub buffers: u32,
}

/// The layout of a memref that is a circular buffer.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.cb_layout", format = "`<` custom<DimensionList>($stride) `,` $buffers `>`")]
pub struct CbLayout {
    /// The bytes between neighbours along each dimension.
    pub stride: Vec<i64>,
    /// The slots in the ring.
    pub buffers: u32,
}

/// The layout of a memref whose pages go round robin over the banks.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.interleaved", format = "`<` custom<DimensionList>($stride) `>`")]
pub struct InterleavedLayout {
    /// The bytes between neighbours along each dimension.
    pub stride: Vec<i64>,
}

/// The layout of a memref that is a view of another.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "ttcore.view", format = "`<` $rank `>`")]
pub struct ViewLayout {
    /// The number of its dimensions.
    pub rank: u32,
}

impl Verify for MetalLayoutAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let MetalLayout { logical_shape, dim_alignments, collapsed_intervals, .. } = self.value(ctx);
        ensure!(
            dim_alignments.len() == logical_shape.len() && dim_alignments.iter().all(|&alignment| alignment > 0),
            "`dim_alignments` is {dim_alignments:?}, expected a positive number for each dimension of {logical_shape:?}"
        );
        let shape = collapsed_intervals.shape(ctx);
        ensure!(matches!(shape, [_, 2]), "`collapsed_intervals` has the shape {shape:?}, expected Nx2");

        // A splat may claim any number of rows, and they are all the same.
        let count = if DenseElementsAttr::from(*collapsed_intervals).is_splat(ctx) { 2 } else { usize::MAX };
        let bounds: Vec<i64> = collapsed_intervals.values(ctx).take(count).collect();
        let rank = logical_shape.len() as i64;
        let from_front = |bound: i64| if bound < 0 { bound + rank } else { bound };
        for &[start, end] in bounds.as_chunks().0 {
            ensure!(
                (0..rank).contains(&from_front(start)) && (from_front(start)..=rank).contains(&from_front(end)),
                "`collapsed_intervals` has [{start}, {end}], expected a run of the {rank} dimensions of `logical_shape`"
            );
        }
        Ok(())
    }
}
