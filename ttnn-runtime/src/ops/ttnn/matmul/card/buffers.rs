//! The circular buffers of a matmul's programs.

use ttnn_tensor::DType;

use super::config::{Config, Scheme};
use super::{Product, Tiles, batch, product, sum};
use crate::target::{ShardKind, tile_bytes};

impl Product<'_> {
    /// The bytes on each core, for a `config` that has passed the checks.
    pub(super) fn buffers(&self, config: &Config) -> u64 {
        if config.scheme == Scheme::TileByTile {
            return 2 * (self.a.tile_bytes() + self.b.tile_bytes() + self.output.tile_bytes());
        }
        let Tiles { height, width, .. } = config.block;
        let copies_of_a = if self.settings.transpose_a { 2 } else { 1 };
        let output_tile = if self.output.is_sharded() { 0 } else { self.output.tile_bytes() };
        sum([
            product([copies_of_a, self.buffered_tiles_of_a(config), self.a.tile_bytes()]),
            product([self.buffered_tiles_of_b(config), self.b.tile_bytes()]),
            product([height, width, output_tile + self.partial_sums_tile(config)]),
            product([width, self.bias.map_or(0, |bias| bias.tile_bytes())]),
        ])
    }

    /// The number of blocks along the sums.
    fn steps(&self, config: &Config) -> u64 {
        self.tiles().depth / config.block.depth
    }

    /// A buffer holds two blocks, so that one can arrive while the other is used, unless there is only one.
    fn blocks_held(&self, config: &Config, matrices: u64) -> u64 {
        if config.scheme == Scheme::Apart || matrices > 1 || self.steps(config) > 1 { 2 } else { 1 }
    }

    /// The matrices of `a` that a core goes through.
    fn passes(&self, config: &Config) -> u64 {
        if config.fuses_batch { 1 } else { batch(self.a) }
    }

    fn buffered_tiles_of_a(&self, config: &Config) -> u64 {
        let Tiles { height, depth, .. } = config.block;
        let whole_share = product([config.share[0], self.tiles().depth]);
        let held = self.blocks_held(config, self.passes(config));
        match (config.scheme, self.a.shard_kind()) {
            (Scheme::Apart, Some(_)) | (Scheme::Grid { .. }, Some(ShardKind::Height)) => 0,
            (Scheme::Apart, None) => product([held, height.min(self.tiles().height), depth]),
            // A shard that is one block is read where it lies. Any other is copied, block after block.
            (Scheme::Rows, Some(_)) if self.steps(config) == 1 && height == config.share[0] => 0,
            (Scheme::Rows, Some(_)) => whole_share,
            // It stays while all the matrices of `b` pass.
            (Scheme::Rows, None) if self.repeats_a() => whole_share,
            _ => product([held, height, depth]),
        }
    }

    fn buffered_tiles_of_b(&self, config: &Config) -> u64 {
        if self.b.is_sharded() {
            return 0;
        }
        let matrices = if matches!(config.scheme, Scheme::Grid { .. }) { self.passes(config) } else { batch(self.b) };
        product([self.blocks_held(config, matrices), config.block.depth, config.block.width])
    }

    /// The bytes in a tile of unfinished sums, or 0 if they can wait in the buffer of the result.
    fn partial_sums_tile(&self, config: &Config) -> u64 {
        let precision = self.settings.precision;
        let fewest_steps_in_l1 = if config.scheme == Scheme::Apart { 3 } else { 2 };
        let dtype = if precision.sums_in_f32 {
            DType::F32
        } else if precision.adds_in_l1 && self.steps(config) >= fewest_steps_in_l1 {
            DType::Bf16
        } else {
            self.output.dtype()
        };
        let can_share = dtype == self.output.dtype() && (config.has_one_block() || !self.output.is_sharded());
        if can_share { 0 } else { tile_bytes(dtype) }
    }
}
