use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", verfy)]
struct Toy;

fn main() {
    let _ = ToyOp::builder();
}
