//! Elementwise ops with one tensor operand.

mod card;

use ttnn_ir::Op;
use ttnn_ops::ttnn;
use ttnn_tensor::compute::unary::{Unary, bitwise_not, unary};

use self::card::{bitwise_not_rule, unary_rule};
use super::attributes::scalar;
use crate::model::{Flow, Kernels, Registered, Role};

pub(super) fn register(kernels: &mut Kernels) {
    checked::<ttnn::AbsOp>(kernels, Unary::Abs);
    checked::<ttnn::AcosOp>(kernels, Unary::Acos);
    checked::<ttnn::AsinOp>(kernels, Unary::Asin);
    checked::<ttnn::AsinhOp>(kernels, Unary::Asinh);
    checked::<ttnn::AtanOp>(kernels, Unary::Atan);
    checked::<ttnn::CbrtOp>(kernels, Unary::Cbrt);
    checked::<ttnn::CeilOp>(kernels, Unary::Ceil);
    checked::<ttnn::CosOp>(kernels, Unary::Cos);
    checked::<ttnn::ErfOp>(kernels, Unary::Erf);
    checked::<ttnn::ErfcOp>(kernels, Unary::Erfc);
    checked::<ttnn::ExpOp>(kernels, Unary::Exp);
    checked::<ttnn::Expm1Op>(kernels, Unary::Expm1);
    checked::<ttnn::FloorOp>(kernels, Unary::Floor);
    checked::<ttnn::GeluOp>(kernels, Unary::Gelu);
    checked::<ttnn::HardsigmoidOp>(kernels, Unary::Hardsigmoid);
    checked::<ttnn::IsFiniteOp>(kernels, Unary::IsFinite);
    checked::<ttnn::LogOp>(kernels, Unary::Log);
    checked::<ttnn::Log1pOp>(kernels, Unary::Log1p);
    checked::<ttnn::LogicalNotOp>(kernels, Unary::LogicalNot);
    checked::<ttnn::MishOp>(kernels, Unary::Mish);
    checked::<ttnn::NegOp>(kernels, Unary::Neg);
    checked::<ttnn::ReciprocalOp>(kernels, Unary::Reciprocal);
    checked::<ttnn::ReluOp>(kernels, Unary::Relu);
    checked::<ttnn::Relu6Op>(kernels, Unary::Relu6);
    checked::<ttnn::RsqrtOp>(kernels, Unary::Rsqrt);
    checked::<ttnn::SigmoidOp>(kernels, Unary::Sigmoid);
    checked::<ttnn::SignOp>(kernels, Unary::Sign);
    checked::<ttnn::SiluOp>(kernels, Unary::Silu);
    checked::<ttnn::SinOp>(kernels, Unary::Sin);
    checked::<ttnn::SqrtOp>(kernels, Unary::Sqrt);
    checked::<ttnn::TanOp>(kernels, Unary::Tan);
    checked::<ttnn::TanhOp>(kernels, Unary::Tanh);

    kernels
        .op::<ttnn::BitwiseNotOp>()
        .per_shard(|(), op, _| bitwise_not(op.input()))
        .card(|(), _, card| bitwise_not_rule(card));
    kernels
        .op::<ttnn::LeakyReluOp>()
        .decode(|op, _| Ok(Unary::LeakyRelu(op.parameter())))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()))
        .card(|&function, _, card| unary_rule(card, function));
    kernels
        .op::<ttnn::ClampScalarOp>()
        .decode(|op, _| Ok(Unary::Clamp(scalar(op.min()), scalar(op.max()))))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()))
        .card(|&function, _, card| unary_rule(card, function));
    kernels
        .op::<ttnn::PowScalarOp>()
        .decode(|op, _| Ok(Unary::Power(scalar(op.rhs()))))
        .per_shard(|&function, op, run| unary(function, op.lhs(), run.dtype()))
        .card(|&function, _, card| unary_rule(card, function));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Moves, &[ttnn::ClampScalarOp::INFO]);
    kernels.role::<ttnn::LogicalNotOp>(|op, ctx| Role::default().flag(op.input(ctx)));
}

/// Registers an op that has one operand and no attributes.
pub(in crate::ops) fn plain<O: Op>(kernels: &mut Kernels, function: Unary) -> Registered<'_, O, ()> {
    kernels.op::<O>().per_shard(move |(), _, run| unary(function, run.operands()[0], run.dtype()))
}

/// As [`plain`], with its card rule.
fn checked<O: Op>(kernels: &mut Kernels, function: Unary) {
    plain::<O>(kernels, function).card(move |(), _, card| unary_rule(card, function));
}
