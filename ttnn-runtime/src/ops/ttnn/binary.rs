//! Elementwise ops with two or three tensor operands.

use ttnn_ops::ttnn;

use crate::error::bail;
use crate::model::Kernels;
use ttnn_tensor::compute::binary::{Binary, Bitwise, binary, bitwise};
use ttnn_tensor::compute::ternary::{clamp, select};

pub(super) fn register(kernels: &mut Kernels) {
    macro_rules! pairs {
        ($compute:ident: $($class:ident => $function:expr),* $(,)?) => {$(
            kernels.add_per_shard::<ttnn::$class>(|op, run| $compute($function, op.lhs(), op.rhs(), run.dtype()));
        )*};
    }
    pairs! { binary:
        AddOp => Binary::Add,
        SubtractOp => Binary::Subtract,
        MultiplyOp => Binary::Multiply,
        DivideOp => Binary::Divide,
        RemainderOp => Binary::Remainder,
        PowTensorOp => Binary::Power,
        Atan2Op => Binary::Atan2,
        MaximumOp => Binary::Maximum,
        MinimumOp => Binary::Minimum,
        EqualOp => Binary::Equal,
        NotEqualOp => Binary::NotEqual,
        GreaterThanOp => Binary::Greater,
        GreaterEqualOp => Binary::GreaterEqual,
        LessThanOp => Binary::Less,
        LessEqualOp => Binary::LessEqual,
        LogicalAndOp => Binary::LogicalAnd,
        LogicalOrOp => Binary::LogicalOr,
        LogicalXorOp => Binary::LogicalXor,
    }
    pairs! { bitwise:
        BitwiseAndOp => Bitwise::And,
        BitwiseOrOp => Bitwise::Or,
        BitwiseXorOp => Bitwise::Xor,
        LogicalLeftShiftOp => Bitwise::ShiftLeft,
        LogicalRightShiftOp => Bitwise::ShiftRight,
    }
    kernels.add_per_shard::<ttnn::GeluBackwardOp>(|op, run| {
        let function = match op.approximate() {
            "none" => Binary::GeluBackward,
            "tanh" => Binary::GeluTanhBackward,
            other => bail!("has the approximation {other:?}, which is neither \"none\" nor \"tanh\""),
        };
        binary(function, op.lhs(), op.rhs(), run.dtype())
    });
    kernels.add_per_shard::<ttnn::WhereOp>(|op, run| select(op.first(), op.second(), op.third(), run.dtype()));
    kernels.add_per_shard::<ttnn::ClampTensorOp>(|op, run| clamp(op.input(), op.min(), op.max(), run.dtype()));
}
