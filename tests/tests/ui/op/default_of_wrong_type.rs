use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    #[ttnn_op(default = "one")]
    size: ttnn_ir::builtin::I32Attr,
}

fn main() {}
