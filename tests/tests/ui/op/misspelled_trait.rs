use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", traits(Pur))]
struct Toy;

fn main() {}
