use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "(`of` $input^)? attr-dict `:` functional-type(operands, results)")]
struct Toy {
    input: Operand,
    result: OpResult,
}

fn main() {}
