//! Values that f32 cannot hold come through each family of ops whole.

use half::{bf16, f16};

use super::binary::{Binary, Bitwise, binary, bitwise};
use super::conv::{Convolution, Filter, Order};
use super::indexing::{embedding_backward, gather, scatter};
use super::lanes::{Combine, Scalar};
use super::matmul::{Matmul, sparse_matmul};
use super::pool::{Interpolation, average_pool, max_pool, max_pool_indices, upsample};
use super::reduce::{Over, argmax, combine_all, mean, reduce, scan};
use super::samples::assert_close;
use super::sort::{self, first_sorted};
use super::ternary::select;
use super::unary::{Unary, unary};
use super::window::{Axis, Fit, Window};
use crate::{DType, Element, Result, Tensor};

/// The first integer that f32 does not hold.
const ODD: i32 = (1 << 24) + 1;
/// One that f64 does not hold.
const HUGE: i64 = (1 << 60) + 1;

fn shaped<T: Element>(shape: &[usize], values: &[T]) -> Tensor {
    Tensor::from_slice(shape, values).unwrap()
}

fn list<T: Element>(values: &[T]) -> Tensor {
    shaped(&[values.len()], values)
}

#[track_caller]
fn check<T: Element + PartialEq + std::fmt::Debug>(found: Result<Tensor>, expected: &[T]) {
    assert_eq!(found.unwrap().as_slice::<T>().unwrap(), expected);
}

#[test]
fn casts_wrap_integers_and_round_floats_once() {
    check(list(&[HUGE, -1]).cast(DType::U64), &[HUGE as u64, u64::MAX]);
    check(list(&[200u8, 5]).cast(DType::I8), &[-56i8, 5]);
    check(list(&[-3i16]).cast(DType::I64), &[-3i64]);
    check(list(&[u64::MAX]).cast(DType::F64), &[2f64.powi(64)]);
    check(list(&[1e19, -1.0]).cast(DType::U64), &[10_000_000_000_000_000_000u64, 0]);
    check(list(&[1e-300, 0.0]).cast(DType::Bool), &[1u8, 0]);
    // Through f32, each would land on a tie and go to its even neighbour.
    let tiny = 2f64.powi(-40);
    let near_ties = |step: f64| list(&[1.0 + step / 2.0 + tiny, -1.0 - 1.5 * step + tiny, 1e300]);
    check(near_ties(1.0 / 128.0).cast(DType::Bf16), &[1.007_812_5, -1.007_812_5, f32::INFINITY].map(bf16::from_f32));
    check(near_ties(1.0 / 1024.0).cast(DType::F16), &[1.000_976_6, -1.000_976_6, f32::INFINITY].map(f16::from_f32));
}

#[test]
fn signed_arithmetic_wraps_at_64_bits() {
    let a = list(&[HUGE, i64::MIN, -7, 5]);
    let b = list(&[3i64, -1, 2, 0]);
    let apply = |op| binary(op, &a, &b, DType::I64);
    check(apply(Binary::Add), &[HUGE + 3, i64::MAX, -5, 5]);
    check(apply(Binary::Divide), &[HUGE / 3, i64::MIN, -3, -1]);
    check(apply(Binary::Remainder), &[HUGE % 3, 0, 1, 5]);
    check(apply(Binary::Power), &[HUGE.wrapping_pow(3), 0, 49, 1]);
    check(unary(Unary::Abs, &a, DType::I64), &[HUGE, i64::MIN, 7, 5]);
    check(unary(Unary::Square, &list(&[4097]), DType::I32), &[4097 * 4097]);
    check(select(&list(&[1e-300, 0.0, 0.5, 0.0]), &a, &b, DType::I64), &[HUGE, -1, -7, 0]);
}

#[test]
fn unsigned_values_keep_their_order_above_the_sign_bit() {
    let x = list(&[u64::MAX - 1, 3, u64::MAX]);
    let all = Over::new([], 1, false).unwrap();
    check(binary(Binary::Greater, &x, &list(&[4u64]), DType::Bool), &[1u8, 0, 1]);
    check(binary(Binary::Divide, &x, &list(&[2u64]), DType::U64), &[u64::MAX / 2, 1, u64::MAX / 2]);
    let at_least_four = Unary::Clamp(Scalar::Integer(4), Scalar::Float(f32::INFINITY));
    check(unary(at_least_four, &x, DType::U64), &[u64::MAX - 1, 4, u64::MAX]);
    check(reduce(&x, Combine::Min, &all, DType::U64), &[3u64]);
    check(mean(&x, &all, DType::U64), &[u64::MAX / 3 * 2]);
    check(argmax(&x, &all), &[2u32]);
    check(combine_all(&[&x, &list(&[4u64; 3])], Combine::Max), &[u64::MAX - 1, 4, u64::MAX]);
}

