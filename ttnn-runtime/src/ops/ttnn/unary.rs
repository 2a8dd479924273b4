//! Elementwise ops with one tensor operand.

use ttnn_ir::Op;
use ttnn_ops::ttnn;
use ttnn_tensor::compute::unary::{Unary, bitwise_not, unary};

use super::attributes::scalar;
use crate::model::{Flow, Kernels, Role};

pub(super) fn register(kernels: &mut Kernels) {
    plain::<ttnn::AbsOp>(kernels, Unary::Abs);
    plain::<ttnn::AcosOp>(kernels, Unary::Acos);
    plain::<ttnn::AsinOp>(kernels, Unary::Asin);
    plain::<ttnn::AsinhOp>(kernels, Unary::Asinh);
    plain::<ttnn::AtanOp>(kernels, Unary::Atan);
    plain::<ttnn::CbrtOp>(kernels, Unary::Cbrt);
    plain::<ttnn::CeilOp>(kernels, Unary::Ceil);
    plain::<ttnn::CosOp>(kernels, Unary::Cos);
    plain::<ttnn::ErfOp>(kernels, Unary::Erf);
    plain::<ttnn::ErfcOp>(kernels, Unary::Erfc);
    plain::<ttnn::ExpOp>(kernels, Unary::Exp);
    plain::<ttnn::Expm1Op>(kernels, Unary::Expm1);
    plain::<ttnn::FloorOp>(kernels, Unary::Floor);
    plain::<ttnn::GeluOp>(kernels, Unary::Gelu);
    plain::<ttnn::HardsigmoidOp>(kernels, Unary::Hardsigmoid);
    plain::<ttnn::IsFiniteOp>(kernels, Unary::IsFinite);
    plain::<ttnn::LogOp>(kernels, Unary::Log);
    plain::<ttnn::Log1pOp>(kernels, Unary::Log1p);
    plain::<ttnn::LogicalNotOp>(kernels, Unary::LogicalNot);
    plain::<ttnn::MishOp>(kernels, Unary::Mish);
    plain::<ttnn::NegOp>(kernels, Unary::Neg);
    plain::<ttnn::ReciprocalOp>(kernels, Unary::Reciprocal);
    plain::<ttnn::ReluOp>(kernels, Unary::Relu);
    plain::<ttnn::Relu6Op>(kernels, Unary::Relu6);
    plain::<ttnn::RsqrtOp>(kernels, Unary::Rsqrt);
    plain::<ttnn::SigmoidOp>(kernels, Unary::Sigmoid);
    plain::<ttnn::SignOp>(kernels, Unary::Sign);
    plain::<ttnn::SiluOp>(kernels, Unary::Silu);
    plain::<ttnn::SinOp>(kernels, Unary::Sin);
    plain::<ttnn::SqrtOp>(kernels, Unary::Sqrt);
    plain::<ttnn::TanOp>(kernels, Unary::Tan);
    plain::<ttnn::TanhOp>(kernels, Unary::Tanh);

    kernels.add_per_shard::<ttnn::BitwiseNotOp>(|op, _| bitwise_not(op.input()));
    kernels
        .op::<ttnn::LeakyReluOp>()
        .decode(|op, _| Ok(Unary::LeakyRelu(op.parameter())))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()));
    kernels
        .op::<ttnn::ClampScalarOp>()
        .decode(|op, _| Ok(Unary::Clamp(scalar(op.min()), scalar(op.max()))))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()));
    kernels
        .op::<ttnn::PowScalarOp>()
        .decode(|op, _| Ok(Unary::Power(scalar(op.rhs()))))
        .per_shard(|&function, op, run| unary(function, op.lhs(), run.dtype()));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Moves, &[ttnn::ClampScalarOp::INFO]);
    kernels.role::<ttnn::LogicalNotOp>(|op, ctx| Role::default().flag(op.input(ctx)));
}

/// Registers an op that has one operand and no attributes.
pub(in crate::ops) fn plain<O: Op>(kernels: &mut Kernels, function: Unary) {
    kernels.add_per_shard::<O>(move |_, run| unary(function, run.operands()[0], run.dtype()));
}
