use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "add")]
struct Add;

fn main() {}
