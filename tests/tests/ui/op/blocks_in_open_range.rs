use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    #[ttnn_op(blocks = 0..1)]
    body: Region,
}

fn main() {}
