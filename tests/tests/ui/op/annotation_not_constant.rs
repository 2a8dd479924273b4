use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", with = String::from("device"))]
struct Toy;

fn main() {}
