//! Floating-point numbers between decimal text and their encodings.

use rustc_apfloat::ieee::{self, Double, IeeeFloat};
use rustc_apfloat::{Float, FloatConvert};

use crate::builtin::FloatKind;
use crate::builtin::float_kind::NonFinite;

struct Tf32;

impl ieee::Semantics for Tf32 {
    const BITS: usize = 19;
    const EXP_BITS: usize = 8;
}

/// Calls `$function::<F>` with the soft-float type of `$kind`. The formats of up to eight bits have none.
macro_rules! with_soft_float {
    ($kind:expr, $function:ident($($argument:expr),*), $small:expr) => {
        match $kind {
            FloatKind::BF16 => $function::<ieee::BFloat>($($argument),*),
            FloatKind::F16 => $function::<ieee::Half>($($argument),*),
            FloatKind::TF32 => $function::<IeeeFloat<Tf32>>($($argument),*),
            FloatKind::F32 => $function::<ieee::Single>($($argument),*),
            FloatKind::F64 => $function::<Double>($($argument),*),
            FloatKind::F80 => $function::<ieee::X87DoubleExtended>($($argument),*),
            FloatKind::F128 => $function::<ieee::Quad>($($argument),*),
            _ => $small,
        }
    };
}

/// The encoding nearest to `value`. MLIR reads every literal as an `f64` first, even for `f128`.
pub(crate) fn encode(kind: FloatKind, value: f64) -> Option<u128> {
    match kind {
        FloatKind::F64 => Some(value.to_bits().into()),
        FloatKind::F32 => Some((value as f32).to_bits().into()),
        _ if value.is_nan() && kind.width() <= 8 => (0..1 << kind.width()).find(|&bits| kind.to_f64(bits).is_nan()),
        FloatKind::F8E8M0FNU => encode_exponent(value),
        _ => with_soft_float!(kind, convert(value), Some(encode_small(kind, value))),
    }
}

fn convert<F: Float>(value: f64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    Some(Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits())
}

/// A format that is only an exponent has no sign and no zero. Ties round up.
fn encode_exponent(value: f64) -> Option<u128> {
    let exponent = (value.abs().to_bits() + (1 << 51)) >> 52;
    value.is_sign_positive().then(|| exponent.saturating_sub(1023 - 127).min(0xff).into())
}

fn encode_small(kind: FloatKind, value: f64) -> u128 {
    let format = kind.format();
    let sign_bit = 1 << (kind.width() - 1);
    // Encodings count up in steps of one unit in the last place, across exponents too.
    let lowest = 1 - format.bias;
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(lowest, 64);
    let units = (value.abs() / 2f64.powi(exponent - format.fraction_bits as i32)).round_ties_even().min(1e6) as u128;
    let magnitude = (((exponent - lowest) as u128) << format.fraction_bits) + units;
    let sign = if value.is_sign_negative() { sign_bit } else { 0 };
    match format.non_finite {
        NonFinite::Ieee => sign | magnitude.min(sign_bit - (1 << format.fraction_bits)),
        NonFinite::NanAllOnes | NonFinite::Never => sign | magnitude.min(sign_bit - 1),
        NonFinite::NanNegativeZero if magnitude >= sign_bit => sign_bit,
        NonFinite::NanNegativeZero if magnitude == 0 => 0,
        NonFinite::NanNegativeZero => sign | magnitude,
    }
}

/// Appends the number as MLIR spells it, and says whether that is in decimal: six digits where they are exact, else all
/// the digits that the format has, else the bits.
pub(super) fn spell(out: &mut String, kind: FloatKind, bits: u128) -> bool {
    let small = || Some(kind.to_f64(bits)).filter(|value| value.is_finite());
    let text = with_soft_float!(
        kind,
        decimal(bits),
        small().map(|value| six_digits(Double::from_bits(value.to_bits().into())))
    );
    match &text {
        Some(text) => out.push_str(text),
        None => out.push_str(&format!("0x{bits:X}")),
    }
    text.is_some()
}

fn six_digits(value: impl Float) -> String {
    format!("{value:#padding$.6}", padding = 0)
}

fn decimal<F: Float>(bits: u128) -> Option<String> {
    let value = Some(F::from_bits(bits)).filter(|value| value.is_finite())?;
    let short = six_digits(value);
    if short.parse().is_ok_and(|again: F| again.bitwise_eq(value)) {
        return Some(short);
    }
    Some(value.to_string()).filter(|long| long.contains('.'))
}

#[test]
fn every_small_number_encodes_to_itself() {
    for &kind in FloatKind::ALL.iter().filter(|kind| kind.width() <= 8) {
        for bits in (0..1 << kind.width()).filter(|&bits| kind.to_f64(bits).is_finite()) {
            assert_eq!(encode(kind, kind.to_f64(bits)), Some(bits), "{kind:?}");
        }
    }
}
