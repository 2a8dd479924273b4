use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
enum Toy {
    Add,
}

fn main() {}
