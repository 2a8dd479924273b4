//! Ops on single elements. Most have no rules at all.

use ttnn_ir::ensure;

use crate::check::{each, each_given, verifier};
use crate::ttnn::*;

verifier!(LogicalLeftShiftOp | LogicalRightShiftOp, |lhs, rhs, result| {
    each(&[lhs, rhs, result], |tensor| tensor.holds_integers())
});

verifier!(ClampScalarOp, |input, result| result.same_shape(input));

verifier!(PowScalarOp, |rhs| {
    let exponent = match rhs {
        Scalar::Float(exponent) => f64::from(exponent),
        Scalar::Integer(exponent) => f64::from(exponent),
    };
    ensure!(exponent >= 0.0 || exponent.is_nan(), "`rhs` is {exponent}, expected an exponent that is not negative");
    Ok(())
});

verifier!(DropoutOp, |input, prob, scale, result| {
    input.rank().between(2, 4)?;
    prob.require((0.0..=1.0).contains(&prob.value), "a number from 0 to 1")?;
    scale.positive()?;
    result.same_type(input)
});

verifier!(GeluBackwardOp, |lhs, rhs, approximate, result| {
    approximate.one_of(&["none", "tanh"])?;
    lhs.rank().between(2, 4)?;
    rhs.rank().equals(lhs.rank())?;
    result.rank().equals(lhs.rank())
});

verifier!(AdamWOp, |param, grad, exp_avg, exp_avg_sq, max_exp_avg_sq| {
    each_given(&[Some(grad), Some(exp_avg), Some(exp_avg_sq), max_exp_avg_sq], |tensor| tensor.same_shape(param))
});
