use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", traits(SingleBlockImplicitTerminator<Toy>))]
struct Toy {
    body: Region,
}

fn main() {}
