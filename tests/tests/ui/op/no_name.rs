use ttnn_ir::prelude::*;

#[derive(OpDef)]
struct MatMul {
    input: Operand,
}

fn main() {
    let _ = MatMulOp::builder();
}
