use ttnn_ir::builtin::FlatSymbolRefAttr;
use ttnn_ir::interfaces::CallLike;
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.call", interfaces(CallLike))]
struct Call {
    callee: FlatSymbolRefAttr,
}

impl CallLike for CallOp {}

fn main() {}
