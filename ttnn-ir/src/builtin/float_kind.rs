//! The floating-point formats that MLIR has types for.

/// What the largest exponent of a format stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum NonFinite {
    /// Infinities and NaNs, as in IEEE 754.
    Ieee,
    /// No infinity. NaN has every exponent and fraction bit set.
    NanAllOnes,
    /// No infinity and no negative zero, whose encoding is NaN.
    NanNegativeZero,
    /// Every encoding is a number.
    Never,
}

/// The fields of an encoding. The sign, if there is room for one, is the top bit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatFormat {
    pub(crate) exponent_bits: u32,
    /// The bits after the binary point. `f80` also stores the one before it.
    pub(crate) fraction_bits: u32,
    pub(crate) bias: i32,
    pub(crate) non_finite: NonFinite,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $width:literal: $exponent:literal $fraction:literal $bias:literal $non_finite:ident,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl FloatKind {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The type's name in MLIR's text.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// The number of bits in an encoding.
            pub fn width(self) -> u32 {
                match self { $(Self::$kind => $width,)* }
            }

            pub(crate) fn format(self) -> FloatFormat {
                match self {
                    $(Self::$kind => FloatFormat {
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        non_finite: NonFinite::$non_finite,
                    },)*
                }
            }
        }
    };
}

float_kinds! {
    F4E2M1FN "f4E2M1FN" 4: 2 1 1 Never,
    F6E2M3FN "f6E2M3FN" 6: 2 3 1 Never,
    F6E3M2FN "f6E3M2FN" 6: 3 2 3 Never,
    F8E3M4 "f8E3M4" 8: 3 4 3 Ieee,
    F8E4M3 "f8E4M3" 8: 4 3 7 Ieee,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8: 4 3 11 NanNegativeZero,
    F8E4M3FN "f8E4M3FN" 8: 4 3 7 NanAllOnes,
    F8E4M3FNUZ "f8E4M3FNUZ" 8: 4 3 8 NanNegativeZero,
    F8E5M2 "f8E5M2" 8: 5 2 15 Ieee,
    F8E5M2FNUZ "f8E5M2FNUZ" 8: 5 2 16 NanNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8: 8 0 127 NanAllOnes,
    BF16 "bf16" 16: 8 7 127 Ieee,
    F16 "f16" 16: 5 10 15 Ieee,
    TF32 "tf32" 19: 8 10 127 Ieee,
    F32 "f32" 32: 8 23 127 Ieee,
    F64 "f64" 64: 11 52 1023 Ieee,
    F80 "f80" 80: 15 63 16383 Ieee,
    F128 "f128" 128: 15 112 16383 Ieee,
}

impl FloatKind {
    /// The encoding that LLVM keeps for `bits`. Only `f80` has others: its leading bit can contradict its exponent.
    pub(crate) fn canonical(self, bits: u128) -> u128 {
        const EXPONENT: u128 = 0x7fff << 64;
        let bits = bits & (u128::MAX >> (128 - self.width()));
        match (self, bits & EXPONENT == 0, bits >> 63 & 1) {
            (Self::F80, true, 1) => bits | 1 << 64,
            (Self::F80, false, 0) => bits | EXPONENT,
            _ => bits,
        }
    }

    /// The number that `bits` encode. It is exact for every format but `f80` and `f128`.
    pub fn to_f64(self, bits: u128) -> f64 {
        match self {
            Self::F64 => return f64::from_bits(bits as u64),
            Self::F32 => return f32::from_bits(bits as u32).into(),
            // Only an exponent: no sign, no zero and no subnormals.
            Self::F8E8M0FNU => return if bits == 0xff { f64::NAN } else { 2f64.powi(bits as i32 - 127) },
            _ => {}
        }
        let FloatFormat { exponent_bits, fraction_bits, bias, non_finite } = self.format();
        let fraction_mask = (1 << fraction_bits) - 1;
        let exponent_mask = (1 << exponent_bits) - 1;
        let negative = bits >> (self.width() - 1) & 1 == 1;
        let exponent = bits >> (self.width() - 1 - exponent_bits) & exponent_mask;
        let fraction = bits & fraction_mask;
        let magnitude = match non_finite {
            NonFinite::Ieee if exponent == exponent_mask && fraction == 0 => f64::INFINITY,
            NonFinite::Ieee if exponent == exponent_mask => f64::NAN,
            NonFinite::NanAllOnes if exponent == exponent_mask && fraction == fraction_mask => f64::NAN,
            NonFinite::NanNegativeZero if negative && exponent == 0 && fraction == 0 => f64::NAN,
            _ => {
                let significand = fraction as f64 / 2f64.powi(fraction_bits as i32) + f64::from(exponent != 0);
                // Two steps, since the whole power of two may be out of range when the product is not.
                let power = (exponent.max(1) as i32 - bias).clamp(-2000, 2000);
                significand * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
            }
        };
        if negative { -magnitude } else { magnitude }
    }
}

#[test]
fn decodes_the_largest_number_of_small_formats() {
    use FloatKind::*;
    for (kind, bits, value) in
        [(F4E2M1FN, 7, 6.0), (F8E4M3FN, 0xfe, -448.0), (F8E5M2, 0x7b, 57344.0), (F16, 0x7bff, 65504.0)]
    {
        assert_eq!(kind.to_f64(bits), value, "{kind:?}");
    }
}
