use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    #[ttnn_op(defualt = 1)]
    size: ttnn_ir::builtin::I32Attr,
}

fn main() {}
