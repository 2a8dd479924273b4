use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "attr-dict")]
struct Toy {
    results: Vec<OpResult>,
}

fn main() {}
