use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "$input `:` functional-type(operands, results)")]
struct Toy {
    input: Operand,
    result: OpResult,
}

fn main() {}
