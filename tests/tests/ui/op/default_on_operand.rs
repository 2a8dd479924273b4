use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    #[ttnn_op(default = 1)]
    input: Operand,
}

fn main() {}
