use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", traits(ConstantLike))]
struct Toy {
    result: OpResult,
}

fn main() {}
