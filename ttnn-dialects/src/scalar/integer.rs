//! Integers of 1 to 64 bits, whose ops say whether they have a sign.

/// A two's complement number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    bits: u64,
    width: u32,
}

impl Integer {
    /// The low `width` bits of `value`.
    pub(crate) fn wrapping(value: i128, width: u32) -> Self {
        Self { bits: value as u64 & (u64::MAX >> (64 - width)), width }
    }

    pub(crate) fn width(self) -> u32 {
        self.width
    }

    pub(crate) fn bits(self) -> u64 {
        self.bits
    }

    pub(crate) fn unsigned(self) -> i128 {
        self.bits.into()
    }

    pub(crate) fn signed(self) -> i128 {
        let unused = 64 - self.width;
        ((self.bits << unused) as i64 >> unused).into()
    }

    fn signed_min(width: u32) -> i128 {
        -(1 << (width - 1))
    }
}

/// An operation on two integers of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntegerOp {
    Add,
    Sub,
    Mul,
    DivS,
    DivU,
    CeilDivS,
    CeilDivU,
    FloorDivS,
    RemS,
    RemU,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    MaxS,
    MaxU,
    MinS,
    MinU,
}

impl IntegerOp {
    /// The result, or `None` where it is undefined.
    pub(crate) fn apply(self, lhs: Integer, rhs: Integer) -> Option<Integer> {
        if !self.is_defined(lhs, rhs) {
            return None;
        }
        let is_signed = self.divides_signed() || matches!(self, Self::ShrS | Self::MaxS | Self::MinS);
        let read = if is_signed { Integer::signed } else { Integer::unsigned };
        let a = read(lhs);
        let b = read(rhs);
        let floor_div = |a: i128| if b < 0 { (-a).div_euclid(-b) } else { a.div_euclid(b) };
        let value = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.wrapping_mul(b),
            Self::DivS | Self::DivU => a / b,
            Self::CeilDivS | Self::CeilDivU => -floor_div(-a),
            Self::FloorDivS => floor_div(a),
            Self::RemS | Self::RemU => a % b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << rhs.bits,
            Self::ShrS | Self::ShrU => a >> rhs.bits,
            Self::MaxS | Self::MaxU => a.max(b),
            Self::MinS | Self::MinU => a.min(b),
        };
        Some(Integer::wrapping(value, lhs.width))
    }

    fn is_defined(self, lhs: Integer, rhs: Integer) -> bool {
        match self {
            Self::Shl | Self::ShrS | Self::ShrU => rhs.bits < lhs.width.into(),
            Self::DivU | Self::CeilDivU | Self::RemU => rhs.bits != 0,
            _ if self.divides_signed() => {
                let overflows = lhs.signed() == Integer::signed_min(lhs.width) && rhs.signed() == -1;
                rhs.bits != 0 && !overflows
            }
            _ => true,
        }
    }

    fn divides_signed(self) -> bool {
        matches!(self, Self::DivS | Self::CeilDivS | Self::FloorDivS | Self::RemS)
    }

    /// Whether `x op rhs` is defined for every `x`.
    pub(crate) fn is_always_defined(self, rhs: Integer) -> bool {
        self.is_defined(Integer::wrapping(Integer::signed_min(rhs.width), rhs.width), rhs)
    }

    /// Whether `x op rhs` is `x`.
    pub(crate) fn is_identity(self, rhs: Integer) -> bool {
        let least = Integer::signed_min(rhs.width);
        match self {
            Self::Add | Self::Sub | Self::Or | Self::Xor | Self::Shl | Self::ShrS | Self::ShrU | Self::MaxU => {
                rhs.bits == 0
            }
            Self::Mul | Self::DivU | Self::CeilDivU => rhs.bits == 1,
            Self::DivS | Self::CeilDivS | Self::FloorDivS => rhs.signed() == 1,
            Self::And | Self::MinU => rhs.signed() == -1,
            Self::MaxS => rhs.signed() == least,
            Self::MinS => rhs.signed() == !least,
            Self::RemS | Self::RemU => false,
        }
    }

    /// `x op rhs`, if that is the same for every `x`.
    pub(crate) fn absorbed_by(self, rhs: Integer) -> Option<Integer> {
        let least = Integer::signed_min(rhs.width);
        match self {
            Self::Mul | Self::And | Self::MinU if rhs.bits == 0 => Some(rhs),
            Self::Or | Self::MaxU if rhs.signed() == -1 => Some(rhs),
            Self::MaxS if rhs.signed() == !least => Some(rhs),
            Self::MinS if rhs.signed() == least => Some(rhs),
            Self::RemS | Self::RemU if rhs.bits == 1 => Some(Integer::wrapping(0, rhs.width)),
            _ => None,
        }
    }

    /// Whether `x op x` is `x`.
    pub(crate) fn is_idempotent(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::MaxS | Self::MaxU | Self::MinS | Self::MinU)
    }

    /// Whether `x op x` is 0.
    pub(crate) fn cancels_itself(self) -> bool {
        matches!(self, Self::Sub | Self::Xor)
    }
}
