use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "attr-dict `:` type($result)")]
struct Toy {
    input: Operand,
    result: OpResult,
}

fn main() {}
