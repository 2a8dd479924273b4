//! The program config that the library chooses for an op that has none.

use std::collections::BTreeMap;

use ttnn_tensor::DType;

use super::config::{Config, Scheme};
use super::shards::ensure_output_like_a;
use super::{Product, Tiles, batch, product, sum};
use crate::error::{Result, ensure};
use crate::target::{ShardKind, Sharding, gcd, tile_bytes};

const GRID: Scheme = Scheme::Grid { is_transposed: false };

/// A result whose sides differ by a greater factor is dealt along its long side only.
const NARROW: u64 = 8;

impl Product<'_> {
    /// The op's own config, or else the library's for `free_l1` bytes.
    pub(super) fn config(&self, free_l1: u64) -> Result<Config> {
        if let Some(config) = self.settings.config {
            return Ok(config);
        }
        // Buffers may cover an unused small region of L1, but the choice never counts on that.
        let room = free_l1.min(self.chip.circular_buffer_limit().saturating_sub(self.chip.l1_small_size));
        let choice = Choice { product: self, tiles: self.tiles(), grid: self.chip.grid, room };
        match self.a.sharding() {
            None => choice.for_interleaved_a(),
            Some(shards) if batch(self.b) > 1 => choice.for_sharded_batches(shards),
            Some(shards) => choice.for_sharded_a(shards),
        }
    }
}

struct Choice<'a> {
    product: &'a Product<'a>,
    tiles: Tiles,
    grid: [u64; 2],
    room: u64,
}

