use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    size: ttnn_ir::builtin::I32Attr,
}

fn strip(ctx: &mut Context, op: ToyOp) {
    op.remove_size_attr(ctx);
}

fn main() {}
