use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    input: Operand,
}

fn build(b: &mut Builder<'_>, ty: Type) {
    ToyOp::build(b, ty);
}

fn main() {}
