//! Ops that work on each element, or on the matching elements of several tensors.

use ttnn_ir::Op;
use ttnn_ops::ttcore::CPUModuleOp;
use ttnn_ops::ttir;
use ttnn_tensor::compute::binary::{Binary, Bitwise, binary};
use ttnn_tensor::compute::movement::bitcast;
use ttnn_tensor::compute::ternary::{clamp, select};
use ttnn_tensor::compute::unary::{Unary, bitwise_not, unary};
use ttnn_tensor::{DType, Tensor};

use crate::error::Result;
use crate::model::{Flow, Kernels, OpTypes, Role};
use crate::ops::ttnn::attributes::scalar;
use crate::ops::ttnn::binary::{arithmetic, gelu_backward, on_bits};
use crate::ops::ttnn::random::Dropout;
use crate::ops::ttnn::unary::plain;
use crate::target::TensorSpec;

pub(super) fn register(kernels: &mut Kernels) {
    register_unary(kernels);
    register_binary(kernels);
    kernels.add_per_shard::<ttir::WhereOp>(|op, run| select(op.first(), op.second(), op.third(), run.dtype()));
    kernels.add_per_shard::<ttir::ClampTensorOp>(|op, run| clamp(op.input(), op.min(), op.max(), run.dtype()));
    kernels.add_per_shard::<ttir::BitcastConvertOp>(|op, run| bitcast(op.input(), run.dtype()));
    kernels
        .op::<ttir::TypecastOp>()
        .decode(|op, types| Ok(Cast::new(op.input(), types)))
        .per_shard(|cast, op, run| cast.run(op.input(), run.dtype()));
    kernels
        .op::<ttir::DropoutOp>()
        .decode(|op, _| Ok(Dropout::new(op.prob(), op.scale(), op.seed(), op.use_per_device_seed())))
        .on_mesh(|dropout, op, run| dropout.run(op.input(), run));
    register_roles(kernels);
}

fn register_roles(kernels: &mut Kernels) {
    kernels.flow(Flow::Converts, &[ttir::TypecastOp::INFO]);
    kernels.flow(Flow::Adds, &[ttir::AddOp::INFO]);
    kernels.flow(Flow::Subtracts, &[ttir::SubtractOp::INFO]);
    kernels.flow(
        Flow::Moves,
        &[ttir::MaximumOp::INFO, ttir::MinimumOp::INFO, ttir::ClampTensorOp::INFO, ttir::ClampScalarOp::INFO],
    );
    kernels.flow(
        Flow::Compares,
        &[
            ttir::EqualOp::INFO,
            ttir::NotEqualOp::INFO,
            ttir::GreaterEqualOp::INFO,
            ttir::GreaterThanOp::INFO,
            ttir::LessEqualOp::INFO,
            ttir::LessThanOp::INFO,
        ],
    );

    kernels.role::<ttir::WhereOp>(|op, ctx| Role::from(Flow::Moves).flag(op.first(ctx)));
    kernels.role::<ttir::LogicalNotOp>(|op, ctx| Role::default().flag(op.input(ctx)));
    kernels.role::<ttir::LogicalAndOp>(|op, ctx| Role::default().flag(op.lhs(ctx)).flag(op.rhs(ctx)));
    kernels.role::<ttir::LogicalOrOp>(|op, ctx| Role::default().flag(op.lhs(ctx)).flag(op.rhs(ctx)));
    kernels.role::<ttir::LogicalXorOp>(|op, ctx| Role::default().flag(op.lhs(ctx)).flag(op.rhs(ctx)));
    kernels.role::<ttir::DivOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 1..=i64::MAX));
    kernels.role::<ttir::RemainderOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 1..=i64::MAX));
    kernels.role::<ttir::PowOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=3));
    kernels.role::<ttir::LogicalLeftShiftOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=7));
    kernels.role::<ttir::LogicalRightShiftOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=7));
    kernels.role::<ttir::RightShiftOp>(|op, ctx| Role::default().integer(op.rhs(ctx), 0..=7));
}

