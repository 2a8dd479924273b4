//! The reductions of a parallel loop.

use ttnn_ir::builtin::{FloatAttr, IntegerAttr};
use ttnn_ir::prelude::*;

use super::expressions::binary;
use crate::arith::{self, AtomicRmwKind as Kind, ConstantOp};
use crate::scf::ReduceReturnOp;

/// The number that a reduction starts from.
enum Identity {
    Float(f64),
    Integer(i64),
    /// The least or the greatest signed integer of 64 bits, to be narrowed to the type's width.
    Extreme(i64),
}

fn describe(kind: Kind) -> Option<(&'static str, Identity)> {
    Some(match kind {
        Kind::Addf => (arith::AddFOp::NAME, Identity::Float(0.0)),
        Kind::Mulf => (arith::MulFOp::NAME, Identity::Float(1.0)),
        Kind::Maximumf => (arith::MaximumFOp::NAME, Identity::Float(f64::NEG_INFINITY)),
        Kind::Minimumf => (arith::MinimumFOp::NAME, Identity::Float(f64::INFINITY)),
        Kind::Maxnumf => (arith::MaxNumFOp::NAME, Identity::Float(f64::NAN)),
        Kind::Minnumf => (arith::MinNumFOp::NAME, Identity::Float(f64::NAN)),
        Kind::Addi => (arith::AddIOp::NAME, Identity::Integer(0)),
        Kind::Muli => (arith::MulIOp::NAME, Identity::Integer(1)),
        Kind::Andi => (arith::AndIOp::NAME, Identity::Integer(-1)),
        Kind::Ori => (arith::OrIOp::NAME, Identity::Integer(0)),
        Kind::Xori => (arith::XOrIOp::NAME, Identity::Integer(0)),
        Kind::Maxu => (arith::MaxUIOp::NAME, Identity::Integer(0)),
        Kind::Minu => (arith::MinUIOp::NAME, Identity::Integer(-1)),
        Kind::Maxs => (arith::MaxSIOp::NAME, Identity::Extreme(i64::MIN)),
        Kind::Mins => (arith::MinSIOp::NAME, Identity::Extreme(i64::MAX)),
        Kind::Assign => return None,
    })
}

/// The value that a reduction of `kind` starts from, and a region of `scf.reduce` that combines two values.
pub(super) fn build(b: &mut Builder<'_>, kind: Kind, ty: Type) -> Option<(Value, Region)> {
    let ctx = b.ctx();
    let (name, identity) = describe(kind)?;
    let integer = |number| ty.is::<arith::SignlessOrIndex>(ctx).then(|| IntegerAttr::new(ctx, ty, number).into());
    let identity: Attribute = match identity {
        Identity::Float(number) => FloatAttr::new(ctx, ty.cast(ctx)?, number)?.into(),
        Identity::Integer(number) => integer(number)?,
        Identity::Extreme(number) => {
            integer(number.checked_shr(64_u32.checked_sub(ty.bit_width(ctx).unwrap_or(64))?)?)?
        }
    };
    let identity = ConstantOp::build(b, ty, identity).into_value(b.ctx());

    let region = Region::new(b.ctx_mut());
    let block = b.create_block(region, &[ty, ty]);
    let arguments = block.arguments(b.ctx()).to_vec();
    let mut inside = b.inside(block);
    let value = binary(&mut inside, name, arguments[0], arguments[1]);
    ReduceReturnOp::build(&mut inside, value);
    Some((identity, region))
}
