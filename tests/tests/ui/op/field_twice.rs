use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    input: Operand,
    input: Operand,
}

fn main() {}
