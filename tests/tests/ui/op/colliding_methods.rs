use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    size: ttnn_ir::builtin::I32Attr,
    size_attr: Operand,
}

fn main() {}
