//! The verifiers of the early ops.

use std::collections::HashSet;

use ttnn_ir::{Context, Verify, ensure};

use super::{AllReduceOp, ArangeOp, CollectivePermuteOp, EmbeddingBackwardOp};
use crate::check::{Checked, verifier};
use crate::ttcore::{ReduceType, Tile};
use crate::ttnn::shapes;

verifier!(EmbeddingBackwardOp, |input, weight, in_gradient, output, result| {
    let [indices_per_row] = input.last_dims()?;
    indices_per_row.multiple_of(Tile::SIDE)?;
    let [_, width] = weight.dims()?;
    in_gradient.has_dims(&[1.into(), 1.into(), input.element_count()?, width])?;
    output.same_shape(weight)?;
    output.same_element(in_gradient)?;
    result.same_type(output)
});

verifier!(AllReduceOp, |input, scatter_dim, math_op| {
    scatter_dim.axis_of(input)?;
    let is_supported = matches!(math_op, ReduceType::Sum | ReduceType::Max | ReduceType::Min);
    ensure!(is_supported, "`math_op` is {math_op}, expected sum, max or min");
    Ok(())
});

verifier!(ArangeOp, |start, end, step, result| {
    let count = shapes::arange_length(start, end, step)?;
    result.rank().either(1, 4)?;
    result.has_shape(&[1, 1, 1, count][4 - result.shape.len()..])
});

impl Verify for CollectivePermuteOp {
    fn verify(self, ctx: &Context) -> Checked {
        let pairs = self.source_target_pairs_attr(ctx);
        let shape = pairs.shape(ctx);
        ensure!(matches!(shape, [_, 2]), "`source_target_pairs` has shape {shape:?}, expected [N, 2]");
        let mut seen = HashSet::new();
        for (chip, role) in pairs.values(ctx).zip(["source", "target"].into_iter().cycle()) {
            ensure!(seen.insert((chip, role)), "`source_target_pairs` has the {role} {chip} twice, expected it once");
        }
        Ok(())
    }
}
