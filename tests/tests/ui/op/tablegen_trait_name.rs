use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", traits(AttrSizedOperandSegments))]
struct Toy;

fn main() {}
