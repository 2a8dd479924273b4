//! Elementwise ops with two or three tensor operands.

use ttnn_ir::Op;
use ttnn_ops::ttnn;
use ttnn_tensor::compute::binary::{Binary, Bitwise, binary, bitwise};
use ttnn_tensor::compute::ternary::{clamp, select};

use crate::error::{Result, bail};
use crate::model::{Flow, Kernels, Role};

pub(super) fn register(kernels: &mut Kernels) {
    arithmetic::<ttnn::AddOp>(kernels, Binary::Add);
    arithmetic::<ttnn::SubtractOp>(kernels, Binary::Subtract);
    arithmetic::<ttnn::MultiplyOp>(kernels, Binary::Multiply);
    arithmetic::<ttnn::DivideOp>(kernels, Binary::Divide);
    arithmetic::<ttnn::RemainderOp>(kernels, Binary::Remainder);
    arithmetic::<ttnn::PowTensorOp>(kernels, Binary::Power);
    arithmetic::<ttnn::Atan2Op>(kernels, Binary::Atan2);
    arithmetic::<ttnn::MaximumOp>(kernels, Binary::Maximum);
    arithmetic::<ttnn::MinimumOp>(kernels, Binary::Minimum);
    arithmetic::<ttnn::EqualOp>(kernels, Binary::Equal);
    arithmetic::<ttnn::NotEqualOp>(kernels, Binary::NotEqual);
    arithmetic::<ttnn::GreaterThanOp>(kernels, Binary::Greater);
    arithmetic::<ttnn::GreaterEqualOp>(kernels, Binary::GreaterEqual);
    arithmetic::<ttnn::LessThanOp>(kernels, Binary::Less);
    arithmetic::<ttnn::LessEqualOp>(kernels, Binary::LessEqual);
    arithmetic::<ttnn::LogicalAndOp>(kernels, Binary::LogicalAnd);
    arithmetic::<ttnn::LogicalOrOp>(kernels, Binary::LogicalOr);
    arithmetic::<ttnn::LogicalXorOp>(kernels, Binary::LogicalXor);

    on_bits::<ttnn::BitwiseAndOp>(kernels, Bitwise::And);
    on_bits::<ttnn::BitwiseOrOp>(kernels, Bitwise::Or);
    on_bits::<ttnn::BitwiseXorOp>(kernels, Bitwise::Xor);
    on_bits::<ttnn::LogicalLeftShiftOp>(kernels, Bitwise::ShiftLeft);
    on_bits::<ttnn::LogicalRightShiftOp>(kernels, Bitwise::ShiftRight);

    kernels
        .op::<ttnn::GeluBackwardOp>()
        .decode(|op, _| gelu_backward(op.approximate()))
        .per_shard(|&function, op, run| binary(function, op.lhs(), op.rhs(), run.dtype()));
    kernels.add_per_shard::<ttnn::WhereOp>(|op, run| select(op.first(), op.second(), op.third(), run.dtype()));
    kernels.add_per_shard::<ttnn::ClampTensorOp>(|op, run| clamp(op.input(), op.min(), op.max(), run.dtype()));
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
pub(in crate::ops) fn arithmetic<O: Op>(kernels: &mut Kernels, function: Binary) {
    kernels.add_per_shard::<O>(move |_, run| binary(function, run.operands()[0], run.operands()[1], run.dtype()));
}

/// As [`arithmetic`], for an op on the bits of integers.
pub(in crate::ops) fn on_bits<O: Op>(kernels: &mut Kernels, function: Bitwise) {
    kernels.add_per_shard::<O>(move |_, run| bitwise(function, run.operands()[0], run.operands()[1], run.dtype()));
}

pub(in crate::ops) fn gelu_backward(approximation: &str) -> Result<Binary> {
    match approximation {
        "none" => Ok(Binary::GeluBackward),
        "tanh" => Ok(Binary::GeluTanhBackward),
        other => bail!("has the approximation {other:?}, which is neither \"none\" nor \"tanh\""),
    }
}
