use ttnn_ir::constraints::AnyTypeOf;
use ttnn_ir::prelude::*;

#[derive(OpDef)]
#[ttnn_op(name = "toy.op")]
struct Toy {
    input: Operand<AnyTypeOf<Type>>,
}

fn main() {}