impl Choice<'_> {
    fn for_interleaved_a(&self) -> Result<Config> {
        let Tiles { height, width, depth } = self.tiles;
        let Product { b, output, .. } = *self.product;
        let is_all_in_dram = self.product.is_all_in_dram();
        if self.product.repeats_a() && self.product.is_interleaved() {
            return Ok(self.along_one_side(Scheme::Rows));
        }
        let is_thin = is_all_in_dram && height.min(width) == 1;
        let is_narrow = is_thin || (self.product.is_interleaved() && height.max(width) / height.min(width) > NARROW);
        let along_long_side = if width > height { Scheme::Columns } else { Scheme::Rows };
        if is_all_in_dram {
            return Ok(if is_narrow { self.along_one_side(along_long_side) } else { self.over_whole_grid() });
        }

        // With a tensor in L1, it goes by how many of the largest square blocks that fit would cover the result.
        let square = |side: u64| Tiles { height: side, width: side, depth: 2 };
        let side = [16, 8, 4, 2].into_iter().find(|&side| self.fits(square(side))).unwrap_or(1);
        let down = height.div_ceil(side);
        let across = width.div_ceil(side);
        let squares = down.saturating_mul(across);
        let tile_by_tile = Config::whole(Scheme::TileByTile, self.grid, Tiles { height: 1, width: 1, depth: 1 }, false);
        if squares > product(self.grid) || (squares == 1 && depth % 2 == 1 && !output.is_sharded()) {
            return Ok(tile_by_tile);
        }
        ensure!(
            self.line_of_blocks().is_none() || batch(b) == 1,
            Refused: "its result is block-sharded on one line of cores, but with a batch in 'b' it has to be height- or \
            width-sharded, or on a wider grid"
        );
        let lies_on_grid = squares > 1 && down <= self.grid[0] && across <= self.grid[1];
        let scheme = match output.shard_kind() {
            _ if lies_on_grid && down == 1 => Scheme::Columns,
            _ if is_narrow => along_long_side,
            _ if lies_on_grid && across == 1 => Scheme::Rows,
            _ if lies_on_grid => GRID,
            Some(ShardKind::Width) => Scheme::Columns,
            Some(ShardKind::Height) => Scheme::Rows,
            Some(_) => self.line_of_blocks().map_or(GRID, |(scheme, _)| scheme),
            None => return Ok(tile_by_tile),
        };
        if scheme != GRID {
            return Ok(self.along_one_side(scheme));
        }
        let fuses_batch = output.is_sharded() && batch(b) == 1;
        let share = Tiles {
            height: side.min(self.product.dealt_height(fuses_batch)),
            width: side.min(width),
            depth: gcd(depth, 2),
        };
        Ok(Config::whole(GRID, self.grid, share, fuses_batch))
    }

    /// The scheme and the shards of a result that is block-sharded on one row or one column of several cores.
    fn line_of_blocks(&self) -> Option<(Scheme, Sharding)> {
        let shards = self.product.output.sharding().filter(|shards| shards.kind == ShardKind::Block)?;
        match shards.grid {
            [1, 1] => None,
            [1, _] => Some((Scheme::Columns, shards)),
            [_, 1] => Some((Scheme::Rows, shards)),
            _ => None,
        }
    }

    /// Deals the rows or the columns to all cores, or to those of a result that lies along a line of them.
    fn along_one_side(&self, scheme: Scheme) -> Config {
        let mut share = Tiles { depth: gcd(self.tiles.depth, 2), ..self.tiles };
        if let Some((line, shards)) = self.line_of_blocks()
            && line == scheme
        {
            [share.height, share.width] = shard_tiles(shards);
            return self.in_blocks(scheme, shards.grid, share, true);
        }
        let dealt = if scheme == Scheme::Rows { &mut share.height } else { &mut share.width };
        *dealt = dealt.div_ceil(product(self.grid));
        self.in_blocks(scheme, self.grid, share, false)
    }

    /// This is the only choice that would rather make its blocks shallow than small.
    fn over_whole_grid(&self) -> Config {
        let [rows, columns] = self.grid;
        let Tiles { height, width, depth } = self.tiles;
        let depth = if depth.is_multiple_of(columns) { depth / columns } else { 1 };
        let share = Tiles { height: height.div_ceil(rows), width: width.div_ceil(columns), depth };
        let block = self.largest_block(share, &divisors(depth)).unwrap_or(Tiles { height: 1, width: 1, depth: 1 });
        Config { block, ..Config::whole(GRID, self.grid, share, false) }
    }

    /// The cores that hold `a` do the work.
    fn for_sharded_a(&self, shards: Sharding) -> Result<Config> {
        let Product { a, b, output, .. } = *self.product;
        ensure!(!b.is_sharded(), Refused: "'a' is sharded and it has no program config, so 'b' has to be interleaved");
        ensure_output_like_a(a, output)?;
        let [shard_height, shard_width] = shard_tiles(shards);
        let [rows, columns] = shards.grid.map(|side| side.max(1));
        let Tiles { width, depth, .. } = self.tiles;
        let height = self.product.dealt_height(true);
        let shard_depth = gcd(shard_width, depth);
        Ok(match shards.kind {
            ShardKind::Height => {
                self.in_blocks(Scheme::Rows, shards.grid, Tiles { height: shard_height, width, depth }, true)
            }
            ShardKind::Width => {
                let share = Tiles { height, width: width.div_ceil(shards.cores.max(1)), depth: shard_depth };
                self.in_blocks(Scheme::Columns, shards.grid, share, true)
            }
            _ if rows == 1 || columns == 1 => {
                let width = width.saturating_mul(shard_width).div_ceil(depth);
                self.in_blocks(GRID, self.grid, Tiles { height: shard_height, width, depth: shard_depth }, true)
            }
            _ => {
                let depth = if depth / shard_width == columns { shard_depth } else { 1 };
                let share = Tiles { height: height.div_ceil(rows), width: width.div_ceil(columns), depth };
                self.in_blocks(GRID, shards.grid, share, true)
            }
        })
    }

    /// Each core multiplies its own shard of `a` in one block.
    fn for_sharded_batches(&self, shards: Sharding) -> Result<Config> {
        let Product { a, output, settings, .. } = *self.product;
        ensure!(
            shards.kind != ShardKind::Width,
            Refused: "'a' is width-sharded, but with a batch in 'b' it has to be height-sharded or interleaved"
        );
        ensure_output_like_a(a, output)?;
        let [height, depth] = shard_tiles(shards);
        let share = Tiles { height, width: self.tiles.width, depth };
        let most = if settings.precision.sums_in_f32 { 4 } else { 8 };
        let subblock = if output.is_sharded() { [1, 1] } else { largest_subblock(share, most) };
        Ok(Config { subblock, ..Config::whole(Scheme::Apart, shards.grid, share, true) })
    }

    /// Cuts each core's `share` into the largest blocks of its depth that fit, or else into single tiles.
    fn in_blocks(&self, scheme: Scheme, grid: [u64; 2], share: Tiles, fuses_batch: bool) -> Config {
        let mut block = self.largest_block(share, &[share.depth]).unwrap_or(Tiles { height: 1, width: 1, ..share });
        if scheme != GRID && self.product.output.is_sharded() && block.width < share.width {
            // A shard is written in order.
            block.height = 1;
        }
        Config { block, ..Config::whole(scheme, grid, share, fuses_batch) }
    }

    /// The block of the greatest area that divides `share` and fits, at the first of `depths` at which it does.
    ///
    /// Of all blocks of one area, only the squarest is tried.
    fn largest_block(&self, share: Tiles, depths: &[u64]) -> Option<Tiles> {
        if self.fits(share) {
            return Some(share);
        }
        // Of a block and its mirror image, the one whose height comes later here is taken.
        let mut heights = divisors(share.height);
        heights[1..].rotate_right(usize::from(share.height > 1));
        let widths = divisors(share.width);
        let mut squarest = BTreeMap::<u64, [u64; 2]>::new();
        for height in heights {
            for &width in &widths {
                let best = squarest.entry(height.saturating_mul(width)).or_insert([height, width]);
                if height.min(width) >= best[0].min(best[1]) {
                    *best = [height, width];
                }
            }
        }
        let at_each_depth = |[height, width]: [u64; 2]| depths.iter().map(move |&depth| Tiles { height, width, depth });
        squarest.into_values().rev().flat_map(at_each_depth).find(|&block| self.fits(block))
    }

    /// The library's own estimate, which is mostly more than the program then takes.
    fn fits(&self, block: Tiles) -> bool {
        let Product { a, b, bias, output, settings, .. } = *self.product;
        let Tiles { height, width, depth } = block;
        let sums_dtype = if settings.precision.sums_in_f32 { DType::F32 } else { DType::Bf16 };
        let sums_tile = tile_bytes(sums_dtype).max(output.tile_bytes());
        let copies_of_a = if settings.transpose_a { 4 } else { 2 };
        let shard_width = a.sharding().map_or(0, |shards| shards.shard_tiles()[1]);
        let bytes = sum([
            product([copies_of_a, height, depth, a.tile_bytes()]),
            product([height, shard_width, a.tile_bytes()]),
            product([2, depth, width, b.tile_bytes()]),
            product([height, width, a.tile_bytes() + sums_tile]),
            product([width, bias.map_or(0, |bias| bias.tile_bytes())]),
        ]);
        bytes < self.room
    }
}

fn shard_tiles(shards: Sharding) -> [u64; 2] {
    shards.shard_tiles().map(|side| side.max(1))
}

/// The squarest, and then the tallest, of the largest parts of `block` that have at `most` so many tiles.
fn largest_subblock(block: Tiles, most: u64) -> [u64; 2] {
    let all = (1..=most).flat_map(|height| (1..=most / height).map(move |width| [height, width]));
    let dividing =
        all.filter(|&[height, width]| block.height.is_multiple_of(height) && block.width.is_multiple_of(width));
    dividing.max_by_key(|&[height, width]| (height * width, height.min(width), height)).unwrap_or([1, 1])
}

/// From `number` itself down to 1.
fn divisors(number: u64) -> Vec<u64> {
    let small: Vec<u64> = (1..=number.isqrt()).filter(|&divisor| number.is_multiple_of(divisor)).collect();
    let mut all: Vec<u64> = small.iter().map(|divisor| number / divisor).chain(small.iter().rev().copied()).collect();
    all.dedup();
    all
}
