//! The operation that each computing op stands for.

use std::cmp::Ordering;

use ttnn_dialects::llvm::{self, FCmpPredicate, ICmpPredicate, intr};
use ttnn_ir::{Context, Op, Operation};

use super::layout::Number;
use super::library::Math;
use super::scalar::{FloatOp, IntegerOp, Outcomes, Scalar, single, single_bits};
use crate::error::{Result, bail};

const INTEGER_OPS: [(&str, IntegerOp); 21] = [
    (llvm::AddOp::NAME, IntegerOp::Add),
    (llvm::SubOp::NAME, IntegerOp::Sub),
    (llvm::MulOp::NAME, IntegerOp::Mul),
    (llvm::SDivOp::NAME, IntegerOp::SDiv),
    (llvm::UDivOp::NAME, IntegerOp::UDiv),
    (llvm::SRemOp::NAME, IntegerOp::SRem),
    (llvm::URemOp::NAME, IntegerOp::URem),
    (llvm::AndOp::NAME, IntegerOp::And),
    (llvm::OrOp::NAME, IntegerOp::Or),
    (llvm::XOrOp::NAME, IntegerOp::Xor),
    (llvm::ShlOp::NAME, IntegerOp::Shl),
    (llvm::LShrOp::NAME, IntegerOp::LShr),
    (llvm::AShrOp::NAME, IntegerOp::AShr),
    (intr::SMaxOp::NAME, IntegerOp::SMax),
    (intr::SMinOp::NAME, IntegerOp::SMin),
    (intr::UMaxOp::NAME, IntegerOp::UMax),
    (intr::UMinOp::NAME, IntegerOp::UMin),
    (intr::AbsOp::NAME, IntegerOp::Abs),
    (intr::CountLeadingZerosOp::NAME, IntegerOp::LeadingZeros),
    (intr::CountTrailingZerosOp::NAME, IntegerOp::TrailingZeros),
    (intr::CtPopOp::NAME, IntegerOp::CountOnes),
];

const FLOAT_OPS: [(&str, FloatOp); 4] = [
    (llvm::FAddOp::NAME, FloatOp::Add),
    (llvm::FSubOp::NAME, FloatOp::Sub),
    (llvm::FMulOp::NAME, FloatOp::Mul),
    (llvm::FDivOp::NAME, FloatOp::Div),
];

/// The ops that libm has under another name. The other intrinsics have the name of their function.
const RENAMED: [(&str, &str); 6] = [
    (llvm::FRemOp::NAME, "fmod"),
    (intr::MaxNumOp::NAME, "fmax"),
    (intr::MinNumOp::NAME, "fmin"),
    (intr::MaximumOp::NAME, "fmaximum"),
    (intr::MinimumOp::NAME, "fminimum"),
    (intr::FMulAddOp::NAME, "fma"),
];

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// The operations that give the result of `op`. The first takes its operands, and each other the result so far.
pub(super) fn operations(ctx: &Context, op: Operation) -> Result<Vec<Scalar>> {
    let (Some(operand), [result]) = (op.operands(ctx).first(), op.results(ctx)) else {
        bail!(Unsupported: "cannot run on the CPU here");
    };
    let from = Number::of(ctx, operand.ty(ctx))?;
    let to = Number::of(ctx, result.ty(ctx))?;
    let name = op.name(ctx);
    let by_precision = |of_single, of_double| if from == Number::F32 { of_single } else { of_double };
    let function = find(&RENAMED, name).or_else(|| name.strip_prefix("llvm.intr."));

    let scalar = if let Some(integer) = find(&INTEGER_OPS, name) {
        Scalar::Integer(integer, to.width())
    } else if let Some(float) = find(&FLOAT_OPS, name) {
        by_precision(Scalar::F32(float), Scalar::F64(float))
    } else if let Some(math) = function.and_then(Math::named) {
        by_precision(math.single, math.double)
    } else if op.is::<llvm::FNegOp>(ctx) {
        by_precision(Scalar::FunctionF32(|x, _, _| -x), Scalar::FunctionF64(|x, _, _| -x))
    } else if let Some(compare) = op.cast::<llvm::ICmpOp>(ctx) {
        compare_integers(compare.predicate(ctx), from.width())
    } else if let Some(compare) = op.cast::<llvm::FCmpOp>(ctx) {
        let holds = Outcomes::of(|order| float_predicate_holds(compare.predicate(ctx), order));
        by_precision(Scalar::CompareF32(holds), Scalar::CompareF64(holds))
    } else {
        return cast(name, from, to);
    };
    Ok(vec![scalar])
}

fn compare_integers(predicate: ICmpPredicate, width: u32) -> Scalar {
    use ICmpPredicate::*;
    let test: fn(Ordering) -> bool = match predicate {
        Eq => Ordering::is_eq,
        Ne => Ordering::is_ne,
        Slt | Ult => Ordering::is_lt,
        Sle | Ule => Ordering::is_le,
        Sgt | Ugt => Ordering::is_gt,
        Sge | Uge => Ordering::is_ge,
    };
    let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
    Scalar::Compare { holds: Outcomes::of(|order| order.is_some_and(test)), is_signed, width }
}

fn float_predicate_holds(predicate: FCmpPredicate, order: Option<Ordering>) -> bool {
    use ttnn_ir::Enum;
    // The two dialects number their predicates alike.
    ttnn_dialects::arith::CmpFPredicate::from_number(predicate.number()).is_some_and(|same| same.holds(order))
}

/// A float that does not fit an integer gives poison, so any result will do.
fn cast(name: &str, from: Number, to: Number) -> Result<Vec<Scalar>> {
    let truncate = Scalar::Truncate(to.width());
    let extend = |to: u32| Scalar::SignExtend { from: from.width(), to };
    let widen = Scalar::Convert(|bits| f64::from(single(bits)).to_bits());
    let as_double = if from == Number::F32 { widen } else { Scalar::Truncate(64) };
    let to_float = |to_single: fn(u64) -> u64, to_double: fn(u64) -> u64| {
        Scalar::Convert(if to == Number::F32 { to_single } else { to_double })
    };
    Ok(match name {
        llvm::TruncOp::NAME
        | llvm::ZExtOp::NAME
        | llvm::BitcastOp::NAME
        | llvm::PtrToIntOp::NAME
        | llvm::IntToPtrOp::NAME
        | llvm::AddrSpaceCastOp::NAME
        | llvm::FreezeOp::NAME => vec![truncate],
        llvm::SExtOp::NAME => vec![extend(to.width())],
        llvm::FpExtOp::NAME => vec![widen],
        llvm::FpTruncOp::NAME => vec![Scalar::Convert(|bits| single_bits(f64::from_bits(bits) as f32))],
        llvm::SiToFpOp::NAME => {
            vec![
                extend(64),
                to_float(|whole| single_bits(whole as i64 as f32), |whole| (whole as i64 as f64).to_bits()),
            ]
        }
        llvm::UiToFpOp::NAME => vec![to_float(|whole| single_bits(whole as f32), |whole| (whole as f64).to_bits())],
        llvm::FpToSiOp::NAME => vec![as_double, Scalar::Convert(|bits| f64::from_bits(bits) as i64 as u64), truncate],
        llvm::FpToUiOp::NAME => vec![as_double, Scalar::Convert(|bits| f64::from_bits(bits) as u64), truncate],
        _ => bail!(Unsupported: "cannot run on the CPU here"),
    })
}
