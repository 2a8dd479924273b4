use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    cases: Vec<Vec<Operand>>,
}

fn main() {}
