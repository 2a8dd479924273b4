//! Reductions, ranking and sampling.

use crate::check::{each, verifier};
use crate::ttnn::*;

/// One core samples for each user, and the kernel uses this many.
const MAX_SAMPLED_USERS: i64 = 32;

verifier!(SumOp | MeanOp | MaxOp | MinOp, |input, dim_arg, keep_dim, result| {
    result.has_shape(&shapes::reduced_along(input, dim_arg, keep_dim)?)
});

verifier!(ArgMaxOp, |input, dim, keep_dim, result| result.has_shape(&shapes::reduced(input, dim, keep_dim)?));

verifier!(ProdOp, |input| input.rank().at_most(4));

verifier!(SoftmaxOp, |input, dimension, result| {
    dimension.axis_of(input)?;
    result.same_shape(input)
});

verifier!(SortOp, |input, dim, values, indices| {
    dim.axis_of(input)?;
    values.same_type(input)?;
    indices.holds_integers()?;
    indices.same_shape(input)
});

verifier!(TopKOp, |input_tensor, k, dim| k.between(1, input_tensor.dim(dim.axis_of(input_tensor)?)));

verifier!(SamplingOp, |input_values, input_indices, k, p, temp, result| {
    input_values.rank().either(2, 4)?;
    input_indices.same_shape(input_values)?;
    let [users, candidates] = input_values.last_dims()?;
    users.between(1, MAX_SAMPLED_USERS)?;
    each(&[k, p, temp], |setting| setting.has_dims(&[users]))?;
    if input_values.shape.len() == 2 {
        return result.has_dims(&[users]);
    }
    let one = 1.into();
    input_values.has_dims(&[one, one, users, candidates])?;
    result.has_dims(&[one, one, one, users])
});
