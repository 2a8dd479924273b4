//! What a card does for `sum`, `mean`, `max` and `min`: one program for each dimension, and moves between them.

use ttnn_tensor::DType::{self, Bf16, Bfp8, F32, I32, U32};
use ttnn_tensor::tensor::Shape;

use super::programs::{Reducer, Side, Statistic, add_matrices};
use crate::error::{Result, ensure};
use crate::model::Card;
use crate::ops::ttnn::element_types::sum_type;
use crate::ops::ttnn::movement::card::{Route, fill_padding, tilize};
use crate::target::{ShardKind, Sharding, TILE, TensorSpec};

/// Without `dims`, all are reduced.
pub(super) fn reduce_rule(card: &mut Card<'_>, statistic: Statistic, dims: Option<&[i32]>) -> Result<()> {
    let input = &card.operands()[0];
    let result = card.result();
    card.vector_flops(input.element_count() as u64);
    ensure!(
        statistic != Statistic::Mean || !matches!(input.dtype(), I32 | U32),
        Refused: "its input holds {}, but a mean is taken only of floats",
        input.dtype()
    );
    let is_nd = |tensor: &TensorSpec| tensor.sharding().is_some_and(|it| it.kind == ShardKind::Nd);
    if input.rank() == 0 || is_nd(input) || is_nd(result) {
        card.unchecked();
        return Ok(());
    }
    fill_padding(card, input)?;

    let reducer = Reducer { statistic, sums: sum_type(card, F32), shares_columns: true };
    let mut plan = Plan { route: Route::new(input), reducer, result };
    plan.reduce(&axes(dims.unwrap_or_default(), input.rank()));
    if plan.route.end().shape() != result.shape() {
        plan.route.reshape(result);
    }
    plan.route.into_result(card)
}

/// The reduced dimensions in ascending order, counted from the front.
fn axes(dims: &[i32], rank: usize) -> Shape {
    let is_named = |axis: usize| dims.iter().any(|&dim| i64::from(dim).rem_euclid(rank as i64) == axis as i64);
    (0..rank).filter(|&axis| dims.is_empty() || is_named(axis)).collect()
}

/// The programs of one reduction. Each keeps the rank, and writes to the memory that the result is in.
struct Plan<'a> {
    route: Route<'a>,
    reducer: Reducer,
    result: &'a TensorSpec,
}

impl Plan<'_> {
    fn reduce(&mut self, axes: &[usize]) {
        let rank = self.route.end().rank();
        let (mut leading, sides) = axes.split_at(axes.partition_point(|axis| axis + 2 < rank));
        if self.reducer.statistic == Statistic::Sum && matches!(self.route.end().dtype(), Bf16 | Bfp8) {
            for &axis in leading.iter().rev() {
                if !self.route.end().is_tiled() {
                    self.route.then(self.route.end().with_tiles(true).placed_like(self.result), tilize);
                }
                self.route.then(self.reduced(axis), move |card, input, _| add_matrices(card, input, axis));
            }
            leading = &[];
        }
        if leading.is_empty() && sides.len() == 2 {
            return self.reduce_matrices();
        }
        for &axis in sides.iter().rev() {
            self.reduce_side(axis);
        }
        // Programs reduce only the last two dimensions, so any other takes the place of the rows for a while.
        for &axis in leading.iter().rev() {
            self.swap_with_rows(axis);
            self.reduce_side(rank - 2);
            self.swap_with_rows(axis);
        }
    }

    /// Reduces the rows, and then the one column that is left.
    fn reduce_matrices(&mut self) {
        self.route.pad_to_tiles();
        let rank = self.route.end().rank();
        let dtype = self.route.end().dtype();
        let reducer = Reducer { shares_columns: false, ..self.reducer };
        // The sums of the rows are not rounded.
        let between = if reducer.statistic == Statistic::Sum && dtype == Bf16 { reducer.sums } else { dtype };
        for (axis, side, dtype) in [(rank - 1, Side::Width, between), (rank - 2, Side::Height, dtype)] {
            let output = self.reduced(axis).with_dtype(dtype);
            self.route.then(output, move |card, input, output| reducer.run(card, side, input, output));
        }
    }

    fn reduce_side(&mut self, axis: usize) {
        let input = self.route.end();
        let side = if axis + 1 == input.rank() { Side::Width } else { Side::Height };
        let reducer = self.reducer;
        if !reads_rows(reducer.statistic, input.dtype()) || input.is_sharded() || self.result.is_sharded() {
            self.route.pad_to_tiles();
        }
        self.route.then(self.reduced(axis), move |card, input, output| reducer.run(card, side, input, output));
    }

    fn swap_with_rows(&mut self, axis: usize) {
        let input = self.route.end();
        let rows = input.rank() - 2;
        if input.shape()[axis] == 1 && input.shape()[rows] == 1 {
            return;
        }
        let mut order: Shape = (0..input.rank()).collect();
        order.swap(axis, rows);
        // This gets the very shards of the result, which seldom suit its shape.
        self.route.permute(&order, self.result);
    }

    /// What the route has come to once `axis` is reduced. If the result is sharded, this is cut to fit its cores.
    fn reduced(&self, axis: usize) -> TensorSpec {
        let mut shape = Shape::from_slice(self.route.end().shape());
        shape[axis] = 1;
        let output = self.route.end().with_shape(&shape).placed_like(self.result);
        let (Some(memory), Some(asked)) = (output.memory(), output.sharding()) else { return output };
        let [down, across] = match asked.kind {
            ShardKind::Height => [asked.cores, 1],
            ShardKind::Width => [1, asked.cores],
            ShardKind::Block | ShardKind::Nd => asked.grid,
        };
        let share = |extent: u64, cores: u64| extent.div_ceil(cores.max(1)).next_multiple_of(TILE);
        let [height, width] = output.matrix();
        output.sharded_in(memory, Sharding { shard: [share(height, down), share(width, across)], ..asked })
    }
}

/// Whether there is a program that reads an interleaved, row-major tensor as it is.
fn reads_rows(statistic: Statistic, dtype: DType) -> bool {
    matches!(statistic, Statistic::Sum | Statistic::Mean) && matches!(dtype, Bf16 | F32)
}
