use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    sizes: Vec<ttnn_ir::builtin::I32Attr>,
}

fn main() {}
