//! The functions that CPU code may call without defining them.

use super::scalar::Scalar;

/// A function that does more than compute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Routine {
    Malloc,
    AlignedAlloc,
    Calloc,
    /// Memory that lasts until the function returns. It takes a count and a size.
    Alloca,
    Free,
    Memmove,
    Memset,
    Abort,
    PrintI64,
    PrintF32,
    PrintF64,
    Print(&'static str),
}

impl Routine {
    /// The routine with this symbol, and the number of its arguments.
    pub(super) fn named(name: &str) -> Option<(Self, usize)> {
        Some(match name {
            "malloc" => (Self::Malloc, 1),
            "aligned_alloc" => (Self::AlignedAlloc, 2),
            "calloc" => (Self::Calloc, 2),
            "free" => (Self::Free, 1),
            "memcpy" | "memmove" => (Self::Memmove, 3),
            "memset" => (Self::Memset, 3),
            "abort" => (Self::Abort, 0),
            "printI64" => (Self::PrintI64, 1),
            "printF32" => (Self::PrintF32, 1),
            "printF64" => (Self::PrintF64, 1),
            "printComma" => (Self::Print(", "), 0),
            "printOpen" => (Self::Print("( "), 0),
            "printClose" => (Self::Print(" )"), 0),
            "printNewline" => (Self::Print("\n"), 0),
            _ => return None,
        })
    }
}

/// A function of libm, in both precisions.
#[derive(Clone, Copy)]
pub(super) struct Math {
    pub single: Scalar,
    pub double: Scalar,
    pub arity: usize,
}

/// One text for both precisions, in which `Float` is the type.
macro_rules! math {
    (|$a:ident| $body:expr) => {
        math!(1, $a, _b, _c, $body)
    };
    (|$a:ident, $b:ident| $body:expr) => {
        math!(2, $a, $b, _c, $body)
    };
    (|$a:ident, $b:ident, $c:ident| $body:expr) => {
        math!(3, $a, $b, $c, $body)
    };
    ($arity:literal, $a:ident, $b:ident, $c:ident, $body:expr) => {
        Math {
            single: Scalar::FunctionF32(|$a, $b, $c| {
                type Float = f32;
                let result: Float = $body;
                result
            }),
            double: Scalar::FunctionF64(|$a, $b, $c| {
                type Float = f64;
                let result: Float = $body;
                result
            }),
            arity: $arity,
        }
    };
}

impl Math {
    /// The function with this name for doubles. Those that `std` has are the system's own, as in compiled code.
    pub(super) fn named(name: &str) -> Option<Self> {
        use libm::Libm;
        Some(match name {
            "fabs" => math!(|x| x.abs()),
            "ceil" => math!(|x| x.ceil()),
            "floor" => math!(|x| x.floor()),
            "trunc" => math!(|x| x.trunc()),
            "round" => math!(|x| x.round()),
            "roundeven" | "rint" | "nearbyint" => math!(|x| x.round_ties_even()),
            "sqrt" => math!(|x| x.sqrt()),
            "cbrt" => math!(|x| x.cbrt()),
            "exp" => math!(|x| x.exp()),
            "exp2" => math!(|x| x.exp2()),
            "exp10" => math!(|x| Libm::<Float>::exp10(x)),
            "expm1" => math!(|x| x.exp_m1()),
            "log" => math!(|x| x.ln()),
            "log2" => math!(|x| x.log2()),
            "log10" => math!(|x| x.log10()),
            "log1p" => math!(|x| x.ln_1p()),
            "sin" => math!(|x| x.sin()),
            "cos" => math!(|x| x.cos()),
            "tan" => math!(|x| x.tan()),
            "asin" => math!(|x| x.asin()),
            "acos" => math!(|x| x.acos()),
            "atan" => math!(|x| x.atan()),
            "sinh" => math!(|x| x.sinh()),
            "cosh" => math!(|x| x.cosh()),
            "tanh" => math!(|x| x.tanh()),
            "asinh" => math!(|x| Libm::<Float>::asinh(x)),
            "acosh" => math!(|x| Libm::<Float>::acosh(x)),
            "atanh" => math!(|x| Libm::<Float>::atanh(x)),
            "erf" => math!(|x| Libm::<Float>::erf(x)),
            "erfc" => math!(|x| Libm::<Float>::erfc(x)),
            "lgamma" => math!(|x| Libm::<Float>::lgamma(x)),
            "tgamma" => math!(|x| Libm::<Float>::tgamma(x)),
            "atan2" => math!(|y, x| y.atan2(x)),
            "pow" => math!(|x, y| x.powf(y)),
            "hypot" => math!(|x, y| x.hypot(y)),
            "fmod" => math!(|x, y| x % y),
            "copysign" => math!(|x, y| x.copysign(y)),
            "fmax" => math!(|x, y| x.max(y)),
            "fmin" => math!(|x, y| x.min(y)),
            "fmaximum" => {
                math!(|x, y| if x.is_nan() || y.is_nan() { x + y } else { std::cmp::max_by(x, y, Float::total_cmp) })
            }
            "fminimum" => {
                math!(|x, y| if x.is_nan() || y.is_nan() { x + y } else { std::cmp::min_by(x, y, Float::total_cmp) })
            }
            "fma" => math!(|x, y, z| x.mul_add(y, z)),
            _ => return None,
        })
    }

    /// The operation of the symbol `name`, such as `erff`, and the number of its arguments.
    pub(super) fn of_symbol(name: &str) -> Option<(Scalar, usize)> {
        if let Some(math) = Self::named(name) {
            return Some((math.double, math.arity));
        }
        let math = Self::named(name.strip_suffix('f')?)?;
        Some((math.single, math.arity))
    }
}

/// A number as C's `%g` shows it: six digits, without zeros at the end.
pub(super) fn six_digits(value: f64) -> String {
    if !value.is_finite() {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
    }
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let scientific = format!("{value:.5e}");
    let (digits, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is a number");
    if (-4..6).contains(&exponent) {
        trimmed(&format!("{value:.*}", (5 - exponent) as usize))
    } else {
        format!("{}e{exponent:+03}", trimmed(digits))
    }
}
