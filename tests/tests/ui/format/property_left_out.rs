use ttnn_ir::builtin::I32Attr;
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op", format = "attr-dict")]
struct Toy {
    #[ttnn_op(property)]
    count: I32Attr,
}

fn main() {}
