use ttnn_ir::builtin::F32Attr;
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    #[ttnn_op(property)]
    scale: F32Attr,
}

fn main() {}