#[test]
fn shifts_know_the_width_and_the_sign() {
    let by = list(&[1, 40, 64, -1]);
    check(bitwise(Bitwise::ShiftLeft, &list(&[1i64]), &by, DType::I64), &[2i64, 1 << 40, 0, 0]);
    check(bitwise(Bitwise::ShiftRight, &list(&[-2i64]), &by, DType::I64), &[i64::MAX, (1 << 24) - 1, 0, 0]);
    check(bitwise(Bitwise::ShiftRight, &list(&[-2i8]), &by, DType::I8), &[127i8, 0, 0, 0]);
    check(bitwise(Bitwise::ArithmeticShiftRight, &list(&[-8i8]), &by, DType::I8), &[-4i8, -1, -1, -1]);
    check(
        bitwise(Bitwise::ArithmeticShiftRight, &list(&[u64::MAX]), &by, DType::U64),
        &[u64::MAX / 2, (1 << 24) - 1, 0, 0],
    );
}

#[test]
fn f64_keeps_its_digits() {
    let x = list(&[1.0 + 1e-12, 1.0]);
    check(binary(Binary::Subtract, &x, &list(&[1.0]), DType::F64), &[1.0 + 1e-12 - 1.0, 0.0]);
    check(unary(Unary::Sqrt, &list(&[2.0]), DType::F64), &[2f64.sqrt()]);
    check(Matmul::default().run(&x, &list(&[1.0, -1.0]), DType::F64), &[1.0 + 1e-12 - 1.0]);
    check(reduce(&x, Combine::Sum, &Over::new([], 1, false).unwrap(), DType::F64), &[1.0 + 1e-12 + 1.0]);
}

#[test]
fn each_function_is_the_same_in_f32_and_f64() {
    use Unary::*;
    let x = list(&[-7.5f32, -2.25, -0.5, -0.0, 0.0, 0.75, 3.0, 30.0]);
    let agree = |apply: &dyn Fn(DType) -> Result<Tensor>| {
        let [single, double] = [DType::F32, DType::F64].map(|dtype| {
            let values = apply(dtype).unwrap().to_f32_vec().unwrap();
            values.into_iter().map(|x| if x.is_nan() { f32::MAX } else { x }).collect::<Vec<_>>()
        });
        assert_close(&single, &double, 2e-6);
    };
    let plain = [
        Abs,
        Acos,
        Asin,
        Asinh,
        Atan,
        Cbrt,
        Ceil,
        Cos,
        Erf,
        Erfc,
        Exp,
        Exp2,
        Expm1,
        Floor,
        Frac,
        Gelu,
        GeluTanh,
        Hardsigmoid,
        Identity,
        IsFinite,
        Log,
        Log1p,
        Log2,
        Log10,
        LogicalNot,
        Mish,
        Neg,
        Reciprocal,
        Relu,
        Relu6,
        Rsqrt,
        Sigmoid,
        Sign,
        Signbit,
        Silu,
        Sin,
        Softsign,
        Sqrt,
        Square,
        Tan,
        Tanh,
        Trunc,
    ];
    let with_parameters = [
        Clamp(Scalar::Integer(-1), Scalar::Float(0.5)),
        Elu(0.5),
        LeakyRelu(0.25),
        Power(Scalar::Float(1.5)),
        Selu { scale: 1.05, alpha: 1.67 },
        Softplus { beta: 2.0, threshold: 20.0 },
    ];
    for op in plain.into_iter().chain(with_parameters) {
        agree(&|dtype| unary(op, &x, dtype));
    }
    let column = x.reshape(&[8, 1]).unwrap();
    for op in [
        Binary::Add,
        Binary::Subtract,
        Binary::Multiply,
        Binary::Divide,
        Binary::Remainder,
        Binary::Power,
        Binary::Atan2,
        Binary::Maximum,
        Binary::Minimum,
        Binary::Equal,
        Binary::NotEqual,
        Binary::Greater,
        Binary::GreaterEqual,
        Binary::Less,
        Binary::LessEqual,
        Binary::LogicalAnd,
        Binary::LogicalOr,
        Binary::LogicalXor,
        Binary::GeluBackward,
        Binary::GeluTanhBackward,
    ] {
        agree(&|dtype| binary(op, &x, &column, dtype));
    }
}

