use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    input: Operand,
    size: ttnn_ir::builtin::I32Attr,
}

fn build(b: &mut Builder<'_>, input: Value) {
    ToyOp::builder().input(input).build(b);
}

fn main() {}
