use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "$inputs `,` $outputs attr-dict `:` type(operands)")]
struct Toy {
    inputs: Vec<Operand>,
    outputs: Vec<Operand>,
}

fn main() {}
