//! What a matmul's programs ask of sharded tensors: each shard has to be where its core would need it.

use super::config::{Config, Scheme};
use super::{Product, batch};
use crate::error::{Result, bail, ensure};
use crate::target::memory::MemoryKind;
use crate::target::{ShardKind, Sharding, TILE, TensorSpec};

pub(super) fn ensure_output_like_a(a: &TensorSpec, output: &TensorSpec) -> Result<()> {
    if let (Some(of_a), Some(of_output)) = (a.shard_kind(), output.shard_kind()) {
        ensure!(
            of_a == of_output,
            Refused: "'a' is {of_a} and its result {of_output}, but the result has to be {of_a} too, or interleaved"
        );
    }
    Ok(())
}

impl Product<'_> {
    /// The tensor that the program makes. Of a sharded one, the op's result says only the kind: each share is a shard.
    pub(super) fn made_output(&self, config: &Config) -> Result<TensorSpec> {
        let Some(declared) = self.output.sharding() else { return Ok(self.output.clone()) };
        ensure!(
            config.scheme != Scheme::TileByTile,
            Refused: "its result is sharded, but too large for the blocks that the library tries; it has to be \
            interleaved, or the op needs a program config"
        );
        let shard = config.share.map(|side| side.max(1).saturating_mul(TILE));
        // Blocks along one line of cores are taken as they are declared.
        let is_line = declared.kind == ShardKind::Block && matches!(config.scheme, Scheme::Columns | Scheme::Rows);
        if shard == declared.shard || is_line {
            return Ok(self.output.clone());
        }
        let [height, width] = self.output.matrix();
        let grid = match declared.kind {
            ShardKind::Block => [height.div_ceil(shard[0]), width.div_ceil(shard[1])],
            _ => self.chip.grid,
        };
        let made = self.output.sharded_in(MemoryKind::L1, Sharding::new(declared.kind, shard, grid));
        made.ensure_placeable().map_err(|error| error.context(format_args!("by {}", self.config_name())))?;
        Ok(made)
    }

    pub(super) fn check_sharded_output(&self, config: &Config) -> Result<()> {
        let Some(shards) = self.output.sharding() else { return Ok(()) };
        let name = self.config_name();
        let (is_fit, wanted) = match (config.scheme, shards.kind) {
            (Scheme::Columns, ShardKind::Block) => (shards.grid[0] == 1, "width-sharded"),
            (Scheme::Columns, kind) => (kind == ShardKind::Width, "width-sharded"),
            (Scheme::Rows, ShardKind::Block) => (shards.grid[1] == 1, "height-sharded"),
            (Scheme::Rows, kind) => (kind == ShardKind::Height, "height-sharded"),
            (Scheme::Apart, kind) => (kind != ShardKind::Width, "height-sharded"),
            (_, kind) => (kind == ShardKind::Block, "block-sharded"),
        };
        ensure!(is_fit, Refused: "its result is {}, but {name} makes one that is {wanted}", shards.kind);
        if !matches!(config.scheme, Scheme::Grid { .. }) || self.a.shard_kind() != Some(ShardKind::Height) {
            ensure_output_like_a(self.a, self.output)?;
        }

        let [_, share_width] = config.share;
        let is_in_order = |[height, width]: [u64; 2]| height == 1 || width == share_width;
        ensure!(
            is_in_order([config.block.height, config.block.width]) && is_in_order(config.subblock),
            Refused: "its result is sharded, so the blocks and subblocks of {name} have to be one tile high, or as wide \
            as per_core_n, {share_width}; they are {}x{} and {}x{}",
            config.block.height,
            config.block.width,
            config.subblock[0],
            config.subblock[1]
        );
        if config.scheme == Scheme::Apart {
            return Ok(());
        }
        ensure!(
            config.fuses_batch || batch(self.a).max(batch(self.b)) == 1,
            Refused: "its result is sharded and has a batch, which needs 'fuse_batch' and one matrix in 'b'"
        );
        let [rows, columns] = config.grid;
        ensure!(
            shards.grid[0] <= rows && shards.grid[1] <= columns,
            Refused: "its result lies on {} rows of {} cores, but has to keep within the {rows} rows of {columns} of {name}",
            shards.grid[0],
            shards.grid[1]
        );
        Ok(())
    }

    pub(super) fn check_sharded_operands(&self, config: &Config) -> Result<()> {
        if let Some(shards) = self.a.sharding() {
            self.check_shards_of_a(config, shards)?;
        }
        match self.b.sharding() {
            Some(shards) if config.scheme == Scheme::Apart => self.check_matrices_of_b(config, shards),
            Some(shards) => self.check_columns_of_b(config, shards),
            None => Ok(()),
        }
    }

    fn check_shards_of_a(&self, config: &Config, shards: Sharding) -> Result<()> {
        let name = self.config_name();
        let (is_fit, wanted) = match config.scheme {
            Scheme::Columns => (shards.kind == ShardKind::Width, "width-sharded"),
            Scheme::Rows => (shards.kind == ShardKind::Height, "height-sharded"),
            _ => (shards.kind != ShardKind::Width, "height- or block-sharded"),
        };
        ensure!(is_fit, Refused: "'a' is {}, but for {name} it has to be {wanted}, or interleaved", shards.kind);
        ensure!(config.fuses_batch, Refused: "'a' is sharded, so {name} has to have 'fuse_batch'");

        let [height, width] = shards.shard_tiles();
        let depth = config.block.depth;
        ensure!(
            config.share[0] == height,
            Refused: "{name} has per_core_m = {}, but that has to be the height in tiles of a shard of 'a', {height}",
            config.share[0]
        );
        ensure!(
            width.is_multiple_of(depth),
            Refused: "{name} has in0_block_w = {depth}, but that has to divide the width in tiles of a shard of 'a', {width}"
        );
        let is_grid_of_rows = matches!(config.scheme, Scheme::Grid { .. }) && shards.kind == ShardKind::Height;
        if config.scheme == Scheme::Apart || is_grid_of_rows {
            let whole = self.tiles().depth;
            ensure!(
                width == whole && depth == whole,
                Refused: "for {name}, the shards of 'a' and in0_block_w have to span all {whole} tiles of a row, but they \
                span {width} and {depth}"
            );
        }
        ensure!(
            !is_grid_of_rows || shards.grid[1] == 1,
            Refused: "'a' is height-sharded on {} columns of cores, but for {name} it has to be on one",
            shards.grid[1]
        );
        if config.scheme == Scheme::Apart {
            let shares = self.dealt_height(true) / height;
            ensure!(
                shares.is_multiple_of(shards.cores),
                Refused: "'a' is in {shares} shards on {} cores, but for {name} each core has to have one",
                shards.cores
            );
        }
        Ok(())
    }

    /// Each core has the columns of `b` for its own columns of the result.
    fn check_columns_of_b(&self, config: &Config, shards: Sharding) -> Result<()> {
        let name = self.config_name();
        match config.scheme {
            Scheme::Columns => {}
            Scheme::Grid { .. } if self.a.shard_kind() != Some(ShardKind::Block) => {}
            _ => bail!(Refused: "'b' is {}, but for {name} it has to be interleaved", shards.kind),
        }
        ensure!(
            shards.kind == ShardKind::Width,
            Refused: "'b' is {}, but for {name} it has to be width-sharded or interleaved",
            shards.kind
        );
        let [_, width] = shards.shard_tiles();
        ensure!(
            config.share[1] == width,
            Refused: "{name} has per_core_n = {}, but that has to be the width in tiles of a shard of 'b', {width}",
            config.share[1]
        );
        ensure!(
            config.scheme == Scheme::Columns || shards.grid[0] == 1,
            Refused: "'b' is sharded on {} rows of cores, but for {name} it has to be on one",
            shards.grid[0]
        );
        Ok(())
    }

    /// Each core has the matrices of `b` for its own matrices of `a`.
    fn check_matrices_of_b(&self, config: &Config, shards: Sharding) -> Result<()> {
        let tiles = self.tiles();
        let [height, width] = shards.shard_tiles();
        let is_whole = self.settings.transpose_b || (width == tiles.width && height.is_multiple_of(tiles.depth));
        ensure!(
            shards.kind != ShardKind::Width && is_whole && config.share[0].is_multiple_of(tiles.height),
            Refused: "'b' is sharded, so for {} each core has to have whole matrices of both operands, by height",
            self.config_name()
        );
        let placement = |shards: Sharding| (shards.kind, shards.cores, shards.grid, shards.origin);
        ensure!(
            self.a.sharding().is_none_or(|of_a| placement(of_a) == placement(shards)),
            Refused: "'a' and 'b' are both sharded, so they have to be cut in the same way over the same cores"
        );
        Ok(())
    }
}