#[test]
fn sorting_and_indexing_see_all_64_bits() {
    let order = |x: Tensor| first_sorted(&x, 0, sort::Order::Ascending, 4).map(|[_, positions]| positions);
    check(order(list(&[HUGE + 1, i64::MIN, HUGE, HUGE])), &[1u32, 2, 3, 0]);
    check(order(list(&[u64::MAX, 1, 1 << 63, 0])), &[3u32, 1, 2, 0]);
    check(order(list(&[f64::NAN, 1.0 + 1e-12, 1.0, -1e300])), &[3u32, 2, 1, 0]);

    let x = list(&[HUGE, 2]);
    let first_twice = list(&[0i64, 0]);
    check(scatter(&x, 0, &first_twice, &x, Some(Combine::Sum)), &[2 * HUGE + 2, 2]);
    check(embedding_backward(&first_twice, &[1, 1], &shaped(&[2, 1], &[HUGE, 2]), DType::I64), &[HUGE + 2]);
    assert!(gather(&x, 0, &list(&[1i64 << 32])).unwrap_err().to_string().contains("index 4294967296"));
    assert!(gather(&x, 0, &list(&[1.0 + 1e-12])).unwrap_err().to_string().contains("not a whole number"));
}

#[test]
fn products_of_integers_are_exact() {
    let a = shaped(&[2, 1, 2], &[4097, 1, -1, 2]);
    let b = shaped(&[3, 2], &[4097, 0, 0, ODD, 1, 1]);
    let linear = Matmul {
        transpose_b: true,
        bias: Some(&list(&[0, 0, ODD])),
        activation: Some(Unary::Relu),
        ..Matmul::default()
    };
    check(linear.run(&a, &b, DType::I32), &[4097 * 4097, ODD, ODD + 4098, 0, 2 * ODD, ODD + 1]);
    let left = shaped(&[2, 2], &[HUGE, 1, 2, 3]);
    check(
        Matmul { transpose_a: true, ..Matmul::default() }.run(&left, &list(&[1i64, 10]), DType::I64),
        &[HUGE + 20, 31],
    );

    let one = shaped(&[1, 1, 1, 1], &[4097]);
    let experts = shaped(&[1, 2, 1, 1], &[5, 4097]);
    check(sparse_matmul(&one, &experts, &list(&[0, 1]), false, DType::I32), &[0, 4097 * 4097]);

    let bias = list(&[ODD]);
    let filter = Filter::new(1, 1, 1, &[1], Order::ByTap).unwrap();
    let weight = filter.prepare(&shaped(&[1, 1, 1], &[ODD]), false, &[1, 1]).unwrap();
    let convolution = Convolution::new(1, [Axis::UNIT; 3], Fit::Inside, filter, Some(&bias)).unwrap();
    check(convolution.run(&shaped(&[1, 1], &[2]), &weight, &[1, 1], DType::I32), &[3 * ODD]);
}

#[test]
fn means_pools_and_upsampling_of_integers_are_exact() {
    let image = shaped(&[1, 1, 2, 1], &[i32::MAX - 4, i32::MAX]);
    let both = Axis { input: 2, kernel: 2, ..Axis::UNIT };
    let window = Window::new(1, 1, [Axis::UNIT, Axis::UNIT, both], Fit::Inside).unwrap();
    check(mean(&image, &Over::new([], 4, false).unwrap(), DType::I32), &[i32::MAX - 2]);
    check(average_pool(&window, true, &image, &[1, 1], DType::I32), &[i32::MAX - 2]);
    check(max_pool(&window, &shaped(&[2, 1], &[ODD, 0]), &[1, 1], DType::I32), &[ODD]);
    check(max_pool_indices(&window, &image, &[1, 1], DType::U32), &[1u32]);
    let enlarge = |mode| upsample(&image, [1, 2], mode, DType::I32);
    check(enlarge(Interpolation::Nearest), &[4, 4, 0, 0].map(|less| i32::MAX - less));
    check(enlarge(Interpolation::Bilinear), &[4, 3, 1, 0].map(|less| i32::MAX - less));
}

#[test]
fn a_long_running_total_does_not_drift() {
    for columns in [1, 3] {
        let x = shaped(&[2, 50_000, columns], &vec![0.1f32; 100_000 * columns]);
        let totals = scan(&x, Combine::Sum, 1, DType::F32).unwrap().to_f32_vec().unwrap();
        for (at, total) in totals.into_iter().enumerate() {
            let terms = at / columns % 50_000 + 1;
            assert_eq!(total, (f64::from(0.1f32) * terms as f64) as f32, "at {at}");
        }
    }
}
