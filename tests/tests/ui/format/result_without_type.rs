use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "$input attr-dict `:` type($input) `->` $result")]
struct Toy {
    input: Operand,
    result: OpResult,
}

fn main() {}
