//! Arithmetic on integers and floats, and on vectors and tensors of them, element by element.

#![allow(missing_docs, reason = "a field has a comment where its name and its op's comment do not explain it")]

mod attrs;
mod casts;
mod compare;
mod constant;
mod float;
mod integer;
mod types;

use ttnn_ir::interfaces::{InlineAll, Inliner};
use ttnn_ir::prelude::*;

pub use self::attrs::*;
pub use self::casts::*;
pub use self::compare::*;
pub use self::constant::*;
pub use self::float::*;
pub use self::integer::*;
pub use self::types::*;

dialect! {
    /// Arithmetic on integers and floats. An integer type has no sign: each op says how it reads the bits.
    pub Arith {
        name: "arith",
        ops: [
            AddFOp, AddIOp, AddUIExtendedOp, AndIOp, BitcastOp, CeilDivSIOp, CeilDivUIOp, CmpFOp, CmpIOp, ConstantOp,
            DivFOp, DivSIOp, DivUIOp, ExtFOp, ExtSIOp, ExtUIOp, FPToSIOp, FPToUIOp, FloorDivSIOp, IndexCastOp,
            IndexCastUIOp, MaxNumFOp, MaxSIOp, MaxUIOp, MaximumFOp, MinNumFOp, MinSIOp, MinUIOp, MinimumFOp, MulFOp,
            MulIOp, MulSIExtendedOp, MulUIExtendedOp, NegFOp, OrIOp, RemFOp, RemSIOp, RemUIOp, SIToFPOp, ScalingExtFOp,
            ScalingTruncFOp, SelectOp, ShLIOp, ShRSIOp, ShRUIOp, SubFOp, SubIOp, TruncFOp, TruncIOp, UIToFPOp, XOrIOp,
        ],
        attrs: [FastMathAttr, OverflowAttr],
        materialize_constant: materialize_constant,
        on_register: |ctx| ctx.attach_to_dialect::<Arith, dyn Inliner>(Box::new(InlineAll)),
    }
}
