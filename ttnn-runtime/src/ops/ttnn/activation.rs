//! The activations that other ops fuse.

use ttnn_ir::{AttrHandle, Context};
use ttnn_ops::ttnn::{UnaryOpType, UnaryWithParamAttr};
use ttnn_tensor::compute::lanes::Scalar;
use ttnn_tensor::compute::unary::Unary;

use crate::error::{Error, Result, bail};

/// The function that a fused activation names.
///
/// Where the library takes parameters that only choose between approximations, they have no effect.
pub(in crate::ops) fn fused(ctx: &Context, activation: UnaryWithParamAttr) -> Result<Unary> {
    use UnaryOpType as Kind;
    let activation = activation.value(ctx);
    let kind = activation.op_type;
    let parameter = |index: usize| {
        let missing = || Error::new(format!("has the activation '{kind}' without its parameter {index}"));
        activation.params.get(index).map(|value| value.to_f64(ctx) as f32).ok_or_else(missing)
    };
    Ok(match kind {
        Kind::Abs | Kind::AbsInt32 => Unary::Abs,
        Kind::Acos => Unary::Acos,
        Kind::Asin => Unary::Asin,
        Kind::Atan => Unary::Atan,
        Kind::Ceil => Unary::Ceil,
        Kind::Cos => Unary::Cos,
        Kind::Elu => Unary::Elu(parameter(0)?),
        Kind::Eqz | Kind::LogicalNotUnary => Unary::LogicalNot,
        Kind::Erf => Unary::Erf,
        Kind::Erfc => Unary::Erfc,
        Kind::Exp => Unary::Exp,
        Kind::Exp2 => Unary::Exp2,
        Kind::Expm1 => Unary::Expm1,
        Kind::Floor => Unary::Floor,
        Kind::Gelu => Unary::Gelu,
        Kind::Hardsigmoid => Unary::Hardsigmoid,
        Kind::Identity | Kind::IdentityUint32 => Unary::Identity,
        Kind::IsFinite => Unary::IsFinite,
        Kind::LeakyRelu | Kind::PreluSfpu => Unary::LeakyRelu(parameter(0)?),
        Kind::Log => Unary::Log,
        Kind::Log2 => Unary::Log2,
        Kind::Log10 => Unary::Log10,
        Kind::Neg => Unary::Neg,
        Kind::Power => Unary::Power(Scalar::Float(parameter(0)?)),
        Kind::Recip => Unary::Reciprocal,
        Kind::Relu => Unary::Relu,
        Kind::Relu6 => Unary::Relu6,
        Kind::ReluMax => Unary::Clamp(Scalar::Float(0.0), Scalar::Float(parameter(0)?)),
        Kind::ReluMin => Unary::Clamp(Scalar::Float(parameter(0)?), Scalar::Float(f32::INFINITY)),
        Kind::Rsqrt => Unary::Rsqrt,
        Kind::Sigmoid => Unary::Sigmoid,
        Kind::Sign => Unary::Sign,
        Kind::Silu => Unary::Silu,
        Kind::Sin => Unary::Sin,
        Kind::SoftPlus => Unary::Softplus { beta: parameter(0)?, threshold: parameter(1)? },
        Kind::Sqrt => Unary::Sqrt,
        Kind::Square => Unary::Square,
        Kind::Tan => Unary::Tan,
        Kind::Tanh => Unary::Tanh,
        _ => bail!(Unsupported: "has the activation '{kind}', which is not supported"),
    })
}

/// The function that an `activation` string names. As with parameters, a wish for an approximation has no effect.
pub(in crate::ops) fn named(activation: &str) -> Result<Unary> {
    Ok(match activation {
        "abs" => Unary::Abs,
        "cos" => Unary::Cos,
        "exp" => Unary::Exp,
        "gelu" | "gelu_approx" => Unary::Gelu,
        "gelu_tanh" => Unary::GeluTanh,
        "hardsigmoid" => Unary::Hardsigmoid,
        "log" => Unary::Log,
        "log1p" => Unary::Log1p,
        "log2" => Unary::Log2,
        "log10" => Unary::Log10,
        "mish" => Unary::Mish,
        "recip" => Unary::Reciprocal,
        "relu" => Unary::Relu,
        "relu6" => Unary::Relu6,
        "rsqrt" => Unary::Rsqrt,
        "sigmoid" | "sigmoid_approx" => Unary::Sigmoid,
        "sign" => Unary::Sign,
        "silu" => Unary::Silu,
        "sin" => Unary::Sin,
        "softplus" => Unary::Softplus { beta: 1.0, threshold: 20.0 },
        "sqrt" => Unary::Sqrt,
        "square" => Unary::Square,
        "tanh" => Unary::Tanh,
        _ => bail!(Unsupported: "has the activation {activation:?}, which is not supported"),
    })
}
