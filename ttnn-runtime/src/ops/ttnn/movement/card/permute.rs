//! Permutations and transposes.

use ttnn_tensor::tensor::{DType, Shape};

use super::blocks::Tiles;
use super::{
    Route, ensure_aligned_shard_rows, has_split_rows, is_evenly_sharded, is_whole_tiles, matrices, row_bytes, rows,
    share_cores, unsharded,
};
use crate::model::Card;
use crate::target::memory::MemoryKind;
use crate::target::{Sharding, TILE, TensorSpec};

/// The swaps of two dimensions, among the last four, that have programs of their own.
#[derive(Clone, Copy, PartialEq)]
enum Swap {
    /// The two before the matrix.
    Batches,
    /// The rows, and the dimension before them.
    Rows,
    /// The rows and the columns.
    Matrix,
}

impl Route<'_> {
    /// Goes on to a tensor with its dimensions in `order`, in the memory and the sharding of `place`.
    pub(in crate::ops) fn permute(&mut self, order: &[usize], place: &TensorSpec) {
        let input = self.end().clone();
        if moves_nothing(&input, order) {
            self.move_to(place);
            return;
        }
        self.gather_odd_rows();
        let shape: Shape = order.iter().map(|&dim| input.shape()[dim]).collect();
        let order = in_four_dimensions(order);
        let swaps = swaps(&order, self.end().is_sharded());
        let keeps_tiles = order.len() > 4 || order[2..].iter().all(|&dim| dim >= 2);
        if input.dtype() == DType::Bfp8 && !keeps_tiles && (!input.is_sharded() || swaps == [Swap::Rows]) {
            self.cast(DType::Bf16);
            self.hold();
        }
        for &swap in swaps.iter().take(swaps.len().saturating_sub(1)) {
            self.then(swap.applied_to(self.end()), move |card, input, output| {
                card.run(swap.buffers(card, input, output));
                Ok(())
            });
            self.hold();
            self.gather_odd_rows();
        }
        let output = self.end().with_shape(&shape).placed_like(place);
        self.then(output, move |card, input, output| {
            ensure_aligned_shard_rows("result", output)?;
            let by_swap = swaps.last().map(|swap| swap.buffers(card, input, output));
            card.run(by_swap.unwrap_or_else(|| general_buffers(input, &order)));
            Ok(())
        });
        self.cast(input.dtype());
    }

    /// Shards that cut through rows can be read only if they make up whole tiles.
    fn gather_odd_rows(&mut self) {
        if !self.end().is_tiled() && has_split_rows(self.end()) && !is_whole_tiles(self.end()) {
            self.interleave_in(MemoryKind::L1);
        }
    }
}

/// Whether only dimensions of size 1 change places, and none that makes up a page.
fn moves_nothing(input: &TensorSpec, order: &[usize]) -> bool {
    let outer = input.rank().saturating_sub(if input.is_tiled() { 2 } else { 1 });
    order.iter().enumerate().all(|(to, &from)| to == from || (to < outer && input.shape()[to] == 1))
}

fn in_four_dimensions(order: &[usize]) -> Shape {
    let added = 4_usize.saturating_sub(order.len());
    (0..added).chain(order.iter().map(|dim| dim + added)).collect()
}

/// The swaps that the library makes `order` from. None if it takes its general program.
fn swaps(order: &[usize], is_sharded: bool) -> &'static [Swap] {
    match order {
        [0, 1, 3, 2] => &[Swap::Matrix],
        [0, 2, 1, 3] => &[Swap::Rows],
        [1, 0, 2, 3] => &[Swap::Batches],
        [0, 2, 3, 1] if is_sharded => &[Swap::Rows, Swap::Matrix],
        [0, 3, 1, 2] if is_sharded => &[Swap::Matrix, Swap::Rows],
        [0, 3, 2, 1] if is_sharded => &[Swap::Matrix, Swap::Rows, Swap::Matrix],
        _ => &[],
    }
}

fn general_buffers(input: &TensorSpec, order: &[usize]) -> u64 {
    // How far from the end the dimension was that comes last.
    let depth = order.len() - 1 - order[order.len() - 1];
    match depth {
        0 => 2 * input.aligned_page_bytes(),
        1 if input.is_tiled() => 4 * input.tile_bytes(),
        // Each piece is tilized, transposed and untilized.
        _ => 6 * input.tile_bytes(),
    }
}

impl Swap {
    fn order(self) -> [usize; 4] {
        match self {
            Self::Batches => [1, 0, 2, 3],
            Self::Rows => [0, 2, 1, 3],
            Self::Matrix => [0, 1, 3, 2],
        }
    }

    /// What the swap gives when it is not told where to put it: shards of the same kind, if there are such.
    fn applied_to(self, input: &TensorSpec) -> TensorSpec {
        let output = unsharded(&input.with_shape(&self.order().map(|dim| input.dim(dim as isize - 4) as usize)));
        let (Some(memory), Some(sharding)) = (input.memory(), input.sharding()) else { return output };
        let [from, to] = [input.matrix(), output.matrix()];
        let shard = [0, 1].map(|side| to[side].div_ceil(from[side].div_ceil(sharding.shard[side].max(1))));
        let sharded = output.sharded_in(memory, Sharding { shard, ..sharding });
        if sharded.ensure_placeable().is_ok() && (is_evenly_sharded(input) || !input.is_tiled()) {
            sharded
        } else {
            output
        }
    }

    /// Whether a program for shards takes the swap. It needs few buffers of its own.
    fn stays_on_cores(self, input: &TensorSpec, output: &TensorSpec) -> bool {
        let suits = |tensor: &TensorSpec| {
            let [height, width] = tensor.sharding().map_or([0, 0], |sharding| sharding.shard);
            let has_whole_rows = width == tensor.padded_dim(-1) && (height * width).is_multiple_of(TILE * TILE);
            has_whole_rows && (self == Self::Rows || height.is_multiple_of(tensor.padded_dim(-2)))
        };
        // The height shards of one tiled matrix become width shards.
        let turns_shards = input.is_tiled() && matrices(input) == 1 && has_split_rows(output) && !has_split_rows(input);
        share_cores(input, output) && is_evenly_sharded(input) && (turns_shards || (suits(input) && suits(output)))
    }

    fn buffers(self, card: &Card<'_>, input: &TensorSpec, output: &TensorSpec) -> u64 {
        let stays_on_cores = self.stays_on_cores(input, output);
        let general = general_buffers(input, &self.order());
        match self {
            Self::Matrix if input.is_sharded() && !input.is_tiled() => {
                let Tiles { height, width } = Tiles::of_matrix(input);
                // The whole matrix is tilized at once, if a rough count says that it fits.
                let rough = (2 * (height + width) + height * width * TILE) * TILE * input.element_bytes();
                let edges = if stays_on_cores { width } else { 2 * (height + width) };
                if rough > card.free_l1() { general } else { (height * width + edges) * input.tile_bytes() }
            }
            Self::Matrix if stays_on_cores => 0,
            Self::Rows if !input.is_tiled() && stays_on_cores => 0,
            // A core buffers all its rows.
            Self::Rows if !input.is_tiled() && input.is_sharded() => {
                rows(input).div_ceil(card.chip().cores) * row_bytes(input).max(input.aligned_page_bytes())
            }
            // A quarter of a tile holds the padding.
            Self::Rows if input.is_tiled() && !input.dim(-3).is_multiple_of(TILE) => general + input.tile_bytes() / 4,
            _ => general,
        }
    }
}
