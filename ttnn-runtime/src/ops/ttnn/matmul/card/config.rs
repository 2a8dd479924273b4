//! Program configs, in one form for all their kinds.

use ttnn_ir::{AttrHandle, Context};
use ttnn_ops::ttnn::{CoreCoordAttr, MatmulProgramConfig};

use super::Tiles;

/// How the cores share a matmul.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scheme {
    /// Each core makes one tile of the result at a time. This is the last resort, and no attribute asks for it.
    TileByTile,
    /// Each core reads for itself whole rows of `a` and a whole matrix of `b`.
    Apart,
    /// The cores have the columns of the result, and all are sent the same blocks of `a`.
    Columns,
    /// The cores have the rows of the result, and all are sent the same blocks of `b`.
    Rows,
    /// The result lies over a grid of cores, whose rows share `a` and whose columns share `b`, or the other way round.
    Grid { is_transposed: bool },
    /// A ring of cores, or cores beside the banks of DRAM.
    Other,
}

#[derive(Clone, Copy)]
pub(in crate::ops::ttnn::matmul) struct Config {
    pub(super) scheme: Scheme,
    /// The rows and columns of the cores that it may use.
    pub(super) grid: [u64; 2],
    /// The height and width in tiles of one core's share of the result.
    pub(super) share: [u64; 2],
    /// The part of that share whose operands the circular buffers hold at once.
    pub(super) block: Tiles,
    /// The part of a block whose sums are in registers at once.
    pub(super) subblock: [u64; 2],
    /// Whether the matrices of `a` count as one tall matrix.
    pub(super) fuses_batch: bool,
}

impl Config {
    /// With the whole of each core's `share` as one block.
    pub(super) fn whole(scheme: Scheme, grid: [u64; 2], share: Tiles, fuses_batch: bool) -> Self {
        Self { scheme, grid, share: [share.height, share.width], block: share, subblock: [1, 1], fuses_batch }
    }

    pub(in crate::ops::ttnn::matmul) fn given(ctx: &Context, config: MatmulProgramConfig<'_>) -> Self {
        let grid = |size: CoreCoordAttr| [size.value(ctx).y, size.value(ctx).x];
        match config {
            MatmulProgramConfig::Reuse(it) => Self {
                scheme: Scheme::Apart,
                grid: grid(it.compute_with_storage_grid_size),
                share: [it.per_core_m, it.per_core_n],
                block: Tiles { height: it.per_core_m, width: it.per_core_n, depth: it.in0_block_w },
                subblock: [it.out_subblock_h, it.out_subblock_w],
                fuses_batch: true,
            },
            MatmulProgramConfig::MultiCast(it) => Self {
                scheme: Scheme::Grid { is_transposed: it.transpose_mcast },
                grid: grid(it.compute_with_storage_grid_size),
                share: [it.per_core_m, it.per_core_n],
                block: Tiles { height: it.out_block_h, width: it.out_block_w, depth: it.in0_block_w },
                subblock: [it.out_subblock_h, it.out_subblock_w],
                fuses_batch: it.fuse_batch,
            },
            MatmulProgramConfig::MultiCast1d(it) => Self {
                scheme: match (it.gather_in0, it.mcast_in0) {
                    (true, _) => Scheme::Other,
                    (false, true) => Scheme::Columns,
                    (false, false) => Scheme::Rows,
                },
                grid: grid(it.compute_with_storage_grid_size),
                share: [it.per_core_m, it.per_core_n],
                block: Tiles { height: it.out_block_h, width: it.out_block_w, depth: it.in0_block_w },
                subblock: [it.out_subblock_h, it.out_subblock_w],
                fuses_batch: it.fuse_batch,
            },
            MatmulProgramConfig::DramSharded(it) => {
                let share = Tiles { height: it.per_core_m, width: it.per_core_n, depth: it.in0_block_w };
                Self::whole(Scheme::Other, [1, 1], share, true)
            }
        }
    }

    pub(super) fn has_one_block(&self) -> bool {
        self.share == [self.block.height, self.block.width]
    }
}
