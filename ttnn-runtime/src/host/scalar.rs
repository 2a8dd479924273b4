//! What an instruction computes, stated once for single values and for batches.
//!
//! A register holds an integer with zeros above its width, or the bits of a float.

use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    /// On integers of this width.
    Integer(IntegerOp, u32),
    Compare {
        holds: Outcomes,
        is_signed: bool,
        width: u32,
    },
    /// Keeps this many low bits.
    Truncate(u32),
    SignExtend {
        from: u32,
        to: u32,
    },
    Select,
    F32(FloatOp),
    F64(FloatOp),
    CompareF32(Outcomes),
    CompareF64(Outcomes),
    FunctionF32(fn(f32, f32, f32) -> f32),
    FunctionF64(fn(f64, f64, f64) -> f64),
    Convert(fn(u64) -> u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IntegerOp {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMax,
    SMin,
    UMax,
    UMin,
    Abs,
    LeadingZeros,
    TrailingZeros,
    CountOnes,
}

#[derive(Clone, Copy)]
pub(super) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

/// The outcomes of a comparison for which it is true.
#[derive(Clone, Copy)]
pub(super) struct Outcomes([bool; 4]);

impl Outcomes {
    /// The outcomes for which `holds` is true. `None` stands for a NaN.
    pub(super) fn of(holds: impl Fn(Option<Ordering>) -> bool) -> Self {
        Self([Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None].map(holds))
    }

    pub(super) fn is_less(self) -> bool {
        self.0[..3] == [true, false, false]
    }

    fn test(self, order: Option<Ordering>) -> u64 {
        self.0[order.map_or(3, |order| (order as isize + 1) as usize)].into()
    }
}

/// A way to use an operation. Each is compiled for each operation, so its loop holds no choice between them.
pub(super) trait Use {
    type Output;

    fn with(self, compute: impl Fn(u64, u64, u64) -> u64) -> Self::Output;
}

impl Use for [u64; 3] {
    type Output = u64;

    #[inline(always)]
    fn with(self, compute: impl Fn(u64, u64, u64) -> u64) -> u64 {
        compute(self[0], self[1], self[2])
    }
}

pub(super) fn low_bits(value: u64, width: u32) -> u64 {
    value & (u64::MAX >> (64 - width))
}

pub(super) fn signed(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

pub(super) fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

pub(super) fn single_bits(value: f32) -> u64 {
    value.to_bits().into()
}

impl Scalar {
    /// Whether its second operand must not be 0. The caller checks that.
    pub(super) fn divides(self) -> bool {
        matches!(self, Self::Integer(IntegerOp::SDiv | IntegerOp::UDiv | IntegerOp::SRem | IntegerOp::URem, _))
    }

    #[inline(always)]
    pub(super) fn apply<U: Use>(self, user: U) -> U::Output {
        let double = f64::from_bits;
        match self {
            Self::Integer(op, width) => op.apply(width, user),
            Self::Compare { holds, is_signed: true, width } => {
                user.with(|a, b, _| holds.test(Some(signed(a, width).cmp(&signed(b, width)))))
            }
            Self::Compare { holds, .. } => user.with(|a, b, _| holds.test(Some(a.cmp(&b)))),
            Self::Truncate(width) => user.with(|a, _, _| low_bits(a, width)),
            Self::SignExtend { from, to } => user.with(|a, _, _| low_bits(signed(a, from) as u64, to)),
            Self::Select => user.with(|condition, a, b| if condition & 1 == 1 { a } else { b }),
            Self::F32(FloatOp::Add) => user.with(|a, b, _| single_bits(single(a) + single(b))),
            Self::F32(FloatOp::Sub) => user.with(|a, b, _| single_bits(single(a) - single(b))),
            Self::F32(FloatOp::Mul) => user.with(|a, b, _| single_bits(single(a) * single(b))),
            Self::F32(FloatOp::Div) => user.with(|a, b, _| single_bits(single(a) / single(b))),
            Self::F64(FloatOp::Add) => user.with(|a, b, _| (double(a) + double(b)).to_bits()),
            Self::F64(FloatOp::Sub) => user.with(|a, b, _| (double(a) - double(b)).to_bits()),
            Self::F64(FloatOp::Mul) => user.with(|a, b, _| (double(a) * double(b)).to_bits()),
            Self::F64(FloatOp::Div) => user.with(|a, b, _| (double(a) / double(b)).to_bits()),
            Self::CompareF32(holds) => user.with(|a, b, _| holds.test(single(a).partial_cmp(&single(b)))),
            Self::CompareF64(holds) => user.with(|a, b, _| holds.test(double(a).partial_cmp(&double(b)))),
            Self::FunctionF32(function) => user.with(|a, b, c| single_bits(function(single(a), single(b), single(c)))),
            Self::FunctionF64(function) => user.with(|a, b, c| function(double(a), double(b), double(c)).to_bits()),
            Self::Convert(convert) => user.with(|a, _, _| convert(a)),
        }
    }
}

impl IntegerOp {
    /// A shift that is too far is poison, so any result will do.
    #[inline(always)]
    fn apply<U: Use>(self, width: u32, user: U) -> U::Output {
        let wrap = move |value: u64| low_bits(value, width);
        let sign = move |value: u64| signed(value, width);
        match self {
            Self::Add => user.with(|a, b, _| wrap(a.wrapping_add(b))),
            Self::Sub => user.with(|a, b, _| wrap(a.wrapping_sub(b))),
            Self::Mul => user.with(|a, b, _| wrap(a.wrapping_mul(b))),
            Self::SDiv => user.with(|a, b, _| wrap(sign(a).wrapping_div(sign(b)) as u64)),
            Self::UDiv => user.with(|a, b, _| a / b),
            Self::SRem => user.with(|a, b, _| wrap(sign(a).wrapping_rem(sign(b)) as u64)),
            Self::URem => user.with(|a, b, _| a % b),
            Self::And => user.with(|a, b, _| a & b),
            Self::Or => user.with(|a, b, _| a | b),
            Self::Xor => user.with(|a, b, _| a ^ b),
            Self::Shl => user.with(|a, b, _| wrap(a.wrapping_shl(b as u32))),
            Self::LShr => user.with(|a, b, _| a.wrapping_shr(b as u32)),
            Self::AShr => user.with(|a, b, _| wrap(sign(a).wrapping_shr(b as u32) as u64)),
            Self::SMax => user.with(|a, b, _| if sign(a) > sign(b) { a } else { b }),
            Self::SMin => user.with(|a, b, _| if sign(a) < sign(b) { a } else { b }),
            Self::UMax => user.with(|a, b, _| a.max(b)),
            Self::UMin => user.with(|a, b, _| a.min(b)),
            Self::Abs => user.with(|a, _, _| wrap(sign(a).unsigned_abs())),
            Self::LeadingZeros => user.with(|a, _, _| (a.leading_zeros() - (64 - width)).into()),
            Self::TrailingZeros => user.with(|a, _, _| a.trailing_zeros().min(width).into()),
            Self::CountOnes => user.with(|a, _, _| a.count_ones().into()),
        }
    }
}
