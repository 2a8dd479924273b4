use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", traits(HasParent<Toy>))]
struct Toy;

fn main() {}
