use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    result: OpResult,
}

fn main() {
    let _ = ToyOp::builder().infer(&mut Builder::detached(&mut Context::new()));
}
