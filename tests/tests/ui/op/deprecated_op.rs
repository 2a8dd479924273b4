#![deny(deprecated)]

use ttnn_ir::prelude::*;

#[deprecated = "use `toy.new`"]
#[derive(OpDef)]
#[ttnn_op(name = "toy.old")]
struct Old {
    bits: ttnn_ir::builtin::I64Attr,
    result: OpResult,
}

fn main() {
    let _: Option<OldOp> = None;
}
