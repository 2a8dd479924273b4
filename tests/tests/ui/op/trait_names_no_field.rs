use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", traits(AllTypesMatch(input, reslt)))]
struct Toy {
    input: Operand,
    result: OpResult,
}

fn main() {}