fn register_unary(kernels: &mut Kernels) {
    plain::<ttir::AbsOp>(kernels, Unary::Abs);
    plain::<ttir::AcosOp>(kernels, Unary::Acos);
    plain::<ttir::AsinOp>(kernels, Unary::Asin);
    plain::<ttir::AsinhOp>(kernels, Unary::Asinh);
    plain::<ttir::AtanOp>(kernels, Unary::Atan);
    plain::<ttir::CbrtOp>(kernels, Unary::Cbrt);
    plain::<ttir::CeilOp>(kernels, Unary::Ceil);
    plain::<ttir::CosOp>(kernels, Unary::Cos);
    plain::<ttir::ErfOp>(kernels, Unary::Erf);
    plain::<ttir::ErfcOp>(kernels, Unary::Erfc);
    plain::<ttir::ExpOp>(kernels, Unary::Exp);
    plain::<ttir::Exp2Op>(kernels, Unary::Exp2);
    plain::<ttir::Expm1Op>(kernels, Unary::Expm1);
    plain::<ttir::FloorOp>(kernels, Unary::Floor);
    plain::<ttir::FracOp>(kernels, Unary::Frac);
    plain::<ttir::GeluOp>(kernels, Unary::Gelu);
    plain::<ttir::HardsigmoidOp>(kernels, Unary::Hardsigmoid);
    plain::<ttir::IsFiniteOp>(kernels, Unary::IsFinite);
    plain::<ttir::LogOp>(kernels, Unary::Log);
    plain::<ttir::Log1pOp>(kernels, Unary::Log1p);
    plain::<ttir::LogicalNotOp>(kernels, Unary::LogicalNot);
    plain::<ttir::MishOp>(kernels, Unary::Mish);
    plain::<ttir::NegOp>(kernels, Unary::Neg);
    plain::<ttir::ReciprocalOp>(kernels, Unary::Reciprocal);
    plain::<ttir::ReluOp>(kernels, Unary::Relu);
    plain::<ttir::Relu6Op>(kernels, Unary::Relu6);
    plain::<ttir::RsqrtOp>(kernels, Unary::Rsqrt);
    plain::<ttir::SigmoidOp>(kernels, Unary::Sigmoid);
    plain::<ttir::SignOp>(kernels, Unary::Sign);
    plain::<ttir::SignbitOp>(kernels, Unary::Signbit);
    plain::<ttir::SiluOp>(kernels, Unary::Silu);
    plain::<ttir::SinOp>(kernels, Unary::Sin);
    plain::<ttir::SoftsignOp>(kernels, Unary::Softsign);
    plain::<ttir::SqrtOp>(kernels, Unary::Sqrt);
    plain::<ttir::SquareOp>(kernels, Unary::Square);
    plain::<ttir::TanOp>(kernels, Unary::Tan);
    plain::<ttir::TanhOp>(kernels, Unary::Tanh);
    plain::<ttir::TruncOp>(kernels, Unary::Trunc);

    kernels.add_per_shard::<ttir::BitwiseNotOp>(|op, _| bitwise_not(op.input()));
    kernels
        .op::<ttir::LeakyReluOp>()
        .decode(|op, _| Ok(Unary::LeakyRelu(op.parameter())))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()));
    kernels
        .op::<ttir::SeluOp>()
        .decode(|op, _| Ok(Unary::Selu { scale: op.scale(), alpha: op.alpha() }))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()));
    kernels
        .op::<ttir::ClampScalarOp>()
        .decode(|op, _| Ok(Unary::Clamp(scalar(op.min()), scalar(op.max()))))
        .per_shard(|&function, op, run| unary(function, op.input(), run.dtype()));
}

fn register_binary(kernels: &mut Kernels) {
    arithmetic::<ttir::AddOp>(kernels, Binary::Add);
    arithmetic::<ttir::SubtractOp>(kernels, Binary::Subtract);
    arithmetic::<ttir::MultiplyOp>(kernels, Binary::Multiply);
    arithmetic::<ttir::DivOp>(kernels, Binary::Divide);
    arithmetic::<ttir::RemainderOp>(kernels, Binary::Remainder);
    arithmetic::<ttir::PowOp>(kernels, Binary::Power);
    arithmetic::<ttir::Atan2Op>(kernels, Binary::Atan2);
    arithmetic::<ttir::MaximumOp>(kernels, Binary::Maximum);
    arithmetic::<ttir::MinimumOp>(kernels, Binary::Minimum);
    arithmetic::<ttir::EqualOp>(kernels, Binary::Equal);
    arithmetic::<ttir::NotEqualOp>(kernels, Binary::NotEqual);
    arithmetic::<ttir::GreaterThanOp>(kernels, Binary::Greater);
    arithmetic::<ttir::GreaterEqualOp>(kernels, Binary::GreaterEqual);
    arithmetic::<ttir::LessThanOp>(kernels, Binary::Less);
    arithmetic::<ttir::LessEqualOp>(kernels, Binary::LessEqual);
    arithmetic::<ttir::LogicalAndOp>(kernels, Binary::LogicalAnd);
    arithmetic::<ttir::LogicalOrOp>(kernels, Binary::LogicalOr);
    arithmetic::<ttir::LogicalXorOp>(kernels, Binary::LogicalXor);

    on_bits::<ttir::BitwiseAndOp>(kernels, Bitwise::And);
    on_bits::<ttir::BitwiseOrOp>(kernels, Bitwise::Or);
    on_bits::<ttir::BitwiseXorOp>(kernels, Bitwise::Xor);
    on_bits::<ttir::LogicalLeftShiftOp>(kernels, Bitwise::ShiftLeft);
    on_bits::<ttir::LogicalRightShiftOp>(kernels, Bitwise::ShiftRight);
    on_bits::<ttir::RightShiftOp>(kernels, Bitwise::ArithmeticShiftRight);

    kernels
        .op::<ttir::GeluBackwardOp>()
        .decode(|op, _| gelu_backward(op.approximate()))
        .per_shard(|&function, op, run| binary(function, op.lhs(), op.rhs(), run.dtype()));
}

enum Cast {
    /// Floats become integers by truncation.
    Plain,
    /// In the CPU module, tt-mlir compiles a cast from floats to integers so that it rounds to nearest, ties to even.
    Rounding,
}

impl Cast {
    fn new(input: &TensorSpec, types: &OpTypes<'_>) -> Self {
        let ctx = types.ctx();
        let makes_integers = input.dtype().is_float() && !types.dtype().is_float() && types.dtype() != DType::Bool;
        let is_hoisted = types.operation().ancestors(ctx).any(|parent| parent.is::<CPUModuleOp>(ctx));
        if makes_integers && is_hoisted { Self::Rounding } else { Self::Plain }
    }

    fn run(&self, input: &Tensor, dtype: DType) -> Result<Tensor> {
        match self {
            Self::Plain => input.cast(dtype),
            Self::Rounding => {
                let rounded: Vec<f64> = input.to_f64_vec()?.into_iter().map(f64::round_ties_even).collect();
                Tensor::from_slice(input.shape(), &rounded)?.cast(dtype)
            }
        }
    }
}
