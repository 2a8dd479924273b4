use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "attr-dict $body")]
struct Toy {
    body: Region,
}

fn main() {}
