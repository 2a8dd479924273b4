//! The map that tells a tiled reshape where the pieces of each output tile come from.
//!
//! A *segment* is a run of elements that is contiguous in both tiles. An output tile lists as many segments for each
//! input tile that it touches as the busiest of them has, and all lists are as long as the longest.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::target::{FACE, TILE, TensorSpec, gcd};

const ENTRY_BYTES: u64 = 16;
/// Where more output tiles than this differ, only so many are looked at. The figure is then a lower bound.
const MOST_TILES: u64 = 512;
/// A prime, so that steps of this length through the tiles fall in with no dimension.
const SAMPLE_STRIDE: u128 = 2_654_435_761;

thread_local! {
    /// The longest lists that were worked out so far. A model reshapes between few shapes, many times.
    static KNOWN: RefCell<HashMap<[Matrices; 2], u64>> = RefCell::default();
}

/// The bytes that the map has for each tile of `output`.
pub(super) fn map_row_bytes(input: &TensorSpec, output: &TensorSpec) -> u64 {
    let [from, to] = [input, output].map(Matrices::of);
    let entries = KNOWN.with_borrow_mut(|known| *known.entry([from, to]).or_insert_with(|| longest_list(from, to)));
    (entries + entries % 16) * ENTRY_BYTES
}

/// A shape with its leading dimensions folded into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Matrices {
    count: u64,
    height: u64,
    width: u64,
}

/// Where an element is stored.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    tile: u64,
    offset: u64,
}

impl Matrices {
    pub(super) fn of(tensor: &TensorSpec) -> Self {
        Self { count: super::matrices(tensor), height: tensor.dim(-2), width: tensor.dim(-1) }
    }

    /// The same tiles in the lowest matrices that hold them, so that patterns repeat as soon as they can.
    fn lowest(self) -> Self {
        if !self.height.is_multiple_of(TILE) {
            return self;
        }
        Self { count: self.count * (self.height / TILE), height: TILE, ..self }
    }

    fn area(self) -> u64 {
        self.height * self.width
    }

    fn tiles_down(self) -> u64 {
        self.height.div_ceil(TILE)
    }

    fn tiles_across(self) -> u64 {
        self.width.div_ceil(TILE)
    }

    /// Where the element is that comes at `index` in row-major order.
    fn place(self, index: u64) -> Place {
        let matrix = index / self.area();
        let row = index % self.area() / self.width;
        let column = index % self.width;
        let tile = (matrix * self.tiles_down() + row / TILE) * self.tiles_across() + column / TILE;
        Place { tile, offset: offset_in_tile(row % TILE, column % TILE) }
    }
}

fn offset_in_tile(row: u64, column: u64) -> u64 {
    let face = row / FACE * 2 + column / FACE;
    (face * FACE + row % FACE) * FACE + column % FACE
}

fn longest_list(from: Matrices, to: Matrices) -> u64 {
    let from = from.lowest();
    let to = to.lowest();
    // Once a matrix starts at the same element on both sides, all repeats.
    let period = (from.area() / gcd(from.area(), to.area())).min(to.count);
    let tiles = period * to.tiles_down() * to.tiles_across();
    let sample = (0..tiles.min(MOST_TILES)).map(|step| (u128::from(step) * SAMPLE_STRIDE % u128::from(tiles)) as u64);
    // Lists are longest where the input breaks off, which a sample may miss: at the ends of its rows and matrices.
    let breaks = (1..=TILE).flat_map(|count| [count * from.width, count * from.area()]);
    let at_breaks = breaks.filter(|&index| index < period * to.area()).map(|index| to.place(index).tile);
    sample.chain(at_breaks).map(|tile| list_length(from, to, tile)).max().unwrap_or(0)
}

/// The entries that the output's tile of number `tile` needs.
fn list_length(from: Matrices, to: Matrices, tile: u64) -> u64 {
    let tile_row = tile / to.tiles_across();
    let top = tile_row % to.tiles_down() * TILE;
    let left = tile % to.tiles_across() * TILE;
    let corner = tile_row / to.tiles_down() * to.area() + top * to.width + left;
    let columns = TILE.min(to.width - left);

    let mut sources = Vec::new();
    let mut continuation = None;
    for row in 0..TILE.min(to.height - top) {
        let mut column = 0;
        while column < columns {
            let index = corner + row * to.width + column;
            let source = from.place(index);
            let target = offset_in_tile(row, column);
            if continuation != Some((source, target)) {
                sources.push(source.tile);
            }
            let left_in_faces = FACE - (source.offset % FACE).max(target % FACE);
            let length = left_in_faces.min(from.width - index % from.width).min(columns - column);
            continuation = Some((Place { offset: source.offset + length, ..source }, target + length));
            column += length;
        }
    }
    sources.sort_unstable();
    let by_tile = || sources.chunk_by(|first, second| first == second);
    (by_tile().map(<[u64]>::len).max().unwrap_or(0) * by_tile().count()) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matrices([count, height, width]: [u64; 3]) -> Matrices {
        Matrices { count, height, width }
    }

    /// The definition, one element at a time.
    fn by_elements(from: Matrices, to: Matrices) -> u64 {
        let mut segments: HashMap<u64, HashMap<u64, u64>> = HashMap::new();
        let mut last: HashMap<u64, (Place, u64)> = HashMap::new();
        for index in 0..to.count * to.area() {
            let source = from.place(index);
            let target = to.place(index);
            let next = (Place { offset: source.offset + 1, ..source }, target.offset + 1);
            if last.insert(target.tile, next) != Some((source, target.offset)) {
                *segments.entry(target.tile).or_default().entry(source.tile).or_default() += 1;
            }
        }
        segments.values().map(|counts| counts.values().max().unwrap() * counts.len() as u64).max().unwrap()
    }

    #[test]
    fn runs_and_periods_give_what_single_elements_do() {
        let shapes = [[1, 1, 6720], [1, 6720, 1], [3, 35, 64], [2, 210, 16], [1, 96, 70], [7, 64, 15], [5, 7, 192]];
        for from in shapes.map(matrices) {
            for to in shapes.map(matrices) {
                assert_eq!(longest_list(from, to), by_elements(from, to), "{from:?} to {to:?}");
            }
        }
    }
}
