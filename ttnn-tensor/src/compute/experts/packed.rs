//! The weights of `moe_gpt`, which a program is given already cut up for a ring of cores.

use std::ops::Range;
use std::sync::Arc;

use super::{Expert, Projection};
use crate::compute::movement::narrow;
use crate::compute::rows::extents;
use crate::error::{Result, bail, ensure};
use crate::tensor::{DType, Dims, Tensor};

const TILE: usize = 32;
/// The tiles across a strip.
const STRIP: usize = 4;

/// The experts of the first layer of packed weights, whose three matrices are all `width` by `width`.
///
/// Both tensors are `[cores, layers, experts, strips, rows, 128]`. Each core has a run of the tiles across a matrix,
/// in strips of four. A row after the first `width` holds the biases.
///
/// - In `gate_up`, a tile of the gate weights is followed by the same tile of the up weights.
/// - In `down`, a core has its rows in the order in which their inputs reach it round the ring: its own run first,
///   then that of the core before it, and so on.
pub fn unpack_experts(gate_up: &Tensor, down: &Tensor, width: usize) -> Result<Vec<Expert>> {
    let gate_up = unpacked(gate_up, width, 2)?;
    let down = unpacked(down, width, 1)?;
    Expert::of_layer([&gate_up[..1], &gate_up[1..], &down[..]], 0)
}

/// Fails unless [`unpack_experts`] can read tensors of these shapes.
pub fn check_packed(gate_up: &[usize], down: &[usize], width: usize) -> Result<()> {
    checked_runs(gate_up, width, 2)?;
    checked_runs(down, width, 1)?;
    Ok(())
}

/// As [`runs_of_cores`], if a tensor of `shape` has room for that many `kinds` of projection.
fn checked_runs(shape: &[usize], width: usize, kinds: usize) -> Result<Vec<Range<usize>>> {
    let &[cores, layers, _, strips, rows, columns] = shape else {
        bail!("packed weights have 6 dimensions, but these are {}", Dims(shape));
    };
    let runs = runs_of_cores(width, cores)?;
    ensure!(
        layers > 0 && rows >= width && columns == STRIP * TILE && runs[0].len() * kinds <= strips * STRIP,
        "packed weights of {} cannot hold matrices of {width}x{width}",
        Dims(shape)
    );
    Ok(runs)
}

/// For each of the `kinds` of projection whose tiles take turns in `tensor`, that of each expert.
fn unpacked(tensor: &Tensor, width: usize, kinds: usize) -> Result<Arc<Vec<Vec<Projection>>>> {
    let runs = checked_runs(tensor.shape(), width, kinds)?;
    let [cores, layers, experts, strips, rows, _] = extents("weights", tensor)?;
    let key = [cores, layers, experts, strips, rows, width, kinds, tensor.dtype() as usize];
    tensor.derived(&key, || {
        let packed = Packed { tensor, width, kinds, runs };
        (0..kinds).map(|kind| (0..experts).map(|expert| packed.projection(kind, expert)).collect()).collect()
    })
}

/// The tiles of a row of `width` that each core works on. Where half get one more, two that do alternate with two
/// that do not.
fn runs_of_cores(width: usize, cores: usize) -> Result<Vec<Range<usize>>> {
    let tiles = width / TILE;
    let has_extra = match tiles.checked_rem(cores) {
        Some(0) if width.is_multiple_of(TILE) => false,
        Some(rest) if width.is_multiple_of(TILE) && cores.is_multiple_of(4) && 2 * rest == cores => true,
        _ => bail!(Unsupported: "a width of {width} cannot be shared out among {cores} cores"),
    };
    let mut runs = Vec::new();
    let mut start = 0;
    for core in 0..cores {
        let end = start + tiles / cores + usize::from(has_extra && core % 4 < 2);
        runs.push(start..end);
        start = end;
    }
    Ok(runs)
}

struct Packed<'a> {
    tensor: &'a Tensor,
    width: usize,
    kinds: usize,
    runs: Vec<Range<usize>>,
}

impl Packed<'_> {
    fn projection(&self, kind: usize, expert: usize) -> Result<Projection> {
        let [_, layers, experts, strips, rows, columns] = extents("weights", self.tensor)?;
        let width = self.width;
        let has_bias = rows > width;
        let mut matrix = Tensor::zeros(DType::F32, &[width + 1, width])?;
        let values = matrix.words_mut::<f32>()?;
        for (core, run) in self.runs.iter().enumerate() {
            let mut stored_rows = self.rows_of(core);
            if has_bias {
                stored_rows.push(width);
            }
            for (index, tile) in run.clone().enumerate() {
                let stored = index * self.kinds + kind;
                let strip = (core * layers * experts + expert) * strips + stored / STRIP;
                for (stored_row, &row) in stored_rows.iter().enumerate() {
                    let start = (strip * rows + stored_row) * columns + stored % STRIP * TILE;
                    self.tensor.read_f32(start, &mut values[row * width + tile * TILE..][..TILE]);
                }
            }
        }
        let matrix =
            matrix.cast(if self.tensor.dtype().is_block_float() { DType::Bf16 } else { self.tensor.dtype() })?;
        let bias = narrow(&matrix, 0, width..width + 1)?.reshape(&[width])?;
        Ok(Projection { weight: narrow(&matrix, 0, 0..width)?, bias: has_bias.then_some(bias) })
    }

    /// The rows of a matrix, in the order in which `core` stores them.
    fn rows_of(&self, core: usize) -> Vec<usize> {
        let is_down = self.kinds == 1;
        if !is_down {
            return (0..self.width).collect();
        }
        let cores = self.runs.len();
        let mut rows = Vec::new();
        for step in 0..cores {
            let run = &self.runs[(core + cores - step) % cores];
            rows.extend(run.start * TILE..run.end * TILE);
        }
        rows
    }
}
