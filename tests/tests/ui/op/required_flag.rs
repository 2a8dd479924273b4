use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    fast: ttnn_ir::builtin::UnitAttr,
}

fn main() {}
