//! Elementwise ops with two or three tensor operands.

mod card;

use ttnn_ir::Op;
use ttnn_ops::ttnn;
use ttnn_tensor::compute::binary::{Binary, Bitwise, binary, bitwise};
use ttnn_tensor::compute::ternary::{clamp, select};

use self::card::{Program, composite_rule, where_rule};
use crate::error::{Result, bail};
use crate::model::{Flow, Kernels, Registered, Role};

pub(super) fn register(kernels: &mut Kernels) {
    checked::<ttnn::AddOp>(kernels, Binary::Add);
    checked::<ttnn::SubtractOp>(kernels, Binary::Subtract);
    checked::<ttnn::MultiplyOp>(kernels, Binary::Multiply);
    checked::<ttnn::DivideOp>(kernels, Binary::Divide);
    checked::<ttnn::RemainderOp>(kernels, Binary::Remainder);
    checked::<ttnn::PowTensorOp>(kernels, Binary::Power);
    checked::<ttnn::Atan2Op>(kernels, Binary::Atan2);
    checked::<ttnn::MaximumOp>(kernels, Binary::Maximum);
    checked::<ttnn::MinimumOp>(kernels, Binary::Minimum);
    checked::<ttnn::EqualOp>(kernels, Binary::Equal);
    checked::<ttnn::NotEqualOp>(kernels, Binary::NotEqual);
    checked::<ttnn::GreaterThanOp>(kernels, Binary::Greater);
    checked::<ttnn::GreaterEqualOp>(kernels, Binary::GreaterEqual);
    checked::<ttnn::LessThanOp>(kernels, Binary::Less);
    checked::<ttnn::LessEqualOp>(kernels, Binary::LessEqual);
    checked::<ttnn::LogicalAndOp>(kernels, Binary::LogicalAnd);
    checked::<ttnn::LogicalOrOp>(kernels, Binary::LogicalOr);
    checked::<ttnn::LogicalXorOp>(kernels, Binary::LogicalXor);

    checked_on_bits::<ttnn::BitwiseAndOp>(kernels, Bitwise::And);
    checked_on_bits::<ttnn::BitwiseOrOp>(kernels, Bitwise::Or);
    checked_on_bits::<ttnn::BitwiseXorOp>(kernels, Bitwise::Xor);
    checked_on_bits::<ttnn::LogicalLeftShiftOp>(kernels, Bitwise::ShiftLeft);
    checked_on_bits::<ttnn::LogicalRightShiftOp>(kernels, Bitwise::ShiftRight);

    kernels
        .op::<ttnn::GeluBackwardOp>()
        .decode(|op, _| gelu_backward(op.approximate()))
        .per_shard(|&function, op, run| binary(function, op.lhs(), op.rhs(), run.dtype()))
        .card(|_, _, card| composite_rule(card));
    kernels
        .op::<ttnn::WhereOp>()
        .per_shard(|(), op, run| select(op.first(), op.second(), op.third(), run.dtype()))
        .card(|(), op, card| where_rule(card, [op.first(), op.second(), op.third()]));
    kernels
        .op::<ttnn::ClampTensorOp>()
        .per_shard(|(), op, run| clamp(op.input(), op.min(), op.max(), run.dtype()))
        .card(|(), _, card| composite_rule(card));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Adds, &[ttnn::AddOp::INFO]);
    kernels.flow(Flow::Subtracts, &[ttnn::SubtractOp::INFO]);
    kernels.flow(Flow::Moves, &[ttnn::MaximumOp::INFO, ttnn::MinimumOp::INFO, ttnn::ClampTensorOp::INFO]);
    kernels.flow(
        Flow::Compares,
        &[
            ttnn::EqualOp::INFO,
            ttnn::NotEqualOp::INFO,
            ttnn::GreaterEqualOp::INFO,
            ttnn::GreaterThanOp::INFO,
            ttnn::LessEqualOp::INFO,
            ttnn::LessThanOp::INFO,
        ],
    );

    kernels.role::<ttnn::WhereOp>(|op, ctx| Role::from(Flow::Moves).flag(op.first(ctx)));
    kernels.role::<ttnn::LogicalAndOp>(|op, ctx| Role::default().flag(op.lhs(ctx)).flag(op.rhs(ctx)));
    kernels.role::<ttnn::LogicalOrOp>(|op, ctx| Role::default().flag(op.lhs(ctx)).flag(op.rhs(ctx)));
    kernels.role::<ttnn::LogicalXorOp>(|op, ctx| Role::default().flag(op.lhs(ctx)).flag(op.rhs(ctx)));
    kernels.role::<ttnn::DivideOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 1..=i64::MAX));
    kernels.role::<ttnn::RemainderOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 1..=i64::MAX));
    kernels.role::<ttnn::PowTensorOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=3));
    kernels.role::<ttnn::LogicalLeftShiftOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=7));
    kernels.role::<ttnn::LogicalRightShiftOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=7));
}

/// Registers an op that has two operands and no attributes.
pub(in crate::ops) fn arithmetic<O: Op>(kernels: &mut Kernels, function: Binary) -> Registered<'_, O, ()> {
    kernels.op::<O>().per_shard(move |(), _, run| binary(function, run.operands()[0], run.operands()[1], run.dtype()))
}

/// As [`arithmetic`], for an op on the bits of integers.
pub(in crate::ops) fn on_bits<O: Op>(kernels: &mut Kernels, function: Bitwise) -> Registered<'_, O, ()> {
    kernels.op::<O>().per_shard(move |(), _, run| bitwise(function, run.operands()[0], run.operands()[1], run.dtype()))
}

/// As [`arithmetic`], with its card rule.
fn checked<O: Op>(kernels: &mut Kernels, function: Binary) {
    arithmetic::<O>(kernels, function).card(move |(), _, card| Program::of(function).rule(card));
}

/// As [`on_bits`], with its card rule.
fn checked_on_bits<O: Op>(kernels: &mut Kernels, function: Bitwise) {
    on_bits::<O>(kernels, function).card(move |(), _, card| Program::on_bits(function).rule(card));
}

pub(in crate::ops) fn gelu_backward(approximation: &str) -> Result<Binary> {
    match approximation {
        "none" => Ok(Binary::GeluBackward),
        "tanh" => Ok(Binary::GeluTanhBackward),
        other => bail!("has the approximation {other:?}, which is neither \"none\" nor \"tanh\""),
    }
}
